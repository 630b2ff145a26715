import io
import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.sessions import Session, examples_in, original_line

HOSTILE = "'\x1b]0;title\x07\x9b2J\r\u202e[bold]:smile:'"


@pytest.fixture
def day(session):
    session.play("ls", None, ran=True)
    session.approve("pkill vite", "pkill vite", "pkill vite")
    session.reject("gh pr merge 1")
    Session(session.env, f"{session.cwd}-two", agent="codex").decide("sudo ls")


@pytest.mark.parametrize(
    ("options", "commands"),
    [
        ("-n 2", ["gh pr merge 1", "sudo ls"]),
        ("LS -n 0", ["ls", "sudo ls"]),
        ("--decision DENY", ["sudo ls"]),
        ("--by precedent", ["pkill vite"]),
        ("--outcome rejected", ["gh pr merge 1"]),
        ("--agent codex", ["sudo ls"]),
        ("--here -n 1", ["gh pr merge 1"]),
        ("--since 2h ls", ["ls", "sudo ls"]),
        ("--since 2999-01-01", []),
    ],
)
def test_log_filters(day, shall, options, commands):
    assert [record["command"] for record in shall("log", "--json", *options.split())] == commands


def test_log_follows_through_a_deletion(session):
    session.decide("echo before")
    command = [sys.executable, "-m", "shall", "log", "--follow", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as follower:
        try:
            assert json.loads(follower.stdout.readline())["command"] == "echo before"
            for text in ("echo one", "echo two"):
                session.decide(text)
                assert json.loads(follower.stdout.readline())["command"] == text
                session.history.unlink()
        finally:
            follower.kill()


@pytest.mark.parametrize("command", ["log", "stats", "learned", "suggest", "replay"])
def test_with_no_history_yet(project, shall, command):
    shall(command)
    shall(command, "--json")
    assert not Path(os.environ["HOME"], ".claude").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("log --since yesterday", "--since"),
        ("why zz", "no verdict has the ID 'zz'"),
        ("forget", "either"),
        ("forget zz", "nothing learned here is called 'zz'"),
        ("suggest --apply --json", "--yes"),
        ("replay absent.jsonl", "does not exist"),
    ],
)
def test_bad_input_names_its_cause(day, shall, arguments, cause):
    assert cause in shall(*arguments.split(), status=2)


def test_with_the_history_off(project, shall, monkeypatch):
    monkeypatch.setenv("SHALL_HISTORY", "/dev/null")
    assert "$SHALL_HISTORY" in shall("log", status=2)


@pytest.mark.parametrize("command", ["log", "why", "stats", "learned", "suggest"])
def test_no_control_character_and_no_old_secret_is_shown(session, model, shall, command):
    session.history.parent.mkdir()
    session.history.write_text(
        original_line(f"old --token hunter2222 {HOSTILE}", session.cwd, ai_reason=HOSTILE)
    )
    session.approve(*[f"gh pr merge {HOSTILE}", f"pkill {HOSTILE}"] * 2)
    text = shall(command)
    assert text.replace("\n", "").isprintable() and "[bold]:smile:" in text
    assert "hunter2" not in text + json.dumps(shall(command, "--json"))


def test_why_shows_the_prompt_that_the_model_saw(session, model, shall):
    session.approve("alpha a")
    verdict = session.decide("frobnicate --x")
    session.decide("ls")
    for name in verdict.id, verdict.id[:6].upper(), session.records()[1]["id"]:
        assert shall("why", name, "--json")["prompt"] == model.prompts[1]
    text = shall("why", verdict.id)
    assert verdict.reason in text and model.prompts[1].splitlines()[-1] in text
    assert f"shall why {verdict.id}" in shall("why")
    assert max(map(len, session.history.read_text().splitlines())) < len(model.prompts[1])


def test_prompts_are_private_and_go_with_their_records(session, model):
    session.decide("frobnicate --x")
    [prompt] = Path(session.env["HOME"]).rglob("prompts/*/*")
    assert prompt.stat().st_mode & 0o777 == 0o600
    session.history.unlink()
    session.decide("ls")
    assert not prompt.exists()


def test_why_names_the_approvals_behind_a_precedent(day, session, shall):
    names = [record["ref"] for record in session.records()]
    assert shall("why", names[3], "--json")["approvals"] == names[1:3]


def test_stats(day, session, shall):
    session.age(3)
    session.decide("ls")
    figures = shall("stats", "--json")
    assert (figures["commands"], figures["prompts"], figures["per_100"]) == (7, 4, 57.1)
    assert [(period["commands"], period["per_100"]) for period in figures["periods"]] == [(6, 66.7), (1, 0)]
    assert {d["by"]: d["commands"] for d in figures["deciders"]} == {"rules": 4, "nobody": 2, "precedent": 1}
    assert all(0 < decider["median_ms"] <= decider["p95_ms"] for decider in figures["deciders"])
    assert figures["outcomes"] == {"approved": 2, "rejected": 1, "open": 1}
    assert figures["causes"][0]["prompts"] == 2 and "pkill vite" in figures["causes"][0]["example"]
    assert shall("stats", "--json", "--since", "1d")["commands"] == 1
    assert "█" in shall("stats")


