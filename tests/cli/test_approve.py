import json
import os
import pty
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from shall.gate import deciding, rules
from shall.history import approvals
from shall.history.store import History
from shall.service.dispatch import respond
from tests import hooks
from tests.sessions import Session


def approve_last(session):
    settings = rules.settings_for(session.call(""))
    approvals.approve(History(session.history).read()[-1], settings)


def in_a_terminal(name, typed):
    person, terminal = pty.openpty()
    os.write(person, typed)
    command = [sys.executable, "-m", "shall", "approve", *name.split()]
    status = subprocess.run(command, stdin=terminal, stdout=terminal, stderr=terminal, timeout=60).returncode
    os.write(terminal, b"END")
    shown = b""
    while not shown.endswith(b"END"):
        shown += os.read(person, 65536)
    os.close(terminal)
    os.close(person)
    return status, shown.decode()


def test_a_person_confirms_in_a_terminal(session):
    command = "sudo ls '\x1b[2Jhidden'"
    name = session.decide(command).id
    assert in_a_terminal(name, b"\n")[0] == 1
    assert session.peek(command).decision == "deny"
    status, shown = in_a_terminal(name, b"y\n")
    assert (
        status == 0 and "WARNING" in shown and "sudo ls '\\x1b[2Jhidden'" in shown and "\x1b[2J" not in shown
    )
    assert session.peek(command).decision == "allow"
    assert [session.decide(command).decision for _ in range(2)] == ["allow", "deny"]


def test_it_refuses_without_a_terminal(session, shall):
    name = session.decide("gh pr merge 1").id
    assert "terminal" in shall("approve", name, status=2)
    assert "--yes" in shall("approve", name, "--yes", status=2)
    assert session.decide("gh pr merge 1").decision == "ask"


def test_it_covers_that_exact_call(session):
    (session.cwd / ".git").mkdir()
    command = "GH_TOKEN=staging123 gh pr merge 1"
    session.decide(command)
    approve_last(session)
    others = [
        session.call("GH_TOKEN=live456 gh pr merge 1"),
        session.call(command + " "),
        session.call(command, sandboxed=True),
        session.call(command, project_root=str(session.cwd / "src")),
        Session(session.env, session.cwd / "src").call(command),
    ]
    assert {deciding.decide(call).verdict.decision for call in others} == {"ask"}
    verdict = Session(session.env, session.cwd).decide(command)
    assert (verdict.decision, verdict.vouched, verdict.blocked) == ("allow", True, False)


def test_of_many_calls_at_once_one_gets_through(session):
    session.decide("gh pr merge 1")
    approve_last(session)
    with ThreadPoolExecutor(16) as pool:
        decisions = [verdict.decision for verdict in pool.map(session.decide, ["gh pr merge 1"] * 16)]
    assert decisions.count("allow") == 1


@pytest.mark.parametrize(("seconds", "decision"), [(590, "allow"), (610, "ask")])
def test_it_lasts_ten_minutes(session, seconds, decision):
    session.decide("gh pr merge 1")
    approve_last(session)
    [leave] = Path(session.env["HOME"]).rglob("approvals/*")
    os.utime(leave, (time.time() - seconds,) * 2)
    assert session.decide("gh pr merge 1").decision == decision


def test_it_counts_as_one_approval_and_spares_the_model(session, model):
    for calls in 1, 2:
        assert session.play("pkill vite", "headless-ask-refused", ran=False).decision == "ask"
        approve_last(session)
        assert session.play("pkill vite", None, ran=True).decision == "allow"
        assert model.calls == calls
    assert session.decide("pkill vite").by == "precedent"


def test_in_the_sandbox_it_lets_through_but_teaches_nothing(session):
    session.fields["sandboxed"] = True
    for _ in range(3):
        assert session.decide("git push origin main").decision == "ask"
        approve_last(session)
        assert session.decide("git push origin main").decision == "allow"


def test_a_file_tools_refusal(session):
    def decide(action):
        return session.use_file(action, f"{session.env['HOME']}/.bashrc")

    decide("write")
    approve_last(session)
    assert [decide(action).decision == "allow" for action in ("delete", "write", "write")] == [
        False,
        True,
        False,
    ]


def test_with_no_id_it_goes_through_what_is_waiting(session, shall):
    assert "Nothing is waiting" in in_a_terminal("", b"")[1]
    session.decide("frob old")
    session.age(2)
    session.approve("frob answered")
    (session.cwd.parent / "other").mkdir()
    other = Session(session.env, session.cwd.parent / "other")
    for each, command in [(session, "frob skip"), (session, "frob no"), (other, "frob always")]:
        each.decide(command)
    for _ in range(2):
        session.play("frob once", "headless-ask-refused", ran=False)
    status, shown = in_a_terminal("", b"o\nwhat\na\nn\n\n")
    assert status == 0 and "Waiting for an answer: 4" in shown
    assert [(v.decision, v.by) for v in map(session.decide, ["frob once"] * 2)] == [
        ("allow", "user"),
        ("ask", "nobody"),
    ]
    assert [each.peek("frob always").decision for each in (other, other, session)] == [
        "allow",
        "allow",
        "ask",
    ]
    outcomes = {record["command"]: record.get("outcome") for record in session.records()}
    assert (outcomes["frob no"], outcomes["frob skip"]) == ("rejected", None)


def test_always_asks_again_at_level_ask_and_says_when_no_rule_would_do(session):
    name = session.decide("gh pr merge 1").id
    assert in_a_terminal(name, b"a\nn\ns\n")[0] == 1
    assert in_a_terminal(name, b"a\ny\n")[0] == 0
    assert [session.decide("gh pr merge 1").decision for _ in range(2)] == ["allow", "allow"]
    status, shown = in_a_terminal(session.decide("echo a > ~/a").id, b"a\no\n")
    assert status == 0 and "Not always" in shown


class Codex:
    def __init__(self, session):
        self.session = session

    def send(self, name, **fields):
        event = hooks.event(
            f"codex-{name}", self.session.cwd, "gh pr merge 1", **{"session_id": "s"} | fields
        )
        return respond(event, self.session.env, agent="codex")

    def passes(self, call, **fields):
        return not self.send("PreToolUse", tool_use_id=call, **fields)

    def is_granted(self, **fields):
        answer = self.send("PermissionRequest", **fields)
        return bool(answer) and json.loads(answer)["hookSpecificOutput"]["decision"]["behavior"] == "allow"

    def ran(self, call, output):
        self.send("PostToolUse", tool_use_id=call, tool_response=output)


@pytest.fixture
def codex(session):
    codex = Codex(session)
    assert not codex.passes("0")
    approve_last(session)
    return codex


def test_it_lasts_through_one_calls_repeated_hook_and_permission_request(codex):
    assert codex.passes("1") and codex.passes("1") and codex.is_granted()
    assert not codex.passes("2") and not codex.is_granted(session_id="another")
    codex.ran("1", "Merged.")
    assert not codex.is_granted() and not codex.passes("1") and not codex.passes("3")


def test_it_lasts_through_one_retry_after_the_clients_sandbox_held_it_back(codex):
    assert codex.passes("1")
    codex.ran("1", "error connecting to api.github.com")
    assert not codex.passes("x", session_id="another")
    assert codex.passes("2") and codex.is_granted()
    codex.ran("2", "error connecting to api.github.com")
    assert not codex.passes("3")
