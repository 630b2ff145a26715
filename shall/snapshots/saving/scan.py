"""Looking at the project by folder descriptors, so that no symlink is followed, and what to leave out."""

import os
import stat
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from operator import attrgetter
from pathlib import Path

from shall.host.caches import is_cache
from shall.snapshots.entries import Gap
from shall.snapshots.paths import child, folders_above, in_git, name_of, parent, within
from shall.snapshots.scope import Scope

MAX_NAMES = 100_000
MAX_DEPTH = 100
_TYPE = 0o170000
_READING = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
# A folder on the way, such as `/home`, may not be ours to list.
_PASSING = _READING | getattr(os, "O_PATH", 0)
_REBUILDABLE = frozenset(
    {
        *("node_modules", "bower_components", ".pnpm-store", "site-packages"),
        *("__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".tox", ".nox"),
        *(".next", ".nuxt", ".svelte-kit", ".turbo", ".parcel-cache", ".gradle", ".dart_tool"),
    }
)
# Git writes objects before the refs that name them, so reading in the opposite order gives a sound
# repository. And when time runs short, uncommitted work matters more than history.
_READ_LAST = frozenset({".git", "objects"})
_facts: Callable[[os.stat_result], tuple[int, ...]] = attrgetter(
    "st_mode", "st_size", "st_mtime_ns", "st_ctime_ns", "st_ino"
)


class Skipped(Exception):
    def __init__(self, gap: Gap) -> None:
        self.gap = gap


class Folder:
    """An open folder. Nearly all of a routine snapshot's time goes into making these."""

    def __init__(self, descriptor: int, names: list[str]) -> None:
        self.descriptor = descriptor
        self.mode = stat.S_IMODE(os.fstat(descriptor).st_mode)
        self.names = names
        try:
            self._facts = tuple([_facts(os.lstat(name, dir_fd=descriptor)) for name in names])
        except OSError:
            self._facts = tuple(_facts_if_any(name, descriptor) for name in names)
        self.folders = [
            name for name, facts in zip(names, self._facts, strict=True) if facts[0] & _TYPE == stat.S_IFDIR
        ]
        self.folders.sort(key=_READ_LAST.__contains__)
        # Changes with any name or any stamp. Unlike that of a string, this hash is the same in every process.
        self.stamp = hash((zlib.crc32(os.fsencode("/".join(names))), self._facts))

    def __enter__(self) -> "Folder":
        return self

    def __exit__(self, *error: object) -> None:
        os.close(self.descriptor)

    def sizes_and_times(self) -> dict[str, tuple[int, ...]]:
        return {name: (*facts, 0, 0)[1:3] for name, facts in zip(self.names, self._facts, strict=True)}

    def files(self) -> dict[str, int]:
        """Everything that is not a folder, with its stamp."""
        pairs = zip(self.names, self._facts, strict=True)
        return {name: hash(facts) for name, facts in pairs if facts[0] & _TYPE != stat.S_IFDIR}


def stamp(status: os.stat_result) -> int:
    """Changes whenever the file does: a program can set the mtime back, but not the ctime."""
    return hash(_facts(status))


def open_folder(name: str | Path, outer: int | None) -> int:
    return os.open(name, _READING, dir_fd=outer)


def open_file(name: str | Path, outer: int | None) -> int:
    # Without O_NONBLOCK, a pipe swapped in for the file would hang us.
    return os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=outer)


@contextmanager
def reaching(scope: Scope, folder: str, *, create: bool = False) -> Iterator[int]:
    """A descriptor of `folder`, by a way that has no symlink on it."""
    start, names = ("/", folder[1:]) if folder.startswith("/") else (scope.project, folder)
    if create:
        os.makedirs(start, exist_ok=True)
    pending = names.split("/") if names else []
    descriptor = os.open(start, _PASSING if pending else _READING)
    try:
        while pending:
            name = pending.pop(0)
            if create:
                with suppress(FileExistsError):
                    os.mkdir(name, dir_fd=descriptor)
            outer, descriptor = (
                descriptor,
                os.open(name, _PASSING if pending else _READING, dir_fd=descriptor),
            )
            os.close(outer)
        yield descriptor
    finally:
        os.close(descriptor)


class Scanner:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        # A store that lay in its project would save itself without end.
        self._stores = scope.spell(os.path.realpath(scope.folder.parent))

    def enter(self, path: str, outer: int | None) -> Folder:
        """Raises `Skipped` for a folder that is left out, and `OSError` for one that cannot be read."""
        name = name_of(path)
        if path == self._stores or (name in _REBUILDABLE and self._is_named_cache(path)):
            raise Skipped(Gap.REBUILDABLE)
        if path.count("/") >= MAX_DEPTH:
            raise Skipped(Gap.TOO_MANY)
        if path and outer is None:
            with reaching(self._scope, parent(path)) as outer:
                descriptor = open_folder(name, outer)
        else:
            descriptor = open_folder(name or self._scope.project, outer)
        try:
            names = os.listdir(descriptor)
            if is_cache(names) and path not in ("", self._scope.checkout) and not in_git(path):
                raise Skipped(Gap.REBUILDABLE)
            if len(names) > MAX_NAMES:
                raise Skipped(Gap.TOO_MANY)
            return Folder(descriptor, sorted(names))
        except BaseException:
            os.close(descriptor)
            raise

    def cache_above(self, path: str) -> str | None:
        """The rebuildable folder that `path` lies in, going by its name."""
        return next((each for each in folders_above(path) if self._is_named_cache(each)), None)

    def _is_named_cache(self, path: str) -> bool:
        return name_of(path) in _REBUILDABLE and not in_git(path) and not within(self._scope.checkout, path)

    def check_file(self, folder: str, status: os.stat_result) -> None:
        """Raises `Skipped` for a file that is left out. Without git's packs there would be no history."""
        if not stat.S_ISREG(status.st_mode) and not stat.S_ISLNK(status.st_mode):
            raise Skipped(Gap.SPECIAL)
        if status.st_size > self._scope.max_file and not folder.endswith("objects/pack"):
            raise Skipped(Gap.TOO_LARGE)

    def survey(self, path: str, outer: int | None = None) -> Iterator[tuple[str, Folder | Gap]]:
        """Each folder from `path` down, or why it is left out. No file is read."""
        try:
            with self.enter(path, outer) as folder:
                yield path, folder
                for name in folder.folders:
                    yield from self.survey(child(path, name), folder.descriptor)
        except Skipped as skipped:
            yield path, skipped.gap
        except FileNotFoundError:
            return
        except OSError:
            yield path, Gap.UNREADABLE


def _facts_if_any(name: str, descriptor: int) -> tuple[int, ...]:
    """What cannot be looked at passes for a new file, and reading it will show what is wrong."""
    try:
        return _facts(os.lstat(name, dir_fd=descriptor))
    except OSError:
        return (0,)
