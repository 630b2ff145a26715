"""The plugin, checked and installed by the real Claude Code. Every command here is harmless."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests import hooks
from tests.integration import clients
from tests.integration.offline import offline
from tests.integration.scripted_model import Messages

ROOT = Path(__file__).parents[2]
# Taken before any test has moved the home folder, whose pip settings may name a mirror.
OUTSIDE = dict(os.environ)
STEPS = "touch allowed", "frobnicate --x; touch asked"


@pytest.fixture
def source(tmp_path):
    """What a clone has of the plugin and the package."""
    for name in ".claude-plugin", "shall", "prompts", "evals", "scripts":
        shutil.copytree(ROOT / name, tmp_path / "source" / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "pyproject.toml", "README.md", "LICENSE":
        shutil.copy(ROOT / name, tmp_path / "source")
    return tmp_path / "source"


def plugin(model, env, *arguments):
    command, variables = clients.claude(model, env)
    return clients.run_headless([*command, "plugin", *map(str, arguments)], variables, env["HOME"])


def install(model, env, source):
    plugin(model, env, "marketplace", "add", source)
    plugin(model, env, "install", "shall@shall")


def put_shall_on_the_path(monkeypatch):
    monkeypatch.setattr(clients, "PATH", f"{Path(sys.executable).parent}:{clients.PATH}")


@offline
def test_it_installs_and_gates_through_the_users_own_shall(env, project, source, monkeypatch):
    put_shall_on_the_path(monkeypatch)
    with Messages(*STEPS) as model:
        for manifest in "plugin.json", "marketplace.json":
            assert "passed" in plugin(model, env, "validate", source / ".claude-plugin" / manifest)
        install(model, env, source)
        [prompt] = clients.run_claude(model, env, project, approve=False)
        assert "frobnicate" in prompt and [path.name for path in project.iterdir()] == ["allowed"]
        checks = json.loads(hooks.run_shall(env, "doctor", "--json").stdout)
        assert [check["status"] for check in checks if "plugin" in check["detail"]] == ["ok"]

        # Beside the registered hook, there is still one prompt and one record for each call.
        hooks.run_shall(env, "install", "--agent", "claude")
        model.script(*STEPS)
        assert len(clients.run_claude(model, env, project, approve=False)) == 1
    assert [record["ai_decision"] for record in hooks.records(env)] == ["allow", "ask"] * 2


@pytest.mark.lengthy
@offline
def test_if_it_cannot_set_shall_up_every_command_is_asked_about(env, project, source):
    (source / "pyproject.toml").write_text("broken")
    with Messages("touch ran") as model:
        install(model, env, source)
        [prompt] = clients.run_claude(model, env, project, approve=False)
    assert "did not start" in prompt and not (project / "ran").exists()


@pytest.mark.lengthy
def test_with_no_shall_on_the_path_it_installs_its_own(env, project, source, tmp_path):
    (data := tmp_path / "data").mkdir()
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/python3").symlink_to(os.path.realpath(sys.executable))
    pip = subprocess.check_output([sys.executable, "-m", "pip", "config", "list"], env=OUTSIDE, text=True)
    settings = re.findall(r"(?m)^\S+\.([\w-]+)='(.*)'$", pip)
    variables = {f"PIP_{name.upper().replace('-', '_')}": value for name, value in reversed(settings)}
    variables |= env | {"PATH": f"{tmp_path}/bin:/usr/bin:/bin"}
    variables |= {"CLAUDE_PLUGIN_DATA": str(data), "CLAUDE_PLUGIN_ROOT": str(source)}
    start = hooks.before("claude", project, hook_event_name="SessionStart")
    said = [
        subprocess.check_output(["sh", source / ".claude-plugin/set-up.sh"], input=start, env=variables)
        for _ in range(2)
    ]
    assert "shall is set up" in json.loads(said[0])["systemMessage"] and said[1] == b""
    answer = hooks.run_hook(hooks.before("claude", project, "sudo ls"), env, f"/bin/sh {data}/hook")
    assert hooks.read_answer(answer)[0] == "ask" and "sudo ls" in hooks.read_answer(answer)[1]
