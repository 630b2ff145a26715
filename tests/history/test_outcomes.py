import json
import os

import pytest

from shall.agents import AGENTS, transcripts
from shall.gate import deciding, events
from shall.history.store import History
from tests.sessions import Session, result_row


def answers(session):
    return [record.answer for record in History(session.history).read()]


@pytest.mark.parametrize("subagent", [None, "a80e04bf"])
@pytest.mark.parametrize(
    ("row", "ran", "outcome", "answer"),
    [
        ("user-approved", True, "approved", "approved"),
        ("user-approved-then-failed", True, "approved", "approved"),
        ("approved-by-other-hook", True, "automatic", None),
        ("user-rejected", False, "rejected", "rejected"),
        ("user-rejected-with-feedback", False, "rejected", "rejected"),
        ("sdk-host-rejected", False, "rejected", "rejected"),
        ("headless-ask-refused", False, "unanswered", None),
        ("hook-denied", False, "unanswered", None),
        (None, True, None, "approved"),
        (None, False, None, None),
    ],
)
def test_who_answered(session, subagent, row, ran, outcome, answer):
    session.play("pkill vite", row, ran=ran, subagent=subagent)
    assert [(r["outcome"], r["executed"]) for r in session.records()] == [(outcome, ran or None)]
    assert answers(session) == [answer]


def test_a_settings_approval_is_known_before_the_next_verdict(session):
    for _ in range(3):
        call = session.call("pkill vite")
        assert deciding.decide(call).verdict.decision == "ask"
        events.note_ran(call)
        session.write(result_row("user-approved", call.origin.id).replace("user_temporary", "config"))


def test_a_later_session_settles_what_an_earlier_one_left_open(session):
    deciding.decide(call := session.call("pkill vite"))
    session.write(result_row("user-rejected", call.origin.id))
    events.note_session(Session(session.env, session.cwd).call(""))
    assert answers(session) == ["rejected"]


def test_only_the_new_part_is_read(session, monkeypatch):
    read = []
    outcomes = AGENTS["claude"].transcripts.outcomes
    monkeypatch.setattr(
        AGENTS["claude"].transcripts, "outcomes", lambda line: read.append(line) or outcomes(line)
    )
    session.write("before\n")
    deciding.decide(call := session.call("pkill vite"))
    for text in ("one\n", "", "two\n"):
        session.write(text)
        events.note_session(call)
    assert read == [b"one\n", b"two\n"]


def test_a_row_that_is_half_written_is_read_again(session):
    deciding.decide(call := session.call("pkill vite"))
    row = result_row("user-rejected", call.origin.id)
    for part in row[:200], row[200:]:
        assert answers(session) == [None]
        session.write(part)
        events.note_session(call)
    assert answers(session) == ["rejected"]


def test_a_transcript_that_was_written_anew(session):
    session.write("x" * 10_000 + "\n")
    deciding.decide(call := session.call("pkill vite"))
    session.transcript.write_text(result_row("user-rejected", call.origin.id))
    events.note_session(call)
    assert answers(session) == ["rejected"]


def test_unfamiliar_rows_are_passed_over(session):
    deciding.decide(call := session.call("pkill vite"))
    events.note_ran(call)
    result = {"type": "tool_result", "tool_use_id": call.origin.id}
    rows = [
        "tool_result",
        {"type": "user", "message": "tool_result"},
        {"type": "user", "message": {"content": ["tool_result", None]}},
        {"toolCalls": ["User denied execution"]},
        {"type": "user", "message": {"content": [result]}, "permissionDecision": 7},
    ]
    session.write('{"tool_result"\n' + "".join(json.dumps(row) + "\n" for row in rows))
    events.note_session(call)
    assert (session.records()[0]["outcome"], answers(session)) == ("unknown", ["approved"])


def test_a_commands_output_cannot_pose_as_a_row(session):
    deciding.decide(call := session.call("pkill vite"))
    row = json.loads(result_row("user-approved", "another"))
    row["message"]["content"][0]["content"] = "\n" + result_row("user-approved", call.origin.id)
    session.write(json.dumps(row) + "\n")
    events.note_session(call)
    assert answers(session) == [None]


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir])
def test_a_transcript_that_is_no_file(session, tmp_path, make):
    make(tmp_path / "odd")
    session.play("pkill vite", None, ran=True, transcript=str(tmp_path / "odd"))
    assert answers(session) == ["approved"]


def test_a_hook_that_is_registered_twice_counts_one_answer(session):
    call = session.call("pkill vite")
    for step in deciding.decide, deciding.decide, events.note_ran, events.note_ran:
        step(call)
    session.write(result_row("user-approved", call.origin.id))
    assert session.decide("pkill vite").decision == "ask"
    assert answers(session) == [None, "approved", None]


def test_an_id_counts_in_its_own_session_alone(session):
    deciding.decide(session.call("pkill vite", id="call_0"))
    events.note_ran(Session(session.env, session.cwd).call("ls", id="call_0"))
    assert answers(session) == [None]


def test_without_ids_a_run_goes_to_the_latest_equal_call(session):
    session.fields = {"agent": "gemini", "id": None}
    for command in ("pkill vite", "pkill vite", "ls", "ls", "pkill webpack"):
        session.decide(command)
    for command in ("pkill vite", "pkill vite", "ls", "ls"):
        events.note_ran(session.call(command))
    assert [record["executed"] for record in session.records()] == [None, True, True, True, None]


def test_a_no_in_gemini_cli(session):
    session.fields = {"agent": "gemini", "id": None}
    session.decide("pkill vite")
    session.decide("pkill webpack")
    calls = [
        {"args": {"command": command}, "status": "cancelled", "result": [{"error": f"Reason: {reason}"}]}
        for command, reason in [("pkill vite", "User denied execution."), ("pkill webpack", "User cancelled")]
    ]
    session.write(json.dumps({"type": "gemini", "toolCalls": calls}) + "\n")
    events.note_session(session.call(""))
    assert answers(session) == ["rejected", None]


def test_nothing_said_in_the_sandbox_is_learned(session, monkeypatch):
    deciding.decide(outside := session.call("pkill vite"))
    inside = Session(session.env, session.cwd, sandboxed=True, session=session.id)
    monkeypatch.setattr(transcripts, "size_of", lambda path: pytest.fail(f"{path} was touched"))
    events.note_ran(inside.call("pkill vite", id=outside.origin.id))
    assert inside.approve(*["git push origin main"] * 3).decision == "ask"
    assert answers(session) == [None] * 4
    assert [record["executed"] for record in session.records()] == [None, True, True, True]
    assert not any("transcript" in record for record in session.records()[1:])
