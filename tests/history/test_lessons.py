"""Which records teach what, and forgetting it."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from shall.gate import rules
from shall.history.lessons import Lessons, belongs_to, lessons_for, mark_forgotten
from shall.history.precedents import precedents
from shall.history.record import Record, Stop, fingerprint
from shall.policy import Level
from tests.verdicts import PROJECT, assess

KEY = fingerprint("pkill vite")


def answer(outcome="approved", days_ago=0, **fields):
    usual = {
        "v": 1,
        "ts": str(datetime.now(UTC) - timedelta(days_ago)),
        "project": PROJECT,
        "level": "judge",
        "stops": (Stop("process.signal", "judge", "", "pkill vite", KEY),),
    }
    return Record(command="pkill vite", ai_decision="ask", outcome=outcome, **usual | fields)


def test_a_precedent_keeps_its_signature_its_evidence_and_an_id_that_stored_records_name():
    answers = answer(), answer("rejected"), answer(), answer()
    precedent = precedents(answers, "")[KEY]
    assert (precedent.signature, precedent.evidence) == ("pkill vite", answers[2:])
    assert precedent.id == "p" + KEY[:7]


@pytest.mark.parametrize(
    ("days_ago", "status"),
    [
        ([0], "pending"),
        ([90, 29.9], "active"),
        ([90, 30.1], "expired"),
        ([0, -0.9], "active"),
        ([0, -1.1], "expired"),
    ],
)
def test_the_last_approval_sets_the_status_and_a_clock_may_be_a_day_ahead(days_ago, status):
    assert precedents((answer(days_ago=days) for days in days_ago), "")[KEY].status == status


@pytest.mark.parametrize(("level", "passes"), [(Level.JUDGE, True), (Level.ASK, False), (Level.DENY, False)])
def test_a_precedent_ends_when_the_user_tightens_its_kind(level, passes):
    finding = replace(assess("pkill vite").stops[0], level=level)
    assert Lessons(PROJECT, [answer(), answer()]).without_precedent([finding]) == (
        () if passes else (finding,)
    )


def test_a_record_without_an_answer_teaches_nothing():
    assert Lessons(PROJECT, [answer("unanswered"), answer(sandboxed=True)]).precedents == {}


@pytest.mark.parametrize(
    ("cwd", "belongs"),
    [
        (f"{PROJECT}/src", True),
        (f"{PROJECT}-two", False),
        (".", False),
        (None, False),
        (f"{PROJECT}/\0", False),
    ],
)
def test_a_record_of_the_original_belongs_where_it_was_made(cwd, belongs):
    assert belongs_to(PROJECT, Record(command="ls", ai_decision="ask", cwd=cwd)) == belongs


def learned(session):
    settings = rules.settings_for(session.call(""))
    return settings, lessons_for(str(session.cwd), settings)


def test_forgetting_one_lesson_keeps_the_others_and_what_was_forgotten_before(session):
    session.approve(*["pkill vite; pkill jest; pkill tsc"] * 2, "pkill webpack")
    left = {"pkill vite", "pkill jest", "pkill tsc", "pkill webpack"}
    for signature in "pkill vite", "pkill jest":
        settings, lessons = learned(session)
        precedent = lessons.precedents[fingerprint(signature)]
        mark_forgotten(settings, {record: [precedent.id] for record in precedent.evidence})
        left.remove(signature)
        assert {each.signature for each in learned(session)[1].precedents.values()} == left


def test_a_history_that_is_off_or_cannot_be_read_has_taught_nothing(session):
    session.history.mkdir(parents=True)
    assert learned(session)[1].answers == []
    session.env["SHALL_HISTORY"] = "/dev/null"
    assert learned(session)[1].answers == []
