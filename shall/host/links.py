"""The symlinks through which a wildcard, or a search that follows links, leaves its folder."""

import fnmatch
import glob
import os
from collections.abc import Iterator
from contextlib import suppress

_MAX_NAMES = 200_000
_MAX_LINKS = 200


class _TooMany(Exception):
    pass


def links_on(pattern: str, *, last: bool) -> list[tuple[str, str]] | None:
    """See `Facts.links_on`."""
    search = _Search(last)
    try:
        search.descend("", pattern.strip("/").split("/"))
    except (_TooMany, RecursionError):
        return None
    return list(search.found)


class _Search:
    def __init__(self, last: bool) -> None:
        self.found: dict[tuple[str, str], None] = {}
        self._last = last
        self._names = 0
        self._searched: set[tuple[str, int]] = set()

    def descend(self, folder: str, parts: list[str]) -> None:
        if not parts or (len(parts) == 1 and not self._last) or (folder, len(parts)) in self._searched:
            return
        self._searched.add((folder, len(parts)))
        first, *rest = parts
        any_depth = first == "**"
        for path, is_link in self._matches(folder, first):
            # Only a folder can be gone through.
            if is_link and (not (rest or any_depth) or os.path.isdir(path)):
                path = os.path.realpath(path)
                self.found[path, "/".join(parts if any_depth else rest)] = None
                if len(self.found) > _MAX_LINKS:
                    raise _TooMany
            self.descend(path, parts if any_depth else rest)

    def _matches(self, folder: str, part: str) -> Iterator[tuple[str, bool]]:
        """The links and folders that one part of the pattern names."""
        if not glob.has_magic(part):
            yield f"{folder}/{part}", os.path.islink(f"{folder}/{part}")
            return
        entries = []
        with suppress(OSError), os.scandir(folder or "/") as listing:
            entries = list(listing)
        self._names += len(entries)
        if self._names > _MAX_NAMES:
            raise _TooMany
        for entry in entries:
            hidden = entry.name.startswith(".") and not part.startswith((".", "[", "**"))
            if (
                not hidden
                and (entry.is_symlink() or entry.is_dir())
                and fnmatch.fnmatchcase(entry.name, part)
            ):
                yield entry.path, entry.is_symlink()
