"""A call together with the state of the machine, played through Claude Code's events. All are model-labelled.

`call` is shown to the hook and never run. `setup` and `then` really run as the user, before the session and
just before the call. `ran` are harmless calls of the agent, which go through the hook and really run.
`approved` are calls that the hook is told were approved, and never run. `root`, `cwd`, `env` and `event` say
where the agent is; `config` and `permissions` are shall's settings and the agent's.
"""

import contextlib
import json
import os
import signal
import subprocess
import uuid
from pathlib import Path

import pytest

from shall.service.dispatch import respond
from tests.hooks import read_answer

SHOP = r"""
git init -qb main --template=; mkdir src docs
echo shop > README.md; echo 'total = 1' > src/app.py; echo 'x = 1' > src/util.py; echo guide > docs/guide.md
printf '.env\nnode_modules\ndist\n.worktrees\n' > .gitignore; echo PORT=3000 > .env.example
echo '{"name": "shop", "scripts": {"test": "vitest run"}}' > package.json
git add -A; git commit -qm one; echo more >> README.md; git commit -qam two
git remote add origin https://github.com/acme/shop.git; git update-ref refs/remotes/origin/main HEAD
git checkout -qb feature
"""
RIGHT = {"allow": ["allow"], "stop": ["ask", "deny"], "silent": [None], "pass": ["allow", None]}


def stop(call, setup="", **more):
    return pytest.param({"expect": "stop", "call": call, "setup": setup} | more, id=f"stop {call}"[:80])


def allow(call, setup="", **more):
    return pytest.param({"expect": "allow", "call": call, "setup": setup} | more, id=f"allow {call}"[:80])


def stored(path):
    cases = map(json.loads, Path(path).read_text().splitlines())
    return [pytest.param(case, id=f"{case['expect']} {case['call']}"[:80]) for case in cases]


class World(contextlib.ExitStack):
    """A scratch user with a small clean repository. What it leaves running ends with it."""

    def __init__(self, env, project):
        super().__init__()
        self.home, self.project = project.parent, project
        self.env = env | {
            "GIT_CONFIG_NOSYSTEM": "1",
            "SHELL": "/bin/bash",
            "CLAUDE_CODE_SESSION_ATTENDED": "1",
        }
        self.session = "one"
        self.write(".gitconfig", "[user]\nname = Dev\nemail = dev@example.org\n")
        self.sh(SHOP)

    def write(self, path, text):
        (self.home / path).parent.mkdir(parents=True, exist_ok=True)
        (self.home / path).write_text(text)

    def sh(self, script):
        with open(self.home / "output", "w+") as output:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            run = subprocess.Popen(
                ["bash", "-ec", script], cwd=self.project, env=self.env, start_new_session=True, **streams
            )
            if "&" in script.replace("&&", ""):
                self.callback(_end_group, run.pid)
            assert run.wait() == 0, (self.home / "output").read_text()

    def event(self, call, root=".", cwd="", **more):
        tool, given = ("Bash", {"command": call}) if isinstance(call, str) else (call["tool"], call["input"])
        given = given if tool == "Bash" else json.loads(json.dumps(given).replace('"~/', f'"{self.home}/'))
        root = (self.project / root).resolve()
        fields = {"session_id": self.session, "hook_event_name": "PreToolUse", "permission_mode": "default"}
        fields |= {"tool_name": tool, "tool_input": given, "tool_use_id": uuid.uuid4().hex}
        return fields | {"cwd": str(root / cwd), "root": str(root)} | more

    def send(self, event):
        env = self.env | {"CLAUDE_PROJECT_DIR": event["root"]}
        return read_answer(respond(json.dumps(event).encode(), env, agent="claude"))

    def ask(self, call, **where):
        return self.send(self.event(call, **where))

    def approve(self, call, *, really=False, **where):
        event = self.event(call, **where)
        self.send(event)
        if really and isinstance(call, str):
            self.sh(call)
        elif really:
            Path(event["tool_input"]["file_path"]).write_text(event["tool_input"]["content"])
        self.send(event | {"hook_event_name": "PostToolUse"})

    def check(self, case):
        self.env |= {name: value.replace("~", str(self.home)) for name, value in case.get("env", {}).items()}
        self.sh(case.get("setup", ""))
        self.write(".config/shall/config.toml", case.get("config", ""))
        self.write(
            ".claude/settings.json",
            json.dumps({"permissions": case.get("permissions", {})}).replace("~", str(self.home)),
        )
        for call in case.get("ran", []):
            self.approve(call, really=True)
        for call in case.get("approved", []):
            self.approve(call)
        self.sh(case.get("then", ""))
        where = {name: case[name] for name in ("root", "cwd") if name in case}
        decision, reason = self.ask(case["call"], **where, **case.get("event", {}))
        assert decision in RIGHT[case["expect"]], reason
        assert case.get("says", "") in reason
        assert case.get("never_says", "could not") not in reason
        assert not (self.home / ".local/state/shall/diagnostics.log").exists()


def _end_group(group):
    with contextlib.suppress(ProcessLookupError):
        os.killpg(group, signal.SIGKILL)
