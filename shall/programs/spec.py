"""How a program is described: as data that `parsing.py` and `flags.py` read."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from types import EllipsisType
from typing import Any

from shall.effects import Delete, Effect, Read, Run, RunCode, Target, Write

Effects = Effect | Sequence[Effect]
# What a program does with one word. Most effect classes are roles: `Read`, `Write`, `Enter`, `Connect`.
Role = Callable[[str], Effects] | None
# No build is expected under such a name, so what is there may be somebody's work.
_WRITTEN_BY_HAND = re.compile(
    r"(\.(c|cc|cpp|h|hpp|rs|go|java|kt|swift|cs|py|rb|php|sh|[cm]?[jt]sx?|vue|md|rst|tex|sql|ya?ml|toml|env)"
    r"|(^|/)(package\.json|Makefile|Dockerfile))$"
)


@dataclass(frozen=True, slots=True)
class Invocation:
    """A command line after parsing. Flags are asked for by all their spellings: `has("-f --force")`."""

    # The program and its subcommands, as typed: ("git", "push").
    path: tuple[str, ...]
    flags: Sequence[tuple[str, str | None]]
    operands: Sequence[str]
    # How many operands stood before `--`, or None if there was none.
    dashes_at: int | None
    # None when nothing is piped or redirected in.
    stdin: str | None
    # Whether `--dry-run` or `--help` took effects away.
    rehearsal: bool = False
    # Whether that input is a file, which outlives the command, rather than a pipe or a heredoc.
    fed_by_file: bool = False
    # Whether a secret variable's name or value holds this text, in any letter case. None: not known.
    in_secrets: Callable[[str], bool | None] = lambda text: None

    def has(self, spellings: str) -> bool:
        wanted = spellings.split()
        return any(flag in wanted for flag, _ in self.flags)

    def values(self, spellings: str) -> list[str]:
        wanted = spellings.split()
        return [value for flag, value in self.flags if flag in wanted and value is not None]

    def value(self, spellings: str, default: str = "") -> str:
        return (self.values(spellings) or [default])[-1]


@dataclass(frozen=True, eq=False)
class Program:
    """A program or a subcommand. Strings hold names separated by spaces.

    A subcommand inherits its parent's flags, `dry_run`, flag style and treatment of unlisted flags. The
    parent's `does`, `operands` and `refine` apply only when no subcommand matches; if it has none of the
    three, an unlisted subcommand is `Unknown`.
    """

    names: str
    does: Effects | None = None
    # Flags without a value.
    switches: str = ""
    # Flags with a value that causes no effect.
    values: str = ""
    # Flags with a value that does.
    options: Mapping[str, Role] = field(default_factory=dict)
    # Short switches whose optional value is the rest of their word, as in `sed -i.bak`.
    glued: str = ""
    # Flags whose effects take the place of `does`. They are switches unless also listed as having a value.
    when: Mapping[str, Effects] = field(default_factory=dict)
    # Switches with which the program only reports what it would do.
    dry_run: str = ""
    # One role for all operands, or one each, where `...` repeats the role before it: `(Read, ..., Write)`.
    operands: Role | tuple[Role | EllipsisType, ...] = None
    subcommands: Sequence["Program"] = ()
    # Further effects, for what the fields above cannot say.
    refine: Callable[[Invocation], Iterable[Effect]] | None = None
    # The systems that it acts on. Subcommands inherit it, so it sees all flags and the whole `path`.
    targets: Callable[[Invocation], Iterable[Target]] | None = None
    # Whether an unlisted flag is harmless, rather than `Unknown`. None inherits, and is false at the top.
    any_flag: bool | None = None
    # Without `any_flag`, whether an unlisted flag is judged by its name and value, as `screening.py` does.
    screened: bool = False
    # Whether `-abc` is one flag (Go, Terraform), rather than three.
    single_dash: bool = False
    # Whether it takes `--har` for `--hard`. We do not guess: the start of a listed flag is then `Unknown`.
    abbreviates: bool = False
    # Whether it reads all its input before it writes, so that one file can be both, and is not emptied.
    reads_first: bool = False
    # The operand at which flags end, because the rest belongs to another command. -1: no word is a flag.
    flags_end_at: int | None = None
    # Command lines and the exact effects that they have. The test suite checks them.
    examples: Mapping[str, Sequence[Effect]] = field(default_factory=dict)


def wrapper(names: str, *, skip: int = 0, in_project: bool = False, **fields: Any) -> Program:
    """A program that runs the command which follows its flags and its first `skip` operands."""

    def runs(call: Invocation) -> Iterable[Effect]:
        if words := tuple(call.operands[skip:]):
            yield Run(words, in_project)

    return Program(names, flags_end_at=skip, refine=runs, **fields)


def add_to(path: str) -> Write:
    return Write(path, "add")


def built(path: str) -> Write:
    return Write(path) if _WRITTEN_BY_HAND.search(path) else add_to(path)


def edit(path: str) -> Write:
    return Write(path, "edit")


def emptied(path: str) -> Write:
    """A file that was to be reworked, and is left with nothing in it."""
    return Write(path, "replace", "", source=path)


def read_tree(path: str) -> Read:
    return Read(path, recursive=True)


def delete_tree(path: str) -> Delete:
    return Delete(path, recursive=True)


def run_shell(text: str) -> RunCode:
    return RunCode("shell", text)
