"""What a program does, in the terms that the policy understands.

Paths are as the command wrote them, and any string may hold the marks of `shall.effects.marks`.
"""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from shall.effects.git import Detail

Language = Literal[
    "shell", "python", "javascript", "ruby", "perl", "php", "sed", "awk", "sql", "powershell", "other"
]
# What a `Stage` takes, each beside what the one before does. "named" is a choice that we cannot follow.
Takes = Literal["named", "staged", "tracked", "untracked", "ignored"]

# In `Prints`, these stand for what only the walker knows.
CURRENT_FOLDER = "\ufde0"
REPOSITORY = "\ufde1"
NEW_FOLDER = "\ufde2"


class Deed(StrEnum):
    """An effect that needs no path or address. Each value is also the kind of its finding."""

    # Builds, tests, linters and the like: they run the project's code and write its output.
    WORK = "project.work"
    # Adding or removing a dependency of the project.
    INSTALL = "package.install"
    # An install that is global unless a virtualenv is active, such as a bare `pip install`.
    INSTALL_IN_ENVIRONMENT = "package.install-unsure"
    INSTALL_GLOBALLY = "package.install-global"
    PUBLISH = "release.publish"
    DEPLOY = "release.deploy"
    # A dev server or a port forward.
    SERVE = "net.serve"
    # A listener that is no dev server, or a tunnel from the internet.
    LISTEN = "net.listen"
    NETWORK_SHELL = "net.shell"
    # Starting, stopping and building local containers and throwaway clusters.
    CONTAINERS = "container.manage"
    # Reading from a cloud, cluster, database or other service.
    QUERY = "service.query"
    CHANGE_SERVICE = "service.change"
    DESTROY_SERVICE = "service.destroy"
    # Granting or revoking access, or making something public.
    CHANGE_ACCESS = "service.access"
    # Applying the project's migrations, forwards.
    MIGRATE = "data.migrate"
    CHANGE_DATA = "data.change"
    DESTROY_DATA = "data.destroy"
    # Opening, editing and commenting on pull requests and issues.
    COLLABORATE = "forge.collaborate"
    MERGE = "forge.merge"
    # An email, a chat message or a post, which cannot be taken back.
    SEND = "service.send"
    PAY = "service.pay"
    # Any call of an MCP server's tool, beside whatever else it is known to do.
    CALL_TOOL = "tool.call"
    REVEAL_SECRET = "secret.print"
    SIGNAL = "process.signal"
    SIGNAL_OWN = "process.signal-own"
    # Settings, services and caches of this machine, outside the project.
    CHANGE_MACHINE = "machine.change"
    # Shutting down, or losing something of the machine's that is hard to bring back (`crontab -r`).
    DISRUPT_MACHINE = "machine.disrupt"
    WRITE_DEVICE = "file.write-device"
    ESCALATE = "machine.escalate"
    # Changing shall or an agent's settings, or starting an agent with its checks off.
    DISARM = "self.change"
    # A shell or interpreter that waits for input, which no hook will see.
    INTERACTIVE = "shell.interactive"
    FORK_BOMB = "shell.fork-bomb"


@dataclass(frozen=True, slots=True)
class Target:
    """The system that the command's deeds act on."""

    # Tests read other settings than a migration does, so their database is a sort of its own.
    sort: Literal["database", "test database", "cluster", "aws", "gcloud", "azure", "workspace", "repository"]
    # As the command names it: a host or address, a context, a profile. Empty for whichever is current.
    name: str = ""
    # Where the current one is read from, if not in the usual places: a file, or the names of variables.
    file: str = ""
    variables: tuple[str, ...] = ()
    # Whether the command makes it the current one, for those that follow.
    selects: bool = False


@dataclass(frozen=True, slots=True)
class Processes:
    """Which processes the command signals or, with `prints`, prints the ids of."""

    # "found" is those whose ids an earlier part printed. A name and a line are regular expressions.
    by: Literal["id", "port", "name", "line", "pidfile", "found"]
    value: str = ""
    prints: bool = False


@dataclass(frozen=True, slots=True)
class Act:
    """A deed, with what a precedent would cover where the command's own words would say it badly."""

    deed: Deed
    signature: str


@dataclass(frozen=True, slots=True)
class Read:
    """The content may be shown, copied or sent. With `recursive`, all that is below a folder."""

    path: str
    recursive: bool = False
    # It is git's version that is read, not the one on the disk.
    committed: bool = False


@dataclass(frozen=True, slots=True)
class Write:
    """`replace` loses the old content, `edit` reworks it in place, and `add` appends or only creates.

    `unpack` replaces whichever files in the folder the archive has.
    """

    path: str
    how: Literal["replace", "edit", "add", "unpack"] = "replace"
    # What is written, where that is certain: text, or `NEW_FOLDER`.
    content: str | None = None
    # The file, folder or archive that it comes from.
    source: str = ""
    # How many leading folders of an archive's names are dropped.
    skips: int = 0


