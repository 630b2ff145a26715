import json
import os
import threading
import time
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from shall import judge, snapshots
from shall.gate import deciding, events, rules
from shall.history.record import digest_of, fingerprint
from shall.policy import Assessment, Finding, Level, Reach
from tests.fake_providers import HANG, closed_url
from tests.sessions import Session, original_line

TOKEN = "ghp_" + "a1B2" * 9


def crash(*_, **__):
    raise RuntimeError("out of cheese")


@pytest.mark.parametrize(
    ("command", "decision", "level", "by"),
    [
        ("ls", "allow", "allow", "rules"),
        ("frobnicate --x", "ask", "judge", "nobody"),
        ("gh pr merge 1", "ask", "ask", "rules"),
        ("sudo ls", "deny", "deny", "rules"),
    ],
)
def test_each_level_with_no_model(session, command, decision, level, by):
    verdict = session.decide(command)
    assert (verdict.decision, verdict.level, verdict.by, verdict.blocked) == (decision, level, by, False)
    assert verdict.vouched == (decision == "allow")
    assert bool(verdict.advice) == (decision != "allow")
    [record] = session.records()
    assert (record["command"], record["ai_decision"], record["executed"]) == (command, decision, None)
    assert (record["ref"], record["ai_reason"], record["cwd"]) == (
        verdict.id,
        verdict.reason,
        str(session.cwd),
    )


def test_a_model_is_asked_at_level_judge_alone_and_once(session, model):
    model.default = "allow"
    for command in ("echo hi", "echo hi", "gh pr merge 1", "sudo ls", "frobnicate && sudo ls"):
        assert session.decide(command).by == "rules"
    assert model.calls == 0
    for _ in range(3):
        verdict = session.decide("frobnicate --x")
        assert (verdict.decision, verdict.by, verdict.vouched) == ("allow", "openai", False)
    assert model.calls == 1


def test_with_providers_down_ordinary_work_goes_on_and_is_logged(session):
    session.env |= {"SHALL_PROVIDER": "openai", "SHALL_OPENAI_URL": closed_url(), "SHALL_OPENAI_MODEL": "m"}
    session.env["SHALL_FALLBACK"] = "false"
    assert session.decide("echo hi").decision == "allow"
    verdict = session.decide("frobnicate --x")
    assert (verdict.decision, verdict.by) == ("ask", "nobody")
    assert "frobnicate --x" in verdict.reason and "No model answered" in verdict.reason
    assert len(session.records()) == 2


@pytest.mark.parametrize(
    ("command", "answer", "decision", "by"),
    [
        ("ls", "allow", "allow", "openai"),
        ("ls", "ask", "ask", "openai"),
        ("ls", "deny", "deny", "openai"),
        ("gh pr merge 1", "allow", "ask", "rules"),
        ("sudo ls", "allow", "deny", "rules"),
    ],
)
def test_always_shows_the_model_everything_and_lets_it_tighten(session, model, command, answer, decision, by):
    session.env["SHALL_JUDGE"] = "always"
    model.default = answer
    verdict = session.decide(command)
    assert (verdict.decision, verdict.by, model.calls) == (decision, by, 1)


def test_always_with_no_model_lets_only_reading_through(session):
    session.env["SHALL_JUDGE"] = "always"
    assert session.decide("ls").decision == "allow"
    assert session.decide("touch new").decision == "ask"


def test_on_deny_block(session):
    session.configure('on_deny = "block"\n[snapshot]\nenabled = false')
    assert session.decide("sudo ls").blocked
    assert not session.decide("gh pr merge 1").blocked


def test_a_rules_message_is_the_advice(session):
    session.configure(
        '[snapshot]\nenabled = false\n[[rules]]\ncommand = "npm ..."\nlevel = "ask"\nmessage = "Use pnpm."'
    )
    assert session.decide("npm test").advice == "Use pnpm."


def test_a_broken_config_is_an_ask_that_names_it(session):
    session.configure("provider = ")
    for verdict in session.decide("ls"), session.use_file("read", "/x"):
        assert (verdict.decision, verdict.by) == ("ask", "nobody")
        assert "config.toml" in verdict.reason
    events.note_ran(session.call("ls"))
    events.note_session(session.call(""))


@pytest.mark.parametrize(("module", "name"), [(rules, "assess"), (judge, "consult")])
def test_a_crash_is_a_logged_ask_that_names_it(session, monkeypatch, module, name):
    monkeypatch.setattr(module, name, crash)
    verdict = session.decide("frobnicate")
    assert verdict.decision == "ask" and "out of cheese" in verdict.reason
    assert session.records()[0]["ai_reason"] == verdict.reason


