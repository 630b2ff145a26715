"""What each call had at stake, before it ran and after. The difference is that call's doing."""

import json
import time
from dataclasses import dataclass
from typing import Any

from shall.snapshots.database import transaction
from shall.snapshots.store import Store
from shall.snapshots.timeline import as_text
from shall.snapshots.trees import Trees, differences


@dataclass(frozen=True)
class SavedCall:
    id: int
    # As in the history.
    ref: str
    # None for an edit, which has no numbered snapshot.
    step: int | None
    time: float
    command: str
    # What it may change. `before` also holds git's state, which may only be there to be read.
    paths: tuple[str, ...]
    before: Trees
    # None if its end was not reported.
    after: Trees | None
    undone: bool


def begin(
    store: Store, ref: str, step: int | None, command: str, paths: tuple[str, ...], before: Trees
) -> None:
    """In the caller's transaction. A call is saved again if a model took time to think."""
    execute = store.connection.execute
    execute("DELETE FROM steps WHERE id = (SELECT step FROM calls WHERE ref = ?)", (ref,))
    values = ref, step, time.time(), as_text(command), json.dumps(paths), before.encode()
    execute("REPLACE INTO calls (ref, step, time, command, paths, before) VALUES (?, ?, ?, ?, ?, ?)", values)


def end(store: Store, call: SavedCall, after: Trees) -> None:
    before = call.before
    if all(change.old is None for change in differences(store, before, after)):
        # It only added, so nothing need be kept for it.
        before = after = Trees(before.checkout, {})
    store.flush()
    with transaction(store.connection):
        update = "UPDATE calls SET before = ?, after = ? WHERE id = ?"
        store.connection.execute(update, (before.encode(), after.encode(), call.id))


def mark_undone(store: Store, call: SavedCall) -> None:
    with transaction(store.connection):
        store.connection.execute("UPDATE calls SET undone = 1 WHERE id = ?", (call.id,))
        store.connection.execute("UPDATE steps SET undone = 1 WHERE id = ?", (call.step,))


def all_calls(store: Store) -> list[SavedCall]:
    """Oldest first."""
    return [_call(*row) for row in store.connection.execute("SELECT * FROM calls ORDER BY id")]


def find(store: Store, ref: str) -> SavedCall | None:
    row = store.connection.execute("SELECT * FROM calls WHERE ref = ?", (ref,)).fetchone()
    return None if row is None else _call(*row)


def _call(*row: Any) -> SavedCall:
    *start, command, paths, before, after, undone = row
    states = Trees.decode(before), after and Trees.decode(after)
    return SavedCall(*start, json.loads(command), tuple(json.loads(paths)), *states, bool(undone))  # type: ignore[call-arg]
