"""`shall config`: what is in force, and where each value comes from."""

import json
import os
from collections.abc import Iterator
from typing import Annotated, Any

import typer
from rich.text import Text

from shall.cli import config_edit
from shall.cli.common import LEVEL_STYLES, JsonOption, ProjectRootOption, console, current_settings
from shall.cli.settings_view import flattened, masked
from shall.config import Settings, organisation
from shall.config.load import PROJECT_FILE
from shall.config.policy import PolicySettings
from shall.core.text import printable
from shall.gate import own_policy
from shall.policy.kinds import KINDS

_FLOORS = ("kinds", "capabilities", "combinations", "rules", "secret_paths", "protected_branches", "on_deny")

app = typer.Typer(rich_markup_mode=None)
app.command("init")(config_edit.init)
app.command("set")(config_edit.set_value)
app.command("list")(config_edit.list_values)
app.command("inject")(config_edit.inject)


@app.callback(invoke_without_command=True)
def show(
    context: typer.Context,
    as_json: JsonOption = False,
    kinds: Annotated[
        bool, typer.Option("--kinds", help="List every kind of finding, with its default.")
    ] = False,
    project_root: ProjectRootOption = None,
) -> None:
    """Show the settings in force here, and where each comes from."""
    if context.invoked_subcommand:
        return
    if kinds:
        _show_kinds(as_json)
        return
    settings = current_settings(project_root)
    own_policy.levels_of(settings)
    rows = list(_rows(settings))
    if as_json:
        print(json.dumps([{"key": key, "value": value, "source": source} for key, value, source in rows]))
        return
    terminal = console()
    for start, value, source in _entry_by_entry(rows, settings):
        line = printable(f"{start} {json.dumps(value, ensure_ascii=False, default=str)}")
        terminal.print(Text(f"{line:48}"), Text(f"# {printable(source)}", "dim"), soft_wrap=True)


def _rows(settings: Settings) -> Iterator[tuple[str, Any, str]]:
    values = settings.options.model_dump(mode="json")
    values["programs"] = _as_set(settings.options).get("programs", [])
    for key, value in flattened(masked(values)):
        yield key, value, settings.sources.get(key, "default")
    service = os.environ.get("SHALL_SERVICE")
    yield "SHALL_SERVICE", service or "on", "$SHALL_SERVICE" if service else "default"
    if settings.untrusted:
        for key, value in flattened(_as_set(settings.untrusted)):
            yield key, value, f"{PROJECT_FILE}, which can only tighten until you run `shall trust`"
    for layer in settings.layers:
        for key, value in flattened(_as_set(layer.policy)) if layer.floor else ():
            if key.partition(".")[0] in _FLOORS:
                yield f"floor.{key}", value, f"{layer.file}, which no other setting lowers"


def _entry_by_entry(rows: list[tuple[str, Any, str]], settings: Settings) -> Iterator[tuple[str, Any, str]]:
    """A list of tables, or one from several files, gets a line for each entry."""
    tables = {
        str(layer.file): dict(flattened(masked(organisation.defaults(table) if layer.floor else table)))
        for layer in settings.layers
        if layer.trusted and (table := dict(layer.table))
    }
    for key, value, source in rows:
        entries = [
            (f"{key} +=", entry, file)
            for file, table in tables.items()
            if isinstance(value, list) and source == settings.sources.get(key)
            for entry in table.get(key, ())
        ]
        if entries and (isinstance(entries[0][1], dict) or source not in tables):
            yield from entries
        else:
            yield f"{key} =", value, source


def _as_set(policy: PolicySettings) -> dict[str, Any]:
    return policy.model_dump(mode="json", exclude_unset=True)


def _show_kinds(as_json: bool) -> None:
    rows = [
        {"kind": name, "level": kind.level.name.lower(), "capabilities": sorted(kind.capabilities)}
        for name, kind in KINDS.items()
    ]
    if as_json:
        print(json.dumps(rows))
        return
    for name, kind in KINDS.items():
        level = kind.level.name.lower()
        console().print(
            Text(f"{level:5}", LEVEL_STYLES[level]), f"{name:25}", kind.sentence.format("…"), soft_wrap=True
        )
