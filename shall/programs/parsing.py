"""The one flag parser: it sorts a command's words into subcommands, flags and operands."""

import functools
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from shall.effects import Effect, Target, Unknown
from shall.programs.spec import Effects, Invocation, Program, Role

# Their value may look like a flag, and `--notes --help` is then no request for help.
_TAKE_ANY_TEXT = frozenset(
    "--message --description --notes --title --body --comment --reason --name --exclude --include".split()
)


@dataclass(frozen=True, eq=False)
class Grammar:
    """A program's flags and subcommands by spelling, with what it inherits."""

    program: Program
    switches: frozenset[str]
    options: Mapping[str, Role]
    when: Mapping[str, Effects]
    dry_run: frozenset[str]
    subcommands: Mapping[str, Program]
    unlisted: Literal["unknown", "screened", "harmless"]
    single_dash: bool
    abbreviates: bool
    targets: Callable[[Invocation], Iterable[Target]] | None

    def knows(self, flag: str) -> bool:
        return flag in self.switches or flag in self.options

    def tolerates(self, unlisted: str) -> bool:
        if self.abbreviates and unlisted.startswith("--"):
            known = (*self.switches, *self.options)
            if any(flag.startswith(unlisted) and flag[len(unlisted)] != "-" for flag in known):
                return False
        return self.unlisted != "unknown" or unlisted in ("--help", "--version")


@functools.cache
def grammar_of(program: Program, parent: Grammar | None) -> Grammar:
    when = {flag: effects for flags, effects in program.when.items() for flag in flags.split()}
    options: dict[str, Role] = dict.fromkeys(program.values.split())
    options |= {flag: role for flags, role in program.options.items() for flag in flags.split()}
    dry_run = frozenset(program.dry_run.split())
    switches = frozenset(program.switches.split()) | dry_run | when.keys() - options.keys()
    single_dash = program.single_dash
    unlisted = parent.unlisted if parent else "unknown"
    if program.any_flag is not None:
        unlisted = "harmless" if program.any_flag else "unknown"
    elif program.screened:
        unlisted = "screened"
    if parent:
        own = switches | options.keys()
        options = {flag: role for flag, role in parent.options.items() if flag not in own} | options
        switches |= parent.switches - own
        dry_run |= parent.dry_run - own
        when = {flag: effects for flag, effects in parent.when.items() if flag not in own} | when
        single_dash |= parent.single_dash
    subcommands = {name: child for child in program.subcommands for name in child.names.split()}
    abbreviates = program.abbreviates or bool(parent and parent.abbreviates)
    targets = program.targets or (parent.targets if parent else None)
    return Grammar(
        program, switches, options, when, dry_run, subcommands, unlisted, single_dash, abbreviates, targets
    )


