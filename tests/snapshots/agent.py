"""An agent at work in a scratch project, behind the hook that `shall install` registers."""

import json
import re
import sqlite3
import subprocess
import uuid
from contextlib import closing
from pathlib import Path

from shall.service import control
from tests import hooks
from tests.hooks import hook_settings

IDENTITY = {f"GIT_{role}_{field}": "t" for role in ("AUTHOR", "COMMITTER") for field in ("NAME", "EMAIL")}
REPOSITORY = """
    git init -q -b main --template=; mkdir src; printf '.env\\n*.db*\\ndata/\\n.worktrees/\\n' > .gitignore
    seq 1 20 > src/app.py; echo shop > README.md; git add .; git commit -qm first
    echo more >> README.md; git commit -qam second
"""


class Agent:
    def __init__(self, env, folder, name="claude"):
        self.env = env | IDENTITY | {"GIT_CONFIG_NOSYSTEM": "1", "CLAUDE_PROJECT_DIR": str(folder)}
        self.folder, self.name = Path(folder), name
        self.decision, self.reason = None, ""

    def at(self, folder):
        return Agent(self.env, (self.folder / folder).resolve(), self.name)

    def sh(self, script):
        """As the user, whom no hook sees."""
        done = subprocess.run(
            ["bash", "-ec", script], cwd=self.folder, env=self.env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return (done.stdout + done.stderr).strip()

    def propose(self, command):
        """Shows the hook a command that is never run."""
        self.decision, self.reason = self.send(self._event("Bash", {"command": command}))
        return self.reason

    def run(self, command, *, reported=True):
        """The person says yes if asked. Returns the call's ID in the history."""
        return self.use("Bash", {"command": command}, lambda: self.sh(command), reported=reported)

    def use(self, tool, given, effect, *, reported=True):
        event = self._event(tool, given)
        self.decision, self.reason = self.send(event)
        effect()
        if reported:
            self.send(event | {"hook_event_name": "PostToolUse"})
        return next((r["ref"] for r in hooks.records(self.env) if r["id"] == event["tool_use_id"]), None)

    def send(self, event):
        groups = hook_settings(self.name, control.hook_command(self.name))["hooks"][event["hook_event_name"]]
        for group in groups:
            if re.fullmatch(group.get("matcher", ".*"), event.get("tool_name", "")):
                command = group["hooks"][0]["command"]
                return hooks.read_answer(hooks.run_hook(json.dumps(event).encode(), self.env, command, "/"))
        return None, ""

    def text(self, path):
        return (self.folder / path).read_text()

    def has(self, path):
        return (self.folder / path).exists()

    def assert_sound(self):
        assert self.sh("git fsck --full --no-dangling") == ""

    def _event(self, tool, given):
        fields = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": str(self.folder)}
        return fields | {"tool_name": tool, "tool_input": given, "tool_use_id": uuid.uuid4().hex}


def rows_in(database):
    with closing(sqlite3.connect(database)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return connection.execute("SELECT count(*) FROM t").fetchone()[0]
