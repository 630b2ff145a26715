"""The plan of `shall undo ID`: take back what one call destroyed, and nothing else."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

from shall.snapshots import calls, timeline
from shall.snapshots.calls import SavedCall
from shall.snapshots.entries import HARMLESS, Gap
from shall.snapshots.paths import below, child, folders_above, outermost, under, with_side_files
from shall.snapshots.restore import commits
from shall.snapshots.restore.borrow import Borrower
from shall.snapshots.restore.dropped import GitUndo
from shall.snapshots.restore.files import COPIES, FileUndo
from shall.snapshots.restore.gitstate import STASH, GitState, owner_of, ref_title, stash_title
from shall.snapshots.restore.index import SavedIndex
from shall.snapshots.restore.plan import Line, RestorePlan, guard
from shall.snapshots.restore.state import Edits, TreeState
from shall.snapshots.store import Store
from shall.snapshots.trees import Change, Trees, changes_at, differences, gaps


@dataclass(frozen=True)
class Damage:
    """What a call deleted or overwrote."""

    call: SavedCall
    before: TreeState
    after: TreeState
    files: list[Change]
    # The git folders in which anything changed.
    repositories: list[str]

    @property
    def dropped(self) -> Iterator[str]:
        """In words, what went from git."""
        for folder in self.repositories:
            before, after = GitState(self.before, folder), GitState(self.after, folder)
            if not under(folder, self.call.paths) or not before.exists:
                continue
            if not after.exists:
                yield "the repository"
            elif before.has_known_refs and after.has_known_refs:
                yield from (stash_title(line) for line in before.log() if line not in after.log())
                for name, target in before.refs.items():
                    if name not in after.refs and name != STASH:
                        yield ref_title(name)
                    elif name.startswith("refs/heads/") and _was_rewritten(after, name, target):
                        yield f"commits of {ref_title(name)}"


def tops_for(store: Store, call: SavedCall) -> tuple[str, ...]:
    """What must be known of the present to take the call back."""
    return outermost((*call.before.tops, child(store.scope.checkout, COPIES)))


def damage_of(store: Store, call: SavedCall, present: TreeState | None) -> Damage:
    """`present` serves as a last resort, for a call whose end was not reported."""
    before = TreeState(store, call.before)
    after = TreeState(store, call.after) if call.after else _next_state(store, call, present) or before
    stakes = with_side_files(call.paths)
    files: list[Change] = []
    repositories: dict[str, None] = {}
    for top, entry in call.before.tops.items():
        for change in changes_at(store, top, entry, after.at(top)):
            if (folder := owner_of(change.path, before, after)) is not None:
                repositories[folder] = None
            elif change.old and under(change.path, stakes):
                files += _in_full(change, present)
    return Damage(call, before, after, files, list(repositories))


def selective_plan(present: TreeState, call: SavedCall) -> RestorePlan:
    store = present.store
    damage = damage_of(store, call, present)
    plan, edits = RestorePlan(), Edits(present, damage.before)
    files = FileUndo(plan, edits, damage.before, damage.after, call.ref, _is_its_doing(damage))
    for change in damage.files:
        if change.old and change.old.saved:
            files.take_back(change)
    for folder in damage.repositories:
        states = [GitState(each, folder) for each in (damage.before, damage.after, present)]
        if states[2].exists and states[0].exists:
            undo = GitUndo(plan, edits, states, call.paths, call.ref, ended=call.after is not None)
            undo.take_back(files, damage.files)
        elif states[0].state.at(folder) and under(folder, call.paths) and edits.can_place(folder):
            edits.add_missing(folder)
            plan.git.append(Line("restore", f"the repository {store.scope.show(folder)}"))
    earlier = [each for each in timeline.all_snapshots(store) if each.time <= call.time]
    borrower = Borrower(plan, edits, earlier, call.time)
    for path, gap in gaps(store, call.before, call.paths):
        if not gap & HARMLESS or present.at(path) is None:
            borrower.make_up_for(path, gap)
    plan.untouched.clear()
    plan.changes = edits.in_order()
    guard(plan, present, damage.before, files.copies)
    return plan


def _in_full(change: Change, present: TreeState | None) -> Iterator[Change]:
    path, old, new = change
    if old and old.saved and new and new.gaps == Gap.UNSEEN and not new.saved:
        # It was not reached after the call, so only the present can tell what the call may have done.
        if present:
            inner = changes_at(present.store, path, old, present.at(path))
            yield from (each for each in inner if each.old and not present.store.scope.in_git(each.path))
    elif new is None or (old and old.saved):
        yield change


def _next_state(store: Store, call: SavedCall, present: TreeState | None) -> TreeState | None:
    """The first state after the call's start in which anything that it had at stake is different."""
    # The others may have been taken while the command was at work.
    at_rest = (
        each for each in timeline.all_snapshots(store) if each.trigger.startswith(("quiet", "manual", "pre-"))
    )
    later: list[tuple[float, Trees]] = [(each.time, each.trees) for each in at_rest]
    later += [(each.time, each.before) for each in calls.all_calls(store)]
    for moment, trees in sorted(later, key=lambda pair: pair[0]):
        holds_it = moment > call.time and trees.whole and all(map(trees.holds, call.before.tops))
        changes = differences(store, call.before, trees, call.paths) if holds_it else ()
        if any(change.old and not store.scope.in_git(change.path) for change in changes):
            return TreeState(store, trees)
    return present


def _is_its_doing(damage: Damage) -> Callable[[str], bool]:
    """Where the end is a guess, a call is blamed for the files that it names and those that git wrote."""
    call, after = damage.call, damage.after

    @cache
    def index_at(root: str) -> SavedIndex | None:
        git = GitState(after, after.store.scope.git or child(root, ".git"))
        return next(
            (SavedIndex(git, each) for each in git.worktrees if git.exists and git.root_of(each) == root),
            None,
        )

    def is_its_doing(path: str) -> bool:
        entry = after.at(path)
        if (call.after is not None and (entry is None or entry.saved)) or path in call.paths:
            return True
        indexes = ((root, index_at(root)) for root in folders_above(path))
        return any(index and index.holds(below(path, root), after, path) for root, index in indexes)

    return is_its_doing


def _was_rewritten(after: GitState, name: str, target: str) -> bool:
    return after.refs[name] != target and not commits.reaches(after, [after.refs[name]], target)
