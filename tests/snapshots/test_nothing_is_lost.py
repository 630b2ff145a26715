"""Random work, damage, undos and kills. Whatever was there before a restore can be had after it.

The destructive commands are a fixed list, with relative paths, run in a scratch repository.
"""

import functools
import itertools
import json
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from shall import snapshots
from shall.cli import app
from shall.service.dispatch import respond
from shall.snapshots import timeline
from shall.snapshots.store import digest_of, opened
from shall.snapshots.trees import changes_at
from shall.snapshots.upkeep.retention import tidy
from tests import hooks
from tests.snapshots.agent import REPOSITORY, Agent, rows_in
from tests.snapshots.trees import assert_sound, configure, scope_of

SEEDS = range(int(os.environ.get("UNDO_SEEDS", "8")))
FILES = ["README.md", "src/app.py", "src/new.py", "notes.txt", "docs/a.md", ".env"]
WORK = [
    "mkdir -p src docs; echo {n} >> {file}",
    "mkdir -p src docs; echo {n} >> {file}",
    "sed -i '1i {n}' {file}",
    "git add -A",
    "git add -A; git commit -qm {n}",
    "git switch -qc b{n}",
    "git switch -q main",
    "git stash -qu",
    "git tag t{n}",
    "git gc -q",
    "cd ../side; echo {n} >> theirs.txt; git add .; git commit -qm {n}; echo {n} >> theirs.txt",
]
DAMAGE = [
    "rm -f {file}",
    "rm -rf src",
    "echo {n} > {file}",
    "mv README.md {file}",
    "rm -f app.db app.db-wal app.db-shm",
    "git reset -q --hard",
    "git reset -q --hard HEAD~",
    "git checkout -q -- .",
    "git checkout -qf main",
    "git clean -qfdx",
    "git stash clear",
    "git commit -q --amend -m {n}",
    "git branch -qD {branch}",
    "git reflog expire --expire=now --all; git gc -q --prune=now",
    "rm -f ../side/theirs.txt",
]
pytestmark = pytest.mark.skipif(not shutil.which("bwrap"), reason="generated commands run only in bubblewrap")


class Confined(Agent):
    """Asks the gate in this process, and runs commands where nothing but the scratch folder is writable."""

    def send(self, event):
        return hooks.read_answer(respond(json.dumps(event).encode(), self.env))

    def sh(self, script):
        tree = str(self.folder.parent)
        jail = ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "--dev", "/dev", "--bind", tree, tree]
        done = subprocess.run(
            [*jail, "bash", "-c", script], cwd=self.folder, env=self.env, capture_output=True, text=True
        )
        self.status = done.returncode
        return (done.stdout + done.stderr).strip()


def shall(arguments, *, dies_at=None):
    """In a child, which may be killed just before its nth change to the disk."""
    if (child := os.fork()) == 0:
        changes = itertools.count(1)

        def dying(original, *given, **options):
            if options and next(changes) == dies_at:
                os.kill(os.getpid(), signal.SIGKILL)
            return original(*given, **options)

        for name in "rename", "unlink", "rmdir", "mkdir":
            setattr(os, name, functools.partial(dying, getattr(os, name)))
        try:
            app.run([*arguments, "--yes"])
        except SystemExit as exit:
            sys.stdout.flush()
            os._exit(exit.code)
        except BaseException:
            sys.excepthook(*sys.exc_info())
        os._exit(99)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def add_row(database):
    """Leaves the row in the log, as a killed program does."""
    if (child := os.fork()) == 0:
        connection = sqlite3.connect(database, isolation_level=None)
        connection.executescript("PRAGMA journal_mode = WAL; CREATE TABLE IF NOT EXISTS t (x)")
        connection.execute("INSERT INTO t VALUES (randomblob(3000))")
        os._exit(0)
    os.waitpid(child, 0)


def on_disk(tree):
    files = (path for path in tree.rglob("*") if path.is_file() and "shall-restoring" not in path.name)
    return {digest_of(path.read_bytes()): path for path in files if not path.name.endswith("-shm")}


