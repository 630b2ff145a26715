"""What a snapshot and the sandbox make up for. The covers are given; tests/snapshots proves real ones."""

import pytest

from shall import snapshots
from shall.gate import rules
from shall.policy import Assessment, Finding, Kind, Level, Reach
from shall.snapshots import Cover

FULL = Cover(whole=True)
UNSAVED = Cover(whole=True, lost=("video",))
PARTIAL = Cover(whole=False)
NOT_ALL = "cannot bring all of it back: no snapshot holds video."


def finding(reach, level=Level.ASK, **more):
    return Finding(
        Kind.FILE_DELETE_SOURCE if reach is Reach.PROJECT else Kind.PROGRAM_UNKNOWN,
        level,
        f"reaches {reach.name}",
        reach,
        **more,
    )


@pytest.fixture
def stage(session, monkeypatch):
    """Sets the findings and the covers to come. Returns the list of snapshots asked for."""

    def set_up(findings, *covers, trigger="rm", trust=False, sandboxed=False):
        taken = []

        def protect(_, risk):
            taken.append(risk)
            return covers[min(len(taken), len(covers)) - 1]

        monkeypatch.setattr(rules, "assess", lambda *_: Assessment(tuple(findings), "x", trigger))
        monkeypatch.setattr(snapshots, "protect", protect)
        monkeypatch.setattr(snapshots, "would_cover", lambda *_: covers[0])
        session.configure(f"[snapshot]\nenabled = false\ntrust = {str(trust).lower()}")
        session.fields["sandboxed"] = sandboxed
        return taken

    return set_up


@pytest.mark.parametrize(
    ("mode", "reach", "cover", "decision"),
    [
        (None, Reach.PROJECT, FULL, "ask"),
        ("trust", Reach.PROJECT, FULL, "allow"),
        ("trust", Reach.PROJECT, Cover(whole=True, rebuildable=("node_modules",)), "allow"),
        ("trust", Reach.PROJECT, UNSAVED, "ask"),
        ("trust", Reach.PROJECT, PARTIAL, "ask"),
        ("trust", Reach.MACHINE, FULL, "ask"),
        ("sandboxed", Reach.PROJECT, FULL, "allow"),
        ("sandboxed", Reach.PROJECT, UNSAVED, "ask"),
        ("sandboxed", Reach.MACHINE, UNSAVED, "allow"),
        ("sandboxed", Reach.MACHINE, PARTIAL, "ask"),
        ("sandboxed", Reach.WORLD, FULL, "ask"),
        ("sandboxed", Reach.NOTHING, FULL, "ask"),
    ],
)
def test_what_passes(session, stage, mode, reach, cover, decision):
    options = {mode: True} if mode else {}
    taken = stage([finding(reach)], cover, **options)
    assert (session.peek("x").decision, len(taken)) == (decision, 0)
    assert (session.decide("x").decision, len(taken)) == (decision, 1)
    stage([finding(reach, by_user=True)], cover, **options)
    assert session.decide("x").decision == "ask"


def test_a_deletion_still_asks_where_the_sandbox_can_write_outside_the_project(session, monkeypatch):
    monkeypatch.setattr(snapshots, "would_cover", lambda *_: FULL)
    session.fields["sandboxed"] = True
    assert session.peek("rm -rf ~/lib").decision == "allow"
    session.configure('[sandbox]\nwritable = ["~/lib"]')
    assert (session.peek("rm -rf ~/lib").decision, session.peek("frobnicate").decision) == ("deny", "allow")


def test_the_reason_names_what_is_left(session, stage):
    stage([finding(Reach.MACHINE, Level.DENY), finding(Reach.WORLD)], FULL, sandboxed=True)
    verdict = session.decide("x")
    assert (verdict.decision, verdict.level, verdict.reason) == ("ask", "ask", "reaches WORLD.")


@pytest.mark.parametrize(("reach", "noted"), [(Reach.PROJECT, True), (Reach.WORLD, False)])
def test_an_ask_about_work_says_whether_it_can_come_back(session, stage, reach, noted):
    stage([finding(reach)], UNSAVED)
    assert session.decide("x").reason.endswith(NOT_ALL) == noted


def test_what_the_snapshot_is_told(session, stage):
    taken = stage([finding(Reach.PROJECT, Level.ALLOW, paths=("/p/a",)), finding(Reach.PROJECT)], FULL)
    session.decide("x --token hunter2222")
    paths = ["/p/a", str(session.cwd)]
    assert [(each.command, each.trigger, each.paths, each.destructive) for each in taken] == [
        ("x --token [REDACTED]", "rm", paths, True)
    ]
    taken = stage([finding(Reach.WORK, Level.ALLOW)], FULL, trigger="push")
    session.decide("x")
    assert [(each.paths, each.destructive) for each in taken] == [([], False)]


def test_without_a_trigger_only_the_sandbox_needs_a_snapshot(session, stage):
    taken = stage([finding(Reach.MACHINE)], FULL, trigger=None)
    assert (session.decide("x").decision, taken) == ("ask", [])
    taken = stage([finding(Reach.MACHINE)], FULL, trigger=None, sandboxed=True)
    assert (session.decide("x").decision, len(taken)) == ("allow", 1)


def test_the_snapshot_is_taken_after_the_model_has_answered(session, stage, model):
    taken = stage([finding(Reach.MACHINE, Level.JUDGE)], FULL)
    model.default = lambda _: "deny" if taken else "allow"
    assert (session.decide("x").decision, len(taken)) == ("allow", 1)


def test_a_cover_that_is_lost_while_the_model_thinks(session, stage, model):
    model.default = "allow"
    findings = [finding(Reach.PROJECT), finding(Reach.WORLD, Level.JUDGE)]
    stage(findings, FULL, FULL, sandboxed=True)
    assert session.decide("x").decision == "allow"
    stage(findings, FULL, UNSAVED, sandboxed=True)
    verdict = session.decide("x")
    assert verdict.decision == "ask" and NOT_ALL.rstrip(".") in verdict.reason
