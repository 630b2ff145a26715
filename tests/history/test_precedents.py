import pytest

from shall.gate import rules
from shall.policy import Assessment, Finding, Kind, Level, Reach
from tests.sessions import Session


def passes(session, command):
    verdict = session.peek(command)
    return (verdict.decision, verdict.by) == ("allow", "precedent")


def test_two_approvals_make_a_precedent_that_needs_no_model(session, model):
    assert session.approve("pkill vite").decision == "ask"
    assert session.approve("pkill vite").decision == "ask"
    verdict = session.decide("pkill vite 2>/dev/null; ls")
    assert (verdict.decision, verdict.level, verdict.by, model.calls) == ("allow", "judge", "precedent", 2)
    assert verdict.vouched and "`pkill vite`" in verdict.reason


def test_a_precedent_does_not_vouch_for_what_is_chained_to_it(session):
    session.approve("pkill vite", "pkill vite")
    verdict = session.decide("pkill vite; npm test")
    assert (verdict.by, verdict.vouched) == ("precedent", False)


def test_every_finding_needs_its_own(session):
    session.approve("pkill vite", "pkill vite")
    verdict = session.peek("pkill vite && pkill webpack")
    assert verdict.decision == "ask" and verdict.reason.startswith("`pkill webpack`")
    assert session.peek("pkill vite && gh pr merge 1").level == "ask"
    session.approve("pkill webpack && pkill jest", "pkill jest; pkill webpack")
    assert passes(session, "pkill webpack && pkill vite")


def test_one_command_is_one_approval(session):
    session.approve("pkill vite; sleep 1; pkill vite")
    assert not passes(session, "pkill vite")


def test_a_rejection_starts_each_of_its_parts_again(session):
    session.approve("pkill vite", "pkill vite")
    session.reject("pkill vite && gh pr merge 1")
    for _ in range(2):
        assert not passes(session, "pkill vite")
        session.approve("pkill vite")
    assert passes(session, "pkill vite")


@pytest.mark.parametrize("strict", ["gh pr merge 1", "sudo ls"])
def test_approving_an_ask_or_a_deny_teaches_nothing(session, strict):
    session.approve(*[f"pkill vite && {strict}", strict] * 2)
    assert not passes(session, "pkill vite") and not passes(session, strict)


def test_only_a_persons_yes_counts(session, model):
    model.default = "allow"
    session.approve("pkill webpack", "pkill webpack")
    model.default = "ask"
    for _ in range(2):
        session.play("pkill vite", "approved-by-other-hook", ran=True)
    assert not passes(session, "pkill webpack") and not passes(session, "pkill vite")


def test_a_person_outranks_a_models_deny(session, model):
    model.default = "deny"
    assert session.approve("pkill vite", "pkill vite").decision == "deny"
    assert passes(session, "pkill vite")


def test_it_lasts_30_days_and_using_it_does_not_renew_it(session):
    session.approve("pkill vite", "pkill vite")
    session.age(29.9)
    assert session.approve("pkill vite").by == "precedent"
    session.age(0.2)
    assert session.approve("pkill vite").decision == "ask"
    assert passes(session, "pkill vite")
    session.age(-400)
    assert not passes(session, "pkill vite")


def test_nothing_crosses_projects(session):
    (session.cwd / ".git").mkdir()
    (session.cwd / "nested/.git").mkdir(parents=True)
    session.approve("pkill vite", "pkill vite")
    assert passes(Session(session.env, session.cwd / "src"), "pkill vite")
    for other in session.cwd / "nested", f"{session.cwd}-two", session.cwd.parent:
        assert not passes(Session(session.env, other), "pkill vite")


def test_outside_a_project_it_holds_in_that_folder_alone(session):
    home = Session(session.env, session.cwd.parent)
    home.approve("pkill vite", "pkill vite")
    assert passes(home, "pkill vite")
    assert not passes(session, "pkill vite") and not passes(Session(session.env, "/"), "pkill vite")


def test_deleting_the_file_wipes_it_at_once(session):
    session.approve("pkill vite", "pkill vite")
    assert passes(session, "pkill vite")
    session.history.unlink()
    assert not passes(session, "pkill vite")


def test_redaction_does_not_merge_signatures(session, monkeypatch):
    def assess(call, _):
        return Assessment(
            (Finding(Kind.SERVICE_CHANGE, Level.JUDGE, "x", Reach.WORLD, signature=call.action.text or None),)
        )

    monkeypatch.setattr(rules, "assess", assess)
    session.approve(*["reset --token staging123", ""] * 2)
    assert "staging123" not in session.history.read_text()
    assert passes(session, "reset --token staging123")
    assert not passes(session, "reset --token live456") and not passes(session, "")


@pytest.mark.parametrize(
    ("approved", "other"),
    [
        ("python -c 'import os; os.system(\"a\")'", "python -c 'import os; os.system(\"b\")'"),
        ("rm -rf src", "rm -rf docs"),
        ("frobnicate status", "frobnicate wipe"),
        ("ssh build-1 docker ps", "ssh build-2 docker ps"),
        ("ssh build-1 docker ps", "ssh build-1 docker restart web"),
    ],
)
def test_one_thing_never_covers_another(session, approved, other):
    for folder in "src", "docs":
        (session.cwd / folder).mkdir()
        (session.cwd / folder / "draft.md").write_text(folder)
    session.approve(approved, approved)
    assert session.peek(other).decision == "ask"
