"""`shall test`: hold the policy in force against a file of commands and what is expected of them."""

import json
import os
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from shall import agents
from shall.cli import past
from shall.cli.common import CwdOption, JsonOption, ProjectRootOption, caller_from, warn
from shall.config.section import not_known
from shall.core.calls import Origin, Shell, Verdict
from shall.core.errors import ShallError
from shall.core.text import counted
from shall.gate import advice, deciding, own_policy, rules
from shall.gate.modes import Mode

MAX_FILE_BYTES = 16 * 1024 * 1024
_EXPECTATIONS = ("allow", "stop", "judge", "ask", "deny")
# The same answer on every machine: no model, no precedent and no snapshot.
_POLICY_ALONE = Mode(record=False, learn=False, judge="nobody", guarded=False)


class _Expectation(NamedTuple):
    line: int
    command: str
    expect: str
    cwd: str

    def is_met_by(self, verdict: Verdict) -> bool:
        return self.expect == verdict.level or (self.expect == "stop" and verdict.level != "allow")


def test(
    file: Annotated[
        Path, typer.Argument(help='Lines of {"command": "...", "expect": "stop"}, or - for standard input.')
    ],
    agent: Annotated[str | None, typer.Option(help="Count this agent's own permission rules too.")] = None,
    as_json: JsonOption = False,
    cwd: CwdOption = Path(),
    project_root: ProjectRootOption = None,
) -> None:
    """Check the policy in force against a file of commands, and exit 1 if any differs. None is run.

    `expect` is allow, stop, or a level: judge, ask or deny. A line may have a `cwd`.
    """
    if agent and agent not in agents.AGENTS:
        raise ShallError(not_known("agent", agent, agents.AGENTS))
    cases = list(_cases(file))
    if not cases:
        raise ShallError(f"{file} has no cases")
    caller = replace(caller_from(cwd, project_root, None), origin=Origin(agent))
    settings = rules.settings_for(caller)
    own_policy.levels_of(settings)
    caller = replace(caller, project_root=str(settings.project) if settings.project else None)
    for layer in settings.layers:
        if not layer.trusted and advice.loosens(layer):
            warn(f"{layer.file} is not trusted, so it can only tighten; run `shall trust` first")
    differences = []
    for case in cases:
        there = replace(caller, cwd=os.path.normpath(os.path.join(caller.cwd, os.path.expanduser(case.cwd))))
        verdict = deciding.decide(there.doing(Shell(case.command)), _POLICY_ALONE).verdict
        if not case.is_met_by(verdict):
            differences.append({"line": case.line, "expect": case.expect, **verdict.as_json()})
            if not as_json:
                got = (verdict.level, past.STYLES[verdict.level])
                past.show(f"{file}, line {case.line}: expected {case.expect}, got ", got, f": {case.command}")
                past.show((f"  {verdict.reason}", "dim"))
    if as_json:
        past.print_json({"cases": len(cases), "differences": differences})
    else:
        past.show(f"{counted(len(cases), 'case')}, {counted(len(differences), 'difference')}")
    if differences:
        raise typer.Exit(1)


def _cases(file: Path) -> Iterator[_Expectation]:
    with sys.stdin.buffer if str(file) == "-" else open(file, "rb") as stream:
        content = stream.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise ShallError(f"{file} is larger than 16 MB, the limit for a file of cases")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ShallError(f"{file} is not UTF-8: save it again in that encoding") from None
    for number, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        if line.strip() and not line.lstrip().startswith(("#", "//")):
            try:
                yield _case(number, line)
            except ShallError as error:
                raise ShallError(f"{file}, line {number}: {error}") from None


def _case(number: int, line: str) -> _Expectation:
    shape = 'each line is one object, as in {"command": "npm test", "expect": "allow"}'
    try:
        row = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise ShallError(f"not valid JSON ({getattr(error, 'msg', 'it is too large')}); {shape}") from None
    if not isinstance(row, dict):
        raise ShallError(shape)
    row = {key.strip().lower(): value for key, value in row.items()}
    command, expect, cwd = row.get("command"), row.get("expect"), row.get("cwd") or "."
    if not (isinstance(command, str) and command.strip() and isinstance(expect, str)):
        raise ShallError(f'it needs "command" and "expect", as text; {shape}')
    if not isinstance(cwd, str) or "\0" in cwd:
        raise ShallError('"cwd" must be a folder\'s path')
    if (expect := expect.strip().lower()) not in _EXPECTATIONS:
        raise ShallError(
            f'"expect" is one of {", ".join(_EXPECTATIONS)}: ' + not_known("value", expect, _EXPECTATIONS)
        )
    return _Expectation(number, command, expect, cwd)
