"""`shall snapshots`, `shall snapshot` and `shall unpin`."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime

from shall.cli.common import JsonOption, ProjectRootOption, warn
from shall.cli.restoring import print_gaps, showing_progress, warn_of_unfinished
from shall.cli.sites import NumberArgument, find_site, opened_for
from shall.core.errors import ShallError
from shall.core.text import counted, excerpt
from shall.snapshots import calls, timeline
from shall.snapshots.entries import Gap
from shall.snapshots.paths import parent
from shall.snapshots.saving.capture import capture
from shall.snapshots.scope import Scope
from shall.snapshots.store import Damaged, Store, opened
from shall.snapshots.timeline import Snapshot
from shall.snapshots.trees import differences, gaps
from shall.snapshots.upkeep.retention import tidy


@dataclass(frozen=True)
class SnapshotRow:
    scope: Scope
    snapshot: Snapshot
    pinned: bool
    # The command that followed, and its ID if it can be undone on its own.
    command: str | None
    ref: str | None
    # None if no earlier snapshot can be compared with it.
    changed: list[str] | None
    # None if it is damaged.
    unsaved: list[tuple[str, Gap]] | None

    def as_json(self) -> dict[str, object]:
        snapshot, unsaved = self.snapshot, self.unsaved or []
        return {
            "number": snapshot.number,
            "time": datetime.fromtimestamp(snapshot.time).astimezone().isoformat(timespec="seconds"),
            "trigger": snapshot.trigger,
            "baseline": snapshot.baseline,
            "partial": not snapshot.whole,
            "damaged": self.unsaved is None,
            "changed": self.changed or [],
            "unsaved": [{"path": self.scope.show(path), "reason": gap.name.lower()} for path, gap in unsaved],
            "command": self.command,
            "ref": self.ref,
            "pinned": self.pinned,
        }

    def summary(self) -> str:
        trees = self.snapshot.trees
        if self.unsaved is None:
            return "damaged"
        if not trees.holds(trees.checkout):
            text = "only " + _some(
                [self.scope.show(path) for path, top in trees.tops.items() if top] or ["names"]
            )
        elif self.changed is None:
            text = "whole project" if self.snapshot.whole else "part of the project"
        else:
            text = f"{counted(len(self.changed), 'file')}: {_some(self.changed)}".removesuffix(": ")
        return text + " (partial)" * (not self.snapshot.whole) + " (pinned)" * self.pinned


def snapshots(as_json: JsonOption = False, project_root: ProjectRootOption = None) -> None:
    """List this worktree's snapshots, each with the files changed and the command that followed."""
    site = find_site(project_root)
    rows: dict[int, SnapshotRow] = {}
    with suppress(FileNotFoundError):
        warn(f"the last background snapshot failed: {os.fsdecode(site.scope.problem_file.read_bytes())}")
    for scope in reversed(site.stored):
        with opened_for(scope) as store:
            rows |= {row.snapshot.number: row for row in _rows(store)}
            warn_of_unfinished(store)
    ordered = [rows[number] for number in sorted(rows)]
    if as_json:
        print(json.dumps([row.as_json() for row in ordered]))
    elif rows:
        _print_table(ordered)
    else:
        warn(site.why_no_snapshots())


def snapshot(as_json: JsonOption = False, project_root: ProjectRootOption = None) -> None:
    """Take a snapshot now. Nothing is stored if nothing has changed."""
    scope = find_site(project_root).scope
    if not scope.root.is_dir():
        raise ShallError(f"there is no folder {scope.root} to take a snapshot of")
    scope.prepare()
    with opened(scope, create=True) as store, showing_progress() as report:
        trees = capture(store, progress=lambda files: report("Saving", files, None))
        taken, is_new = timeline.record(store, trees, "manual")
        row = next(_rows(store, only=taken.number))
    if as_json:
        print(json.dumps(row.as_json() | {"new": is_new}))
    else:
        number = taken.number
        print(
            f"Took snapshot #{number}: {row.summary()}" if is_new else f"No change since snapshot #{number}."
        )
        print_gaps(scope, "Not saved:", row.unsaved or [])
    tidy(scope)


def unpin(number: NumberArgument, project_root: ProjectRootOption = None) -> None:
    """Let the way back from an undo or a rollback be pruned like any other snapshot."""
    with opened(find_site(project_root).scope_with(number)) as store:
        timeline.numbered(store, number)
        was_pinned = number in timeline.pinned(store)
        timeline.unpin(store, number)
    print(f"Snapshot #{number} {'is no longer' if was_pinned else 'was not'} pinned.")


def _rows(store: Store, only: int | None = None) -> Iterator[SnapshotRow]:
    steps = {step.snapshot: step for step in timeline.steps(store)}
    refs = {call.step: call.ref for call in calls.all_calls(store)}
    pinned = timeline.pinned(store)
    earlier = None
    for each in timeline.snapshots(store):
        if only in (None, each.number):
            step = steps.get(each.number)
            command, ref = (step.command, refs.get(step.id)) if step else (None, None)
            start = store.scope, each, each.number in pinned, command, ref
            try:
                yield SnapshotRow(
                    *start, _changed(store, earlier, each) if earlier else None, list(gaps(store, each.trees))
                )
            except Damaged:
                yield SnapshotRow(*start, None, None)
                earlier = None
                continue
        # A snapshot that ran out of time would hide the changes in what it did not reach.
        if each.trees.holds(each.trees.checkout) and not any(
            top.gaps & Gap.UNSEEN for top in each.trees.entries
        ):
            earlier = each


def _changed(store: Store, old: Snapshot, new: Snapshot) -> list[str]:
    """Files, and folders without files. A `.git` counts as one, and comes last."""
    scope = store.scope
    names: dict[str, None] = {}
    repositories: dict[str, None] = {}
    for change in differences(store, old.trees, new.trees):
        if change.known:
            names.pop(parent(change.path) and scope.show(parent(change.path)) + "/", None)
            if (folder := scope.git_folder_of(change.path)) is not None:
                repositories[scope.show(folder)] = None
            else:
                names[scope.show(change.path) + "/" * change.of_folder] = None
    return [*names, *repositories]


def _some(paths: list[str]) -> str:
    return ", ".join(
        [excerpt(path, 40) for path in paths[:2]] + [f"+{len(paths) - 2:,} more"] * bool(paths[2:])
    )


def _print_table(rows: list[SnapshotRow]) -> None:
    times = [datetime.fromtimestamp(row.snapshot.time) for row in rows]
    form = "%H:%M:%S" if all(time.date() == date.today() for time in times) else "%Y-%m-%d %H:%M:%S"
    number_width = len(str(rows[-1].snapshot.number)) + 1
    trigger_width = max(len(row.snapshot.trigger) for row in rows) + 2
    for row, time in zip(rows, times, strict=True):
        trigger = f"[{row.snapshot.trigger}]"
        start = f"#{row.snapshot.number:<{number_width}} {time:{form}}  {trigger:<{trigger_width}}  "
        then = f"  then: {excerpt(row.command, 60)}" if row.command else ""
        print(start + row.summary() + then + (f"  (shall undo {row.ref})" if row.ref else ""))
    if not rows[-1].snapshot.whole:
        print_gaps(rows[-1].scope, "Not in the newest snapshot:", rows[-1].unsaved or [])
