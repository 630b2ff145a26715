"""Making, reading and damaging projects."""

import os
import stat
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from shall.cli import app
from shall.config import Folders, load_settings, replace_file
from shall.snapshots import Risk, calls, protect, timeline
from shall.snapshots.saving.capture import capture
from shall.snapshots.scope import Scope
from shall.snapshots.store import digest_of, opened
from shall.snapshots.trees import gaps

REPOSITORY = Path(__file__).parents[2]


def write(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def read(root):
    """Everything that a snapshot promises to keep."""
    found = {"": stat.S_IMODE(root.lstat().st_mode)}
    for folder, folders, files in os.walk(root):
        for path in (Path(folder, name) for name in folders + files):
            mode = path.lstat().st_mode
            content = os.readlink(path) if stat.S_ISLNK(mode) else stat.S_ISREG(mode) and path.read_bytes()
            found[str(path.relative_to(root))] = (mode, content)
    return found


def configure(**values):
    lines = ["[snapshot]", *(f"{key} = {str(value).lower()}" for key, value in values.items())]
    replace_file(Folders.of(os.environ).config_file, "\n".join(lines).encode())


def settings_of(project):
    return load_settings(os.environ, project)


def scope_of(project):
    return Scope.of(settings_of(project), project)


def save(project, trigger="manual"):
    scope = scope_of(project)
    scope.prepare()
    with opened(scope, create=True) as store:
        return timeline.record(store, capture(store), trigger)[0]


def before(project, command, *paths, destructive=True):
    """What the gate does ahead of a command. As in the sandbox, a folder is saved whole without a `.git`."""
    absolute = [str(project / path) for path in paths]
    risk = Risk(command, "rm", absolute, destructive, sweeping=not paths, sandboxed=True)
    return protect(settings_of(project), risk)


def listed(project):
    if not scope_of(project).database.exists():
        return []
    with opened(scope_of(project)) as store:
        return timeline.snapshots(store)


def unsaved_in(project, snapshot):
    with opened(scope_of(project)) as store:
        return dict(gaps(store, snapshot.trees))


def damage(project, content):
    with opened(scope_of(project)) as store:
        changed = store.connection.execute(
            "UPDATE objects SET data = (SELECT data FROM objects WHERE digest != :it) WHERE digest = :it",
            {"it": digest_of(content)},
        )
        assert changed.rowcount == 1


def assert_sound(project):
    """SQLite finds no fault, and all that any snapshot names can be read back."""
    with opened(scope_of(project)) as store:
        assert store.connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        states = [snapshot.trees for snapshot in timeline.all_snapshots(store)]
        states += [each for call in calls.all_calls(store) for each in (call.before, call.after) if each]
        pending = [entry for trees in states for entry in trees.entries]
        for entry in pending:
            if entry.has_listing:
                pending.extend(store.listing(entry).values())
            elif entry.saved:
                assert sum(map(len, store.chunks(entry))) == entry.size


def settle():
    """Lets new files become old enough for their stamps to be trusted."""
    time.sleep(0.05)


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


@dataclass
class Result:
    status: int
    out: str
    err: str


def run_cli(capsys, *arguments):
    capsys.readouterr()
    try:
        app.run([str(argument) for argument in arguments])
    except SystemExit as exit:
        return Result(exit.code, *capsys.readouterr())
    raise AssertionError("the CLI always exits")


def shall_process(*arguments, prelude=""):
    """The real program, after `prelude` has arranged some mishap in it."""
    code = f"{prelude}\nfrom shall.__main__ import main; main()"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.PIPE}
    return subprocess.Popen(
        [sys.executable, "-c", code, *arguments],
        text=True,
        env=os.environ | {"PYTHONPATH": str(REPOSITORY)},
        **pipes,
    )
