"""What one session of an agent has made, as it is remembered between its calls."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field

# Past this many of a sort, the oldest are forgotten, which only makes verdicts stricter.
MAX_ITEMS = 2000
_MAX_STARTS = 200
_MAX_EXPECTED = 16
# During a longer call the user may well have been at work too.
MAX_SECONDS = 120

# Whether a folder is not worth looking into.
Skip = Callable[[str], bool]


@dataclass
class Start:
    """A call that may have left processes running."""

    # On the clock of `processes.now`, and its start by the wall clock, which tells one boot from another.
    began: float
    ended: float
    wall: float
    programs: list[str]

    def spans(self, wall: float) -> bool:
        """A file's times come from a clock that lags by a few milliseconds."""
        return -0.01 <= wall - self.wall <= min(self.ended - self.began, MAX_SECONDS)


@dataclass
class Expected:
    """What a call will have made, if it runs."""

    began: float
    wall: float
    background: bool = False
    # Empty unless it runs code, or may leave something running.
    programs: list[str] = field(default_factory=list)
    # The files that it writes, and the folders that it creates.
    files: list[str] = field(default_factory=list)
    sources: dict[str, list[str]] = field(default_factory=dict)
    moved: list[str] = field(default_factory=list)
    worktrees: list[str] = field(default_factory=list)
    # The downloads that it writes over.
    replaced: list[str] = field(default_factory=list)
    # The commit that each worktree is at.
    heads: dict[str, str] = field(default_factory=dict)
    # If it may write files that it does not name: where it works, and others' unsaved files there.
    root: str = ""
    of_others: list[str] | None = None


@dataclass
class Made:
    # Files of which git lacks nothing but the session's own work, each as the session left it.
    files: dict[str, list[int]] = field(default_factory=dict)
    # For some of those, the files that the same call read.
    sources: dict[str, list[str]] = field(default_factory=dict)
    # Where it has put someone else's unsaved work, text from the network, and worktrees.
    moved: list[str] = field(default_factory=list)
    downloads: list[str] = field(default_factory=list)
    worktrees: list[str] = field(default_factory=list)
    # With the author's time of each, which a rebase keeps.
    commits: dict[str, int] = field(default_factory=dict)
    starts: list[Start] = field(default_factory=list)
    # The calls that have not been reported as ended, by their keys.
    expected: dict[str, Expected] = field(default_factory=dict)

    def owns(self, path: str) -> bool:
        return path in self.files and self.files[path] == stamp_of(path)

    def trim(self) -> None:
        self.files = dict(list(self.files.items())[-MAX_ITEMS:])
        self.commits = dict(list(self.commits.items())[-MAX_ITEMS:])
        self.sources = {
            path: sources for path, sources in self.sources.items() if sources and path in self.files
        }
        for items in self.moved, self.downloads, self.worktrees:
            items[:] = list(dict.fromkeys(items))[-MAX_ITEMS:]
        self.expected = dict(list(self.expected.items())[-_MAX_EXPECTED:])
        del self.starts[:-_MAX_STARTS]


def stamp_of(path: str) -> list[int] | None:
    """Changes when the content does, but not on a rename or a `chmod`."""
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return [status.st_ino, status.st_size, status.st_mtime_ns]