def test_stats_leaves_out_the_answers_that_a_rotation_kept(session, shall):
    session.history.parent.mkdir()
    session.history.write_text(original_line("old", "/p") * 100 + original_line("ls", "/p", "allow") * 1400)
    session.decide("ls")
    figures = shall("stats", "--json")
    assert (len(session.records()), figures["commands"], figures["prompts"]) == (1100, 1000, 0)


def test_learned_lists_this_projects_lessons_with_evidence(day, session, shall):
    session.approve("pkill webpack")
    Session(session.env, f"{session.cwd}-two").approve("pkill jest")
    names = [record["ref"] for record in session.records()]
    lessons = shall("learned", "--json")
    assert [
        (p["signature"], p["status"], [e["ref"] for e in p["evidence"]]) for p in lessons["precedents"]
    ] == [
        ("pkill vite", "active", names[1:3]),
        ("pkill webpack", "pending", names[6:7]),
    ]
    assert [(e["command"], e["decision"]) for e in lessons["examples"]] == [
        ("pkill webpack", "allow"),
        ("gh pr merge 1", "ask"),
        ("pkill vite", "allow"),
    ]
    assert "pkill jest" in shall("learned", "--all-projects")


def test_forgetting_a_precedent_leaves_the_others_and_the_log(session, model, shall):
    session.approve(*["pkill vite; pkill webpack"] * 2)
    ids = {p["signature"]: p["id"] for p in shall("learned", "--json")["precedents"]}
    assert shall("forget", ids["pkill vite"], "--json") == {"forgotten": [ids["pkill vite"]]}
    assert len(session.records()) == 2 and session.peek("pkill webpack").by == "precedent"
    assert (
        examples_in(shall("prompt", "pkill vite")) == [] and session.approve("pkill vite").decision == "ask"
    )
    assert session.approve("pkill vite").decision == "ask"
    assert session.peek("pkill vite").by == "precedent"


def test_forgetting_a_rejection_revives_nothing(session, shall):
    session.approve("pkill vite", "pkill vite")
    session.reject("pkill vite && alpha")
    shall("forget", "pkill vite && alpha")
    assert shall("learned", "--json") == {"precedents": [], "examples": []}


def test_forgetting_all(session, shall):
    other = Session(session.env, f"{session.cwd}-two")
    for each in session, other:
        each.approve(*["pkill vite", "gh pr merge 1"] * 2)
    shall("forget", "--all")
    assert (
        shall("learned", "--json") == {"precedents": [], "examples": []} and shall("suggest", "--json") == []
    )
    assert (session.peek("pkill vite").decision, other.peek("pkill vite").decision) == ("ask", "allow")
    shall("forget", "--all", "--all-projects")
    assert other.peek("pkill vite").decision == "ask"


def suggested(shall):
    return [suggestion["rule"]["command"] for suggestion in shall("suggest", "--json")]


def test_suggest_generalises_only_numbers_that_varied(session, shall):
    session.approve("gh pr merge 12 --squash", "gh pr merge 34 --squash", "gh pr merge 56 --admin")
    assert tomllib.loads(shall("suggest")) == {
        "rules": [{"command": "gh pr merge '[0-9][0-9]' --squash", "level": "allow"}]
    }
    assert session.peek("gh pr merge 78 --squash").decision == "ask"
    shall("suggest", "--apply", "--yes")
    assert session.peek("gh pr merge 78 --squash").decision == "allow" and suggested(shall) == []
    for command in ("gh pr merge 78 --admin", "gh pr merge 78 --squash --admin", "gh pr merge 7x --squash"):
        assert session.peek(command).decision == "ask"
    assert Session(session.env, f"{session.cwd}-two").peek("gh pr merge 78 --squash").decision == "ask"


@pytest.mark.parametrize(("typed", "decision"), [("y\n", "allow"), ("n\n", "ask"), ("", "ask")])
def test_suggest_asks_before_it_applies(session, shall, monkeypatch, typed, decision):
    session.approve("gh pr merge 1", "gh pr merge 1")
    monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
    shall("suggest", "--apply", status=0 if typed else 1)
    assert session.peek("gh pr merge 1").decision == decision


def test_suggest_escapes_globs(session, shall):
    session.approve(*["gh pr merge 'fix-*'"] * 2)
    shall("suggest", "--apply", "--yes")
    assert [session.peek(f"gh pr merge 'fix-{end}'").decision for end in "*x"] == ["allow", "ask"]


def test_what_is_never_suggested(session, shall):
    session.approve(*["sudo ls", "pkill vite", "gh pr merge ...", "gh pr merge --token hunter2222"] * 2)
    session.approve("gh pr merge 1", "gh pr merge 2")
    session.reject("gh pr merge 3")
    assert suggested(shall) == []


def test_no_rule_is_suggested_that_would_lift_a_deny_elsewhere(session, shall):
    (session.cwd / ".git").mkdir()
    (session.cwd / ".git/HEAD").write_text("ref: refs/heads/topic\n")
    for command in ["rm -rf .", "git push --force", "git push --force origin topic"] * 2:
        assert session.approve(command).level == "ask"
    assert suggested(shall) == ["git push --force origin topic"]


def test_a_suggested_rule_keeps_the_host_and_blames_no_bystander(session, shall):
    session.approve(*["ssh web-1 gh pr merge 1", "cat .env | head -5"] * 2)
    assert suggested(shall) == ["ssh web-1 gh pr merge 1", "cat .env"]
