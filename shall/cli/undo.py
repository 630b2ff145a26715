"""`shall undo`."""

import sys
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from itertools import islice
from typing import Annotated, NoReturn

import typer

from shall.cli.common import ProjectRootOption, YesOption, say
from shall.cli.restoring import DryRunOption, looking, restore, title_of
from shall.cli.saved_calls import find_call, refusals, refused_calls
from shall.cli.sites import Site, current_folder, find_site, opened_for
from shall.config import Settings
from shall.core.errors import ShallError
from shall.core.text import excerpt
from shall.snapshots import calls, timeline
from shall.snapshots.restore.points import undo_points
from shall.snapshots.restore.run import selective_job, undo_job
from shall.snapshots.restore.selective import Damage, damage_of
from shall.snapshots.restore.state import TreeState
from shall.snapshots.scope import Scope
from shall.snapshots.store import Rehearsal, Store, opened
from shall.snapshots.trees import Trees

_LISTED_CALLS, _LISTED_EDITS = 10, 3


def undo(
    id: Annotated[str | None, typer.Argument(help="From a prompt, `shall log` or --list.")] = None,
    yes: YesOption = False,
    dry_run: DryRunOption = False,
    listing: Annotated[
        bool, typer.Option("--list", help="List what recent commands destroyed, and stop.")
    ] = False,
    project_root: ProjectRootOption = None,
) -> None:
    """Take back what one command destroyed, and keep all that came after.

    At a terminal, leave the ID out to pick from a list. Otherwise, or with --yes, leaving it out puts the
    whole worktree back as it was before the last destructive command, later work included.
    """
    if id is not None and not listing:
        _undo_call(id, yes, dry_run)
    site = find_site(project_root)
    if listing or (sys.stdin.isatty() and sys.stdout.isatty() and not (yes or dry_run)):
        refs = _list_recent(site)
        if listing:
            print(
                "Take one back with: shall undo ID" if refs else "No recorded command has destroyed anything."
            )
            return
        if refs and (chosen := _choose(refs)):
            _undo_call(chosen, yes, dry_run)
    _undo_everything(site, yes, dry_run)


def _undo_call(wanted: str, yes: bool, dry_run: bool) -> NoReturn:
    scope, call = find_call(wanted)
    with opened_for(scope, call.before) as store:
        what = f"`{excerpt(call.command)}`"
        say(f"Undo {what}, of {datetime.fromtimestamp(call.time):%Y-%m-%d %H:%M:%S}, in {store.scope.root}:")
        if call.after is None:
            print("Its end was not reported, so a file that a later edit may have changed stays as it is.")
        restore(store, selective_job(store, call), current_folder(), "Undid", what, yes=yes, dry_run=dry_run)


def _list_recent(site: Site) -> list[str]:
    """Prints the calls that destroyed something, newest first, and returns their IDs."""
    refs: list[str] = []
    for scope in site.require_stores():
        with opened_for(scope) as store:
            for damage, what in islice(_recent_damage(store, site.settings), _LISTED_CALLS):
                call = damage.call
                refs.append(call.ref)
                when = f"{datetime.fromtimestamp(call.time):%b %d %H:%M}"
                command = excerpt(call.command, 60) + "  (undone)" * call.undone
                say(f"{len(refs):>2}  {call.ref}  {when}  {command}")
                say(f"    {what}")
    return refs


def _recent_damage(store: Store, settings: Settings) -> Iterator[tuple[Damage, str]]:
    """An agent's many edits must not push the commands out of the list."""
    refused = refused_calls(settings)
    edits = 0
    for call in reversed(calls.all_calls(store)):
        if (
            call.ref in refused
            or call.before.checkout != store.scope.checkout
            or (call.step is None and edits >= _LISTED_EDITS)
        ):
            continue
        present = None if call.after else looking(store, tuple(call.before.tops), tuple(call.before.tops))
        damage = damage_of(present.store if present else store, call, present)
        if what := _summary(store.scope, damage):
            edits += call.step is None
            yield damage, what


def _summary(scope: Scope, damage: Damage) -> str:
    def some(names: Sequence[str]) -> str:
        return ", ".join(excerpt(name, 50) for name in names[:3]) + f" and {len(names) - 3:,} more" * (
            len(names) > 3
        )

    files = [change for change in damage.files if not change.of_folder] or damage.files
    parts = {
        "deleted": [scope.show(change.path) for change in files if change.new is None],
        "overwrote": [scope.show(change.path) for change in files if change.new],
        "dropped": list(damage.dropped),
    }
    return "; ".join(f"{verb} {some(names)}" for verb, names in parts.items() if names)


def _choose(refs: Sequence[str]) -> str | None:
    """None stands for the exact restore."""
    print("\nType a number to take back that command alone. Later work stays.")
    print("Type `all` to put the whole worktree back as it was before the last one, later work included.")
    print("Which? [1] ", end="", flush=True)
    line = sys.stdin.readline()
    answer = line.strip().lower() or "1"
    choices = {str(number): ref for number, ref in enumerate(refs, 1)} | {ref: ref for ref in refs}
    if not line or answer not in (*choices, "all"):
        print("Nothing was changed.")
        raise typer.Exit(1)
    return choices.get(answer)


def _undo_everything(site: Site, yes: bool, dry_run: bool) -> NoReturn:
    for scope in site.require_stores():
        with opened_for(scope) as store:
            view = Rehearsal(store.scope, store.connection)
            if point := next(
                undo_points(view, _present(view), refusals(site.settings, store.scope.root)), None
            ):
                snapshot, culprit = point
                say(f"Undo `{excerpt(culprit.command)}`, in {store.scope.root}")
                for call in calls.all_calls(store):
                    if call.step == culprit.id:
                        print(f"This takes back later work too. To keep that: shall undo {call.ref}")
                print(f"Back to {title_of(snapshot)}:")
                job = undo_job(store, snapshot, culprit)
                restore(
                    store, job, site.cwd, "Restored", f"snapshot #{snapshot.number}", yes=yes, dry_run=dry_run
                )
    with opened(site.stored[0]) as store:
        steps = timeline.steps(store)
    if steps and steps[-1].kind == "undo":
        raise ShallError(
            f"nothing is left to undo. To take back the last undo: shall rollback {steps[-1].snapshot}"
        )
    raise ShallError(
        "nothing to undo: no recorded command has destroyed anything. "
        "`shall undo --list` shows edits too, and `shall snapshots` the rest"
    )


def _present(view: Store) -> Callable[[Trees], Trees]:
    seen: dict[tuple[str, ...], TreeState] = {}

    def of(trees: Trees) -> Trees:
        tops = tuple(trees.tops)
        if tops not in seen:
            seen[tops] = looking(view, tops, tops)
        return seen[tops].trees

    return of
