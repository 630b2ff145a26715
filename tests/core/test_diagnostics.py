import stat
import threading

import pytest

from shall.core import diagnostics
from shall.core.diagnostics import Diagnostics
from shall.gate import deciding, rules
from shall.gate.events import diagnostics_of
from shall.service import client
from shall.service.dispatch import respond
from tests import hooks

KEY = "ghp_" + "a1B2" * 9


@pytest.fixture
def log(env):
    return diagnostics_of(env).path


def test_a_failure_of_the_gate_is_logged_redacted_and_doctor_points_to_it(session, env, log, monkeypatch):
    def crash(*_):
        raise RuntimeError(f"bad {KEY} \x1b[2J\n== forged")

    monkeypatch.setattr(rules, "assess", crash)
    assert (session.peek("ls").decision, log.exists()) == ("ask", False)
    assert session.decide("ls").decision == "ask"
    text = log.read_text()
    assert ("in crash" in text, KEY in text, "\x1b" in text) == (True, False, False)
    assert stat.S_IMODE(log.stat().st_mode) == 0o600
    report = hooks.run_shall(env, "doctor").stdout
    assert "1 failure logged" in report and str(log) in report


def test_a_hang_is_logged_with_its_place(session, log, monkeypatch):
    release = threading.Event()

    def stuck_on_a_mount(*_):
        release.wait()

    monkeypatch.setattr(rules, "assess", stuck_on_a_mount)
    monkeypatch.setattr(deciding, "TIME_LIMIT", 0.2)
    session.decide("ls")
    release.set()
    assert "in stuck_on_a_mount" in log.read_text()


def test_an_unreadable_event_and_an_unwritable_history_are_logged(session, env, project, log):
    respond(b"{", env)
    respond(hooks.before("claude", project, "ls"), env | {"SHALL_HISTORY": str(project)})
    occasions = [heading.partition(" ")[2] for heading in diagnostics_of(env).headings()]
    assert occasions[0] == "reading an event" and "writing the history" in occasions


def test_the_thin_client_logs_a_gate_that_cannot_load(env, project, log):
    command = hooks.registered().replace("import client;", 'import client; sys.modules["pydantic"] = None;')
    assert b"could not check this call" in hooks.run_hook(hooks.before("claude", project, "ls"), env, command)
    assert client.__file__ in log.read_text() and "pydantic" in log.read_text()


def test_it_is_bounded_and_never_raises(tmp_path):
    for _ in range(100):
        Diagnostics(tmp_path).note("testing", ValueError("x " * 50_000))
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= 2 * diagnostics.MAX_BYTES + 100
    Diagnostics(tmp_path / "diagnostics.log").note("testing", ValueError())
