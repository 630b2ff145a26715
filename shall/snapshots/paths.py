"""Paths as snapshots spell them: relative to the project, whose root is the empty string.

What belongs to the project and lies outside its folder, as a linked worktree may, has an absolute path.
"""

from collections.abc import Iterable, Sequence

# What SQLite and DuckDB keep beside a database. The file means nothing without them, nor they without it.
SIDE_ENDINGS = ("-wal", "-shm", "-journal", ".wal")


def child(path: str, name: str) -> str:
    return f"{path}/{name}" if path else name


def parent(path: str) -> str:
    return path.rpartition("/")[0] or ("/" if path.startswith("/") else "")


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def below(path: str, folder: str) -> str:
    """The rest of `path`, which lies within `folder`."""
    return path[len(folder) :].removeprefix("/")


def within(path: str, folder: str) -> bool:
    return (path == folder or path.startswith(folder + "/")) if folder else not path.startswith("/")


def under(path: str, paths: Iterable[str]) -> bool:
    return any(within(path, folder) for folder in paths)


def touches(path: str, paths: Sequence[str]) -> bool:
    """Whether `path` lies under one of `paths`, or on the way to one."""
    return any(within(path, other) or within(other, path) for other in paths)


def outermost(paths: Iterable[str]) -> tuple[str, ...]:
    """Those that lie under no other, in their order."""
    distinct = dict.fromkeys(paths)
    return tuple(path for path in distinct if not any(folder in distinct for folder in folders_above(path)))


def folders_above(path: str) -> Iterable[str]:
    """Innermost first."""
    while path not in ("", "/"):
        yield (path := parent(path))


def in_git(path: str) -> bool:
    return "/.git/" in f"/{path}/"


def repository_of(path: str) -> str:
    """The `.git` that holds a path for which `in_git` is true."""
    return (f"/{path}/".partition("/.git/")[0] + "/.git")[1:]


def main_file(path: str) -> str:
    """The database whose side file this would be, and otherwise `path` itself."""
    for ending in SIDE_ENDINGS:
        if path.endswith(ending) and name_of(path) != ending:
            return path.removesuffix(ending)
    return path


def unit_of(path: str) -> list[str]:
    """The names that are saved and restored together with `path`, the database's first."""
    main = main_file(path)
    return [main, *(main + ending for ending in SIDE_ENDINGS)]


def with_side_files(paths: Sequence[str]) -> tuple[str, ...]:
    return outermost(each for path in paths for each in (path, *(unit_of(path) if path else ())))
