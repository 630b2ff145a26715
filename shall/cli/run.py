"""`shall run`."""

import os
import sys
from typing import Annotated

import typer

from shall.cli.running import start
from shall.core.errors import ShallError


def run(
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[DIR] [-- COMMAND...]", help="Default: this folder, and an installed agent."),
    ] = None,
    publish: Annotated[
        list[str] | None,
        typer.Option(metavar="[OUTSIDE:]PORT", help="Show a port of the sandbox on localhost. Repeatable."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the plan, and run nothing.")] = False,
) -> None:
    """Run an agent, or any command, where it can use your credentials but cannot read them."""
    folder, command = _split(words or [], sys.argv)
    start(folder, command, publish or (), dry_run=dry_run)


def _split(words: list[str], typed: list[str]) -> tuple[str, list[str]]:
    """The parser drops the `--`, so its place is taken from what was typed."""
    if "--" in typed:
        count = len(words) - len(typed[typed.index("--") + 1 :])
    else:
        count = 1 if words and (os.path.isdir(words[0]) or words[0].endswith("/")) else 0
    if count > 1:
        raise ShallError("only one folder can come before --: shall run [DIR] -- COMMAND")
    return words[0] if count else ".", words[count:]