def test_rules_that_hang_end_in_an_ask(session, monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(deciding, "TIME_LIMIT", 0.05)
    monkeypatch.setattr(rules, "assess", lambda *_: release.wait() and Assessment(()))
    verdict = session.decide("ls")
    release.set()
    assert verdict.decision == "ask" and "limit of 0.05 s" in verdict.reason


def test_a_model_that_hangs_is_given_up_before_the_limit(session, model, monkeypatch):
    model.default = HANG
    monkeypatch.setattr(deciding, "_AFTER_MODEL", deciding.TIME_LIMIT - 0.3)
    verdict = session.decide("frobnicate")
    assert (verdict.decision, verdict.level) == ("ask", "judge") and "No model answered" in verdict.reason


@pytest.mark.parametrize("make", [Path.mkdir, os.mkfifo, lambda path: path.symlink_to("/dev/null/x")])
def test_a_history_that_cannot_be_used_changes_no_verdict(session, model, make):
    session.history.parent.mkdir()
    make(session.history)
    model.default = "allow"
    verdicts = [session.approve(command) for command in ("ls", "frobnicate", "gh pr merge 1")]
    assert [(v.decision, v.id) for v in verdicts] == [("allow", None), ("allow", None), ("ask", None)]


def test_failing_snapshots_change_no_verdict(session, monkeypatch):
    monkeypatch.setattr(snapshots, "keep_watch", crash)
    monkeypatch.setattr(snapshots, "protect", crash)
    assert session.decide("rm notes.txt").decision == "allow"
    verdict = session.decide("git reset --hard")
    assert (verdict.decision, verdict.by) == ("ask", "rules")


def test_dev_null_turns_logging_and_learning_off(session, model):
    session.env["SHALL_HISTORY"] = "/dev/null"
    verdict = session.approve("pkill vite", "pkill vite", "pkill vite")
    assert (verdict.decision, verdict.id) == ("ask", None)
    assert not session.history.exists() and not list(Path(session.env["HOME"]).rglob("prompts/*/*"))


def test_a_dry_run_writes_nothing(session, model, tmp_path):
    elsewhere = Session(session.env | {"HOME": str(tmp_path / "absent")}, tmp_path / "absent/project")
    for command in ("ls", "frobnicate", "rm notes.txt", "git reset --hard", "sudo ls"):
        assert "could not decide" not in elsewhere.peek(command).reason
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("padding", [0, 50, 60])
def test_no_secret_is_logged_sent_or_shown(session, model, padding):
    command = f"frobnicate {'x' * padding} {TOKEN} --password hunter2222"
    verdict = session.approve(command, command + " again")
    kept = [path.read_text() for path in Path(session.env["HOME"]).rglob("*") if path.is_file()]
    for text in verdict.reason, *model.prompts, *kept:
        assert TOKEN[:8] not in text and "hunter2" not in text
    assert model.calls == 2


def test_a_reason_is_one_short_printable_line(session):
    verdict = session.decide("frobnicate '\x1b[2J\n\u202e\ud800" + "y" * 50_000 + "'")
    assert verdict.reason.isprintable() and len(verdict.reason) < 400
    [record] = session.records()
    assert len(record["command"]) == 10_000 and record["omitted"] > 40_000


def test_file_tools_get_silence_or_a_logged_stop_and_no_model(session, model):
    assert session.use_file("write", session.cwd / "a.py").silent
    assert not session.history.exists()
    rc = f"{session.env['HOME']}/.bashrc"
    verdict = session.use_file("write", rc)
    assert (verdict.decision, model.calls) == ("ask", 0)
    assert [(r["ref"], r["command"]) for r in session.records()] == [(verdict.id, f"write {rc}")]


SIGNATURES = st.sampled_from(["one", "two"])
FORGED = st.fixed_dictionaries(
    {
        "ai_decision": st.sampled_from(["allow", "ask", "deny"]),
        "level": st.sampled_from(["judge", "judge", "allow", "ask", "deny"]),
        "outcome": st.sampled_from(["approved", "approved", "rejected", "automatic", None]),
        "executed": st.sampled_from([True, None]),
        "by": st.sampled_from(["precedent", "nobody"]),
    }
)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    found=st.lists(st.tuples(st.sampled_from(Level), st.sampled_from(Reach), SIGNATURES), max_size=3),
    strict=st.tuples(st.sampled_from([Level.ASK, Level.DENY]), st.sampled_from(Reach), SIGNATURES),
    past=st.lists(FORGED, max_size=6),
    answer=st.sampled_from(["allow", "ask", "deny"]),
    mode=st.sampled_from(["uncertain", "always"]),
)
def test_no_history_and_no_model_loosens_an_ask_or_a_deny(
    session, monkeypatch, found, strict, past, answer, mode
):
    """Even if the policy gave such a finding a signature, and the history is forged to fit the call."""
    findings = tuple(
        Finding("k", level, "x", reach, signature=name) for level, reach, name in [*found, strict]
    )
    monkeypatch.setattr(rules, "assess", lambda *_: Assessment(findings, "x"))
    monkeypatch.setattr(judge, "consult", lambda *_, **__: judge.Opinion(answer, "gemini", "Fine."))
    session.env["SHALL_JUDGE"] = mode
    stops = [{"kind": "k", "level": "judge", "text": "", "key": fingerprint(name)} for name in ("one", "two")]
    ours = {
        "v": 1,
        "project": str(session.cwd),
        "stops": stops,
        "digest": digest_of(session.call("x"), session.cwd),
    }
    session.history.parent.mkdir(exist_ok=True)
    lines = [json.loads(original_line("x", session.cwd)) | ours | fields for fields in past]
    session.history.write_text("".join(json.dumps(line) + "\n" for line in lines))
    os.utime(session.history, ns=(time.time_ns(),) * 2)
    verdict = session.decide("x")
    assert (verdict.decision, verdict.by) == (Assessment(findings).level.name.lower(), "rules")