@dataclass(frozen=True, slots=True)
class MayWrite:
    """A path, as typed, that is given to a flag which the catalog does not know."""

    path: str
    flag: str


@dataclass(frozen=True, slots=True)
class Delete:
    path: str
    recursive: bool = False
    # Where the content lives on, as with `mv`.
    moved_to: str = ""


@dataclass(frozen=True, slots=True)
class ChangeMode:
    path: str
    recursive: bool = False


@dataclass(frozen=True, slots=True)
class Mirror:
    """Makes `path` a copy of something else, deleting what differs. It may be `host:path`."""

    path: str
    # It is a build's output folder, which in the project is fair game unless facts show otherwise.
    as_output: bool = False


@dataclass(frozen=True, slots=True)
class Link:
    """From now on `path` leads to `target`."""

    path: str
    target: str


@dataclass(frozen=True, slots=True)
class Connect:
    """A request to a URL or host. What the same command reads or is fed counts as sent."""

    target: str
    method: str = "GET"
    body: str = ""
    # Headers and logins, where a secret is used rather than given away.
    credentials: str = ""


@dataclass(frozen=True, slots=True)
class Git:
    """A change to the repository of the current folder. `paths` are the files at stake, if not all."""

    change: Literal[
        "record",
        # `git checkout NAME`, which restores NAME if there is such a file.
        "branch-or-path",
        "rework",
        "rewrite",
        "rewrite-all",
        "restore",
        "discard",
        "clean",
        "drop",
        "refs",
        "remote",
        "hooks",
    ]
    paths: tuple[str, ...] = ()
    detail: Detail | None = None


@dataclass(frozen=True, slots=True)
class Stage:
    """Stages or commits the files under `path` or, with `whole`, all in its repository."""

    path: str
    takes: Takes = "untracked"
    whole: bool = False


@dataclass(frozen=True, slots=True)
class AddWorktree:
    """From now on `path` is a clean worktree of the current folder's repository."""

    path: str
    # The branch that it checks out, if that may exist already.
    branch: str = ""


@dataclass(frozen=True, slots=True)
class ShowRemotes:
    """Prints the addresses of the repository's remotes."""


@dataclass(frozen=True, slots=True)
class ShowSettings:
    """Prints the settings in a file. With `through`, only if one of those files names them, or names it."""

    path: str
    through: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class SwitchBranch:
    """From now on this is the current branch."""

    branch: str


@dataclass(frozen=True, slots=True)
class Push:
    """An empty `branch` is the current one."""

    remote: str
    branch: str
    how: Literal["plain", "lease", "force", "delete"] = "plain"
    # What is pushed, where the command says both ends. Otherwise the configuration may redirect `branch`.
    source: str = ""
    tags: Literal["", "all", "following"] = ""
    # The command names no branch at all.
    bare: bool = False


@dataclass(frozen=True, slots=True)
class Unknown:
    """Something that the rules cannot vouch for, as a noun phrase: "the flag --out"."""

    what: str


@dataclass(frozen=True, slots=True)
class Prints:
    """The standard output. Without this it is unknown text, derived from all that the program took in."""

    text: str


@dataclass(frozen=True, slots=True)
class Enter:
    """The effects after this one happen in another folder."""

    folder: str


@dataclass(frozen=True, slots=True)
class Remote:
    """The effects after this one happen on another host, or in a container on this machine."""

    host: str
    container: bool = False


@dataclass(frozen=True, slots=True)
class Run:
    """Runs a command. Leading `NAME=value` words set variables."""

    words: tuple[str, ...]
    # Looked up among the project's binaries (`uv run`, `bundle exec`), so an unknown name is one of those.
    in_project: bool = False
    # What it is fed, if not the input of the program that runs it.
    stdin: str | None = None


@dataclass(frozen=True, slots=True)
class RunCode:
    """Runs text from the command line or from standard input."""

    language: Language
    text: str
    arguments: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class RunFile:
    """Runs a script. Without a language, its first line or its name decides."""

    path: str
    language: Language | None = None
    arguments: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class RunTask:
    """Runs a named task of the project. The rules look inside those of `npm` and `make`."""

    runner: Literal["npm", "make", "other"]
    # Empty for the default task.
    name: str
    arguments: tuple[str, ...] = ()
    # The file that defines it, if not the usual one.
    file: str = ""


Effect = (
    Deed | Act | Read | Write | Delete | ChangeMode | Mirror | Link | Connect | Git | Stage | Push
    | SwitchBranch | Unknown | Prints | Enter | Remote | Run | RunCode | RunFile | RunTask
    | Target | Processes | AddWorktree | ShowRemotes | ShowSettings | MayWrite
)  # fmt: skip
