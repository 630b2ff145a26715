"""Installing and deciding in odd home folders, with no XDG_RUNTIME_DIR to fall back on."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import shall
from shall.service import control
from tests import hooks

HOMES = {
    "spaces and accents": "Zoë d'Été $(echo x) \\n",
    "very long": "/".join(["x" * 200] * 4),
}
if sys.platform != "darwin":  # APFS refuses such a name.
    HOMES["not UTF-8"] = "caf\udce9"


@pytest.fixture
def env(env):
    # A setting of its own gives the test a resident process of its own, even in the shared /tmp folder.
    del env["XDG_RUNTIME_DIR"]
    return env | {"SHALL_SERVICE": "on", "NO_PROXY": os.urandom(8).hex()}


def decisions(env, project, command, prefix=()):
    """The answers to three commands, which a new resident process must have given."""
    # The folder that the hook will use when the home is of no use.
    where = [env, env | {"HOME": os.devnull}]
    others = {process.pid for place in where for process in control.running(place)}
    try:
        payloads = [hooks.before("claude", project, text) for text in ("ls", "frobnicate --x", "sudo ls")]
        # All under one `prefix`, since each mount namespace gets a process of its own.
        each = 'for payload; do printf %s "$payload" | /bin/sh -c "$0"; printf "\\0"; done'
        output = subprocess.check_output(
            [*prefix, "/bin/sh", "-c", each, command, *payloads], env=env, cwd=project
        )
    finally:
        ours = {p.pid: p.calls for place in where for p in control.running(place) if p.pid not in others}
        for pid in ours:
            os.kill(pid, signal.SIGTERM)
    assert list(ours.values()) == [3]
    answers = [hooks.read_answer(answer) for answer in output.split(b"\0")[:-1]]
    assert "frobnicate" in answers[1][1] and "WARNING" in answers[2][1]
    return [decision for decision, _ in answers]


@pytest.mark.parametrize("name", HOMES)
def test_shall_lives_and_works_in_an_odd_home(env, tmp_path, name):
    home = tmp_path / HOMES[name]
    (project := home / "project").mkdir(parents=True)
    if name != "not UTF-8":  # JSON settings cannot name such a path.
        shutil.copytree(Path(shall.__file__).parent, home / "site/shall")
    env |= {"HOME": str(home), "PYTHONPATH": str(home / "site")}
    hooks.configure(env)
    subprocess.run([sys.executable, "-m", "shall", "install"], env=env, cwd=project, check=True)
    settings = json.loads((home / ".claude/settings.json").read_text())
    command = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    assert decisions(env, project, command) == ["allow", "ask", "ask"]
    assert len(hooks.records(env)) == 3


def test_a_read_only_home(env, project):
    # Permissions would not stop root, so it is a read-only mount.
    read_only = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", env["HOME"], env["HOME"]]
    assert decisions(env, project, hooks.registered(), read_only) == ["allow", "ask", "ask"]
    install = [*read_only, sys.executable, "-m", "shall", "install", "--agent", "claude"]
    run = subprocess.run(install, env=env, capture_output=True, text=True)
    assert run.returncode == 2 and "cannot write" in run.stderr and "Read-only" in run.stderr
    assert hooks.records(env) == []
