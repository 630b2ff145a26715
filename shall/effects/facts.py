"""The one way in which the layers that do no I/O learn about the machine."""

from collections.abc import Iterable
from typing import Literal, Protocol


class Facts(Protocol):
    """Facts about the machine. Each is gathered when first asked for, and has an answer for "not known"."""

    def real_path(self, path: str) -> str: ...

    def kind_of(self, path: str) -> Literal["file", "folder"] | None: ...

    def text_of(self, path: str) -> str | None:
        """None for what is absent, binary or too large to analyse."""

    def matches(self, pattern: str) -> Iterable[str]:
        """The real paths of what a glob matches, up to a limit."""

    def links_on(self, pattern: str, *, last: bool) -> list[tuple[str, str]] | None:
        """Where each symlink that a glob goes through leads, with the rest of the glob from there.

        `**` is any number of folders, links among them. A link that the last part matches counts only
        with `last`. None if there is too much to look through.
        """

    def repository_of(self, folder: str) -> str | None: ...

    def branch(self, folder: str) -> str | None: ...

    def worktrees(self, repository: str) -> Iterable[str]: ...
