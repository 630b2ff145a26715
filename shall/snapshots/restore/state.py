"""One state of the project to look things up in, and a set of changes to the present one."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from shall.snapshots.entries import Entry, EntryKind
from shall.snapshots.paths import child, folders_above, name_of, parent
from shall.snapshots.saving.scan import open_file, reaching
from shall.snapshots.store import Store
from shall.snapshots.trees import Change, Trees, changes_at


@dataclass(frozen=True)
class TreeState:
    store: Store
    trees: Trees
    # The present, whose files are read from the disk: a preview stores nothing.
    live: bool = False

    def at(self, path: str) -> Entry | None:
        return self.trees.at(self.store, path)

    def listing(self, path: str) -> Mapping[str, Entry]:
        return self.store.listing(self.at(path))

    def has_file(self, path: str) -> bool:
        entry = self.at(path)
        return entry is not None and entry.kind == EntryKind.FILE and entry.saved

    def read(self, path: str) -> bytes:
        """Empty for anything but a saved file."""
        entry = self.at(path)
        if entry is None or entry.kind != EntryKind.FILE or not entry.saved:
            return b""
        if not self.live:
            return b"".join(self.store.chunks(entry))
        try:
            with (
                reaching(self.store.scope, parent(path)) as outer,
                open(open_file(name_of(path), outer), "rb") as file,
            ):
                return file.read(entry.size)
        except OSError:
            # It has changed since the look, so whatever is planned for it will be refused.
            return b""

    def text(self, path: str) -> str:
        return os.fsdecode(self.read(path)).strip()

    def files(self, path: str) -> Iterator[tuple[str, Entry]]:
        """Whatever lies under `path` and is no saved folder."""
        everything = changes_at(self.store, path, None, self.at(path))
        return ((at, entry) for at, _, entry in everything if entry and not entry.has_listing)


class Edits:
    """Changes to the present, by path."""

    def __init__(self, present: TreeState, source: TreeState) -> None:
        """Folders that must be made get the modes that they have in `source`."""
        self.present = present
        self.changes: dict[str, Change] = {}
        self._source = source

    def at(self, path: str) -> Entry | None:
        return self.changes[path].new if path in self.changes else self.present.at(path)

    def can_place(self, path: str) -> bool:
        """Whether nothing but folders lies on the way to it."""
        above = (self.at(folder) for folder in folders_above(path) if self.present.trees.holds(folder))
        return all(entry is None or entry.has_listing for entry in above)

    def set(self, path: str, new: Entry | None) -> None:
        if new and path and self.present.trees.holds(folder := parent(path)) and self.at(folder) is None:
            model = self._source.at(folder)
            self.set(
                folder,
                self.present.store.put_listing(model.mode if model and model.has_listing else 0o755, {}),
            )
        self.changes[path] = Change(path, self.present.at(path), new)
        if self.changes[path].old == new:
            del self.changes[path]

    def write(self, path: str, content: bytes) -> None:
        model = self.present.at(path) or self._source.at(path)
        mode = model.mode if model and model.kind == EntryKind.FILE and model.saved else 0o644
        self.set(path, self.present.store.put_file(mode, content))

    def add_missing(self, path: str) -> None:
        """Whatever the source has under `path` and the present lacks."""
        for at, old, new in changes_at(
            self.present.store, path, self.present.at(path), self._source.at(path)
        ):
            if new and new.saved and old is None and at not in self.changes and not is_transient(at):
                self.set(at, new)

    def in_order(self) -> list[Change]:
        """Each folder before its content."""
        return sorted(self.changes.values(), key=lambda change: child(change.path, "").split("/"))


def is_transient(path: str) -> bool:
    """In a git folder: a lock that was caught in mid-command would stop git for good."""
    return path.endswith((".lock", "/gc.pid"))
