"""What `shall rollback` and `shall undo` share: showing a plan, asking, and saying truly how it went."""

import shlex
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from shall.cli.common import confirm, say, warn
from shall.core.text import counted
from shall.snapshots import timeline
from shall.snapshots.entries import HARMLESS, Gap
from shall.snapshots.paths import child, within
from shall.snapshots.restore.files import COPIES
from shall.snapshots.restore.plan import RestorePlan
from shall.snapshots.restore.run import Job, Report, carry_out, look
from shall.snapshots.restore.state import TreeState
from shall.snapshots.scope import Scope
from shall.snapshots.store import Store
from shall.snapshots.timeline import Snapshot
from shall.snapshots.trees import Change

DryRunOption = Annotated[bool, typer.Option("--dry-run", help="Show all that would change, and stop.")]

_LISTED_CHANGES = 40
_LISTED_GAPS = 10


def restore(store: Store, job: Job, cwd: Path, verb: str, what: str, *, yes: bool, dry_run: bool) -> NoReturn:
    """`verb` and `what` tell of success: "Restored", "snapshot #3"."""
    plan = job.plan(looking(store, job.tops, job.paths))
    _print_plan(store.scope, plan, in_full=dry_run)
    if dry_run:
        raise typer.Exit
    if not plan.changes:
        if not plan.held:
            job.finish()
        _end(job, plan, plan.complete)
    if not yes:
        confirm()
    cwd_was_gone = not cwd.exists()
    try:
        with showing_progress() as report:
            outcome = carry_out(store, job, None if yes else plan, report)
    except KeyboardInterrupt:
        warn_of_unfinished(store)
        raise
    done = outcome.plan
    late = RestorePlan(
        spared=sorted({*done.spared} - {*plan.spared}), held=sorted({*done.held} - {*plan.held})
    )
    _print_limits(store.scope, late)
    for path, reason in outcome.failures[:_LISTED_CHANGES]:
        warn(f"could not restore {store.scope.show(path)}: {reason}")
    complete = done.complete and not outcome.failures
    result = f"{verb} {what}" if complete else f"Partly {verb.lower()} {what}"
    if done.borrowed:
        lenders = ", ".join(f"#{number}" for number in sorted({number for _, number in done.borrowed}))
        result = (
            f"{'Went back to' if complete and verb == 'Restored' else result.removesuffix(f' {what}')} {what}"
        )
        result += f", with parts from the earlier snapshot {lenders}"
    say(f"{result}. To take this back: shall rollback {outcome.before.number}{_where(store.scope, cwd)}")
    if cwd_was_gone and cwd.exists():
        say(f"Your shell is still in the deleted folder: cd {shlex.quote(str(cwd))}")
    _end(job, done, complete)


def looking(store: Store, tops: Sequence[str], paths: Sequence[str]) -> TreeState:
    with showing_progress() as report:
        return look(store, tops, paths, lambda files: report("Comparing", files, None))


def title_of(snapshot: Snapshot) -> str:
    partial = "" if snapshot.whole else ", partial"
    return (
        f"snapshot #{snapshot.number} of {datetime.fromtimestamp(snapshot.time):%Y-%m-%d %H:%M:%S}{partial}"
    )


def warn_of_unfinished(store: Store) -> None:
    for step in [step for step in timeline.steps(store) if step.unfinished][-1:]:
        warn(f"`{step.command}` is unfinished: repeat it, or go back with `shall rollback {step.snapshot}`")


def print_gaps(scope: Scope, heading: str, gaps: Sequence[tuple[str, Gap]]) -> None:
    worst_first = sorted(gaps, key=lambda each: -each[1])
    _print_list(heading, [f"{scope.show(path)} ({gap.reason})" for path, gap in worst_first])


@contextmanager
def showing_progress() -> Iterator[Report]:
    """Silent for the first second. Then one line is redrawn on a terminal, or one is added every 5 s."""
    live = sys.stderr.isatty()
    due = first = time.monotonic() + 1

    def report(stage: str, done: int, total: int | None) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + (0.1 if live else 5)
            line = f"{stage}: {done:,} of {total:,}" if total else f"{stage}: {counted(done, 'file')}"
            print(f"\r\033[K{line}" if live else line, end="" if live else "\n", file=sys.stderr, flush=True)

    try:
        yield report
    finally:
        if live and due != first:
            print("\r\033[K", end="", file=sys.stderr, flush=True)


