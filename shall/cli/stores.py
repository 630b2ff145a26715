"""`shall stores`."""

import json
import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from shall.cli.common import JsonOption, YesOption, confirm, say
from shall.config import Settings, load_settings
from shall.core.errors import ShallError
from shall.core.text import counted
from shall.snapshots import quota
from shall.snapshots.database import peek, project_in
from shall.snapshots.scope import MEGABYTE, Scope, stores_folder

app = typer.Typer(rich_markup_mode=None)


@dataclass(frozen=True)
class StoreRow:
    name: str
    # None if the store cannot be read.
    project: str | None
    bytes: int
    snapshots: int
    pinned: list[int]
    used: str

    def __str__(self) -> str:
        notes = [counted(self.snapshots, "snapshot"), *[f"{len(self.pinned)} pinned"] * bool(self.pinned)]
        notes += ["its folder is gone"] * bool(self.project and not os.path.isdir(self.project))
        where = f"{self.project} ({', '.join(notes)})" if self.project else f"{self.name} (damaged)"
        return f"{self.bytes / MEGABYTE:>9,.1f} MB  {self.used[:10]}  {where}"


@app.callback(invoke_without_command=True)
def stores(context: typer.Context, as_json: JsonOption = False) -> None:
    """List every project's snapshot store, with its size and the day of its last use."""
    if context.invoked_subcommand:
        return
    settings = load_settings(os.environ, None)
    rows = sorted(_rows(settings), key=lambda row: -row.bytes)
    if as_json:
        print(json.dumps([asdict(row) for row in rows]))
        return
    for row in rows:
        say(str(row))
    total, budget = sum(row.bytes for row in rows) / MEGABYTE, _any_scope(settings).total // MEGABYTE
    print(f"{total:>9,.1f} MB in {counted(len(rows), 'store')}, of {budget:,} MB (snapshot.total_mb)")
    if rows:
        print("To delete one: shall stores drop PROJECT")


@app.command()
def drop(
    project: Annotated[str, typer.Argument(help="The project's folder, or the store's name in --json.")],
    yes: YesOption = False,
) -> None:
    """Delete all snapshots of one project, the pinned ones too. Its files are not touched."""
    settings, folder = load_settings(os.environ, None), Path(os.path.realpath(os.path.expanduser(project)))
    rows = {row.name: row for row in _rows(settings)}
    names = project, Scope.stored(settings, folder).folder.name, Scope.of(settings, folder).folder.name
    row = next((rows[name] for name in names[: 3 if folder.exists() else 2] if name in rows), None)
    if row is None:
        raise ShallError(f"there is no store for {project}: `shall stores` lists them")
    say(f"Delete for good: {str(row).strip()}")
    if not yes:
        confirm()
    if not quota.drop(stores_folder(settings) / row.name, watched_too=True):
        raise ShallError("that store is in use, by a restore or by `shall run`: try again when it has ended")
    print("Deleted.")


def _rows(settings: Settings) -> Iterator[StoreRow]:
    for each in quota.stores_in(stores_folder(settings)):
        project = project_in(each.folder)
        yield StoreRow(
            each.folder.name,
            str(project) if project else None,
            each.size,
            len(peek(each.folder, "SELECT number FROM snapshots")),
            sorted(quota.pins_in(each.folder, _any_scope(settings))),
            datetime.fromtimestamp(each.time).astimezone().isoformat(timespec="seconds"),
        )


def _any_scope(settings: Settings) -> Scope:
    """For the limits that all stores share."""
    return Scope.stored(settings, settings.folders.home)
