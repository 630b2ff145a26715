"""Saved trees: what they hold, what differs between two states, and what one lacks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from shall.snapshots.entries import ABSENT, PARTIAL, Entry, EntryKind, Gap, decode, encode, unsaved
from shall.snapshots.paths import below, child, folders_above, outermost, touches, under
from shall.snapshots.store import Store

NOT_HELD = unsaved(EntryKind.FOLDER, Gap.UNSEEN)
# In the stored listing, it stands at a name that must be there though it is no top.
_NO_TOP = NOT_HELD._replace(size=1)


class Change(NamedTuple):
    path: str
    old: Entry | None
    new: Entry | None

    @property
    def known(self) -> bool:
        """Whether it surely is a change. Of something unsaved we know only that it was there."""
        return self.old is None or self.new is None or (self.old.saved and self.new.saved)

    @property
    def of_folder(self) -> bool:
        return all(entry is None or entry.kind == EntryKind.FOLDER for entry in (self.old, self.new))


@dataclass(frozen=True)
class Trees:
    """The state of some paths at one time. It says nothing of any other path."""

    # The worktree in which it was taken.
    checkout: str
    # No top lies under another. None is a path at which there was nothing.
    tops: Mapping[str, Entry | None]

    @classmethod
    def decode(cls, content: bytes) -> "Trees":
        listing = decode(content)
        tops = {path: None if top == ABSENT else top for path, top in listing.items() if top != _NO_TOP}
        return cls(next(iter(listing)), tops)

    def encode(self) -> bytes:
        """A listing of the tops, after the worktree. Readers of format 1 count on an entry for the root."""
        listing = dict.fromkeys((self.checkout, ""), _NO_TOP)
        return encode(listing | {path: top or ABSENT for path, top in self.tops.items()})

    @property
    def entries(self) -> list[Entry]:
        return [top for top in self.tops.values() if top]

    @property
    def whole(self) -> bool:
        """Whether it holds all that it set out to."""
        return not any(top.gaps & PARTIAL for top in self.entries)

    def holds(self, path: str) -> bool:
        return self._top_of(path) is not None

    def at(self, store: Store, path: str) -> Entry | None:
        """The entry at `path`, or the unsaved folder that hides it."""
        top = self._top_of(path)
        if top is None:
            return NOT_HELD
        entry = self.tops[top]
        for name in below(path, top).split("/") if path != top else ():
            if entry is None or (not entry.saved and entry.kind == EntryKind.FOLDER):
                break
            entry = store.listing(entry).get(name)
        return entry

    def only(self, store: Store, paths: Sequence[str]) -> "Trees":
        """As much as it holds of `paths`."""
        wanted = [*filter(self.holds, paths), *(top for top in self.tops if under(top, paths))]
        return Trees(self.checkout, {path: self.at(store, path) for path in outermost(wanted)})

    def replacing(self, store: Store, entries: Mapping[str, Entry]) -> "Trees":
        """With other entries at paths whose folders it holds."""
        ways: dict[str, set[str]] = {}
        for path in entries:
            for folder in folders_above(path):
                ways.setdefault(folder, set()).add(below(path, folder).partition("/")[0])

        def rebuilt(path: str, entry: Entry | None) -> Entry | None:
            if path in entries or path not in ways or entry is None or not entry.has_listing:
                return entries.get(path, entry)
            listing = dict(store.listing(entry))
            for name in ways[path]:
                if inner := rebuilt(child(path, name), listing.get(name)):
                    listing[name] = inner
            return store.put_listing(entry.mode, listing)

        return Trees(self.checkout, {path: rebuilt(path, top) for path, top in self.tops.items()})

    def _top_of(self, path: str) -> str | None:
        return next((top for top in (path, *folders_above(path)) if top in self.tops), None)


def differences(store: Store, old: Trees, new: Trees, paths: Sequence[str] | None = None) -> Iterator[Change]:
    """The changes in what both hold, under `paths` and on the way to them. A folder precedes its content."""
    for top in dict.fromkeys([*filter(new.holds, old.tops), *filter(old.holds, new.tops)]):
        if paths is None or touches(top, paths):
            yield from changes_at(store, top, old.at(store, top), new.at(store, top), paths)


def changes_at(
    store: Store, at: str, old: Entry | None, new: Entry | None, paths: Sequence[str] | None = None
) -> Iterator[Change]:
    if old == new:
        return
    if not (old and new and old.has_listing and new.has_listing and old.mode == new.mode):
        yield Change(at, old, new)
    if (old and not old.saved) or (new and not new.saved):
        return
    olds, news = store.listing(old), store.listing(new)
    for name in sorted(olds.keys() | news.keys()):
        if olds.get(name) != news.get(name) and (paths is None or touches(child(at, name), paths)):
            yield from changes_at(store, child(at, name), olds.get(name), news.get(name), paths)


def gaps(store: Store, trees: Trees, paths: Sequence[str] | None = None) -> Iterator[tuple[str, Gap]]:
    """Whatever is unsaved under `paths`, or on the way to them."""

    def inside(at: str, listing: Mapping[str, Entry | None]) -> Iterator[tuple[str, Gap]]:
        for name, entry in listing.items():
            if entry and entry.gaps and (paths is None or touches(child(at, name), paths)):
                if entry.saved:
                    yield from inside(child(at, name), store.listing(entry))
                else:
                    yield child(at, name), Gap(entry.gaps)

    return inside("", trees.tops)
