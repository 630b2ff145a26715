"""The plan of an exact restore: `shall rollback`, and `shall undo` without an ID."""

from collections.abc import Iterator, Sequence
from functools import cache

from shall.core.errors import ShallError
from shall.snapshots import timeline
from shall.snapshots.entries import Gap
from shall.snapshots.paths import child, folders_above, under, with_side_files, within
from shall.snapshots.restore.borrow import Borrower
from shall.snapshots.restore.exact_git import restore_git
from shall.snapshots.restore.gitstate import GitState, owner_of
from shall.snapshots.restore.plan import Line, RestorePlan, guard
from shall.snapshots.restore.state import Edits, TreeState, is_transient
from shall.snapshots.scope import Scope
from shall.snapshots.timeline import Snapshot
from shall.snapshots.trees import Change, differences, gaps


def check_paths(present: TreeState, snapshot: Snapshot, paths: Sequence[str]) -> None:
    scope = present.store.scope
    for path in paths:
        if not snapshot.trees.only(present.store, [path]).tops:
            raise ShallError(f"snapshot {snapshot.number} does not hold {scope.show(path)}")
        if present.at(path) is None and snapshot.trees.at(present.store, path) is None:
            raise ShallError(
                f"{scope.show(path)} is neither in the project nor in snapshot {snapshot.number}"
            )


def own_tops(scope: Scope, snapshot: Snapshot) -> tuple[str, ...]:
    """What is restored when no path is named. Only a way back reaches into other worktrees."""
    is_way_back = snapshot.trigger in ("pre-undo", "pre-rollback")
    return tuple(top for top in snapshot.trees.tops if is_way_back or under(top, scope.everything))


def exact_plan(
    present: TreeState, snapshot: Snapshot, paths: Sequence[str], moment: float | None = None
) -> RestorePlan:
    """`moment` is when the project was last known to be in the snapshot's state."""
    store = present.store
    target = TreeState(store, snapshot.trees)
    named, paths = paths, with_side_files(paths)
    plan, edits = RestorePlan(), Edits(present, target)
    in_git: dict[str, list[Change]] = {}
    for change in _wanted(plan, present, target, paths):
        if (folder := owner_of(change.path, present, target)) is None:
            edits.changes[change.path] = change
        elif not (change.new and is_transient(change.path)):
            in_git.setdefault(folder, []).append(change)
    for folder, changes in in_git.items():
        if under(folder, paths):
            restore_git(plan, edits, GitState(present, folder), GitState(target, folder), changes)
        else:
            # Objects are never removed on their own, from under the refs that need them.
            edits.changes |= {each.path: each for each in changes if each.new or "/objects" not in each.path}
    earlier = [each for each in timeline.all_snapshots(store) if each.number < snapshot.number]
    borrower = Borrower(plan, edits, earlier, moment or snapshot.time)
    for path, gap in gaps(store, snapshot.trees, paths):
        for part in [path] if under(path, paths) else [each for each in named if within(each, path)]:
            borrower.make_up_for(part, gap)
    plan.changes = _possible(edits)
    guard(plan, present, target)
    return plan


def _wanted(
    plan: RestorePlan, present: TreeState, target: TreeState, paths: Sequence[str]
) -> Iterator[Change]:
    scope = present.store.scope
    restored = [path for path in paths if target.at(path)]

    @cache
    def is_another_worktree(folder: str) -> bool:
        if within(scope.checkout, folder) or any(within(path, folder) for path in paths):
            return False
        found = "/worktrees/" in present.text(child(folder, ".git"))
        plan.git += [Line("keep", f"the worktree {scope.show(folder)}")] * found
        return found

    blocked = None
    for change in differences(present.store, present.trees, target.trees, paths):
        path, old, new = change
        if (blocked is not None and within(path, blocked)) or (new and not new.saved):
            continue
        if any(
            map(
                is_another_worktree, (path, *folders_above(path)) if change.of_folder else folders_above(path)
            )
        ):
            continue
        if old and not old.saved:
            plan.spared.append((path, Gap(old.gaps)))
        elif not under(path, paths):
            # A folder on the way to a named path is only ever made.
            if new and not (old and old.has_listing) and any(within(inner, path) for inner in restored):
                yield change
        elif old and old.gaps and not (new and new.has_listing):
            # The folder cannot go, because it holds something unsaved.
            if new:
                blocked = path
                plan.spared.append((path, Gap(old.gaps & -old.gaps)))
        else:
            yield change


def _possible(edits: Edits) -> list[Change]:
    """Without the removal of a folder in which something stays."""
    changes = edits.in_order()
    for path, old, new in reversed(changes):
        if old and old.has_listing and new is None:
            inside = (child(path, name) for name in edits.present.store.listing(old))
            if any(edits.at(inner) for inner in inside):
                del edits.changes[path]
    return [change for change in changes if change.path in edits.changes]
