"""A restore from end to end: look, then pause the sandbox, save the present, check and write."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from shall.core.errors import ShallError
from shall.snapshots import calls, timeline
from shall.snapshots.calls import SavedCall
from shall.snapshots.database import transaction
from shall.snapshots.locks import rolling_back
from shall.snapshots.paths import outermost, touches, under, with_side_files, within
from shall.snapshots.restore import apply
from shall.snapshots.restore.exact import check_paths, exact_plan, own_tops
from shall.snapshots.restore.gitstate import GitState
from shall.snapshots.restore.plan import RestorePlan
from shall.snapshots.restore.selective import selective_plan, tops_for
from shall.snapshots.restore.state import TreeState
from shall.snapshots.saving.capture import Progress, capture_only
from shall.snapshots.store import Rehearsal, Store
from shall.snapshots.timeline import Snapshot, TimelineStep

# Told the stage's name, how much of it is done, and its size if that is known.
Report = Callable[[str, int, int | None], None]


@dataclass(frozen=True)
class Job:
    step: TimelineStep
    # What must be known of the present, and the part of that which a preview needs.
    tops: tuple[str, ...]
    paths: tuple[str, ...]
    plan: Callable[[TreeState], RestorePlan]
    # Records that it has reached its end.
    finish: Callable[[], None]
    # The command that finishes it, where repeating its own would do something else.
    again: str = ""


@dataclass(frozen=True)
class Restored:
    # The state just before, by which the restore can be taken back.
    before: Snapshot
    plan: RestorePlan
    failures: tuple[tuple[str, str], ...]


def rollback_job(store: Store, snapshot: Snapshot, named: Sequence[str], command: str) -> Job:
    paths = tuple(named) or own_tops(store.scope, snapshot)

    def plan(present: TreeState) -> RestorePlan:
        check_paths(present, snapshot, named)
        return exact_plan(present, snapshot, paths)

    tops = outermost(top for top in snapshot.trees.tops if not named or touches(top, with_side_files(paths)))
    return Job(
        TimelineStep("rollback", command, paths),
        tops,
        with_side_files(paths),
        plan,
        lambda: timeline.finish_restore(store),
    )


def undo_job(store: Store, snapshot: Snapshot, culprit: TimelineStep) -> Job:
    """Exact in this worktree. What the command did in another is taken back, and the rest stays there."""
    paths = tuple(
        top for top in snapshot.trees.tops if culprit.restores or under(top, store.scope.everything)
    )
    call = next((each for each in calls.all_calls(store) if each.step == culprit.id), None)

    def plan(present: TreeState) -> RestorePlan:
        exact = exact_plan(present, snapshot, paths, culprit.time)
        if call and (theirs := _in_other_worktrees(present, call)):
            _add_other_worktrees(exact, selective_plan(present, replace(call, paths=theirs)), present)
        return exact

    tops = outermost((*snapshot.trees.tops, *(tops_for(store, call) if call else ())))
    finish = partial(timeline.finish_restore, store, snapshot)
    return Job(
        TimelineStep("undo", "shall undo", paths),
        tops,
        tops,
        plan,
        finish,
        f"shall rollback {snapshot.number}",
    )


def selective_job(store: Store, call: SavedCall) -> Job:
    def finish() -> None:
        timeline.finish_restore(store)
        calls.mark_undone(store, call)

    tops = tops_for(store, call)
    step = TimelineStep("undo", f"shall undo {call.ref}", call.paths)
    return Job(step, tops, tops, lambda present: selective_plan(present, call), finish)


def look(
    store: Store, tops: Sequence[str], paths: Sequence[str], progress: Progress | None = None
) -> TreeState:
    """The project as it is now, through a view of the store that writes nothing."""
    view = store if isinstance(store, Rehearsal) else Rehearsal(store.scope, store.connection)
    return TreeState(view, capture_only(view, tops, paths, progress=progress), live=True)


def carry_out(
    store: Store, job: Job, agreed: RestorePlan | None = None, report: Report | None = None
) -> Restored:
    """With `agreed`, no file is touched that the user was not shown."""
    tell = report or (lambda stage, done, total: None)

    def counter(stage: str) -> Callable[[], None]:
        done = iter(range(1, len(plan.changes) + 1))
        return lambda: tell(stage, next(done, len(plan.changes)), len(plan.changes))

    scope = store.scope
    tops = outermost((*(scope.everything if scope.git is not None else ()), *job.tops))
    with rolling_back(scope):
        now = capture_only(store, tops, tops, progress=lambda files: tell("Saving", files, None))
        plan = job.plan(TreeState(store, now))
        store.flush()
        if agreed:
            _check_agreed(store, plan, agreed)
        apply.check_room(store, plan.changes)
        apply.verify(store, plan.changes, counter("Checking"))
        # The way back must be on the disk before anything is overwritten.
        store.connection.execute("PRAGMA synchronous = FULL")
        with transaction(store.connection):
            before, _ = timeline.add(store, now, f"pre-{job.step.kind}")
            timeline.add_step(store, before, job.step)
        failures = apply.apply(store, plan.changes, counter("Restoring"))
        if not failures and not plan.held:
            job.finish()
    return Restored(before, plan, tuple(failures))


def _in_other_worktrees(present: TreeState, call: SavedCall) -> tuple[str, ...]:
    scope = present.store.scope
    if scope.git is None:
        return ()
    git = GitState(TreeState(present.store, call.before), scope.git)
    roots = [root for root in map(git.root_of, git.worktrees) if root != scope.checkout]
    theirs = [path for path in call.paths if not scope.in_git(path) and not under(path, scope.everything)]
    nested = [root for root in roots if within(root, scope.checkout)]
    return outermost(
        [*theirs, *(p for p in call.paths if under(p, nested)), *(r for r in nested if under(r, call.paths))]
    )


def _add_other_worktrees(exact: RestorePlan, selective: RestorePlan, present: TreeState) -> None:
    """Only where the exact plan leaves things as they are, and never by taking a branch back."""
    planned = {change.path for change in exact.changes}
    scope = present.store.scope

    def is_wanted(path: str) -> bool:
        return path not in planned and (not scope.in_git(path) or present.at(path) is None)

    exact.changes += [change for change in selective.changes if is_wanted(change.path)]
    exact.changes.sort(key=lambda change: change.path.split("/"))
    exact.merged += filter(is_wanted, selective.merged)
    exact.both += selective.both
    exact.held += [each for each in selective.held if each not in exact.held]
    exact.lost += [each for each in selective.lost if each not in exact.lost]


def _check_agreed(store: Store, plan: RestorePlan, agreed: RestorePlan) -> None:
    shown = {change.path for change in agreed.changes}
    unseen = [
        store.scope.show(path)
        for path, _, _ in plan.changes
        if path not in shown and not store.scope.in_git(path)
    ]
    unseen += [line.what for line in plan.git if line not in agreed.git and line.verb != "keep"]
    if unseen:
        raise ShallError(f"{unseen[0]} changed while you were deciding. Nothing was changed: run this again")
