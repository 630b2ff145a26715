"""Git's index as a state holds it, and taking back what one call did to its entries."""

import hashlib
import io
import os
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from shall.snapshots.paths import child
from shall.snapshots.restore.gitstate import GitState
from shall.snapshots.restore.state import Edits, TreeState

if TYPE_CHECKING:
    from dulwich.object_format import ObjectFormat

    from shall.host.git import Index


class SavedIndex:
    def __init__(self, git: GitState, worktree: str) -> None:
        self.path = child(worktree, "index")
        self.state = git.state
        self._git = git
        self._worktree = worktree

    @cached_property
    def object_format(self) -> "ObjectFormat":
        from dulwich.object_format import get_object_format

        is_sha256 = b"objectformat = sha256" in self.state.read(self._git.path("config")).lower()
        return get_object_format("sha256" if is_sha256 else None)

    @cached_property
    def entries(self) -> "Index | None":
        """None for an index that is damaged, or split over several files."""
        from shall.host.git import read_index

        if any(name.startswith("sharedindex.") for name in self.state.listing(self._worktree)):
            return None
        try:
            content = self.state.read(self.path)
            return read_index(io.BytesIO(content), self.object_format) if self.state.at(self.path) else {}
        except Exception:
            return None

    def staged(self, name: bytes) -> tuple[object, ...] | None:
        """What an entry says, without the times by which git merely spots changes."""
        entry = (self.entries or {}).get(name)
        stages: list[Any] = [getattr(entry, stage, entry) for stage in ("ancestor", "this", "other")]
        return tuple(stage and (stage.sha, stage.mode) for stage in stages) if entry else None

    def holds(self, name: str, files: TreeState, path: str) -> bool:
        """Whether the file at `path` has just the content that is staged as `name`."""
        staged = getattr((self.entries or {}).get(os.fsencode(name)), "sha", None)
        if staged is None or not files.has_file(path):
            return False
        content = files.read(path)
        digest = hashlib.new(self.object_format.name, b"blob %d\0%s" % (len(content), content))
        return bool(digest.hexdigest().encode() == staged)


def take_back(
    edits: Edits,
    before: SavedIndex,
    after: SavedIndex,
    now: SavedIndex,
    at_stake: Callable[[str], bool],
    *,
    exact: bool,
) -> int | None:
    """Returns how many entries go back, or None if that cannot be done. With `exact`, new entries go too."""
    from dulwich.index import write_index_dict

    if before.state.at(before.path) == after.state.at(after.path):
        return 0
    if before.entries is None or after.entries is None or now.entries is None:
        return None
    names = before.entries.keys() | (after.entries.keys() if exact else set())
    changed = [
        name for name in names if before.staged(name) != after.staged(name) and at_stake(os.fsdecode(name))
    ]
    entries = dict(now.entries)
    # A new entry may have taken the place of a folder, or the reverse.
    taken = {os.path.dirname(name) for name in entries}
    back = [name for name in changed if now.staged(name) == after.staged(name)]
    back = [name for name in back if exact or not (name in taken or os.path.dirname(name) in entries)]
    for name in back:
        entries.pop(name, None)
        entries |= {name: before.entries[name]} if name in before.entries else {}
    if back:
        content = io.BytesIO()
        write_index_dict(content, entries, object_format=now.object_format)
        edits.write(
            now.path, content.getvalue() + hashlib.new(now.object_format.name, content.getvalue()).digest()
        )
    return len(back)
