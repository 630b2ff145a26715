"""Walking the project: what is unchanged is reused, and the rest is read in order of worth."""

import heapq
import math
import os
import stat
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from shall.snapshots import quota
from shall.snapshots.database import reading
from shall.snapshots.entries import CHUNK, PARTIAL, Entry, EntryKind, Gap, encode, gaps_in, unsaved
from shall.snapshots.paths import (
    SIDE_ENDINGS,
    child,
    folders_above,
    main_file,
    name_of,
    parent,
    under,
    unit_of,
)
from shall.snapshots.saving.reader import STALE, FileReader, Readings, left_out
from shall.snapshots.saving.scan import Folder, Scanner, Skipped, reaching
from shall.snapshots.saving.worth import Appraiser, Worth
from shall.snapshots.store import ROW_BYTES, Seen, Store
from shall.snapshots.trees import Trees

# Called now and then with the number of files looked at so far.
Progress = Callable[[int], None]

# The share of the budget for what a command names, and for edits to files that are already covered.
_NAMED_SHARE = 0.92
# So little is read as it is met, without asking git what it is worth.
_FREE_FILES, _FREE_BYTES = 200, 4 * CHUNK
_MAX_WAITING = 200_000
_UNSEEN = left_out(Gap.UNSEEN)


def capture(
    store: Store,
    tops: Sequence[str] | None = None,
    *,
    first: Sequence[str] = (),
    deadline: float = math.inf,
    progress: Progress | None = None,
) -> Trees:
    """By default the whole project. What lies under the paths in `first` has first call on time and room."""
    tops = store.scope.everything if tops is None else tops
    if first and all(under(top, first) for top in tops):
        return capture_only(store, tops, tops, deadline=deadline, progress=progress)
    named = capture_only(store, tops, first, deadline=deadline).tops if first else {}
    found = _Walk(store, None, deadline, progress).run(tops)
    return Trees(found.checkout, {top: _fill(store, e, named.get(top)) for top, e in found.tops.items()})


def capture_only(
    store: Store,
    tops: Sequence[str],
    paths: Sequence[str],
    *,
    deadline: float = math.inf,
    progress: Progress | None = None,
) -> Trees:
    """Everything off the way to `paths` is left unseen."""
    return _Walk(store, paths, deadline, progress).run(tops)


def _fill(store: Store, entry: Entry | None, spare: Entry | None) -> Entry | None:
    """`entry`, with its gaps filled from another reading of the same path."""
    if entry is None or spare is None or not spare.saved or not entry.gaps & PARTIAL:
        return entry
    if not entry.saved:
        return spare
    listing, spares = dict(store.listing(entry)), store.listing(spare)
    for name, inner in store.listing(entry).items():
        if inner.kind == EntryKind.FOLDER:
            listing[name] = _fill(store, inner, spares.get(name)) or inner
        elif inner.gaps & PARTIAL and name in spares and spares[name].saved:
            # A database and its side files come from the same reading.
            for member in unit_of(name) if main_file(name) in spares else [name]:
                listing.pop(member, None)
                listing |= {member: spares[member]} if member in spares else {}
    return store.put_listing(entry.mode, listing)


@dataclass
class _Draft:
    """A folder whose listing has changed."""

    path: str
    mode: int = 0
    stamp: int = STALE
    # Whether all of it is wanted. Otherwise it only lies on the way to something named.
    whole: bool = False
    # Each file's stamp as the folder was listed.
    listed: dict[str, int] = field(default_factory=dict)
    files: Readings = field(default_factory=dict)
    folders: dict[str, "Entry | _Draft"] = field(default_factory=dict)
    waits: bool = False


class _Waiting(NamedTuple):
    """A file that has yet to be read."""

    draft: _Draft
    name: str
    size: int
    mtime_ns: int
    # Whether the store has an earlier version, with which most of it may be shared.
    covered: bool
    # What the store has of it and its side files, if it has any.
    unit: Readings | None


