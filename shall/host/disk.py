"""Facts about this machine's files, for the layers that do no I/O."""

import glob
import itertools
import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from shall.core.checkouts import branch_in, git_folder, root_of
from shall.host.links import links_on

_MAX_TEXT_BYTES = 256 * 1024
_MAX_MATCHES = 500
# Each further wildcard multiplies the folders that must be listed.
_MAX_WILD_LEVELS = 2
# macOS joins its folders to the root's by firmlinks, which `realpath` does not see.
_DATA_VOLUME = "/system/volumes/data"
# How ELF, Mach-O and WebAssembly files begin.
_PROGRAMS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"\0asm")


class Disk:
    """The quick facts, which need no library. One serves one call, so its answers never go stale."""

    def __init__(self, visible: str = "/") -> None:
        """Nothing outside `visible` is read or listed: a sandboxed agent sees what reasons quote."""
        self._visible = visible.rstrip("/") + "/"
        self._real_paths: dict[str, str] = {"": "/"}

    def real_path(self, path: str) -> str:
        """As `os.path.realpath` for an absolute path, but each folder is looked at once."""
        if path not in self._real_paths:
            folder, _, name = path.rpartition("/")
            parent = self.real_path(folder)
            if name in ("", ".", ".."):
                real = os.path.dirname(parent) if name == ".." else parent
            elif os.path.islink(real := f"{parent.rstrip('/')}/{name}"):
                real = os.path.realpath(real)
            self._real_paths[path] = "/" if real.lower() == _DATA_VOLUME else real
        return self._real_paths[path]

    def kind_of(self, path: str) -> Literal["file", "folder"] | None:
        try:
            return "folder" if stat.S_ISDIR(os.stat(path).st_mode) else "file"
        except OSError:
            return None

    def text_of(self, path: str) -> str | None:
        return self._read(path) if self._is_visible(path) else None

    def _is_visible(self, path: str) -> bool:
        return self._visible == "/" or os.path.realpath(path).startswith(self._visible)

    def _read(self, path: str) -> str | None:
        try:
            status = os.stat(path)
            if not stat.S_ISREG(status.st_mode) or not 0 < status.st_size <= _MAX_TEXT_BYTES:
                return None
            with open(path, encoding="utf-8-sig", errors="replace") as file:
                text = file.read()
        except OSError:
            return None
        return None if "\0" in text else text

    def matches(self, pattern: str) -> Iterator[str]:
        if sum(map(glob.has_magic, pattern.split("/"))) <= _MAX_WILD_LEVELS:
            found = itertools.islice(glob.iglob(pattern), _MAX_MATCHES)
            yield from map(self.real_path, filter(self._is_visible, found))

    def links_on(self, pattern: str, *, last: bool) -> list[tuple[str, str]] | None:
        return links_on(pattern, last=last) if self._is_visible(pattern) else []

    def repository_of(self, folder: str) -> str | None:
        return root_of(folder)

    def branch(self, folder: str) -> str | None:
        root = root_of(folder)
        return (root and branch_in(git_folder(root))) or None

    def link_at(self, path: str) -> str | None:
        return os.readlink(path) if os.path.islink(path) else None

    def is_program(self, path: str) -> bool:
        with suppress(OSError):
            if os.path.isfile(path):
                with open(path, "rb") as file:
                    return file.read(4) in _PROGRAMS
        return False
