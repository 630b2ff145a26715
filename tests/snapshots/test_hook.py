"""Real git and the real hook. Each command runs in a scratch project, as if the person had said yes."""

import shlex
import subprocess

import pytest

from shall.snapshots.upkeep.watch import watch_lock
from tests import hooks
from tests.snapshots.trees import configure, listed, read, save, scope_of, wait_for, write

IDENTITY = {f"GIT_{role}_{field}": "t" for role in ("AUTHOR", "COMMITTER") for field in ("NAME", "EMAIL")}


@pytest.fixture
def sh(project, env):
    def run(command):
        variables = env | IDENTITY | {"GIT_CONFIG_NOSYSTEM": "1", "GIT_CEILING_DIRECTORIES": env["HOME"]}
        done = subprocess.run(
            ["bash", "-ec", command], cwd=project, env=variables, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    return run


@pytest.fixture
def repository(project, sh):
    write(project, {"src/app.py": "one\r\n", ".gitignore": ".env\n*.sqlite*\n", ".gitattributes": "* text\n"})
    sh("""
        git init -q -b main --template=; git add .; git commit -qm first; git gc -q
        git switch -qc side; echo side > side.txt; git add .; git commit -qm side; git switch -q main
        echo stashed >> src/app.py; git stash -q
        echo staged > staged.txt; git add staged.txt; echo edited >> src/app.py
        echo KEY=1 > .env; chmod 600 .env; echo rows > db.sqlite; echo more > db.sqlite-wal
        mkdir empty; ln -s src/app.py link; printf 'exit\n' > run; chmod +x run
        git init -q --template= nested; echo inner > nested/file
    """)
    return project


def hook(project, env, command):
    return hooks.read_answer(hooks.run_hook(hooks.before("claude", project, command), env))


@pytest.mark.parametrize(
    "command",
    [
        "git reset --hard",
        "git clean -ffdx",
        "git stash clear",
        "git branch -D side && git reflog expire --expire=now --all && git gc -q --prune=now",
        "rm -rf .git",
        "rm -rf {project}",
    ],
)
def test_it_is_undone_byte_for_byte(repository, env, sh, shall, command):
    command = command.format(project=shlex.quote(str(repository)))
    state = read(repository)
    decision, reason = hook(repository, env, command)
    assert decision == "ask"
    assert f"`shall undo {hooks.records(env)[-1]['ref']}` can bring all of it back" in reason
    sh(command)
    assert not repository.exists() or read(repository) != state
    assert shall("undo", "--yes").status == 0
    assert read(repository) == state
    assert sh("git fsck --full --no-dangling") == ""
    assert sh("git show side:side.txt; git stash show -p").count("side") == 1


def test_a_reset_that_discards_nothing_is_nothing_to_undo(repository, env, sh, shall):
    save(repository)
    for command in "git reset --hard", "git reset --hard HEAD":
        hook(repository, env, command)
        sh(f"{command}; git status")
    assert "Undo `git reset --hard`" in shall("undo", "--yes").out
    assert (repository / "staged.txt").exists()


def test_an_allowed_deletion_can_be_undone(repository, env, sh, shall):
    sh("git add run; git -c user.name=t -c user.email=t commit -qm run")
    assert hook(repository, env, "rm run")[0] == "allow"
    sh("rm run")
    shall("undo", "--yes")
    assert (repository / "run").exists()


def test_a_read_only_command_records_nothing_but_starts_the_baseline(repository, env):
    hook(repository, env, "ls")
    wait_for(lambda: listed(repository))
    assert [snapshot.trigger for snapshot in listed(repository)] == ["baseline"]
    with watch_lock(scope_of(repository)) as lock:
        assert not lock.take(wait=0), "the hook has answered, and its watcher lives on"


def test_trust_allows_only_what_a_snapshot_covers(repository, env):
    configure(trust=True, max_file_mb=1)
    write(repository, {"src/__pycache__/app.pyc": ""})
    assert hook(repository, env, "git reset --hard")[0] == "allow"
    write(repository, {"video": bytes(2_000_000)})
    decision, reason = hook(repository, env, "git clean -fdx")
    assert decision == "ask"
    assert "cannot bring all of it back: no snapshot holds video" in reason
