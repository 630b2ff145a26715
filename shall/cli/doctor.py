"""`shall doctor`."""

import json
import os
from collections.abc import Iterator
from dataclasses import asdict

import typer
from rich.text import Text

from shall import judge
from shall.cli.common import JsonOption, console
from shall.config import Settings, find_project
from shall.core.calls import Call, Shell
from shall.core.checks import Check
from shall.core.errors import ShallError
from shall.core.text import counted, printable
from shall.gate import advice, rules
from shall.gate.events import diagnostics_of
from shall.history.health import why_unlogged
from shall.service import client, control
from shall.service.health import check_agents

_STYLES = {"ok": "green", "note": "yellow", "fault": "bold red"}


def doctor(as_json: JsonOption = False) -> None:
    """Run each hook exactly as registered, ask each model, and say how to mend what fails.

    It exits 1 if there is a fault. Notes are limits and choices, and need no action.
    """
    checks = []
    for check in _checks():
        checks.append(check)
        if not as_json:
            _show(check)
    if as_json:
        print(json.dumps([asdict(check) for check in checks]))
    if any(check.status == "fault" for check in checks):
        raise typer.Exit(1)


def _checks() -> Iterator[Check]:
    from shall.sandbox import check_sandbox

    # Read first, or the trials below would add their own failures to it.
    diagnostics = _check_diagnostics()
    of_agents = check_agents(os.environ, find_project(os.getcwd(), os.environ))
    yield from of_agents
    if any(check.status == "ok" for check in of_agents):
        yield _check_service()
    yield diagnostics
    call = Call(Shell("true"), cwd=os.getcwd(), env=os.environ)
    try:
        settings = rules.settings_for(call)
        rules.assess(call, settings)
    except ShallError as error:
        yield Check("settings", "fault", str(error), "Mend it. Until then, every command is asked about.")
        return
    file = settings.folders.config_file
    yield Check("settings", "ok", f"{file} is valid" if file.exists() else "the defaults")
    yield from advice.check_policy(call, settings)
    yield _check_history(settings)
    yield from judge.check_providers(settings)
    yield from check_sandbox(settings)


def _check_diagnostics() -> Check:
    log = diagnostics_of(os.environ)
    if not (failures := log.headings()):
        return Check("diagnostics", "ok", f"no failure is logged in {log.path}")
    detail = f"{counted(len(failures), 'failure')} logged, the last at {failures[-1]}"
    return Check("diagnostics", "note", detail, f"The tracebacks are in {log.path}, which you may delete.")


def _check_service() -> Check:
    """The trial of a hook has just started it, if it can start."""
    if client.is_service_off(os.environb.get(b"SHALL_SERVICE", b"")):
        return Check("service", "note", "off, so each call loads the gate anew", "Unset SHALL_SERVICE.")
    if pids := [str(process.pid) for process in control.running(os.environ) if process.pid]:
        return Check("service", "ok", f"running as pid {', '.join(pids)}")
    remedy = "Set XDG_RUNTIME_DIR to a short, writable folder that is yours alone."
    return Check("service", "note", "it did not start, so each call loads the gate anew", remedy)


def _check_history(settings: Settings) -> Check:
    file = settings.history_file
    if file is None:
        return Check("history", "note", "off, so nothing is logged or learned")
    if cause := why_unlogged(settings):
        detail = f"{file} cannot be written, so nothing is logged or learned ({cause})"
        remedy = "Free some space, mend its permissions, or point SHALL_HISTORY elsewhere."
        return Check("history", "fault", detail, remedy)
    return Check("history", "ok", str(file))


def _show(check: Check) -> None:
    status = f"{check.status:7}", _STYLES[check.status]
    line = Text.assemble(status, (f"{printable(check.name):12} ", "bold"), printable(check.detail))
    console().print(line, soft_wrap=True)
    if check.remedy:
        console().print(" " * 20 + printable(check.remedy), soft_wrap=True)
