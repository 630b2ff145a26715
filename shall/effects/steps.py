"""What an analysis reports: effects, each with the command and the place that it belongs to."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from shall.effects import Effect, Processes, Remote, Target, marks

# Where commands on another host start, and what `~` means there. Neither is a path on this machine.
REMOTE_FOLDER = marks.TOKEN
REMOTE_HOME = "/~"


@dataclass(frozen=True, slots=True)
class Ran:
    """The command itself, whatever its effects: what a user's rule matches."""


@dataclass(frozen=True, slots=True)
class Launch:
    """Runs, or sources, the script or binary at a path."""

    path: str
    sourced: bool = False


@dataclass(frozen=True, slots=True)
class Notice:
    """What only the walker can see, because it spans commands or concerns the shell itself."""

    kind: Literal[
        "shell.unparsed",
        "shell.unresolved",
        "shell.dynamic",
        "shell.piped",
        "code.fetched",
        "code.unseen",
        "program.unknown",
        "project.script",
        "project.wider",
    ]
    detail: str = ""


@dataclass(eq=False, slots=True)
class Command:
    """One run of one program, or the redirections of one."""

    # The simple command that it belongs to, as written.
    part: str
    # Empty for redirections, so that a rule on a program does not cover them.
    words: tuple[str, ...] = ()
    # The program and its subcommands.
    name: tuple[str, ...] = ()
    caller: "Command | None" = None
    # The folders that it may start in, and the variables that this call exported to it.
    folders: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()
    # Its input where that is known, and otherwise where it comes from.
    input: str = ""
    # The taints of all that it reads or is fed.
    fed: str = ""
    # What its deeds act on, and the values that this call gave to its variables.
    targets: tuple[Target, ...] = ()
    processes: tuple[Processes, ...] = ()
    exported: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Context:
    """Where an effect takes place."""

    # The remote host or container, and the program that leads there.
    remote: Remote | None = None
    via: str = ""
    # The stored script or task that is being looked into.
    script: str = ""
    # Whether it runs there only under a condition that we cannot work out.
    guarded: bool = False
    # The inline code that is being read.
    code: str = ""
    # In a loop or in the background, so that what is written after it may happen before it.
    unordered: bool = False


@dataclass(slots=True)
class Step:
    """An effect whose paths are absolute with symlinks followed, unless they start with a mark."""

    effect: Effect | Ran | Launch | Notice
    command: Command
    context: Context
    folder: str = ""
    # The effect's path before symlinks were followed.
    alias: str = ""
