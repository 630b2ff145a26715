"""Giving up ignored bulk that was saved earlier, once it stands in the way of something worth more."""

import os
from collections.abc import Iterator

from shall.snapshots import calls, timeline
from shall.snapshots.database import transaction
from shall.snapshots.entries import Entry, EntryKind, Gap, unsaved
from shall.snapshots.paths import name_of, parent
from shall.snapshots.saving.worth import Appraiser, Worth
from shall.snapshots.store import Store
from shall.snapshots.trees import Trees, changes_at, gaps


def shed_bulk(store: Store) -> None:
    """A way back stays as it is, and so does whatever is no longer on the disk."""
    newest = timeline.newest(store)
    if newest is None or not any(top.gaps & Gap.NO_ROOM for top in newest.trees.entries):
        return
    with Appraiser(store.scope) as appraiser:
        crowded = (path for path, gap in gaps(store, newest.trees) if gap is Gap.NO_ROOM)
        if all(_worth(store, appraiser, path) > Worth.HISTORY for path in crowded):
            return
        bulk = {
            path: e for path, e in _files(store, newest.trees) if _worth(store, appraiser, path) is Worth.BULK
        }

    def without(trees: Trees) -> bytes:
        same = [path for path in bulk if trees.at(store, path) == bulk[path]]
        return trees.replacing(store, dict.fromkeys(same, unsaved(EntryKind.FILE, Gap.NO_ROOM))).encode()

    pinned = timeline.pinned(store)
    roots = [(without(s.trees), s.number) for s in timeline.all_snapshots(store) if s.number not in pinned]
    # What is the same after a call as before it is no part of its damage.
    ends = [(without(c.before), without(c.after), c.id) for c in calls.all_calls(store) if c.after]
    store.flush()
    with transaction(store.connection):
        store.connection.executemany("UPDATE snapshots SET root = ? WHERE number = ?", roots)
        store.connection.executemany("UPDATE calls SET before = ?, after = ? WHERE id = ?", ends)
        store.connection.executemany(
            "DELETE FROM seen WHERE path = ?", {(os.fsencode(parent(p)),) for p in bulk}
        )


def _files(store: Store, trees: Trees) -> Iterator[tuple[str, Entry]]:
    for top, entry in trees.tops.items():
        for path, _, new in changes_at(store, top, None, entry):
            if new and new.saved and new.kind == EntryKind.FILE:
                yield path, new


def _worth(store: Store, appraiser: Appraiser, path: str) -> Worth:

    try:
        status = os.lstat(store.scope.project / path)
    except OSError:
        return Worth.UNIQUE
    if store.scope.in_git(path) and "/objects/" not in path:
        return Worth.HISTORY
    return appraiser.of(parent(path), name_of(path), status.st_size, status.st_mtime_ns)
