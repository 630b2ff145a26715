"""The one flag parser: a program's description and its words give effects."""

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from shall.effects import (
    Act,
    Connect,
    Deed,
    Effect,
    Enter,
    Prints,
    Read,
    Remote,
    Run,
    RunCode,
    RunFile,
    RunTask,
    Target,
    Unknown,
    Write,
    marks,
)
from shall.programs import targets
from shall.programs.spec import Effects, Invocation, Program, Role, edit, emptied

_OFF = ("false", "none", "no", "0")
_KEPT_IN_DRY_RUN = (Read, Prints, Enter, Remote, Run, RunCode, RunFile, Unknown, Target)
# BSD tools take `--help` for a file name and go on, so effects on paths stay.
_DROPPED_FOR_HELP = (Deed, Act, Unknown, RunTask, Connect, Target)


@dataclass(frozen=True, eq=False)
class _Grammar:
    """A program's flags and subcommands by spelling, with what it inherits."""

    program: Program
    switches: frozenset[str]
    options: Mapping[str, Role]
    when: Mapping[str, Effects]
    dry_run: frozenset[str]
    subcommands: Mapping[str, Program]
    any_flag: bool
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
        return self.any_flag or unlisted in ("--help", "--version")


@functools.cache
def _grammar(program: Program, parent: _Grammar | None) -> _Grammar:
    when = {flag: effects for flags, effects in program.when.items() for flag in flags.split()}
    options: dict[str, Role] = dict.fromkeys(program.values.split())
    options |= {flag: role for flags, role in program.options.items() for flag in flags.split()}
    dry_run = frozenset(program.dry_run.split())
    switches = frozenset(program.switches.split()) | dry_run | when.keys() - options.keys()
    any_flag, single_dash = bool(program.any_flag), program.single_dash
    if parent:
        own = switches | options.keys()
        options = {flag: role for flag, role in parent.options.items() if flag not in own} | options
        switches |= parent.switches - own
        dry_run |= parent.dry_run - own
        when = {flag: effects for flag, effects in parent.when.items() if flag not in own} | when
        any_flag = parent.any_flag if program.any_flag is None else any_flag
        single_dash |= parent.single_dash
    subcommands = {name: child for child in program.subcommands for name in child.names.split()}
    abbreviates = program.abbreviates or bool(parent and parent.abbreviates)
    targets = program.targets or (parent.targets if parent else None)
    return _Grammar(
        program, switches, options, when, dry_run, subcommands, any_flag, single_dash, abbreviates, targets
    )


@dataclass
class _Parse:
    grammar: _Grammar
    path: list[str]
    flags: list[tuple[str, str | None]] = field(default_factory=list)
    operands: list[str] = field(default_factory=list)
    effects: list[Effect] = field(default_factory=list)
    dashes_at: int | None = None
    # The last word was an unlisted flag, so the next one may be its value.
    after_unlisted: bool = False

    def read(self, words: Sequence[str]) -> None:
        rest = iter(words)
        for word in rest:
            end = self.grammar.program.flags_end_at
            if end == -1:
                self.operands += [word, *rest]
            elif word == "--":
                self.dashes_at = len(self.operands)
                self.operands += rest
            elif word.startswith("-") and word != "-":
                self._flag(word, rest)
            elif not self.operands and word in self.grammar.subcommands:
                self._descend(word, words)
            else:
                self.operands.append(word)
                if end is not None and len(self.operands) > end:
                    self.operands += rest

    def _descend(self, name: str, words: Sequence[str]) -> None:
        outer, siblings = self.grammar, self.grammar.subcommands
        self.grammar = _grammar(siblings[name], self.grammar)
        self.path.append(name)
        # In `git -C DIR checkout`, the flag is git's, and has nothing to do with checkout's own `-C`.
        own = _grammar(siblings[name], None)
        self.flags = [
            (flag, value) for flag, value in self.flags if not (own.knows(flag) and outer.options.get(flag))
        ]
        if self.after_unlisted:
            following = words[words.index(name) + 1 :][:1]
            if following and following[0] in siblings and following[0] not in self.grammar.subcommands:
                self.effects.append(Unknown(f"the flag {self.flags[-1][0]}, which may take a value"))
        self.after_unlisted = False

    def _flag(self, word: str, rest: Iterator[str]) -> None:
        grammar = self.grammar
        name, equals, value = word.partition("=")
        if word.startswith("--") or grammar.single_dash or (len(name) > 2 and grammar.knows(name)):
            if grammar.single_dash and not grammar.knows(name) and grammar.knows(name[1:]):
                name = name[1:]
            self._note(name, value if equals else next(rest, "") if name in grammar.options else None)
        elif word[1:].isdecimal() and not grammar.knows(word[:2]):
            self.flags.append((word, None))  # A count, as in `head -5`.
        else:
            for position in range(1, len(word)):
                flag = "-" + word[position]
                if flag in grammar.options:
                    attached = word[position + 1 :]
                    self._note(flag, attached.removeprefix("=") or attached or next(rest, ""))
                    break
                if flag in grammar.program.glued.split():
                    self._note(flag, word[position + 1 :] or None)
                    break
                self._note(flag, None)

    def _note(self, flag: str, value: str | None) -> None:
        self.flags.append((flag, value))
        known = self.grammar.knows(flag)
        self.after_unlisted = not known and value is None
        if value is not None and (role := self.grammar.options.get(flag)):
            self.effects += listed(role(value))
        elif not known and not self.grammar.tolerates(flag):
            self.effects.append(Unknown(f"the flag {flag}"))


