"""Options and context that several commands share."""

import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from shall.config import Settings, find_project, load_settings
from shall.core.calls import Caller
from shall.core.errors import ShallError
from shall.core.text import printable

LEVEL_STYLES = {"allow": "green", "judge": "cyan", "ask": "yellow", "deny": "bold red"}


class Preset(StrEnum):
    DEFAULT = "default"
    YAH = "yah"


PresetOption = Annotated[
    Preset | None, typer.Option(case_sensitive=False, help="Override the policy's preset.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
YesOption = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask for confirmation.")]
CwdOption = Annotated[Path, typer.Option("--cwd", help="The folder that the command would run in.")]
ProjectRootOption = Annotated[
    Path | None,
    typer.Option("--project-root", help="The project. Default: the nearest .git above the folder."),
]


def console(*, stderr: bool = False, color: bool | None = None) -> Console:
    """A console that reads no markup or emoji codes in the text it is given."""
    return Console(stderr=stderr, force_terminal=color, markup=False, emoji=False, highlight=False)


def say(line: str, *, flush: bool = False) -> None:
    """`flush` is for a line before a long wait, which a pipe would hold back until the end."""
    print(printable(line), flush=flush)


def warn(message: str) -> None:
    print(f"shall: {printable(message)}", file=sys.stderr)


def confirm() -> None:
    """Returns only on a yes."""
    print("Go ahead? [y/N] ", end="", flush=True)
    answer = sys.stdin.readline()
    if not answer:
        print()
        raise ShallError("nobody answered, so nothing was changed: pass --yes to go ahead without asking")
    if answer.strip().lower() not in ("y", "yes"):
        print("Nothing was changed.")
        raise typer.Exit(1)


def caller_from(cwd: Path, project_root: Path | None, preset: Preset | None) -> Caller:
    root = os.path.abspath(project_root) if project_root else None
    return Caller(
        cwd=os.path.abspath(cwd), env=dict(os.environ), project_root=root, preset=preset and preset.value
    )


def current_settings(project_root: Path | None = None) -> Settings:
    """The settings in force in the current folder."""
    return load_settings(os.environ, find_project(os.getcwd(), os.environ, project_root))


def project_of(settings: Settings) -> Path:
    if settings.project is None:
        raise ShallError(
            "the home folder and / are not projects: run this inside one, or pass --project-root"
        )
    return settings.project
