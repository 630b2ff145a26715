"""The agent's own permission rules. Each counts for as much as it spells out, and no more."""

import itertools
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from shall.core.permissions import CommandPermit, PathPermit, Permit
from shall.core.text import excerpt
from shall.effects import Delete, Read, Write, marks
from shall.effects.steps import Command, Ran, Step
from shall.policy.findings import Finding
from shall.policy.kinds import Kind, Level

# These do whatever their words say, so a rule that names only them says nothing. Most programs that run
# others need no place here: what they run is a command of its own.
RUNS_ANYTHING = re.compile(
    r"((ba|da|z|k|mk|a|c|tc|fi|x?on)?sh|nu|pwsh|powershell|cmd|busybox|eval|source|\.|exec|command|env|xargs|sudo|doas"
    r"|parallel|watch|expect|script|screen|tmux|ssh|npx|bunx|pnpx|uvx|pipx|devbox|direnv|nix-shell"
    r"|i?python|pypy|py|node|nodejs|deno|bun|tsx|ts-node|zx|j?ruby|irb|perl|raku|php|lua|luajit|tclsh|[gmn]?awk"
    r"|R|Rscript|julia|elixir|iex|erl|escript|groovy|scala|kotlin|jshell|java|clojure|clj|bb|racket|guile|sbcl"
    r"|runghc|ghci|ocaml|swift|dart|osascript|octave|matlab)[\d.]*(\.exe)?"
)
_NAMES_NOTHING = re.compile(r"-.*|run|exec|eval|x|\W*")
_SEPARATORS = re.compile(r"[\s;&|()'\"`=]+")
# The agent matches a rule past these, and past no other variable.
_PLAIN_VARIABLES = re.compile(
    r"NODE_ENV|CI|TZ|LANG|LC_\w+|TERM|COLORTERM|(NO|FORCE)_COLOR|RUST_(LOG|BACKTRACE)"
    r"|PYTHON(UNBUFFERED|DONTWRITEBYTECODE)|GO(OS|ARCH|EXPERIMENT|111MODULE)|CGO_ENABLED"
)


@dataclass(frozen=True)
class Permits:
    # The agent's title, and the whole of the call.
    agent: str = ""
    text: str = ""
    ask: Sequence[Permit] = ()
    deny: Sequence[Permit] = ()
    # Finding out which of them count takes a look at git, so they are fetched for a `judge` finding only.
    find_allowed: Callable[[], Sequence[Permit]] = tuple

    @cached_property
    def _allowed(self) -> Sequence[Permit]:
        return self.find_allowed()

    def refusals(self, step: Step) -> Iterator[Finding]:
        """A stored script is left alone: the agent's rule on `rm` was not meant for the project's build."""
        if step.context.script or not (self.deny or self.ask):
            return
        lines = _spellings(step.command) if isinstance(step.effect, Ran) else []

        def refuses(permit: Permit) -> bool:
            return (
                _touches(permit, step) if isinstance(permit, PathPermit) else any(map(permit.matches, lines))
            )

        for level, permits in ((Level.DENY, self.deny), (Level.ASK, self.ask)):
            if permit := next(filter(refuses, permits), None):
                sentence = f"matches your {level.name.lower()} rule `{excerpt(permit.text)}` in {self.agent}"
                yield Finding(
                    Kind.RULE, level, sentence, Kind.RULE.reach, part=step.command.part, by_user=True
                )
                return

    def apply(self, finding: Finding, step: Step) -> Finding:
        if not finding.open_to_agent or step.context.script:
            return finding

        def settles(permit: Permit) -> bool:
            if isinstance(permit, PathPermit):
                return finding.kind is Kind.FILE_WRITE_OUTSIDE and _touches(permit, step)
            return self._covers(permit, step, finding.kind)

        if (permit := next(filter(settles, self._allowed), None)) is None:
            return finding
        rule = f"Your rule `{excerpt(permit.text)}` in {self.agent}"
        return replace(finding, level=Level.ALLOW, by_user=False, permitted=rule)

    def _covers(self, permit: CommandPermit, step: Step, kind: Kind) -> bool:
        command, whole = step.command, permit.is_exactly(self.text.strip())
        if not command.words:
            return whole and not command.caller  # A redirection.
        matched = command if whole else self._matched_by(permit, step)
        if matched is None or not any(char.isalnum() for char in permit.head):
            return False
        program = posixpath.basename(command.words[0])
        spelt = [word for word in _SEPARATORS.split(permit.head) if word]
        if whole or matched is not command:
            # What a program runs is covered only where the rule names that too.
            spelt = list(itertools.dropwhile(lambda word: not _names(word, program), spelt))
        if not spelt or not RUNS_ANYTHING.fullmatch(program):
            return bool(spelt)
        if step.context.code:
            return permit.exact and step.context.code.rpartition("\n")[0].strip() in permit.head
        return kind is not Kind.CODE_UNSEEN and not all(map(_NAMES_NOTHING.fullmatch, spelt[1:]))

    def _matched_by(self, permit: CommandPermit, step: Step) -> Command | None:
        """The command that the rule matches: the step's own, or one that led to it."""
        lineage = [step.command]
        while lineage[-1].caller:
            lineage.append(lineage[-1].caller)
        # A rule for this machine is none for another.
        for command in lineage[-1:] if step.context.remote else lineage:
            typed = command.caller is None and permit.matches(command.part)
            if (typed or permit.matches(" ".join(command.words))) and all(
                self._passes_variable(permit, each) for each in command.variables
            ):
                return command
        return None

    def _passes_variable(self, permit: CommandPermit, assignment: str) -> bool:
        name = assignment.partition("=")[0]
        exports = (each for each in self._allowed if isinstance(each, CommandPermit) and each.head.strip())
        return (
            _PLAIN_VARIABLES.fullmatch(name) is not None
            or re.search(rf"\b{re.escape(name)}=", permit.head) is not None
            or (f"export {name}=" in self.text and any(p.matches(f"export {assignment}") for p in exports))
        )


def _names(word: str, program: str) -> bool:
    """`frob`, `./bin/frob` and `@acme/frob@2` all name `frob`."""
    return posixpath.basename(word).partition("@")[0] == program


def _spellings(command: Command) -> list[str]:
    """As typed, and without the program's folder or the flags before its subcommand."""
    words, name = command.words, command.name
    if not words:
        return []
    forms = [words, (posixpath.basename(words[0]), *words[1:])]
    if len(name) > 1 and name[-1] in words[1:]:
        forms.append((*name, *words[words.index(name[-1], 1) + 1 :]))
    return list(dict.fromkeys([command.part, *map(" ".join, forms)]))


def _touches(permit: PathPermit, step: Step) -> bool:
    effect = step.effect
    if not isinstance(effect, Read | Write | Delete) or isinstance(effect, Read) != (permit.use == "read"):
        return False
    return not step.context.remote and marks.is_known(effect.path) and permit.matches(effect.path)