def contents(agent):
    files = (path for path in agent.folder.parent.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path: path.read_bytes() for path in files if "shall-restoring" not in path.name}


def all_commits(agent):
    return set(agent.sh("git rev-list --branches --tags HEAD; git stash list --format=%H").split())


def in_ways_back(project):
    with opened(scope_of(project)) as store:
        pinned = [
            each.trees for each in timeline.all_snapshots(store) if each.number in timeline.pinned(store)
        ]
        return {
            new.digest
            for trees in pinned
            for top in trees.entries
            for _, _, new in changes_at(store, "", None, top)
        }


def check_soundness(agent):
    problems = agent.sh("git fsck --full --no-dangling && git status -s >/dev/null")
    assert agent.status == 0 and "error" not in problems, problems
    if agent.has("app.db"):
        with tempfile.TemporaryDirectory() as copy:
            for path in agent.folder.glob("app.db*"):
                shutil.copy(path, copy)
            assert rows_in(Path(copy, "app.db"))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("seed", SEEDS)
def test_no_restore_loses_anything(project, env, monkeypatch, seed):
    chance, refs = random.Random(seed), []
    folder = project / "tree/main"
    folder.mkdir(parents=True)
    monkeypatch.chdir(folder)
    monkeypatch.setattr(snapshots, "keep_watch", lambda settings: None)
    configure(keep=3)
    agent = Confined(env, folder)
    agent.sh(REPOSITORY + "git worktree add -q -b side ../side" * (seed % 2))
    assert agent.status == 0
    for turn in range(30):
        branch = chance.choice(agent.sh("git branch --format='%(refname:short)'").split())
        words = {"n": f"{seed}-{turn}", "file": chance.choice(FILES), "branch": branch}
        kind = chance.choices(["work", "row", "damage", "restore"], [9, 1, 6, 4])[0]
        if kind == "work":
            print("work:", command := chance.choice(WORK).format(**words), flush=True)
            agent.sh("set -e; " + command)
        elif kind == "row":
            add_row(folder / "app.db")
        elif kind == "damage":
            command = chance.choice(DAMAGE).format(**words)
            agent.sh(WORK[0].format(**words) + "; git add -A" * chance.randrange(2))
            files, commits, reported = contents(agent), all_commits(agent), chance.random() < 0.85
            refs.append(agent.run(command, reported=reported))
            print("damage:", refs[-1], command, flush=True)
            if reported and chance.random() < 0.4:
                check_restore(
                    agent, ["undo", refs[-1]], chance.choice([None, chance.randint(1, 6)]), repeat=True
                )
                assert files.items() <= contents(agent).items()
                assert commits <= all_commits(agent)
        elif refs and scope_of(folder).database.exists():
            with opened(scope_of(folder)) as store:
                number = chance.choice([each.number for each in timeline.snapshots(store)])
            arguments = chance.choice(
                [["undo", chance.choice(refs[-3:])]] * 3 + [["undo"], ["rollback", str(number)]]
            )
            check_restore(
                agent, arguments, chance.choice([None, chance.randint(1, 8)]), chance.random() < 0.7
            )
    assert_sound(folder)


def check_restore(agent, arguments, dies_at, repeat):
    print("restore:", arguments, dies_at, flush=True)
    there = on_disk(agent.folder.parent)
    theirs = agent.sh("cd ../side && git log --format=%H")
    commits = set(agent.sh("git rev-list --branches --tags").split())
    status = shall(arguments, dies_at=dies_at)
    assert status in (0, 1, 2, -signal.SIGKILL)
    check_soundness(agent)
    if status == -signal.SIGKILL and repeat:
        assert shall(arguments) in (0, 1, 2)
        check_soundness(agent)
    tidy(scope_of(agent.folder))
    lost = there.keys() - on_disk(agent.folder.parent).keys() - in_ways_back(agent.folder)
    assert [there[digest] for digest in lost] == []
    assert agent.sh("cd ../side && git log --format=%H") == theirs
    if arguments[0] == "undo" and arguments[1:]:
        assert commits <= set(agent.sh("git rev-list --all --reflog").split())
