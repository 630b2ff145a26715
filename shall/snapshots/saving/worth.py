"""What to save first when time or room may run out."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from enum import IntEnum
from functools import cache
from typing import TYPE_CHECKING

from shall.core.checkouts import checkout_at, root_of
from shall.snapshots.entries import CHUNK
from shall.snapshots.paths import below, child, name_of
from shall.snapshots.scope import Scope

if TYPE_CHECKING:
    from shall.host.git import Repository


class Worth(IntEnum):
    # Uncommitted and untracked source.
    SOURCE = 0
    # Git's objects that no remote has.
    HISTORY = 1
    # Large files and single ignored ones, which exist nowhere else either.
    UNIQUE = 2
    # Packs that a remote has, and then the files that git holds.
    PUSHED = 3
    COMMITTED = 4
    # What is ignored and large, or lies in an ignored folder.
    BULK = 5

    @property
    def share(self) -> float:
        """Of the budget, up to which it is taken in. So what is worth less always leaves room."""
        return 1 - self / 20


class Appraiser(ExitStack):
    def __init__(self, scope: Scope) -> None:
        super().__init__()
        self._scope = scope
        self._home = os.path.realpath(scope.home)
        self._locate = cache(self._find_repository)
        self._repository: Callable[[str], Repository] = cache(self._open)
        self._is_ignored = cache(
            lambda root, folder: bool(folder) and self._repository(root).is_ignored(folder)
        )
        self._unpushed = cache(self._packs_with_unpushed_commits)
        self._unreadable: set[str] = set()

    def of(self, folder: str, name: str, size: int, mtime_ns: int) -> Worth:
        root, inner = self._locate(folder)
        if root and root not in self._unreadable:
            try:
                return (
                    self._of_object(root, folder, name)
                    if inner is None
                    else self._of_file(root, inner, name, size, mtime_ns)
                )
            except Exception:
                # A damaged repository needs its snapshot more than any.
                self._unreadable.add(root)
        return Worth.SOURCE if size <= CHUNK else Worth.UNIQUE

    def _find_repository(self, folder: str) -> tuple[str | None, str | None]:
        """Its root, and the way from there to the folder. That is None in git's own folders."""
        scope, place = self._scope, str(self._scope.project / folder)
        git = scope.git_folder_of(folder)
        root = str(scope.root) if git is not None and git == scope.git else root_of(place, self._home)
        return root, below(place, root) if root and git is None else None

    def _of_file(self, root: str, folder: str, name: str, size: int, mtime_ns: int) -> Worth:
        repository = self._repository(root)
        if staged := repository.index.files.get(child(folder, name)):
            if staged.looks[:2] == (size, mtime_ns):
                return Worth.COMMITTED
        elif self._is_ignored(root, folder):
            return Worth.BULK
        elif not name.startswith(".env") and repository.is_ignored(child(folder, name)):
            return Worth.UNIQUE if size <= CHUNK else Worth.BULK
        return Worth.SOURCE if size <= CHUNK else Worth.UNIQUE

    def _of_object(self, root: str, folder: str, name: str) -> Worth:
        if "/lfs/" in folder:
            return Worth.PUSHED
        if name_of(folder) != "pack" or "/modules/" in folder:
            return Worth.HISTORY
        return Worth.HISTORY if name.partition(".")[0] in self._unpushed(root) else Worth.PUSHED

    def _packs_with_unpushed_commits(self, root: str) -> set[str]:
        """A commit's new trees and files are packed with it, or are loose."""
        repository = self._repository(root)
        pushed = [target for name, target in repository.refs.items() if name.startswith("refs/remotes/")]
        commits = repository.beyond(repository.refs.values(), pushed).commits if pushed else None
        return {
            os.path.splitext(os.path.basename(pack.index.path))[0]  # type: ignore[attr-defined]
            for pack in repository.objects.packs
            if commits is None or any(commit.id in pack for commit in commits)
        }

    def _open(self, root: str) -> "Repository":
        from shall.host.git import Repository

        return self.enter_context(Repository(checkout_at(root), {"HOME": str(self._scope.home)}))