def _end(job: Job, plan: RestorePlan, complete: bool) -> NoReturn:
    if job.again and not plan.held and any(gap & ~HARMLESS for _, gap in plan.spared):
        print(f"Once what was left is readable or out of the way: {job.again}")
    raise typer.Exit(0 if complete else 1)


def _where(scope: Scope, cwd: Path) -> str:
    return "" if cwd.is_relative_to(scope.root) else f" --project-root {shlex.quote(str(scope.root))}"


def _print_plan(scope: Scope, plan: RestorePlan, *, in_full: bool) -> None:
    copies = child(scope.checkout, COPIES)
    files = [
        c for c in plan.changes if not scope.in_git(c.path) and not (plan.both and within(c.path, copies))
    ]
    brief = not in_full and len(files) > _LISTED_CHANGES
    lines = _by_folder(files) if brief else [(change, 0) for change in files]
    # In a list that is cut short, what will be lost matters most.
    lines.sort(key=lambda line: (line[0].old is None, brief and line[0].new is not None))
    for change, inside in lines[:_LISTED_CHANGES] if brief else lines:
        verb = "merge" if change.path in plan.merged else _verb(change)
        content = f" and {inside:,} inside" if inside else ""
        say(f"  {verb:<8} {scope.show(change.path)}{'/' * change.of_folder}{content}")
    if brief and (rest := lines[_LISTED_CHANGES:]):
        print(f"  and {sum(1 + inside for _, inside in rest):,} more: --dry-run lists them all")
    for verb, what in plan.git:
        say(f"  {verb:<8} {what}")
    in_git = Counter(
        folder for change in plan.changes if (folder := scope.git_folder_of(change.path)) is not None
    )
    for folder, count in in_git.items():
        say(f"  {'update':<8} {scope.show(folder)} ({counted(count, 'change')})")
    if not plan.changes:
        print("  nothing to change")
    both = [f"{scope.show(path)}: the earlier one is {scope.show(copy)}" for path, copy in plan.both]
    _print_list("Changed again since, and no merge is clean, so both versions are kept:", both, len(both))
    borrowed = [f"{scope.show(path)}, from #{number}" for path, number in plan.borrowed]
    _print_list("Not in the snapshot, so taken from an earlier one, and perhaps older:", borrowed)
    _print_limits(scope, plan)


def _print_limits(scope: Scope, plan: RestorePlan) -> None:
    gone = [(path, gap) for path, gap in plan.lost if not (scope.project / path).exists()]
    print_gaps(scope, "Gone, and not in the snapshot:", gone)
    print_gaps(
        scope, "Changed since, and not in the snapshot:", [each for each in plan.lost if each not in gone]
    )
    print_gaps(scope, "Left as it is, because no snapshot could hold what is there now:", plan.spared)
    held = [f"{scope.show(path)}: {holder}" for path, holder in plan.held]
    _print_list("Left as it is, because a process has it open. End that, and run this again:", held)
    untouched = [(path, gap) for path, gap in plan.untouched if not gap & HARMLESS]
    print_gaps(scope, "Not in the snapshot, but unchanged since:", untouched)
    for problem in plan.problems:
        say(problem)


def _print_list(heading: str, lines: Sequence[str], limit: int = _LISTED_GAPS) -> None:
    if lines:
        print(heading)
        for line in lines[:limit]:
            say(f"  {line}")
        if len(lines) > limit:
            print(f"  and {len(lines) - limit:,} more")


def _by_folder(changes: Sequence[Change]) -> list[tuple[Change, int]]:
    """A folder that comes or goes as a whole stands for its content, which is counted."""
    lines: list[tuple[Change, int]] = []
    for change in changes:
        if lines and None in (last := lines[-1][0]) and within(change.path, last.path):
            lines[-1] = last, lines[-1][1] + 1
        else:
            lines.append((change, 0))
    return lines


def _verb(change: Change) -> str:
    if change.old is None:
        return "restore"
    if change.new is None:
        return "delete"
    only_mode = change.of_folder or change.old._replace(mode=change.new.mode) == change.new
    return "chmod" if only_mode else "revert"
