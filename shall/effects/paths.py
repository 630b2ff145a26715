"""Paths as text, which may hold globs and marks. Nothing here asks the machine."""

import posixpath
import re

from shall.effects import marks

# The first part of a path that is not one certain name.
UNCERTAIN = re.compile(r"[*?\[\ufdd0-\ufdef]")
ON_ANOTHER_HOST = re.compile(r"[^/]+:")
MAX_PATH = 4096
_STANDARD_INPUT = ("-", "/dev/stdin", "/dev/fd/0")


def is_within(path: str, folder: str) -> bool:
    return folder == "/" or (path.startswith(folder) and path[len(folder) : len(folder) + 1] in ("", "/"))


def folders_above(path: str) -> list[str]:
    """The nearest first, and without the root."""
    return [path[: slash.start()] for slash in re.finditer("/", path) if slash.start() > 1][::-1]


def from_home(path: str, home: str) -> str:
    return home + path[1:] if is_within(path, "~") else path


def is_standard_input(path: str) -> bool:
    return path in _STANDARD_INPUT


def absolute(path: str, folder: str) -> str:
    """`path` joined to `folder` and tidied, without asking the machine."""
    joined = path if marks.is_opaque(path[:1]) else posixpath.join(folder, path)
    # `..` after a part that stands for any number of folders leads nobody knows where.
    if ".." in joined and re.search(
        f"[{marks.UNKNOWN}{marks.TAINTS}{marks.BELOW}].*/\\.\\.(/|$)", joined[:MAX_PATH]
    ):
        return marks.derived(joined)
    tidy = posixpath.normpath(joined)
    return tidy[1:] if tidy.startswith("//") else tidy
