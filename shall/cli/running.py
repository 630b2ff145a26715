"""The work of `shall run`. Its plainest form needs no parser, and starts a tenth sooner without one."""

import gc
import os
import re
import sys
from collections.abc import Sequence
from typing import NoReturn

from shall.agents import AGENTS
from shall.config import find_project, load_settings
from shall.config.folders import PROJECT_VARIABLE
from shall.core.errors import ShallError
from shall.sandbox import session
from shall.sandbox.base.outside import Outside, real
from shall.sandbox.plan import Wish
from shall.sandbox.staging import installed_agents


def start(folder: str, command: list[str], publish: Sequence[str] = (), *, dry_run: bool = False) -> NoReturn:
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
    wish = Wish(command or [_choose_agent(env)], real(folder), dict(map(_ports, publish)))
    if dry_run:
        from shall.sandbox.describe import describe

        print("\n".join(describe(session.preview(outside, wish), wish)))
        sys.exit(0)
    status = session.run(outside, wish, env)
    # Spares the interpreter a last walk over every object, a tenth of a short run.
    gc.freeze()
    sys.exit(status)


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
    import typer

    while True:
        if (
            name := str(typer.prompt(f"Which agent ({', '.join(found)})", found[0], err=True)).lower()
        ) in found:
            return name
