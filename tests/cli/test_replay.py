import json
import tracemalloc
from pathlib import Path

import pytest

from shall.agents import AGENTS, transcripts
from tests.sessions import result_row


def tool_use(cwd, command, *, id=None, name="Bash"):
    block = {"type": "tool_use", "id": id or command, "name": name, "input": {"command": command}}
    return json.dumps({"type": "assistant", "cwd": str(cwd), "message": {"content": [block]}}) + "\n"


def files_under(folder):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


@pytest.fixture
def sessions(session):
    session.write(
        '{"type": "summary"}\nnot JSON\n'
        + result_row("user-approved", "x").replace("/home/user/project", str(session.cwd))
    )
    session.write("".join(tool_use(session.cwd, c) for c in ("ls", "ls -l", "frobnicate", "gh pr merge 1")))
    session.write(tool_use(session.cwd, "gh pr merge 2", name="Monitor"))
    session.write(tool_use(session.cwd, "sudo edit", name="Edit"))
    session.write(tool_use(session.cwd, "sudo ls '\x1b[2J' --token hunter2222"), subagent="a1")
    session.transcript.with_name("resumed.jsonl").write_text(tool_use(session.cwd, "gh pr merge 1"))


def test_it_counts_and_explains_and_changes_nothing(sessions, session, shall):
    before = files_under(session.env["HOME"])
    report = shall("replay", "--json")
    assert (report["transcripts"], report["commands"], report["stopped"]) == (3, 6, 4)
    assert report["levels"] == {"allow": 0, "judge": 1, "ask": 2, "deny": 1}
    assert report["causes"][0]["prompts"] == 2 and "gh pr merge" in report["causes"][0]["example"]
    text = shall("replay", "--list")
    assert "sudo ls" in text and "\x1b" not in text and "hunter2" not in text
    assert files_under(session.env["HOME"]) == before


def test_it_calls_a_model_only_when_told_to(sessions, model, shall, monkeypatch):
    model.default = "allow"
    for name, value in model.env.items():
        monkeypatch.setenv(name, value)
    assert (shall("replay", "--json")["stopped"], model.calls) == (4, 0)
    assert (shall("replay", "--json", "--model")["stopped"], model.calls) == (3, 1)


def test_it_takes_paths_and_claudes_own_variable(sessions, session, shall, monkeypatch, tmp_path):
    assert shall("replay", "--json", str(session.transcript), str(session.transcript))["commands"] == 5
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path))
    assert str(tmp_path) in shall("replay")


def test_the_project_is_where_the_session_started(session, shall):
    session.write(tool_use(session.cwd, "ls") + tool_use(session.cwd / "src", "touch ../notes"))
    assert shall("replay", "--json")["stopped"] == 0


def test_memory_is_flat(tmp_path, monkeypatch):
    monkeypatch.setattr(transcripts, "MAX_ROW_BYTES", 100_000)
    path = tmp_path / "long.jsonl"
    path.write_text(tool_use("/p", "x" * 5_000_000) + tool_use("/p", "y" * 1000) * 3000)
    tracemalloc.start()
    with open(path, "rb") as file:
        count = sum(1 for _ in AGENTS["claude"].transcripts.past_calls(file))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 3000 and peak < 1_000_000
