"""The paths that a file tool is about to use."""

import os
import re
from collections.abc import Callable, Iterable

from shall.agents.agent import Event
from shall.config.folders import home_of
from shall.core.calls import FileAccess, Use
from shall.core.errors import ShallError

ToolReader = Callable[[Event], list[FileAccess]]

MAX_PATTERNS = 1000
_BRACES = re.compile(r"\{([^{}]*)\}")


def accesses(how: Use, path: str, event: Event) -> list[FileAccess]:
    """Tools differ on whether `..` is taken before or after a symlink, so both readings count."""
    path = path.strip()
    if path == "~" or path.startswith("~/"):
        path = home_of(event.env) + path[1:]
    path = os.path.join(event.cwd, path)
    readings = [os.path.normpath(path)]
    if ".." in path.split("/"):
        readings.append(os.path.realpath(path))
    return [FileAccess(how, reading) for reading in dict.fromkeys(readings)]


def one_file(how: Use, key: str) -> ToolReader:
    return lambda event: accesses(how, event.argument(key), event)


def search(folder_key: str, glob_key: str) -> ToolReader:
    """A grep reads its folder, and above all the files that its glob singles out."""

    def read(event: Event) -> list[FileAccess]:
        folder = event.argument(folder_key, "")
        globs = [glob for glob in event.argument(glob_key, "").split() if not glob.startswith("!")]
        names = [name.lstrip("/") for glob in named_by(globs) for name in glob.split(",")]
        paths = [folder, *(os.path.join(folder, name) for name in names)]
        return [access for path in paths for access in accesses("read", path, event)]

    return read


def named_by(globs: Iterable[str]) -> list[str]:
    """Paths that stand for what the globs aim at: `**/.env*` gives `.env`, and `*.pem` gives `x.pem`."""
    pending = list(globs)
    names: list[str] = []
    while pending:
        if len(pending) + len(names) > MAX_PATTERNS:
            raise ShallError(f"the call's globs spell more than {MAX_PATTERNS} patterns")
        glob = pending.pop()
        if braces := _BRACES.search(glob):
            pending += [glob[: braces.start()] + part + glob[braces.end() :] for part in braces[1].split(",")]
        else:
            glob = glob.replace("**/", "")
            names += [re.sub(r"\*+", filler, glob) for filler in ("", "x")]
    return list(dict.fromkeys(names))
