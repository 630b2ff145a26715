"""`shall run`."""

import gc
import os
import re
import sys
from typing import Annotated

import typer

from shall.agents import AGENTS
from shall.config import find_project, load_settings
from shall.config.folders import PROJECT_VARIABLE
from shall.core.errors import ShallError
from shall.sandbox import session
from shall.sandbox.base.outside import Outside, real
from shall.sandbox.describe import describe
from shall.sandbox.plan import Wish
from shall.sandbox.staging import installed_agents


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
    if not os.path.isdir(folder):
        raise ShallError(f"{folder} is not a folder. A command goes after --: shall run [DIR] -- COMMAND")
    env = {name: value for name, value in os.environ.items() if name != PROJECT_VARIABLE}
    # A folder that is named is all that the agent gets, even within a larger repository.
    project = find_project(folder, env, None if folder == "." else folder)
    if project is None:
        raise ShallError(
            "the home folder and / cannot be a sandbox's project: name one, as in `shall run DIR`"
        )
    outside = Outside.of(load_settings(env, project), project, env)
    wish = Wish(command or [_choose_agent(env)], real(folder), dict(map(_ports, publish or ())))
    if dry_run:
        print("\n".join(describe(session.preview(outside, wish), wish)))
        return
    status = session.run(outside, wish, env)
    # Spares the interpreter a last walk over every object, a tenth of a short run.
    gc.freeze()
    raise typer.Exit(status)


def _split(words: list[str], typed: list[str]) -> tuple[str, list[str]]:
    """The parser drops the `--`, so its place is taken from what was typed."""
    if "--" in typed:
        count = len(words) - len(typed[typed.index("--") + 1 :])
    else:
        count = 1 if words and (os.path.isdir(words[0]) or words[0].endswith("/")) else 0
    if count > 1:
        raise ShallError("only one folder can come before --: shall run [DIR] -- COMMAND")
    return words[0] if count else ".", words[count:]


def _ports(text: str) -> tuple[int, int]:
    if re.fullmatch(r"\d{1,5}(:\d{1,5})?", text, re.ASCII):
        ports = [int(port) for port in text.split(":")]
        if all(0 < port < 2**16 for port in ports):
            return ports[0], ports[-1]
    raise ShallError(f"--publish takes a port, as in 3000 or 8080:3000, not {text!r}")


def _choose_agent(env: dict[str, str]) -> str:
    found = installed_agents(env)
    if not found:
        raise ShallError(f"none of {', '.join(AGENTS)} is on PATH: name a command, as in `shall run -- bash`")
    if len(found) == 1:
        return found[0]
    if not sys.stdin.isatty():
        raise ShallError(f"{' and '.join(found)} are installed: name one, as in `shall run -- {found[0]}`")
    while True:
        if (
            name := str(typer.prompt(f"Which agent ({', '.join(found)})", found[0], err=True)).lower()
        ) in found:
            return name
