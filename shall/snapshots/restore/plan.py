"""What a restore will do, worked out before anything is touched, and what it must leave alone."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from shall.snapshots.entries import HARMLESS, EntryKind, Gap
from shall.snapshots.paths import folders_above, main_file, under, unit_of
from shall.snapshots.restore.state import TreeState
from shall.snapshots.trees import Change


class Line(NamedTuple):
    """Part of a plan, in words: "delete", "the branch topic"."""

    verb: str
    what: str


@dataclass
class RestorePlan:
    # From the present (`old`) to what is wanted (`new`). Both sides are saved.
    changes: list[Change] = field(default_factory=list)
    # What the changes to git's state come to.
    git: list[Line] = field(default_factory=list)
    # The files that are merged with later edits.
    merged: list[str] = field(default_factory=list)
    # Where two versions of a file are kept: the file, and the place of the version that does not stay in it.
    both: list[tuple[str, str]] = field(default_factory=list)
    # What the snapshot lacks and an earlier one gives, with that one's number.
    borrowed: list[tuple[str, int]] = field(default_factory=list)
    # In the way, but left alone, since no snapshot could hold what is there now.
    spared: list[tuple[str, Gap]] = field(default_factory=list)
    # Left alone, with the process that has it open.
    held: list[tuple[str, str]] = field(default_factory=list)
    # Gone or changed, and not in the snapshot.
    lost: list[tuple[str, Gap]] = field(default_factory=list)
    # Not in the snapshot, but untouched since.
    untouched: list[tuple[str, Gap]] = field(default_factory=list)
    # Whatever else cannot be done, in words.
    problems: list[str] = field(default_factory=list)

    @property
    def complete(self) -> bool:
        """Whether it does all that was asked, as far as anything that matters is known."""
        unsaved = any(gap & ~HARMLESS for _, gap in self.spared + self.lost)
        return not (unsaved or self.held or self.problems)


def guard(plan: RestorePlan, present: TreeState, source: TreeState, copies: Iterable[str] = ()) -> None:
    """Takes out what would corrupt a database, or cut a running program off from its file.

    `copies` are new files in a place of their own.
    """
    from shall.host.processes import holders_of

    scope, exempt = present.store.scope, set(copies)
    files = [c.path for c in plan.changes if not (c.of_folder or scope.in_git(c.path) or c.path in exempt)]
    units = {main_file(path): _members(path, present, source) for path in files}
    there = {str(scope.project / path): path for unit in units.values() for path in unit if present.at(path)}
    holders = {there[path]: holder for path, holder in holders_of(there).items()}
    left: set[str] = set()
    borrowed = dict(plan.borrowed)
    for unit in units.values():
        if holder := next(filter(None, map(holders.get, unit)), None):
            plan.held.append((unit[0], holder))
        elif len(unit) > 1 and not under(unit[0], borrowed) and (gap := _gap_in(unit, source)):
            plan.lost += [] if unit[0] in dict(plan.lost) else [(unit[0], gap)]
            plan.untouched = [each for each in plan.untouched if each[0] not in unit]
        elif len(unit) > 1 and (gap := _gap_in(unit, present)):
            plan.spared += [] if unit[0] in dict(plan.spared) else [(unit[0], gap)]
        else:
            continue
        left.update(unit)
    holding = {folder for path in left for folder in folders_above(path)}
    plan.changes = [
        change
        for change in plan.changes
        if change.path not in left
        and not (change.path in holding and not (change.new and change.new.has_listing))
        and left.isdisjoint(folders_above(change.path))
    ]
    plan.merged = [path for path in plan.merged if path not in left]


def _members(path: str, *states: TreeState) -> list[str]:
    return [
        member
        for member in unit_of(path)
        if member == path
        or any((entry := state.at(member)) and entry.kind != EntryKind.FOLDER for state in states)
    ]


def _gap_in(unit: Sequence[str], state: TreeState) -> Gap | None:
    entries = (state.at(member) for member in unit if state.trees.holds(member))
    return next((Gap(entry.gaps) for entry in entries if entry and not entry.saved), None)
