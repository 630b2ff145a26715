"""Comparing the files that can run code outside with their state before the run, and putting them back.

A read-only mount cannot cover a file that does not exist yet, and the host drops it when it replaces the
file. So the mounts are a help, and this is the check.
"""

import json
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from shall.config import private_folder, replace_file
from shall.core.checkouts import pointed_at
from shall.core.errors import ShallError
from shall.sandbox.base.frozen import GIT_NAMES, SETTINGS_NAMES
from shall.sandbox.base.outside import Outside, within

MAX_KEPT_BYTES = 1024 * 1024
# What `git init`, `git clone` and `git push -u` write.
_PLAIN_KEY = re.compile(
    r"core\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks)"
    r"|user\.(name|email)|branch\..*\.(remote|merge)|remote\..*\.(fetch|tagopt)"
)


class Surveyed(NamedTuple):
    # "file", "link", "locked" (a folder that cannot be listed) or "other".
    kind: str
    mode: int
    # A file's bytes or a link's target, as `os.fsdecode` gives them.
    content: str


Survey = dict[str, Surveyed]


def survey(roots: Iterable[Path], sensitive: Iterable[Path]) -> Survey:
    """The sensitive paths, and their like in every subfolder and nested repository."""
    found: Survey = {}
    for path in (*map(str, sensitive), *(path for root in roots for path in _candidates(str(root)))):
        found |= _entries(path)
    return found


def changes(before: Survey, after: Survey, outside: Outside) -> list[str]:
    """The new and changed paths that could run something."""
    return sorted(
        path
        for path, entry in after.items()
        if entry != before.get(path) and not _harmless(Path(path), entry, before.get(path), outside)
    )


def restore(paths: Iterable[str], before: Survey, keep_in: Path) -> Path:
    """Put `paths` back as they were. What is there now moves to the folder that is returned."""
    held = Path(tempfile.mkdtemp(dir=private_folder(keep_in)))
    for path in paths:
        aside = held / path.lstrip("/")
        private_folder(aside.parent)
        if os.path.isdir(path) and not os.path.islink(path):
            os.chmod(path, 0o700)
        shutil.move(path, aside)
        for old, entry in before.items():
            if Path(old).is_relative_to(path):
                Path(old).parent.mkdir(parents=True, exist_ok=True)
                if entry.kind == "link":
                    os.symlink(entry.content, old)
                elif entry.kind == "file":
                    replace_file(Path(old), os.fsencode(entry.content), entry.mode)
    return held


def save_survey(file: Path, found: Survey) -> None:
    replace_file(file, json.dumps({"version": 1, "entries": found}).encode())


def load_survey(file: Path) -> Survey | None:
    try:
        return {path: Surveyed(*entry) for path, entry in json.loads(file.read_bytes())["entries"].items()}
    except FileNotFoundError:
        return None
    except (ValueError, LookupError, TypeError) as error:
        raise ShallError(f"{file} is damaged: check the project's git settings, then delete it") from error


def _candidates(root: str) -> Iterator[str]:
    pending = [root]
    while pending:
        folder = pending.pop()
        try:
            with os.scandir(folder) as listing:
                is_folder = {entry.name: entry.is_dir(follow_symlinks=False) for entry in listing}
        except PermissionError:
            # Git can still enter a folder that nobody can list.
            yield folder
            continue
        except OSError:
            continue
        # Packages ship editor settings by the dozen, and nobody opens them as projects.
        names = [] if "/node_modules/" in folder[len(root) :] else [*SETTINGS_NAMES]
        bare = "HEAD" in is_folder and ("objects" in is_folder or "commondir" in is_folder)
        if bare or folder.endswith("/.git"):
            names += GIT_NAMES
        if is_folder.get(".git") is False:
            names.append(".git")
        yield from (f"{folder}/{name}" for name in names if name in is_folder)
        pending += (f"{folder}/{name}" for name in is_folder if is_folder[name])


def _entries(path: str) -> Iterator[tuple[str, Surveyed]]:
    try:
        status = os.lstat(path)
    except OSError:
        return
    mode, readable = stat.S_IMODE(status.st_mode), os.access(path, os.R_OK)
    if stat.S_ISLNK(status.st_mode):
        yield path, Surveyed("link", 0, os.readlink(path))
    elif stat.S_ISDIR(status.st_mode) and not readable:
        yield path, Surveyed("locked", mode, "")
    elif stat.S_ISDIR(status.st_mode):
        for name in os.listdir(path):
            # An agent may keep whole checkouts there.
            if name != "worktrees" and not name.endswith(".sample"):
                yield from _entries(f"{path}/{name}")
    elif stat.S_ISREG(status.st_mode) and readable and status.st_size <= MAX_KEPT_BYTES:
        yield path, Surveyed("file", mode, os.fsdecode(Path(path).read_bytes()))
    else:
        yield path, Surveyed("other", mode, f"{status.st_size} {status.st_ctime_ns}")


def _harmless(path: Path, entry: Surveyed, old: Surveyed | None, outside: Outside) -> bool:
    if entry.kind != "file":
        return False
    if path.name == "commondir":
        return path.parent.parent.name == "worktrees" and entry.content.strip() == "../.."
    if path.name == ".git":
        # The folder that it names is audited too.
        target = pointed_at(str(path))
        return (
            path.parent != outside.project and target is not None and within(Path(target), [outside.project])
        )
    if path.name != "config" or not (path.parent / "HEAD").exists():
        return False
    known = []
    if old is not None:
        with tempfile.NamedTemporaryFile() as file:
            Path(file.name).write_bytes(os.fsencode(old.content))
            known = outside.git_config(Path(file.name))
    # The remotes of the project's own repository get the user's credentials in the next run.
    nested = within(path, [outside.project]) and not within(path, [outside.project / ".git"])
    entries = outside.git_config(path)
    return bool(entries) and all(
        (key, value) in known
        or _PLAIN_KEY.fullmatch(key)
        or (nested and re.fullmatch(r"remote\..*\.url", key) and "::" not in value)
        for key, value in entries
    )
