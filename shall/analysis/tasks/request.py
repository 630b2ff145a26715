"""What each reader of a task file is given, and gives back."""

import posixpath
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Recipe(NamedTuple):
    folder: str
    text: str


@dataclass(frozen=True)
class TaskRequest:
    runner: str
    # The program that was asked to run it.
    tool: str
    # Empty for the default task.
    name: str
    arguments: Sequence[str]
    folder: str
    read: Callable[[str], str | None]
    # The files that a glob names.
    matches: Callable[[str], Sequence[str]]
    # The file that defines it, if not the usual one, and the workspaces that it runs in, if not all.
    file: str = ""
    workspaces: Sequence[str] = ()

    def nearest(self, *names: str) -> tuple[str, str]:
        """The folder and the text of the first of these files, here or above."""
        folder = self.folder
        while True:
            for path in (posixpath.join(folder, name) for name in ((self.file,) if self.file else names)):
                if (text := self.read(path)) is not None:
                    return folder, text.removeprefix("\ufeff").replace("\r\n", "\n")
            if not folder.startswith("/") or folder == "/":
                return self.folder, ""
            folder = posixpath.dirname(folder)