@dataclass
class Parse:
    grammar: Grammar
    path: list[str]
    flags: list[tuple[str, str | None]] = field(default_factory=list)
    operands: list[str] = field(default_factory=list)
    effects: list[Effect] = field(default_factory=list)
    dashes_at: int | None = None
    # The last word was an unlisted flag, so the next one may be its value.
    after_unlisted: bool = False
    # Each flag that is left to screening, with the word that may be its value and whether it is listed.
    to_screen: list[tuple[str, str, bool]] = field(default_factory=list)
    # Where a word follows such a flag that is unlisted, and which of those words are taken for values.
    # A negative place stands for the rest of the flag's own word.
    doubts: list[int] = field(default_factory=list)
    as_values: Container[int] = ()
    _words: Sequence[str] = ()
    _at: int = 0

    def read(self, words: Sequence[str]) -> None:
        self._words = words
        while self._at < len(words):
            word, end = self._take(), self.grammar.program.flags_end_at
            if end == -1:
                self.operands += [word, *self._take_rest()]
            elif word == "--":
                self.dashes_at = len(self.operands)
                self.operands += self._take_rest()
            elif word.startswith("-") and word != "-":
                self._flag(word)
            elif not self.operands and word in self.grammar.subcommands:
                self._descend(word)
            else:
                self.operands.append(word)
                if end is not None and len(self.operands) > end:
                    self.operands += self._take_rest()

    def _peek(self) -> str:
        return self._words[self._at] if self._at < len(self._words) else ""

    def _take(self) -> str:
        word = self._peek()
        self._at += 1
        return word

    def _take_rest(self) -> Sequence[str]:
        rest, self._at = self._words[self._at :], len(self._words)
        return rest

    def _descend(self, name: str) -> None:
        outer, siblings = self.grammar, self.grammar.subcommands
        self.grammar = grammar_of(siblings[name], self.grammar)
        self.path.append(name)
        # In `git -C DIR checkout`, the flag is git's, and has nothing to do with checkout's own `-C`.
        own = grammar_of(siblings[name], None)
        self.flags = [
            (flag, value) for flag, value in self.flags if not (own.knows(flag) and outer.options.get(flag))
        ]
        if self.after_unlisted and self._peek() in siblings and self._peek() not in self.grammar.subcommands:
            self.effects.append(Unknown(f"the flag {self.flags[-1][0]}, which may take a value"))
        self.after_unlisted = False

    def _flag(self, word: str) -> None:
        grammar = self.grammar
        name, equals, value = word.partition("=")
        if word.startswith("--") or grammar.single_dash or (len(name) > 2 and grammar.knows(name)):
            if grammar.single_dash and not grammar.knows(name) and grammar.knows(name[1:]):
                name = name[1:]
            elif not grammar.knows(name) and grammar.options.get(word[:2]) and word[2:3] in tuple("/~."):
                name, equals, value = word[:2], "=", word[2:]  # `gcc -o/tmp/a`
            self._note(name, value if equals else self._take() if name in grammar.options else None)
        elif word[1:].isdecimal() and not grammar.knows(word[:2]):
            self.flags.append((word, None))  # A count, as in `head -5`.
        else:
            for position in range(1, len(word)):
                flag = "-" + word[position]
                if flag in grammar.options:
                    attached = word[position + 1 :]
                    self._note(flag, attached.removeprefix("=") or attached or self._take())
                    break
                if flag in grammar.program.glued.split():
                    self._note(flag, word[position + 1 :] or None)
                    break
                if self._may_take_rest(flag, word[position + 1 :]):
                    self._note(flag, word[position + 1 :])
                    break
                self._note(flag, None, word[position + 1 :])

    def _may_take_rest(self, flag: str, rest: str) -> bool:
        """In `-Fd`, the `d` is a flag that we know, or the value of one that we do not."""
        grammar = self.grammar
        if grammar.unlisted != "screened" or grammar.knows(flag) or -self._at in self.doubts[-2:]:
            return False
        if any(f"-{letter}" in grammar.options or f"-{letter}" in grammar.dry_run for letter in rest[:20]):
            self.doubts.append(-self._at)
            return -self._at in self.as_values
        return False

    def _note(self, flag: str, value: str | None, rest_of_word: str = "") -> None:
        known, role = self.grammar.knows(flag), self.grammar.options.get(flag)
        if self.grammar.unlisted == "screened" and not role and (value is not None or not known):
            value = self._leave_to_screening(flag, value, rest_of_word)
        self.flags.append((flag, value))
        self.after_unlisted = not known and value is None
        if value is not None and role:
            self.effects += listed(role(value))
        elif not known and not self.grammar.tolerates(flag):
            self.effects.append(Unknown(f"the flag {flag}"))

    def _leave_to_screening(self, flag: str, value: str | None, rest_of_word: str) -> str | None:
        """Returns the flag's value in this reading of the command."""
        following = rest_of_word or self._peek()
        if (following.startswith("-") and flag not in _TAKE_ANY_TEXT) or flag.startswith("--no-"):
            following = ""
        self.to_screen.append((flag, following if value is None else value, self.grammar.knows(flag)))
        if value is None and following and not rest_of_word:
            self.doubts.append(self._at)
            return self._take() if self._at in self.as_values else None
        return value


def listed(effects: Effects) -> Sequence[Effect]:
    return effects if isinstance(effects, list | tuple) else [effects]  # type: ignore[list-item]
