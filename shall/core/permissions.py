"""What the user has told their agent in its own settings, in terms that are the same for any agent."""

import fnmatch
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class CommandPermit:
    """One of the agent's rules on commands."""

    # As the user wrote it.
    text: str
    # On a command's text, which the first is written for, or on its words with a space between them.
    globs: tuple[str, ...]
    # What it spells out before its first wildcard, and whether it has none.
    head: str
    exact: bool
    # Whether it is on an MCP server's tools, by their full names, and on no shell command.
    on_tools: bool = False

    def matches(self, line: str) -> bool:
        return self._pattern.match(line) is not None

    def is_exactly(self, text: str) -> bool:
        """Quotes and all, so that `a 'b; c'` is not `a b; c`."""
        return self.exact and fnmatch.fnmatchcase(text, self.globs[0])

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(map(fnmatch.translate, self.globs)))


@dataclass(frozen=True)
class PathPermit:
    """One of the agent's rules on files. What it matches, it covers with all that is below."""

    text: str
    use: Literal["read", "write"]
    # A glob for each name on the way from the root. `**` is any number of folders.
    globs: tuple[str, ...]

    def matches(self, path: str) -> bool:
        names, reached = path.strip("/").split("/"), {0}
        for position, glob in enumerate(self.globs, 1):
            if glob == "**":
                # At the end it means what is inside, and not the folder itself.
                reached = set(range(min(reached) + (position == len(self.globs)), len(names) + 1))
            else:
                reached = {n + 1 for n in reached if n < len(names) and fnmatch.fnmatchcase(names[n], glob)}
            if not reached:
                return False
        return True


Permit = CommandPermit | PathPermit


@dataclass(frozen=True)
class PermissionFile:
    path: Path
    # "own" is the user's or their organisation's. A repository can bring the others along: a "local" one
    # by mistake or malice, a "shared" one by design.
    standing: Literal["own", "local", "shared"]
    allow: tuple[Permit, ...] = ()
    ask: tuple[Permit, ...] = ()
    deny: tuple[Permit, ...] = ()
    # Further folders that the agent works in.
    folders: tuple[str, ...] = ()
    # Its allow rules and folders as written: what `shall trust` shows and pins.
    grants: tuple[str, ...] = ()


@dataclass(frozen=True)
class Permissions:
    files: tuple[PermissionFile, ...] = ()
    # The further folders of this session, from whichever source. Slow, so it is asked only when needed.
    session_folders: Callable[[], Iterable[str]] = tuple
    # Whether the agent has a reviewer of its own for the calls that no rule settles.
    reviews: bool = False
