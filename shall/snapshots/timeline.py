"""The numbered snapshots of a store, and the commands that followed each."""

import json
import time
from dataclasses import dataclass
from typing import Literal

from shall.core.errors import ShallError
from shall.core.text import excerpt
from shall.snapshots import quota
from shall.snapshots.database import peek, transaction
from shall.snapshots.entries import Gap
from shall.snapshots.store import Store
from shall.snapshots.trees import Trees

BASELINE = "baseline"
# Enough to recognise a command by. The history has all of it.
_COMMAND_LIMIT = 2000

StepKind = Literal["command", "destructive", "rollback", "undo"]


@dataclass(frozen=True)
class Snapshot:
    number: int
    time: float
    trigger: str
    trees: Trees
    # An agent started work in this state. It may have been stored earlier, for another reason.
    baseline: bool = False

    @property
    def whole(self) -> bool:
        return self.trees.whole


@dataclass(frozen=True)
class TimelineStep:
    """Something that was about to run when the project was in a snapshot's state. It may never have run."""

    kind: StepKind
    command: str
    # What was at stake.
    paths: tuple[str, ...]
    # The rest is known once it is recorded.
    id: int = 0
    snapshot: int = 0
    time: float = 0
    undone: bool = False
    # A rollback or an undo that has not reached its end.
    unfinished: bool = False

    @property
    def restores(self) -> bool:
        return self.kind in ("rollback", "undo")


def record(store: Store, trees: Trees, trigger: str) -> tuple[Snapshot, bool]:
    """The snapshot that holds `trees`, and whether it is new: an unchanged project adds none."""
    store.flush()
    with transaction(store.connection):
        return add(store, trees, trigger)


def add(store: Store, trees: Trees, trigger: str) -> tuple[Snapshot, bool]:
    """As `record`, for a caller who has flushed the store and begun a transaction."""
    if (root := trees.tops.get(trees.checkout)) and not root.saved:
        raise ShallError(f"cannot save {store.scope.root}: {Gap(root.gaps).reason}")
    snapshot = last = newest(store)
    if snapshot is None or snapshot.trees != trees:
        snapshot = Snapshot(_next_number(store), time.time(), excerpt(trigger), trees)
        values = snapshot.number, snapshot.time, snapshot.trigger, trees.encode()
        store.connection.execute("INSERT INTO snapshots VALUES (?, ?, ?, ?, 0)", values)
    if trigger == BASELINE:
        mark_baseline(store, snapshot)
    return snapshot, snapshot is not last


def add_step(store: Store, snapshot: Snapshot, step: TimelineStep) -> int:
    """Returns its id. The way back from a restore is pinned."""
    if step.restores:
        pin = snapshot.number, time.time(), quota.note_use(store.scope)
        store.connection.execute("REPLACE INTO pins VALUES (?, ?, ?)", pin)
    cursor = store.connection.execute(
        "INSERT INTO steps (snapshot, time, kind, command, paths, unfinished) VALUES (?, ?, ?, ?, ?, ?)",
        (
            snapshot.number,
            time.time(),
            step.kind,
            as_text(step.command),
            json.dumps(step.paths),
            step.restores,
        ),
    )
    return cursor.lastrowid or 0


def as_text(command: str) -> str:
    """As JSON, because SQLite's text cannot hold the bytes that a command can."""
    return json.dumps(command[:_COMMAND_LIMIT])


def snapshots(store: Store) -> list[Snapshot]:
    """Those of the worktree in use, oldest first."""
    return [each for each in all_snapshots(store) if each.trees.checkout == store.scope.checkout]


def all_snapshots(store: Store) -> list[Snapshot]:
    rows = store.connection.execute("SELECT * FROM snapshots ORDER BY number")
    return [_snapshot(*row) for row in rows]


def newest(store: Store) -> Snapshot | None:
    """Of the worktree in use."""
    cursor = store.connection.execute("SELECT * FROM snapshots ORDER BY number DESC")
    try:
        found = (_snapshot(*row) for row in cursor)
        return next((each for each in found if each.trees.checkout == store.scope.checkout), None)
    finally:
        cursor.close()


def numbered(store: Store, number: int) -> Snapshot:
    kept = all_snapshots(store)
    for snapshot in kept:
        if snapshot.number == number and snapshot.trees.checkout == store.scope.checkout:
            return snapshot
        if snapshot.number == number:
            folder = store.scope.project / snapshot.trees.checkout
            raise ShallError(f"snapshot {number} is of another worktree: pass --project-root {folder}")
    pruned = kept and 0 <= number < kept[-1].number
    problem = f"snapshot {number} is no longer kept" if pruned else f"there is no snapshot {number}"
    raise ShallError(f"{problem}: `shall snapshots` lists those of {store.scope.root}")


def steps(store: Store) -> list[TimelineStep]:
    """Those of the worktree in use, oldest first."""
    own = {snapshot.number for snapshot in snapshots(store)}
    return [step for step in all_steps(store) if step.snapshot in own]


def all_steps(store: Store) -> list[TimelineStep]:
    query = "SELECT kind, command, paths, id, snapshot, time, undone, unfinished FROM steps ORDER BY id"
    return [
        TimelineStep(
            kind, json.loads(command), tuple(json.loads(paths)), step, snapshot, at, *map(bool, flags)
        )
        for kind, command, paths, step, snapshot, at, *flags in store.connection.execute(query)
    ]


def mark_baseline(store: Store, snapshot: Snapshot) -> None:
    store.connection.execute("UPDATE snapshots SET baseline = 1 WHERE number = ?", (snapshot.number,))


def finish_restore(store: Store, undone_since: Snapshot | None = None) -> None:
    with transaction(store.connection):
        for step in steps(store):
            undone = step.undone or (undone_since is not None and step.snapshot >= undone_since.number)
            if step.unfinished or undone != step.undone:
                update = "UPDATE steps SET unfinished = 0, undone = ? WHERE id = ?"
                store.connection.execute(update, (undone, step.id))


def pinned(store: Store) -> set[int]:
    return {number for (number,) in store.connection.execute(quota.PINNED, quota.pin_limits(store.scope))}


def unpin(store: Store, number: int) -> None:
    store.connection.execute("DELETE FROM pins WHERE snapshot = ?", (number,))


def _next_number(store: Store) -> int:
    """A number means one snapshot, even where an earlier release left a second store for the folder."""
    query = "SELECT max(number) FROM snapshots"
    rows = [store.connection.execute(query).fetchone()]
    rows += [row for sibling in store.scope.siblings for row in peek(sibling, query)]
    return max((last + 1 for (last,) in rows if last is not None), default=0)


def _snapshot(number: int, at: float, trigger: str, root: bytes, baseline: int) -> Snapshot:
    return Snapshot(number, at, trigger, Trees.decode(root), bool(baseline))
