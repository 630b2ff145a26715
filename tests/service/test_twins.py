"""A call that reaches two of our hooks is decided and logged once."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from shall.config import load_settings
from shall.history import approvals, records_of
from shall.service import control, twins
from shall.service.dispatch import respond
from tests.hooks import before, event, read_answer, records, run_hook

pytestmark = pytest.mark.usefixtures("no_snapshots")


def test_copilot_runs_its_own_hook_and_claude_codes(env, project):
    payload = event("copilot-PreToolUse-Bash", project, "frobnicate")
    answers = [read_answer(respond(payload, env, agent=hook))[0] for hook in ("claude", "copilot") * 2]
    assert answers == ["ask", None] * 2 and len(records(env)) == 2


def test_two_processes_at_once(env, project):
    payload = before("codex", project, "frobnicate")
    commands = [control.hook_command("codex", in_project=choice) for choice in (False, True)]
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda command: run_hook(payload, env, command), commands)
    assert first == second and read_answer(first)[0] == "deny" and len(records(env)) == 1


def test_an_approval_serves_both_hooks_and_one_call(env, project):
    def call():
        payload = event("droid-PreToolUse-Execute", project, "frobnicate")
        return [read_answer(respond(payload, env, agent=name))[0] for name in ("droid", "droid@project")]

    assert call() == ["deny", "deny"]
    settings = load_settings(env, project)
    approvals.approve(records_of(settings)[0], settings)
    assert [call(), call(), len(records(env))] == [["allow", "allow"], ["deny", "deny"], 3]


@pytest.mark.parametrize(
    "other", [{"tool_use_id": "2"}, {"session_id": "2"}, {"tool_input": {"command": "ls"}}]
)
def test_another_call_is_no_twin(env, project, other):
    respond(before("claude", project), env, agent="claude")
    respond(before("claude", project, **other), env, agent="claude@plugin")
    assert len(records(env)) == 2


def test_an_old_or_damaged_file_counts_for_nothing_and_is_cleared_away(env, project, monkeypatch):
    folder = Path(env["HOME"], ".local/state/shall/calls")
    respond(before("claude", project, "frobnicate --token=made-up-0123456789"), env)
    [file] = folder.iterdir()
    assert b"0123456789" not in file.read_bytes()
    for number, damage in enumerate((lambda: os.utime(file, (0, 0)), lambda: file.write_text("[1"))):
        damage()
        respond(
            before("claude", project, "frobnicate --token=made-up-0123456789"), env, agent=f"claude@{number}"
        )
    assert len(records(env)) == 3
    os.utime(file, (0, 0))
    monkeypatch.setattr(twins, "fingerprint", lambda *_: "00")
    respond(before("claude", project), env)
    assert [path.name for path in folder.iterdir()] == ["00"]
