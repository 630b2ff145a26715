"""The last release, installed from git's history and put to use, and then upgraded in place."""

import json
import os
import shutil
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from tests import hooks
from tests.snapshots.agent import REPOSITORY, Agent

RELEASE = "551b578"
ROOT = Path(__file__).parents[2]
# Taken before any test has moved the home folder.
OUTSIDE = dict(os.environ)


class User(Agent):
    """Calls the hook just as the settings file has it."""

    def send(self, event):
        settings = json.loads(Path(self.env["HOME"], ".claude/settings.json").read_text())
        for group in settings["hooks"][event["hook_event_name"]]:
            if event["tool_name"] in group["matcher"].split("|"):
                payload = json.dumps(event).encode()
                return hooks.read_answer(hooks.run_hook(payload, self.env, group["hooks"][0]["command"], "/"))
        return None, ""

    def at(self, folder):
        return User(self.env, (self.folder / folder).resolve())


@pytest.fixture
def installer(tmp_path):
    """Installs with the real home folder's pip settings, which may name a mirror."""
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    return lambda source: subprocess.run(
        [tmp_path / "venv/bin/pip", "install", "-q", source], check=True, env=OUTSIDE
    )


def test_all_that_the_last_release_stored_goes_on_working(project, env, tmp_path, installer):
    (tmp_path / "release").mkdir()
    archive = subprocess.run(
        ["git", "-c", "safe.directory=*", "archive", RELEASE], cwd=ROOT, capture_output=True, check=True
    )
    subprocess.run(["tar", "x"], cwd=tmp_path / "release", input=archive.stdout, check=True)
    installer(tmp_path / "release")
    with hooks.resident(env | {"PATH": f"{tmp_path}/venv/bin:{env['PATH']}"}) as variables:
        user = User(variables, project)
        user.sh(
            REPOSITORY
            + "git worktree add -q -b side ../side; echo draft | tee notes.txt src/sub.txt ../side/w.txt"
        )
        old = user.sh("shall --version")
        user.sh("""
            shall install --agent claude
            shall config set --global protected_branches release
            printf '[[rules]]\\ncommand = "make deploy"\\nlevel = "deny"\\n' > .shall.toml
            printf '[[rules]]\\ncommand = "make ship"\\nlevel = "deny"\\n' > src/.shall.toml
            shall config set --global ACME_TOKEN hunter2
        """)
        for _ in range(2):
            user.use("Bash", {"command": "acme sync users"}, lambda: None)
            user.at("src").use("Bash", {"command": "acme sync orders"}, lambda: None)
        ref = user.run("rm notes.txt")
        user.at("src").run("rm sub.txt")
        user.at("../side").run("rm w.txt")
        logged = json.loads(user.sh("shall log --json"))

        installer(ROOT)

        assert user.sh("shall --version") != old
        assert [
            {key: row[key] for key in logged[0]} for row in json.loads(user.sh("shall log --json"))
        ] == logged
        for where, command, decision in [
            (".", "acme sync users", "allow"),
            ("src", "acme sync orders", "allow"),
            (".", "acme sync teams", "ask"),
            (".", "git push origin release", "ask"),
            (".", "make deploy", "ask"),
            ("src", "make ship", "ask"),
        ]:
            reason = (there := user.at(where)).propose(command)
            assert (there.decision, "could not" in reason) == (decision, False), command
        assert "ACME_TOKEN" in json.loads(user.sh("shall config list --json"))["secrets"]
        checks = [c for c in json.loads(user.sh("shall doctor --json || true")) if "Claude" in c["name"]]
        assert [(c["status"], "out of date" in c["detail"]) for c in checks[:2]] == [
            ("ok", False),
            ("fault", True),
        ]

        user.sh(f"echo later > later.txt; shall undo {ref} --yes")
        assert user.sh("cat notes.txt later.txt") == "draft\nlater"
        assert user.at("../side").sh("shall undo --yes >/dev/null; cat w.txt") == "draft"
        assert user.at("src").sh("shall rollback 0 sub.txt --yes >/dev/null; cat sub.txt") == "draft"

        # Its hook reports no file tool's end.
        path = project / "notes.txt"
        written = user.use("Write", {"file_path": str(path)}, lambda: path.write_text(uuid.uuid4().hex))
        assert user.sh(f"shall undo {written} --yes >/dev/null; cat notes.txt") == "draft"

        assert "updated" in user.sh("shall install --agent claude")
        assert "fault  Claude" not in user.sh("shall doctor || true")
    shutil.rmtree(Path(env["HOME"], ".local/state"), ignore_errors=True)
