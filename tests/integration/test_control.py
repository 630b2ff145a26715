"""The real clients, with the user's own permission rules or an organisation's settings. All is harmless."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.hooks import records, run_shall, wait_until
from tests.integration import clients
from tests.integration.offline import offline
from tests.integration.scripted_model import Messages, Responses
from tests.integration.terminal import Terminal

# Made-up programs, which only say that they ran.
TOOL = '#!/bin/sh\necho "${0##*/} $*" | tee -a "$HOME/ran"\n'
ALLOW = [
    "Bash(acme sync:*)",
    "Bash(acme report *)",
    "Bash(frob 'a b')",
    "Bash(./deploy.sh:*)",
    "Bash(npm run:*)",
]
JOB = [
    "acme sync users | tail -3",
    "acme report --since 1d && frob 'a b' 2>&1",
    "CI=1 timeout 20 acme sync",
    "echo a | xargs acme report",
    "./deploy.sh staging",
    # Not covered, or refused by their own rules.
    "acme sync && acme other",
    "STAGE=live acme sync",
    "acme sync all",
    "acme report --mail",
]
RAN = [
    "acme sync users",
    "acme report --since 1d",
    "frob a b",
    "acme sync",
    "acme report a",
    "deploy.sh staging",
]


@pytest.fixture
def home(env, project, monkeypatch):
    home = project.parent
    (home / "bin").mkdir()
    for path in (home / "bin/acme", home / "bin/frob", project / "deploy.sh"):
        path.write_text(TOOL)
        path.chmod(0o755)
    monkeypatch.setattr(clients, "PATH", f"{home}/bin:{clients.PATH}")
    return home


def ran(home):
    lines = (home / "ran").read_text().splitlines() if (home / "ran").exists() else []
    (home / "ran").unlink(missing_ok=True)
    return lines


@offline
def test_a_headless_job_runs_the_same_with_shall_as_without(env, project, home):
    permissions = {"allow": ALLOW, "deny": ["Bash(acme sync all)"], "ask": ["Bash(acme report --mail)"]}
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text(json.dumps({"permissions": permissions}))

    def job():
        with Messages(*JOB) as model:
            clients.run_claude(model, env | {"SHALL_SERVICE": "on"}, project)
        return ran(home), [None if outcome.is_error else outcome.text for outcome in model.outcomes()]

    without = job()
    assert run_shall(env, "install", "--agent", "claude").returncode == 0
    assert job() == without and without[0] == RAN
    assert [record["by"] for record in records(env) if record["executed"]] == ["agent"] * 5


@offline
def test_a_folder_from_add_dir_is_part_of_the_project(env, project, home):
    run_shall(env, "install", "--agent", "claude")
    for name in ("lib", "other"):
        (home / name).mkdir()
    with Messages("touch ../lib/a", "touch ../other/a") as model:
        command, variables = clients.claude(model, env)
        clients.run_headless([*command, "-p", "go", "--add-dir", str(home / "lib")], variables, project)
    assert [path.parent.name for path in home.glob("*/a")] == ["lib"]
    assert "shall:" in model.outcomes()[1].text


@pytest.mark.parametrize("agent", ["claude", "codex"])
@offline
def test_the_manuals_way_to_deploy_an_organisations_policy(env, project, home, agent):
    """The client gets an /etc of its own, so that this machine's stays as it is."""
    etc = home / "etc"
    (etc / "shall").mkdir(parents=True)
    for name in ("passwd", "group", "hosts"):
        shutil.copy(f"/etc/{name}", etc)
    (etc / "shall/policy.toml").write_text("rules = [{command = 'acme wipe ...', level = 'ask'}]")
    (home / ".config/shall").mkdir(parents=True)
    (home / ".config/shall/config.toml").write_text("rules = [{command = 'acme ...', level = 'allow'}]")
    manual = (Path(__file__).parents[2] / "docs/rules.md").read_text()
    recipe = re.search(rf"^\w+=stage shall install --agent {agent}.*", manual, re.M)[0]
    path = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"
    recipe = recipe.replace("/etc/", f"{shlex.quote(str(etc))}/")
    subprocess.run(["sh", "-c", recipe], env=env | {"PATH": path}, cwd=home, check=True)
    options = {"claude": "-p go", "codex": "exec --skip-git-repo-check -s danger-full-access go"}[agent]
    with (Messages if agent == "claude" else Responses)("acme sync", "acme wipe") as model:
        command, variables = getattr(clients, agent)(model, env)
        with_own_etc = ["bwrap", "--dev-bind", "/", "/", "--bind", str(etc), "/etc"]
        clients.run_headless([*with_own_etc, *command, *options.split()], variables, project)
    assert "your organisation's rule" in model.outcomes()[1].text
    assert [(record["ai_decision"], record["executed"]) for record in records(env)] == [
        ("allow", True),
        ("ask", None),
    ]


@offline
def test_an_approval_lasts_through_codexs_retry_outside_its_sandbox(env, project, home):
    """The tool's record is in the home folder, which that sandbox keeps read-only."""
    run_shall(env, "install", "--agent", "codex")
    outside = (
        "exec_command",
        {"cmd": "~/bin/acme sync", "sandbox_permissions": "require_escalated", "justification": "x"},
    )
    sandbox = ["-s", "workspace-write", "-c", "sandbox_workspace_write.exclude_slash_tmp=true"]
    with Responses("~/bin/acme sync") as model:
        command, variables = clients.codex(model, env)
        headless = ["exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", *sandbox, "go"]
        clients.run_headless([*command, *headless], variables, project)
    with Terminal([sys.executable, "-m", "shall", "approve"], env, project) as terminal:
        terminal.wait_for("Let it run?")
        terminal.press("o", "Enter")
        terminal.wait_for("Approved")
    with open(home / ".codex/config.toml", "a") as config:
        config.write(f'[projects."{project}"]\ntrust_level = "trusted"\n')
    with Responses("~/bin/acme sync", outside, outside) as model:
        command, variables = clients.codex(model, env)
        with Terminal([*command, *sandbox, "-a", "on-request", "go"], variables, project) as terminal:
            terminal.wait_for("Trust all")
            terminal.press("2", "Enter")
            wait_until(lambda: model.outcomes()[-1], 90)
    held_back, _, refused = (outcome.text for outcome in model.outcomes())
    assert "Read-only" in held_back and "shall approve" in refused and ran(home) == ["acme sync"]
