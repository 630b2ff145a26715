"""`shall decide`: a dry run of the whole gate."""

import json
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from shall.cli.common import (
    LEVEL_STYLES,
    CwdOption,
    JsonOption,
    PresetOption,
    ProjectRootOption,
    caller_from,
    console,
)
from shall.cli.lines import TOO_LONG, numbered_lines
from shall.core.calls import Caller, Shell, Verdict
from shall.core.errors import ShallError
from shall.core.text import printable
from shall.gate import deciding, verdicts
from shall.gate.modes import DRY_RUN


def decide(
    command: Annotated[str | None, typer.Argument(help="The shell command, as one argument.")] = None,
    as_json: JsonOption = False,
    jsonl: Annotated[
        bool, typer.Option("--jsonl", help='Read {"command", "cwd"} lines from standard input; answer each.')
    ] = False,
    cwd: CwdOption = Path(),
    project_root: ProjectRootOption = None,
    preset: PresetOption = None,
) -> None:
    """Show what the gate would answer. Nothing is run or written, and the exit status is 0 for any answer."""
    if jsonl == (command is not None):
        raise ShallError("give either a command, in quotes, or --jsonl")
    caller = caller_from(cwd, project_root, preset)
    for verdict in _answers(caller) if command is None else [_answer(caller, command)]:
        if jsonl or as_json:
            print(json.dumps(verdict.as_json()), flush=True)
        else:
            decision = f"{verdict.decision:6}", LEVEL_STYLES[verdict.decision]
            line = Text.assemble(decision, f"{printable(verdict.reason)} ", (f"[{verdict.by}]", "dim"))
            console().print(line, soft_wrap=True)


def _answer(caller: Caller, command: str) -> Verdict:
    return deciding.decide(caller.doing(Shell(command)), DRY_RUN).verdict


def _answers(base: Caller) -> Iterator[Verdict]:
    """One for each line that is not blank. A bad line gets an ask, so the answers stay in step."""
    for number, line in numbered_lines():
        if line is None:
            yield verdicts.failed("", ShallError(f"line {number} {TOO_LONG}"))
            continue
        try:
            row = json.loads(line)
        except (ValueError, RecursionError) as error:
            yield verdicts.failed("", ShallError(f"line {number} is not JSON: {error}"))
            continue
        match row:
            case {"command": str(command)} if isinstance(cwd := row.get("cwd") or ".", str):
                yield _answer(replace(base, cwd=os.path.normpath(os.path.join(base.cwd, cwd))), command)
            case _:
                yield verdicts.failed("", ShallError(f'line {number} needs "command" and "cwd" as strings'))