class _Walk:
    def __init__(
        self, store: Store, named: Sequence[str] | None, deadline: float, progress: Progress | None
    ) -> None:
        self._store = store
        self._scanner = Scanner(store.scope)
        self._named = None if named is None else {each for path in named for each in (path, main_file(path))}
        self._ways = {folder for path in named or () for folder in folders_above(path)}
        self._hurried = deadline < math.inf
        self._progress = progress or (lambda files: None)
        self._reader = FileReader(store, deadline, lambda: self._progress(self._files))
        self._files = 0
        self._halfway = (time.monotonic() + deadline) / 2
        self._renew_allowance()
        self._waiting: list[_Waiting] = []
        self._seen: dict[str, Seen] | None = None

    def run(self, tops: Sequence[str]) -> Trees:
        found: dict[str, Entry | _Draft | None] = {}
        loose: list[_Draft] = []
        with reading(self._store.connection):
            for top in tops:
                whole = self._named is None or under(top, self._named)
                if top and not self._is_folder(top):
                    loose.append(self._lone_file(top, whole))
                else:
                    # A project that is gone reads as an empty one.
                    found[top] = self._enter(top, None, whole) or (
                        None if top else self._store.put_listing(0o755, {})
                    )
            self._read_waiting()
            entries = {top: self._finish(each) if each else None for top, each in found.items()}
        for draft in loose:
            entries |= {child(draft.path, name): each and each[0] for name, each in draft.files.items()}
        return Trees(self._store.scope.checkout, entries)

    def _is_folder(self, path: str) -> bool:
        with suppress(OSError):
            return stat.S_ISDIR(os.lstat(self._store.scope.project / path).st_mode)
        return False

    def _lone_file(self, path: str, wanted: bool) -> _Draft:
        """With the names of its side files, so that a restore sees those that appear later."""
        names = [name_of(each) for each in unit_of(path) if not self._is_folder(each)]
        draft = _Draft(parent(path), files=dict.fromkeys(names))
        try:
            with reaching(self._store.scope, draft.path) as outer:
                there = [
                    name for name in names if os.access(name, os.F_OK, dir_fd=outer, follow_symlinks=False)
                ]
                is_unit = len(there) > 1 and there[0] == main_file(there[0])
                for name in there[:1] if is_unit else there:
                    draft.files[name] = _UNSEEN
                    if wanted:
                        small = os.lstat(name, dir_fd=outer).st_size <= CHUNK
                        share = Worth.SOURCE.share if small else _NAMED_SHARE
                        draft.files |= self._reader.read(
                            draft.path, outer, name, share, {} if is_unit else None
                        )
        except PermissionError:
            draft.files[name_of(path)] = left_out(Gap.UNREADABLE)
        except OSError:
            pass  # The folder is gone, or is now something else.
        return draft

    def _enter(self, path: str, outer: int | None, whole: bool) -> Entry | _Draft | None:
        try:
            self._reader.check_time()
            with self._scanner.enter(path, outer) as folder:
                return self._folder(path, folder, whole)
        except Skipped as skipped:
            return unsaved(EntryKind.FOLDER, skipped.gap)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError:
            return unsaved(EntryKind.FOLDER, Gap.UNREADABLE)

    def _folder(self, path: str, folder: Folder, whole: bool) -> Entry | _Draft:
        self._files += len(folder.names) - len(folder.folders)
        self._progress(self._files)
        if self._seen is None:
            self._seen = self._store.recall_folders()
        before = self._seen.get(path)
        if before is None and whole and path:
            # Listings take room as well, and a huge tree has no end of them.
            self._reader.check_room(0, 1)
        draft = None if before and before.stamp == folder.stamp else self._draft(path, folder, whole)
        folders: dict[str, Entry | _Draft] = {}
        waits = False
        for name in folder.folders:
            inner = child(path, name)
            wanted = whole or self._is_named(inner)
            if not wanted and inner not in self._ways:
                folders[name] = unsaved(EntryKind.FOLDER, Gap.UNSEEN)
            elif entry := self._enter(inner, folder.descriptor, wanted):
                folders[name] = entry
                waits |= isinstance(entry, _Draft)
        if before and not (draft or waits) and before.folders == (encode(folders) if folders else b""):  # type: ignore[arg-type]
            return Entry(EntryKind.FOLDER, folder.mode, 0, before.digest, before.gaps)
        draft = draft or self._draft(path, folder, whole)
        draft.folders = folders
        if len(self._waiting) > _MAX_WAITING:
            self._read_waiting()
        elif self._waiting and time.monotonic() > self._halfway:
            # The walk may never reach its end.
            self._halfway = math.inf
            self._read_newest()
        return draft if waits or draft.waits else self._finish(draft)

    def _draft(self, path: str, folder: Folder, whole: bool) -> _Draft:
        entries, stamps = self._store.recall_files(path)
        known: Readings = dict(zip(entries, zip(entries.values(), stamps, strict=True), strict=True))
        listed = folder.files()
        draft = _Draft(path, folder.mode, folder.stamp, whole, listed)
        units = {main_file(name) for name in (*listed, *known) if name.endswith(SIDE_ENDINGS)} & listed.keys()
        changed: dict[str, None] = {}
        for name, current in listed.items():
            if (earlier := known.get(name)) and earlier[1] == current:
                draft.files[name] = earlier
            else:
                changed[main_file(name) if units and main_file(name) in units else name] = None
        looks = folder.sizes_and_times() if changed else {}
        # Refs are read before the objects are listed, or one could name an object that is missed.
        urgent = self._store.scope.in_git(path) and "/objects/" not in f"/{path}/"
        for name in changed:
            unit = (
                {each: known.get(each) for each in unit_of(name) if each in listed} if name in units else None
            )
            for each in unit or (name,):
                draft.files[each] = _UNSEEN
            if whole or self._is_named(child(path, name)):
                size, mtime_ns = looks[name]
                file = _Waiting(draft, name, size, mtime_ns, name in entries and entries[name].saved, unit)
                if urgent or (self._free_files and self._is_free(size)):
                    self._read(file, folder.descriptor, Worth.SOURCE)
                else:
                    draft.waits = True
                    self._waiting.append(file)
        return draft

    def _is_free(self, size: int) -> bool:
        """Whether a file can be read without asking what it is worth, out of a small allowance."""
        store = self._store
        has_room = store.used + size <= Worth.BULK.share * store.scope.budget
        if not (has_room and self._free_files and size <= self._free_bytes):
            return False
        self._free_files -= 1
        self._free_bytes -= size
        return True

    def _read_newest(self) -> None:
        """Git may take too long to say what is uncommitted, but that is mostly what was written last."""
        self._renew_allowance()
        newest = heapq.nlargest(_FREE_FILES, self._waiting, key=lambda file: file.mtime_ns)
        chosen = {id(file): file for file in newest if self._is_free(file.size)}
        self._waiting = [file for file in self._waiting if id(file) not in chosen]
        self._read_all([(Worth.SOURCE, file) for file in chosen.values()])

    def _renew_allowance(self) -> None:
        self._free_files, self._free_bytes = _FREE_FILES, min(_FREE_BYTES, self._store.scope.budget // 100)

    def _read_waiting(self) -> None:
        if self._waiting and self._hurried:
            self._read_newest()
        waiting, self._waiting = self._waiting, []
        if waiting:
            self._reader.budget = quota.budget_of(self._store.scope)
            self._read_all(self._ranked(waiting))

    def _read_all(self, ranked: list[tuple[Worth, _Waiting]]) -> None:
        for (worth, path), files in groupby(ranked, lambda pair: (pair[0], pair[1].draft.path)):
            self._progress(self._files)
            try:
                self._reader.check_time()
            except Skipped:
                return  # The rest stays marked as unseen.
            with suppress(OSError), reaching(self._store.scope, path) as outer:
                for _, file in files:
                    self._read(file, outer, worth)

    def _ranked(self, waiting: list[_Waiting]) -> list[tuple[Worth, _Waiting]]:
        """Asking git costs time too, so it is asked only if something may have to be left out."""
        size = sum(file.size + 2 * ROW_BYTES for file in waiting if file.size <= self._store.scope.max_file)
        size += sum(file.size for file in waiting if file.name.endswith(".pack"))
        with suppress(Skipped):
            self._reader.check_room(size, Worth.BULK.share)
            if not self._hurried:
                return [(Worth.SOURCE, file) for file in waiting]
        ranked = []
        with Appraiser(self._store.scope) as appraiser, suppress(Skipped):
            for file in waiting:
                self._reader.check_time()
                ranked.append((appraiser.of(file.draft.path, file.name, file.size, file.mtime_ns), file))
        return sorted(ranked, key=lambda pair: (pair[0], pair[1].size // CHUNK))

    def _read(self, file: _Waiting, outer: int, worth: Worth) -> None:
        share = worth.share if self._named is None and not file.covered else max(worth.share, _NAMED_SHARE)
        draft = file.draft
        try:
            # Rather than fill the store with the start of a file whose end cannot fit.
            if CHUNK < file.size <= self._store.scope.max_file and not file.covered:
                self._reader.check_room(file.size, share)
            draft.files |= self._reader.read(draft.path, outer, file.name, share, file.unit)
        except Skipped as skipped:
            draft.files |= dict.fromkeys(file.unit or [file.name], left_out(skipped.gap))

    def _finish(self, draft: Entry | _Draft) -> Entry:
        if not isinstance(draft, _Draft):
            return draft
        store, path = self._store, draft.path
        folders = {name: self._finish(inner) for name, inner in draft.folders.items()}
        files = {name: each for name in sorted(draft.files) if (each := draft.files[name])}
        entries = {name: entry for name, (entry, _) in files.items()}
        stamps = [current for _, current in files.values()]
        listed_files, listed_folders = encode(entries), encode(folders)
        digest, gaps = store.put(listed_files + listed_folders), gaps_in(entries) | gaps_in(folders)
        trusted = stamps == list(draft.listed.values())
        seen = Seen(draft.stamp if trusted else STALE, listed_folders, digest, gaps)
        before = (self._seen or {}).get(path)
        if draft.whole and (seen != before or (not trusted and stamps != store.recall_files(path).stamps)):
            store.remember(path, seen, stamps, listed_files)
        return Entry(EntryKind.FOLDER, draft.mode, 0, digest, gaps)

    def _is_named(self, path: str) -> bool:
        return self._named is not None and path in self._named
