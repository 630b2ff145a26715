"""Where a repository's parts lie: its worktrees, and the folders in which git keeps their state."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass


@dataclass(frozen=True)
class Checkout:
    """One worktree. All paths are real ones."""

    root: str
    # Holds this worktree's `HEAD` and index.
    git: str
    # Holds the objects and refs that all worktrees share. In the main one it is `git`.
    common: str

    @property
    def main(self) -> str:
        """The main worktree or, if the repository is bare, its folder."""
        if self.git == self.common:
            return self.root
        return os.path.dirname(self.common) if os.path.basename(self.common) == ".git" else self.common

    def others(self) -> Iterator[str]:
        """The roots of the repository's other worktrees."""
        if self.main not in (self.root, self.common):
            yield self.main
        with suppress(OSError):
            for name in os.listdir(f"{self.common}/worktrees"):
                entry = f"{self.common}/worktrees/{name}"
                root = os.path.dirname(pointed_at(f"{entry}/gitdir") or entry)
                # It must point back, or a forged entry would do.
                if root != self.root and git_folder(root) == entry:
                    yield root


def checkout_at(root: str) -> Checkout:
    git = git_folder(root)
    common = pointed_at(f"{git}/commondir") or git
    # A copy of a worktree, or a forged `.git`, is not among the repository's worktrees.
    is_linked = common != git and pointed_at(f"{git}/gitdir") == f"{root}/.git"
    return Checkout(root, git, common if is_linked else git)


def root_of(folder: str, home: str = "/") -> str | None:
    """The nearest folder, from `folder` up, that has a `.git`. Never `home`, nor a folder above it."""
    while folder.startswith("/") and not (home + "/").startswith(folder.rstrip("/") + "/"):
        if os.path.lexists(folder + "/.git"):
            return folder
        folder = os.path.dirname(folder)
    return None


def git_folder(root: str) -> str:
    """Where the `.git` of `root` leads, whether it is a folder, a link or a pointer."""
    return pointed_at(f"{root}/.git") or os.path.realpath(f"{root}/.git")


def branch_in(git: str) -> str | None:
    """The one that is checked out, given a worktree's git folder."""
    return first_line(f"{git}/HEAD").partition("ref: refs/heads/")[2] or None


def first_line(path: str) -> str:
    """Empty for anything but a readable regular file."""
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return os.fsdecode(file.readline(4096)).strip().partition("\0")[0]
    return ""


def pointed_at(file: str) -> str | None:
    """The real path that a `.git`, `gitdir` or `commondir` file names."""
    line = first_line(file).removeprefix("gitdir:").strip()
    return os.path.realpath(os.path.join(os.path.dirname(file), line)) if line else None
