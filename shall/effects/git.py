"""What a change to a repository does in particular, where facts can show whether that loses anything."""

from dataclasses import dataclass
from typing import Literal

BRANCHES = "refs/heads/"


@dataclass(frozen=True, slots=True)
class Overwrite:
    """Puts a revision's files, or without one the index's, in the place of the worktree's."""

    revision: str = ""
    # Whether the current branch goes to that revision, and whether what is staged is overwritten too.
    moves_branch: bool = False
    staged: bool = True


@dataclass(frozen=True, slots=True)
class Clean:
    ignored: Literal["no", "too", "only"] = "no"
    folders: bool = False
    repositories: bool = False


@dataclass(frozen=True, slots=True)
class MoveRefs:
    """Points refs at another revision or, without one, deletes them."""

    names: tuple[str, ...]
    revision: str = ""


@dataclass(frozen=True, slots=True)
class UseStash:
    how: Literal["push", "apply", "drop"]
    # From the newest. None is all of them.
    number: int | None = 0


@dataclass(frozen=True, slots=True)
class RemoveWorktree:
    # Otherwise git refuses if there are edits or untracked files, but not for ignored ones.
    forced: bool


@dataclass(frozen=True, slots=True)
class KeepsWork:
    """It commits nothing and drops nothing: a switch of branch, or a new name for a commit."""

    # The tag that it makes.
    tag: str = ""


Detail = Overwrite | Clean | MoveRefs | UseStash | RemoveWorktree | KeepsWork
