"""Finding the last command that destroyed something.

A step is recorded before its command runs, so it may have been refused or have had no effect. What counts
is whether something was lost by its end or, where that was not reported, by the next step's snapshot.
"""

from collections.abc import Callable, Iterator
from itertools import groupby

from shall.snapshots import calls, timeline
from shall.snapshots.entries import HARMLESS
from shall.snapshots.paths import name_of
from shall.snapshots.store import Damaged, Store
from shall.snapshots.timeline import Snapshot, TimelineStep
from shall.snapshots.trees import Change, Trees, differences

# Git rewrites these even when a command changes nothing, as `git status` does the index.
_GIT_BOOKKEEPING = frozenset({"index", "ORIG_HEAD", "FETCH_HEAD", "COMMIT_EDITMSG"})


def undo_points(
    store: Store, now: Callable[[Trees], Trees], refused: Callable[[TimelineStep], bool] = lambda step: False
) -> Iterator[tuple[Snapshot, TimelineStep]]:
    """Where each successive `shall undo` would lead, with the step that it would take back.

    `now` gives the present state of what some trees hold.
    """
    kept = {snapshot.number: snapshot for snapshot in timeline.snapshots(store)}
    ends = {call.step: call.after for call in calls.all_calls(store) if call.after}
    later: list[Trees] = []
    for number, group in groupby(reversed(timeline.steps(store)), key=lambda step: step.snapshot):
        before = kept[number].trees
        suspects = []
        for step in group:
            # Once a restore has begun, what changed next is its doing.
            if step.kind != "undo" and not step.undone and not refused(step):
                suspects.append(step)
            if step.restores:
                break
        if suspects and (present := now(before)).only(store, list(before.tops)).tops != before.tops:
            after = next((each for each in reversed(later) if all(map(each.holds, before.tops))), present)
            if culprit := _culprit(store, [(step, ends.get(step.id, after)) for step in suspects], before):
                yield kept[number], culprit
        later.append(before)


def _culprit(store: Store, suspects: list[tuple[TimelineStep, Trees]], before: Trees) -> TimelineStep | None:
    """`suspects` all began in the state `before`, and come newest first, each with the state after it."""
    try:
        for step, after in suspects:
            changes = differences(store, before, after, step.paths)
            if step.kind != "command" and any(step.kind == "rollback" or _loses(store, c) for c in changes):
                return step
        # An edit that no command announced may be the agent's own, but a deletion is some command's doing.
        for step, after in suspects:
            deletions = (each for each in differences(store, before, after) if each.new is None)
            if any(_loses(store, each) and not store.scope.in_git(each.path) for each in deletions):
                return step
    except Damaged:
        # Passing over it in silence would undo some earlier command instead.
        return suspects[0][0]
    return None


def _loses(store: Store, change: Change) -> bool:
    path, old, new = change
    if old is None:
        return False
    if not old.saved:
        return new is None and not old.gaps & HARMLESS
    if not store.scope.in_git(path):
        return True
    log_grew = "/logs/" in path and new is not None and new.size > old.size
    return not log_grew and name_of(path) not in _GIT_BOOKKEEPING
