"""The one way in which the layers that do no I/O learn about the machine.

Each fact is gathered when first asked for. One that cannot be had raises `NotKnown`, and whoever catches that
keeps the verdict that the text alone gives.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, Protocol

from shall.effects import Processes, Target


class NotKnown(Exception):
    """The fact could not be had in time, or may have changed by the time that it matters."""


class Unsaved(NamedTuple):
    """A file whose content git does not hold, or a repository with commits that no remote has."""

    path: str
    state: Literal["edited", "untracked", "ignored", "commits"]


class Stashed(NamedTuple):
    branch: str
    # The root of another worktree that has that branch checked out.
    elsewhere: str | None


class System(NamedTuple):
    """A target as it is configured. No part of it is secret."""

    name: str
    local: bool
    # The variable or file that says so.
    source: str = ""


class Process(NamedTuple):
    pid: int
    name: str
    made_by_session: bool


class GitFacts(Protocol):
    """One worktree. Paths are absolute, and one that is asked about may be a folder."""

    @property
    def root(self) -> str: ...

    def settings(self, name: str) -> list[str]:
        """Every value of a dotted name, the one that wins last."""

    def remotes(self) -> Mapping[str, Sequence[str]]:
        """The addresses of each."""

    def has_ref(self, name: str) -> bool: ...

    def tags(self, *, annotated_on_head: bool = False) -> list[str]: ...

    def is_tracked(self, path: str) -> bool:
        """Of a folder, whether it has tracked files of its own."""

    def is_ignored(self, path: str) -> bool: ...

    def edited(self, path: str) -> list[str]:
        """The files that differ from the index."""

    def staged(self, path: str) -> list[str]:
        """The files whose staged content differs from `HEAD`."""

    def staged_only(self, path: str) -> list[str]:
        """Those of them whose content no commit or stash has."""

    def in_the_way(self, revision: str, path: str) -> list[str]:
        """The untracked files that checking the revision out would overwrite."""

    def commits_only_on(self, refs: Sequence[str], staying: str = "") -> int:
        """How many would be on no ref, were these gone, unless their work was merged in another form."""

    def commits_of_others(self, ref: str, revision: str) -> int:
        """How many the ref has, the revision lacks, and this session did not make."""

    def stashes(self) -> list[Stashed]:
        """Newest first."""

    def only_in_stash(self, number: int) -> list[str]:
        """The files whose stashed content is neither in the worktree nor committed."""

    def versions(self, path: str, *, staged: bool) -> tuple[str, str]:
        """A file's text in `HEAD`, and in the index or the worktree. Empty where absent, binary or large."""


class Facts(Protocol):
    """The first eight have an answer for "not known", and never raise."""

    def real_path(self, path: str) -> str: ...

    def kind_of(self, path: str) -> Literal["file", "folder"] | None: ...

    def text_of(self, path: str) -> str | None:
        """None for what is absent, binary or too large to analyse."""

    def matches(self, pattern: str) -> Iterable[str]:
        """The real paths of what a glob matches, up to a limit."""

    def links_on(self, pattern: str, *, last: bool) -> list[tuple[str, str]] | None:
        """Where each symlink that a glob goes through leads, with the rest of the glob from there.

        `**` is any number of folders, links among them. A link that the last part matches counts only
        with `last`. None if there is too much to look through.
        """

    def repository_of(self, folder: str) -> str | None: ...

    def branch(self, folder: str) -> str | None: ...

    def worktrees(self, repository: str) -> Iterable[str]:
        """The others, and those that this session has added."""

    def was_downloaded(self, path: str) -> bool:
        """Whether an earlier call of this session put text from the network there."""

    def in_secret_variables(self, text: str) -> bool | None:
        """Whether `env` would show `text`, in any case, on a line that holds a secret. None if not known."""

    def expand(self, pattern: str) -> list[str]:
        """All that a glob may name, links not followed. `**` is any number of folders."""

    def link_at(self, path: str) -> str | None:
        """Where the symlink at `path` points, as written."""

    def is_program(self, path: str) -> bool:
        """Whether it is a compiled one."""

    def members(self, archive: str) -> list[str]:
        """The files in an archive, or below a folder, from its top."""

    def unsaved(self, path: str, skip: Callable[[str], bool], *, ignored: bool = True) -> list[Unsaved]:
        """Under `path`, without the folders that `skip` names and those that mark themselves as caches."""

    def without_copies(self, paths: Sequence[str], doomed: Callable[[str], bool]) -> list[str]:
        """Those whose content is in no commit or stash, nor in a file nearby that is not `doomed`."""

    def git(self, folder: str) -> GitFacts: ...

    def made_by_session(self, path: str) -> bool:
        """Whether all that git lacks of it came from this session's calls, and is as they left it."""

    def made_from(self, path: str, source: str) -> bool:
        """Whether the session made `path` in a call that read `source`."""

    def moved_places(self) -> Sequence[str]:
        """Where the session has put someone else's unsaved work."""

    def written_during_a_call(self, path: str) -> bool:
        """Whether it was last written while a call of this session was running code."""

    def processes(self, wanted: Processes) -> list[Process]: ...

    def system(self, target: Target, folder: str, variables: Mapping[str, str]) -> System | None:
        """None if nothing is configured. `variables` are those that the command itself sets."""