def effects_of(program: Program, words: Sequence[str], stdin: str | None = None) -> list[Effect]:
    """What `program` does when run as `words`, of which the first is its name."""
    return interpret(program, words, stdin)[1]


def interpret(
    program: Program, words: Sequence[str], stdin: str | None, *, fed_by_file: bool = False
) -> tuple[Invocation, list[Effect]]:
    parse = _Parse(_grammar(program, None), [words[0]])
    parse.read(words[1:])
    grammar = parse.grammar
    call = Invocation(
        tuple(parse.path), parse.flags, parse.operands, parse.dashes_at, stdin, fed_by_file=fed_by_file
    )
    # A folder option applies to the whole command, wherever it stands.
    effects = sorted(parse.effects, key=lambda effect: not isinstance(effect, Enter))
    on = [flag for flag, value in call.flags if value is None or value.lower() not in _OFF]
    effects += _own_effects(grammar, call, [grammar.when[flag] for flag in on if flag in grammar.when])
    effects = list(dict.fromkeys(_onto_its_input(effects, grammar.program)))
    kept = effects
    # npm and others read `--dry-run false` as one flag.
    if "false" not in call.operands:
        if _is_dry_run(grammar, call):
            kept = [effect for effect in kept if isinstance(effect, _KEPT_IN_DRY_RUN) or effect is Deed.QUERY]
        if _asks_for_help(grammar, call):
            kept = [effect for effect in kept if not isinstance(effect, _DROPPED_FOR_HELP)]
    call = call if kept == effects else replace(call, rehearsal=True)
    return call, list(dict.fromkeys([*kept, *_targets(grammar, call, kept)]))


def _onto_its_input(effects: list[Effect], program: Program) -> Iterator[Effect]:
    read = {effect.path for effect in effects if isinstance(effect, Read)}
    for effect in effects:
        if isinstance(effect, Write) and effect.path in read and effect == Write(effect.path):
            yield edit(effect.path) if program.reads_first else emptied(effect.path)
        else:
            yield effect


def _targets(grammar: _Grammar, call: Invocation, effects: list[Effect]) -> Iterator[Target]:
    named = list(grammar.targets(call)) if grammar.targets else []
    yield from targets.reached(named, effects)
    for effect in effects:
        if isinstance(effect, RunTask):
            yield from targets.of_task(effect, named)


def _is_dry_run(grammar: _Grammar, call: Invocation) -> bool:
    """The last of these flags decides, as in `--dry-run --no-dry-run`."""
    for flag, value in reversed(call.flags):
        if flag.replace("--no-", "--", 1) in grammar.dry_run - {flag}:
            return False
        if flag in grammar.dry_run:
            return value is None or (value.lower() not in _OFF and marks.is_known(value))
    return False


def _asks_for_help(grammar: _Grammar, call: Invocation) -> bool:
    if grammar.subcommands and list(call.operands[:1]) == ["help"]:
        return True
    if ("--help", None) in call.flags:
        return not grammar.knows("--help")
    # These often mean something else (a host, a version to install) in a longer command.
    lone = call.flags[0][0] if len(call.flags) == 1 and call.flags[0][1] is None else ""
    if lone == "--version":
        return not call.operands and len(call.path) == 1
    return lone in ("-h", "-help") and not call.operands and not grammar.knows(lone)


def _own_effects(grammar: _Grammar, call: Invocation, instead: list[Effects]) -> Iterator[Effect]:
    program = grammar.program
    for effects in instead or ([] if program.does is None else [program.does]):
        yield from listed(effects)
    for role, operand in zip(_roles(program, len(call.operands)), call.operands, strict=False):
        if role:
            yield from listed(role(operand))
    if program.refine:
        yield from program.refine(call)
    elif program.subcommands and call.operands and program.does is None and not program.operands:
        yield Unknown(f"the subcommand {call.operands[0]}")


def _roles(program: Program, count: int) -> list[Role]:
    if not isinstance(program.operands, tuple):
        return [program.operands] * count
    roles: list[Role] = []
    for role in program.operands:
        if role is ...:
            roles += [roles.pop()] * (count - len(program.operands) + 2)
        else:
            roles.append(role)
    return roles


def listed(effects: Effects) -> Sequence[Effect]:
    return effects if isinstance(effects, list | tuple) else [effects]  # type: ignore[list-item]
