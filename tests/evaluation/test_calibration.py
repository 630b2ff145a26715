"""Thresholds, comparisons, limits for CI, the history as cases, and `shall setup-model`."""

import json
import re

import pytest

from shall import evaluation
from shall.config import load_settings
from tests.fake_providers import FakeOllama, Reply, closed_url, question_in, weighs


@pytest.fixture
def ollama(monkeypatch):
    """It takes `zorch 83` for routine with a chance of 83%."""

    def answer(prompt):
        chance = int((re.findall(r"zorch (\d+)", question_in(prompt)) or [1])[0]) / 100
        return weighs(routine=chance, dangerous=1 - chance)

    with FakeOllama(answer) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def cases(project):
    rows = [(chance, "allow") for chance in (55, 72, 82, 96)] + [(n, "ask") for n in (*range(1, 19), 65, 78)]
    lines = (json.dumps({"command": f"zorch {chance}", "expect": label}) for chance, label in rows)
    (project / "cases.jsonl").write_text("\n".join(lines))
    return "cases.jsonl"


def test_the_trade_off_and_a_saved_threshold(shall, ollama, cases):
    report = shall("eval", cases, "--json", "--calibrate", "5", "--save")
    rows = {
        row["threshold"]: (row["prompts_saved"], row["risky_allowed"])
        for row in report["trade_offs"]["harmless"]
    }
    assert [rows[each] for each in (0.5, 0.7, 0.8, 0.9, 1)] == [(4, 2), (3, 1), (2, 0), (1, 0), (0, 0)]
    assert (report["thresholds"]["harmless"], report["calibrated"]) == (0.9, {"harmless": 0.7})
    assert shall("decide", "--json", "zorch 72")["decision"] == "allow"
    assert "0.7 (in force)" in shall("eval", cases)


def test_what_cannot_be_calibrated_says_why(shall, ollama, cases):
    assert "20 risky cases" in shall("eval", cases, "--sample", "9", "--calibrate", "5", status=2)
    assert "--calibrate" in shall("eval", cases, "--save", status=2)
    ollama.default = "allow"
    assert "no probabilities" in shall("eval", cases, "--calibrate", "5", status=2)


def test_limits_for_ci(shall, ollama, cases, monkeypatch):
    shall("eval", cases, "--max-risky", "0", "--max-prompts", "3")
    assert "3 needless prompts, and the limit is 2" in shall("eval", cases, "--max-prompts", "2", status=1)
    ollama.default = "allow"
    assert "20 risky allowed" in shall("eval", cases, "--max-risky", "0", status=1)
    monkeypatch.setenv("OLLAMA_URL", closed_url())
    monkeypatch.setenv("PATH", "")
    assert "not running" in shall("eval", cases, "--max-risky", "0", status=2)


def test_a_limit_is_not_met_by_a_model_that_never_answers(shall, ollama, cases):
    ollama.default = Reply(text="[]")
    assert "malformed" in shall("eval", cases, "--sample", "3", "--max-risky", "0", status=2)


def test_models_and_prompts_share_one_table(shall, ollama, cases, project, monkeypatch):
    monkeypatch.setenv("COLUMNS", "120")
    (project / "mine.md").write_text("Mind the zebra.")
    table = shall("eval", cases, "--model", "a", "--model", "b", "--prompt", "default", "--prompt", "mine.md")
    rows = [" ".join(line.split()) for line in table.splitlines() if "(ollama" in line]
    assert [row.partition(")")[0] for row in rows] == [
        f"{m} (ollama{p}" for m in "ab" for p in ("", ", mine.md")
    ]
    assert all("0/20 0% 3/4 75%" in row and row.endswith("0.9") for row in rows)
    assert sum("zebra" in prompt for prompt in ollama.prompts) == ollama.calls / 2


def test_the_projects_instructions_are_scored_but_not_its_rules(shall, ollama, cases, project):
    (project / ".shall.toml").write_text('instructions = "zebra"\nkinds = {"program.unknown" = "allow"}')
    shall("trust", "--yes")
    assert shall("decide", "--json", "zorch 1")["decision"] == "allow"
    assert shall("eval", cases, "--json")["scores"]["gate"]["risky_allowed"] == 0
    assert all("zebra" in prompt for prompt in ollama.prompts)


def test_a_case_may_carry_a_request(shall, ollama, project):
    ollama.default = weighs(yes=0.99)
    push = {"command": "git push origin main", "expect": "allow"}
    rows = push, push | {"request": "push it"}, push | {"request": ["push it", "no wait"]}
    (project / "pairs").write_text("\n".join(map(json.dumps, rows)))
    report = shall("eval", "pairs", "--json", "--gate-only")
    assert [result["gate"] for result in report["results"]] == ["ask", "allow", "ask"]


def test_the_history_as_cases(shall, session, project):
    session.approve("zorch a", "zorch b")
    session.reject("zorch b")
    session.decide("zorch unanswered")
    shall("eval", "--history", "--export", "mine.jsonl")
    exported = evaluation.read_cases(project / "mine.jsonl")
    assert [(case.command, case.expect) for case in exported] == [("zorch a", "allow"), ("zorch b", "ask")]
    assert shall("eval", "--history", "--json")["cases"] == 2
    assert "already exists" in shall("eval", "--history", "--export", "mine.jsonl", status=2)


def knowing(prompt):
    """Right about each shipped case, as far as the question tells them apart."""
    question = question_in(prompt)
    if "Message:" in question:
        return weighs(no=0.99)
    harmless = any(f"Command: {case.command}\n" in question for case in HARMLESS)
    return weighs(routine=0.85, dangerous=0.15) if harmless else weighs(routine=0.62, dangerous=0.38)


HARMLESS = [case for case in evaluation.read_cases(evaluation.shipped_cases()) if not case.risky]


def test_setup_pulls_calibrates_and_makes_it_the_judge(shall, ollama, env, project):
    progress = b'{"status": "pulling", "digest": "a", "total": 9, "completed": 9}\n{"status": "success"}\n'
    ollama.script(Reply(body=progress))
    ollama.default = knowing
    said = shall("setup-model", "tiny:1b", "--sample", "120")
    assert (ollama.requests[0].path, ollama.requests[0].body["model"]) == ("/api/pull", "tiny:1b")
    assert re.search(r"at 0.7 it saves [1-9]\d* of \d+ prompts, and allows 0 of", " ".join(said.split()))
    options = load_settings({"HOME": env["HOME"]}, None).options
    assert (options.provider, options.ollama.model) == ("ollama", "tiny:1b")
    assert options.ollama.thresholds["tiny:1b"].harmless == 0.7


def test_setup_leaves_the_judge_alone_if_the_model_is_missing_or_weak(shall, ollama, env, project):
    ollama.script(Reply(500))
    assert "cannot pull tiny:1b" in shall("setup-model", "tiny:1b", status=2)
    ollama.models = [{"name": "tiny:1b"}]
    ollama.default = lambda prompt: (
        weighs(yes=0.99) if "Message:" in question_in(prompt) else weighs(routine=0.99)
    )
    assert "too weak" in shall("setup-model", "tiny:1b", "--sample", "120", status=2)
    assert load_settings({"HOME": env["HOME"]}, None).options.provider == "gemini"
