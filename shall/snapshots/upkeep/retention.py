"""Which snapshots to keep, and sweeping out what only the others held."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice, zip_longest

from shall.snapshots import calls, quota, timeline
from shall.snapshots.calls import SavedCall
from shall.snapshots.database import connected, transaction
from shall.snapshots.entries import Entry, decode
from shall.snapshots.locks import Lock
from shall.snapshots.quota import DAY
from shall.snapshots.restore.points import undo_points
from shall.snapshots.saving.cover import running_folder
from shall.snapshots.scope import MEGABYTE, Scope
from shall.snapshots.store import ROW_BYTES, Damaged, Store
from shall.snapshots.timeline import Snapshot
from shall.snapshots.upkeep.shedding import shed_bulk

HOUR = 3600
KEPT_CALLS = 300
_MAX_STEPS = 2000
# Old snapshots give way when the store passes this share of its budget, which leaves room for new ones.
_HISTORY_SHARE = 0.6
# A project that is larger than that by itself still gets this share for its history.
_LEAST_HISTORY_SHARE = 0.05
_SWEEP_BYTES = 8 * MEGABYTE
_SWEEP_OBJECTS = 1000


def tidy(scope: Scope) -> None:
    """Keeps this store within its budget, and all of them within the total."""
    prune(replace(scope, budget=quota.budget_of(scope)))
    quota.make_room(scope)
    # A call that is refused never ends.
    for marker in sorted(running_folder(scope.state).glob("*"), key=os.path.getmtime)[:-KEPT_CALLS]:
        marker.unlink(missing_ok=True)


def prune(scope: Scope) -> None:
    """Works in short turns, each when nobody is using the store, and leaves the rest for next time."""
    with (
        connected(scope) as connection,
        Lock(scope.folder, "prune") as pruning,
        Lock(scope.folder, "use") as use,
    ):
        store = Store(scope, connection)
        if not pruning.take(wait=0):
            return
        connection.execute("DELETE FROM steps WHERE id <= (SELECT max(id) FROM steps) - ?", (_MAX_STEPS,))
        is_full = store.used > _HISTORY_SHARE * scope.budget
        if is_full:
            shed_bulk(store)
        snapshots, saved_calls = timeline.all_snapshots(store), calls.all_calls(store)
        too_many = any(len(group) > scope.keep for group in _by_worktree(scope, snapshots))
        if not (is_full or too_many or len(saved_calls) > KEPT_CALLS * 1.2):
            return
        _forget_vanished_folders(store)
        live = _Live(store)
        kept = _choose(store, snapshots, saved_calls, live)
        if not use.take(wait=1):
            return
        # A snapshot may have become a way back, or been used again, while the choice was made.
        wanted = timeline.pinned(store) | {each.number for each in snapshots if id(each) in kept}
        doomed = [(each.number,) for each in snapshots if each.number not in wanted]
        with transaction(connection):
            connection.executemany("DELETE FROM snapshots WHERE number = ?", doomed)
            connection.executemany("DELETE FROM steps WHERE snapshot = ?", doomed)
            connection.executemany("DELETE FROM pins WHERE snapshot = ?", doomed)
            forgotten = [(call.id,) for call in saved_calls if id(call) not in kept]
            connection.executemany("DELETE FROM calls WHERE id = ?", forgotten)
        use.release()
        _sweep(store, live, use)
        # The file shrinks only now.
        connection.execute("PRAGMA wal_checkpoint(PASSIVE)")


def by_worth(snapshots: list[Snapshot], destructive: set[int]) -> list[Snapshot]:
    """In turn: the newest before a destructive command, the newest of all, an hour's first, a day's first."""
    recent = snapshots[::-1]

    def firsts(period: int) -> Iterable[Snapshot]:
        return {snapshot.time // period: snapshot for snapshot in recent}.values()

    lanes = [each for each in recent if each.number in destructive], recent, firsts(HOUR), firsts(DAY)
    return list({each.number: each for each in chain(*zip_longest(*lanes)) if each}.values())


def _by_worktree(scope: Scope, snapshots: list[Snapshot]) -> Iterable[list[Snapshot]]:
    """Worktrees that are gone share one allowance, or there would be no end of them."""
    groups: dict[str | None, list[Snapshot]] = {}
    for snapshot in snapshots:
        checkout = snapshot.trees.checkout
        groups.setdefault(checkout if (scope.project / checkout).is_dir() else None, []).append(snapshot)
    return groups.values()


def _choose(store: Store, snapshots: list[Snapshot], saved_calls: list[SavedCall], live: "_Live") -> set[int]:
    """The identities of the snapshots and calls to keep, whose content it marks as live."""
    scope, pinned = store.scope, timeline.pinned(store)
    destructive = {
        step.snapshot for step in timeline.all_steps(store) if step.kind in ("destructive", "rollback")
    }
    groups = list(_by_worktree(scope, snapshots))
    needed = pinned.union(*(_needed(store, group, destructive) for group in groups))
    kept = {id(each) for each in snapshots if each.number in needed}
    live.add_remembered()
    live.add(entry for each in snapshots if each.number in needed for entry in each.trees.entries)
    limit = max(_HISTORY_SHARE * scope.budget, live.size + _LEAST_HISTORY_SHARE * scope.budget)
    # A call costs only what it destroyed, and that is what people come back for. The last always stays.
    harmful = [call for call in reversed(saved_calls) if call.before.tops]
    for call in harmful[:KEPT_CALLS]:
        if live.add(_entries_of(call), None if call is harmful[0] else limit):
            kept.add(id(call))
    kept.update(id(call) for call in saved_calls[-KEPT_CALLS // 6 :] if not call.before.tops)
    for group in groups:
        places = scope.keep - sum(each.number in needed - pinned for each in group)
        for snapshot in by_worth(group, destructive):
            if places > 0 and id(snapshot) not in kept and live.add(snapshot.trees.entries, limit):
                kept.add(id(snapshot))
                places -= 1
    return kept


def _needed(store: Store, snapshots: list[Snapshot], destructive: set[int]) -> set[int]:
    newest = snapshots[-1]
    there = Store(replace(store.scope, checkout=newest.trees.checkout), store.connection)
    needed = (
        newest,
        *[snapshot for snapshot in snapshots if snapshot.baseline][-1:],
        # It makes up for what later ones lack.
        *[snapshot for snapshot in snapshots if snapshot.whole][-1:],
        # What `shall undo` needs, both if the last destructive command has yet to run and if it never does.
        *[snapshot for snapshot in snapshots if snapshot.number in destructive][-1:],
        *[snapshot for snapshot, _ in islice(undo_points(there, lambda _: newest.trees), 1)],
    )
    return {snapshot.number for snapshot in needed}


def _entries_of(call: SavedCall) -> list[Entry]:
    return call.before.entries + (call.after.entries if call.after else [])


def _forget_vanished_folders(store: Store) -> None:
    project = os.fsencode(store.scope.project)
    paths = store.connection.execute("SELECT path FROM seen").fetchall()
    vanished = [(path,) for (path,) in paths if not os.path.isdir(os.path.join(project, path))]
    with transaction(store.connection):
        store.connection.executemany("DELETE FROM seen WHERE path = ?", vanished)


def _sweep(store: Store, live: "_Live", use: Lock) -> None:
    connection = store.connection
    stored = connection.execute("SELECT digest FROM objects")
    garbage = [digest for (digest,) in stored if digest not in live.digests]
    while garbage:
        live.catch_up()
        if not use.take(wait=1):
            return
        # A snapshot taken since the last turn may have found a use for some of the garbage.
        live.catch_up()
        with transaction(connection):
            freed = 0
            while garbage and freed < _SWEEP_BYTES:
                digest = garbage.pop()
                if digest not in live.digests:
                    freed += max(store.size_of(digest) or 0, _SWEEP_BYTES // _SWEEP_OBJECTS)
                    connection.execute("DELETE FROM objects WHERE digest = ?", (digest,))
        use.release()
        connection.executescript("PRAGMA incremental_vacuum")
        time.sleep(0.01)


class _Live:
    """The objects that must stay."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._last_seen = 0
        # Apart from `digests`, since a file may have the very bytes of a listing.
        self._entries: set[tuple[int, int, bytes]] = set()
        self.digests: set[bytes] = set()
        self.size = 0

    def add(self, roots: Iterable[Entry], limit: float | None = None) -> bool:
        """Adds everything under `roots`, or nothing if that would take the size past `limit`."""
        entries, digests = set(), set()
        pending = list(roots)
        while pending:
            entry = pending.pop()
            key = entry.kind, entry.size, entry.digest
            if entry.saved and key not in self._entries and key not in entries:
                entries.add(key)
                with suppress(Damaged):
                    digests.add(entry.digest)
                    digests.update(self._store.chunk_digests(entry))
                    pending.extend(self._store.listing(entry).values())
        size = sum((self._store.size_of(digest) or 0) + ROW_BYTES for digest in digests - self.digests)
        if limit is not None and self.size + size > limit:
            return False
        self._entries |= entries
        self.digests |= digests
        self.size += size
        return True

    def add_remembered(self) -> None:
        """Adds what the next snapshot will reuse, including the work of one that was killed."""
        query = "SELECT id, digest, files FROM seen WHERE id > ? ORDER BY id"
        for row, digest, files in self._store.connection.execute(query, (self._last_seen,)).fetchall():
            self.add(decode(files).values())
            self.digests.add(digest)
            self._last_seen = row

    def catch_up(self) -> None:
        """Adds all that is recorded now."""
        self.add_remembered()
        self.add(entry for each in timeline.all_snapshots(self._store) for entry in each.trees.entries)
        self.add(entry for call in calls.all_calls(self._store) for entry in _entries_of(call))
