"""The package as users get it: a wheel, built with a compiler and without one."""

import json
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

from tests import hooks

ROOT = Path(__file__).parents[2]
# Taken before any test has moved the home folder, whose pip settings may name a mirror.
OUTSIDE = dict(os.environ)


def test_a_hook_outlives_a_build_without_a_compiler(env, project, tmp_path):
    venv = tmp_path / "a venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    # The dependencies are borrowed.
    [packages] = venv.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    def install(compiler):
        pip = [sys.executable, "-m", "pip", "--python", venv / "bin/python", "install", "-q", "--no-deps"]
        subprocess.run([*pip, "--force-reinstall", ROOT], check=True, env=OUTSIDE | {"CC": compiler})
        return next(packages.glob("shall-*/WHEEL")).read_text()

    def shall(*arguments):
        return subprocess.run([venv / "bin/shall", *arguments], env=served, capture_output=True).stdout

    def client():
        return next(check for check in json.loads(shall("doctor", "--json")) if check["name"] == "client")

    def line():
        settings = json.loads(Path(env["HOME"], ".claude/settings.json").read_text())
        return settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]

    hooks.configure(env)
    with hooks.resident(env) as served:
        assert "py3-none-any" not in install("cc")
        shall("install", "--agent", "claude")
        assert (client()["status"], "shall-hook" in line()) == ("ok", True)
        earlier = hooks.resident_pid(served)

        assert "py3-none-any" in install("/absent/cc")
        answer = hooks.run_hook(hooks.before("claude", project, "frobnicate"), served, line())
        assert "frobnicate" in hooks.read_answer(answer)[1]
        assert hooks.resident_pid(served) != earlier
        assert "no C compiler" in client()["detail"]
        shall("install", "--agent", "claude")
        assert "shall-hook" not in line()
