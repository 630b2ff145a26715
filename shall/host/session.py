"""What one session of an agent has made, as it is remembered between its calls."""

import os
from dataclasses import dataclass, field

# Past this many of a sort, the oldest are forgotten, which only makes verdicts stricter.
MAX_ITEMS = 2000
_MAX_STARTS = 200
# During a longer call the user may well have been at work too.
MAX_SECONDS = 120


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

    def owns(self, path: str) -> bool:
        return path in self.files and self.files[path] == stamp_of(path)

    def trim(self) -> None:
        self.files = dict(list(self.files.items())[-MAX_ITEMS:])
        self.commits = dict(list(self.commits.items())[-MAX_ITEMS:])
        self.sources = {path: sources for path, sources in self.sources.items() if path in self.files}
        for items in self.moved, self.downloads, self.worktrees:
            items[:] = list(dict.fromkeys(items))[-MAX_ITEMS:]
        del self.starts[:-_MAX_STARTS]


def stamp_of(path: str) -> list[int] | None:
    """Changes when the content does, but not on a rename or a `chmod`."""
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return [status.st_ino, status.st_size, status.st_mtime_ns]
