"""Where the paths that a command names really lie."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from shall.core.checkouts import checkout_at, root_of
from shall.snapshots.paths import outermost, parent, within
from shall.snapshots.scope import Scope

# Past this many, looking after each path costs more than saving the folders that hold them.
_MAX_PATHS = 200
_MOVES_THE_WORKTREE = re.compile(rb"^\s*worktree\s*=\s*(.+?)\s*$", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Stakes:
    # In the repository's worktrees or its git folder, as snapshots spell paths.
    inside: tuple[str, ...]
    # Absolute. No snapshot of this project holds them.
    outside: tuple[str, ...]


def locate_stakes(scope: Scope, paths: Sequence[str]) -> Stakes:
    places = dict.fromkeys(place for path in paths for place in _places(scope.root / path))
    own = [str(scope.project / top) for top in scope.everything]
    if scope.git is not None and not all(_lies_in(place, own) for place in places):
        home = Path(os.path.realpath(scope.home))
        own += [root for root in checkout_at(str(scope.root)).others() if not home.is_relative_to(root)]
    inside = [scope.spell(place) for place in places if _lies_in(place, own)]
    # Deleting a folder above a worktree deletes the worktree.
    inside += [scope.spell(root) for root in own if _lies_in(root, list(places))]
    roots = [scope.spell(root) for root in own]
    while len(inside := list(outermost(inside))) > _MAX_PATHS:
        depth = max(path.count("/") for path in inside if path not in roots)
        inside = [parent(path) if path.count("/") == depth and path not in roots else path for path in inside]
    return Stakes(tuple(inside), tuple(place for place in places if not _lies_in(place, own)))


def _lies_in(place: str, folders: Sequence[str]) -> bool:
    return any(folder == "/" or within(place, folder) for folder in folders)


def _places(path: Path) -> Iterator[str]:
    while glob.has_magic(str(path)) and not os.path.lexists(path):
        path = path.parent
    # Whether a command acts on a link or on its target is more than we are told.
    yield os.path.realpath(path)
    if os.path.islink(path):
        yield os.path.join(os.path.realpath(path.parent), path.name)
    dot_git = next((each for each in (path, *path.parents) if each.name == ".git"), path / ".git")
    # A worktree's root, its `.git` and what is in that all stand for git's state, wherever it is kept.
    is_gits = os.path.lexists(dot_git) or dot_git != path / ".git"
    if is_gits and (root := root_of(os.path.realpath(dot_git.parent))):
        yield from _git_places(root, with_files=dot_git == path / ".git")


def _git_places(root: str, *, with_files: bool) -> Iterator[str]:
    checkout = checkout_at(root)
    yield checkout.common
    config = Path(checkout.git, "config")
    if with_files and config.is_file() and (moved := _MOVES_THE_WORKTREE.search(config.read_bytes())):
        yield os.path.realpath(os.path.join(checkout.git, os.fsdecode(moved[1]).strip('"')))
