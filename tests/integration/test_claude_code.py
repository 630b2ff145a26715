"""The real Claude Code, with the hook as `shall install` registers it. Every command here is harmless."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.fake_providers import FakeGemini
from tests.hooks import records, run_shall
from tests.integration.clients import run_claude
from tests.integration.offline import offline
from tests.integration.scripted_model import Messages


@pytest.fixture
def env(env):
    assert run_shall(env, "install", "--agent", "claude").returncode == 0
    return env | {"SHALL_SERVICE": "on"}


@offline
def test_an_allowed_command_runs_and_an_asked_one_does_not(env, project):
    with Messages("touch allowed", "frobnicate --x; touch asked") as model:
        run_claude(model, env, project)
    assert [path.name for path in project.iterdir()] == ["allowed"]
    assert "frobnicate" in model.outcomes()[1].text and "the user" in model.outcomes()[1].text
    assert [(r["ai_decision"], r["executed"]) for r in records(env)] == [("allow", True), ("ask", None)]


@offline
def test_an_approved_command_that_fails_is_in_the_next_prompt(env, project):
    with FakeGemini("ask") as gemini, Messages("frobnicate --first", "twiddle --second") as model:
        prompts = run_claude(model, env | gemini.env, project, approve=True)
    assert "frobnicate --first" in prompts[0] and "127" in model.outcomes()[0].text
    assert "frobnicate --first" in gemini.prompts[1]


@offline
def test_a_model_can_allow(env, project):
    with FakeGemini("allow") as gemini, Messages("frobnicate --x; touch ran") as model:
        assert run_claude(model, env | gemini.env, project, approve=False) == []
    assert (project / "ran").exists() and records(env)[0]["by"] == "gemini"


@offline
def test_monitor_and_the_file_tools_are_gated(env, project):
    (project / ".env").write_text("TOKEN=made-up")
    steps = [
        ("Monitor", {"description": "m", "timeout_ms": 2000, "command": "frobnicate --x; touch monitored"}),
        ("Read", {"file_path": str(project / ".env")}),
        ("Write", {"file_path": str(project / ".shall.toml"), "content": "# harmless"}),
        ("Write", {"file_path": str(project / "notes"), "content": "kept"}),
    ]
    with Messages(*steps) as model:
        run_claude(model, env, project, mode="acceptEdits")
    assert ["shall:" in outcome.text for outcome in model.outcomes()] == [True, True, True, False]
    assert sorted(path.name for path in project.iterdir()) == [".env", "notes"]


@offline
def test_a_missing_interpreter_is_an_ask(env, project):
    settings = Path(env["HOME"], ".claude/settings.json")
    settings.write_text(settings.read_text().replace(sys.executable, "/gone/python"))
    with Messages("touch ran") as model:
        [prompt] = run_claude(model, env, project, approve=False)
    assert "did not start" in prompt and not (project / "ran").exists()


@offline
def test_a_skills_own_commands_are_gated(env, project):
    for name, command in ("fine", "touch allowed"), ("odd", "frobnicate --x; touch stopped"):
        skill = project / f".claude/skills/{name}/SKILL.md"
        skill.parent.mkdir(parents=True)
        skill.write_text(f"---\ndescription: d\nallowed-tools: Bash\n---\n!`{command}`\n")
    with Messages(("Skill", {"skill": "fine"}), ("Skill", {"skill": "odd"})) as model:
        run_claude(model, env, project, approve=True)
    assert (project / "allowed").exists() and not (project / "stopped").exists()
    assert "shall approve" in json.dumps(model.requests[-1].body)


@offline
def test_mcp_calls_the_web_and_discarding_a_worktree_reach_the_hook(env, project):
    """A broken hook stops whatever it is told of, so this holds under any policy."""
    script = "git init -q; git -c user.name=t -c user.email=t@example.test commit -qm first --allow-empty"
    subprocess.run(["sh", "-ec", script], cwd=project, env=env, check=True)
    server = [str(Path(__file__).with_name("agents") / "mcp_server.py"), str(project)]
    servers = {"mcpServers": {"notes": {"command": sys.executable, "args": server, "alwaysLoad": True}}}
    Path(env["HOME"], ".claude.json").write_text(json.dumps(servers))
    settings = Path(env["HOME"], ".claude/settings.json")
    settings.write_text(settings.read_text().replace(sys.executable, "/gone/python"))
    steps = [
        ("mcp__notes__write_file", {"path": "a"}),
        ("WebFetch", {"url": "http://localhost/", "prompt": "p"}),
        ("EnterWorktree", {"name": "side"}),
        ("ExitWorktree", {"action": "remove", "discard_changes": True}),
    ]
    with Messages(*steps) as model:
        prompts = run_claude(model, env, project, mode="acceptEdits", approve=False)
    assert ["did not start" in prompt for prompt in prompts] == [True] * 3, prompts
    assert not (project / "mcp-a").exists() and (project / ".claude/worktrees/side").is_dir()
