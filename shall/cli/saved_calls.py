"""Matching the history's records with what the stores have saved of them."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from shall import history
from shall.cli.sites import settings_despite_damage
from shall.config import Settings, load_settings
from shall.core.errors import ShallError
from shall.core.text import excerpt
from shall.history.record import Record
from shall.snapshots import calls, quota, timeline
from shall.snapshots.calls import SavedCall
from shall.snapshots.database import peek, project_in
from shall.snapshots.scope import Scope, stores_folder
from shall.snapshots.store import opened
from shall.snapshots.timeline import TimelineStep

# The history's line for a command is written this soon after its snapshot.
_SAME_CALL_SECONDS = 30


def find_call(wanted: str) -> tuple[Scope, SavedCall]:
    """In any store, so that it works from any folder and with the history off."""
    settings, start = load_settings(os.environ, None), wanted.strip().lower()
    records = [
        each for each in _records(settings) if wanted.strip() == each.id or each.name.startswith(start)
    ]
    record = records[-1] if start and len({each.id for each in records}) == 1 else None
    if record and _never_ran(record):
        raise ShallError(f"{_title(record)} was refused and never ran, so there is nothing to undo")
    start = record.name if record else start
    stores = quota.stores_in(stores_folder(settings)) if start.isascii() and start.isalnum() else []
    query = "SELECT ref FROM calls WHERE substr(ref, 1, length(?1)) = ?1"
    found = [(project_in(each.folder), ref) for each in stores for (ref,) in peek(each.folder, query, start)]
    if len(found) > 1:
        raise ShallError(f"{len(found)} IDs start with {wanted!r}; give more of it")
    for project, ref in found:
        with opened(Scope.stored(settings, project or Path("/"))) as store:
            if call := calls.find(store, ref):
                return _scope_for(store.scope.project, call), call
    if record is None:
        hint = f"; for a snapshot, use `shall rollback {wanted}`" if wanted.isdecimal() else ""
        raise ShallError(f"no saved command has the ID {wanted!r}: `shall undo --list` shows them{hint}")
    return _from_snapshot(settings, record)


def refused_calls(settings: Settings) -> set[str]:
    return {record.name for record in _records(settings) if _never_ran(record)}


def refusals(settings: Settings, root: Path) -> Callable[[TimelineStep], bool]:
    """The history knows of commands that never ran, to which the edits that followed are not due."""
    everywhere = _records(settings)
    here = {name for name in {each.project for each in everywhere} if Path(name or "/").is_relative_to(root)}
    records = [each for each in everywhere if each.project in here]
    return lambda step: next((_never_ran(record) for record in records if _is_of(record, step)), False)


def _from_snapshot(settings: Settings, record: Record) -> tuple[Scope, SavedCall]:
    """For a command that has a numbered snapshot and no more, as those saved by 0.1.0 have."""
    folder = Path(record.project or "/")
    for scope in Scope.stored(settings, folder), Scope.of(settings, folder):
        with suppress(ShallError), opened(scope) as store:
            for step in reversed(timeline.steps(store)):
                if _is_of(record, step):
                    before = timeline.numbered(store, step.snapshot).trees
                    call = SavedCall(
                        0, record.name, step.id, step.time, step.command, step.paths, before, None, False
                    )
                    return _scope_for(scope.project, call), call
    cause = "is no longer kept" if record.saved else "was not saved"
    raise ShallError(f"the state before {_title(record)} {cause}: `shall snapshots` lists what is")


def _scope_for(project: Path, call: SavedCall) -> Scope:
    settings = settings_despite_damage(project / call.before.checkout)
    scope = Scope.of(settings, project / call.before.checkout)
    if (scope.project, scope.checkout) == (project, call.before.checkout):
        return scope
    return replace(Scope.stored(settings, project), checkout=call.before.checkout)


def _is_of(record: Record, step: TimelineStep) -> bool:
    # The history's times are cut to milliseconds.
    return -0.001 < record.time - step.time < _SAME_CALL_SECONDS and record.command.startswith(step.command)


def _records(settings: Settings) -> Sequence[Record]:
    with suppress(ShallError, OSError):
        return history.records_of(settings)
    return ()


def _never_ran(record: Record) -> bool:
    return record.outcome in ("rejected", "unanswered") and not record.executed


def _title(record: Record) -> str:
    return f"`{excerpt(record.redacted(record.command))}`"
