"""The paths that a file tool is about to use."""

import os
import re
from collections.abc import Iterable
from urllib.parse import unquote, urlsplit

from shall.agents.agent import Event
from shall.config.folders import home_of
from shall.core.calls import FileAccess, Use
from shall.core.errors import ShallError

MAX_PATTERNS = 1000
_BRACES = re.compile(r"\{([^{}]*)\}")


def accesses(how: Use, path: str, event: Event, content: str | None = None) -> list[FileAccess]:
    """Tools differ on whether `..` is taken before or after a symlink, so both readings count.

    So they do for a leading `@`, which some drop because users mention files that way.
    """
    readings = []
    for spelling in (path.strip(), path.strip().removeprefix("@")):
        readings.append(os.path.normpath(whole := absolute(spelling, event)))
        if ".." in whole.split("/"):
            readings.append(os.path.realpath(whole))
    return [FileAccess(how, reading, content) for reading in dict.fromkeys(readings)]


def absolute(path: str, event: Event) -> str:
    if path.startswith("file://"):
        path = unquote(urlsplit(path).path)
    elif path == "~" or path.startswith("~/"):
        path = home_of(event.env) + path[1:]
    return os.path.join(event.cwd, path)


def searched(folders: Iterable[str], globs: Iterable[str], event: Event) -> list[FileAccess]:
    """A grep reads its folders, and above all the files that its globs single out."""
    wanted = [glob for each in globs for glob in each.split() if not glob.startswith("!")]
    names = [name.lstrip("/") for glob in named_by(wanted) for name in glob.split(",")]
    paths = [os.path.join(folder, name) for folder in folders for name in ("", *names)]
    return [access for path in paths for access in accesses("read", path, event)]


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
