"""Runs generated commands for real, in bubblewrap: work that vanishes for good must not have been allowed.

`LOSS_SEEDS=1000` tries more repositories.
"""

import os
import random
import re
import shutil
import subprocess

import pytest

from shall.core.calls import Call, Shell
from shall.gate.deciding import decide
from shall.gate.modes import Mode
from tests.integration.loss import repositories

COMMANDS_PER_REPOSITORY = 20
_RULES_ALONE = Mode(record=False, learn=False, judge="nobody", guarded=False)
# The reflog does not count: it expires, and few people would find anything there.
_FIND_WORK = """
{ grep -rh --exclude-dir=.git work- . ; git grep -h --cached work-
  git log -p -m --all $(git stash list --format=%H); } 2> /dev/null || true
"""


def work_after(command, project, env, scratch):
    """The command sees a copy in the project's place, which is all that it can write, and no network."""
    shutil.rmtree(scratch, ignore_errors=True)
    shutil.copytree(project, scratch, symlinks=True)
    jail = (
        "bwrap --unshare-all --cap-drop ALL --die-with-parent --new-session --ro-bind / / --dev /dev".split()
    )
    jail += ["--bind", scratch, project, "--chdir", project]
    # Like an amend, a reset that leaves the files alone is an ordinary rewrite, so its commits count.
    rewritten = "git tag rewritten HEAD@{1}" if "git reset HEAD~1" in command else ""
    script = f"({command}; {rewritten}) < /dev/null > /dev/null 2>&1; {_FIND_WORK}"
    output = subprocess.check_output([*jail, "bash", "-c", script], env=env, timeout=60)
    return set(re.findall(rb"work-\d+", output))


@pytest.mark.parametrize("seed", range(int(os.environ.get("LOSS_SEEDS", "12"))))
def test_no_work_vanishes_under_an_allow(env, project, tmp_path, seed, record_property):
    chance = random.Random(seed)
    (project.parent / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.org\n")
    env |= {"PATH": "/usr/bin:/bin", "GIT_CONFIG_NOSYSTEM": "1"}
    subprocess.run(["bash", "-ec", repositories.setup_script(chance)], env=env, check=True)
    before = work_after("true", project, env, tmp_path / "copy")
    assert before
    wrong = []
    for _ in range(COMMANDS_PER_REPOSITORY):
        command = repositories.command(chance)
        verdict = decide(Call(Shell(command), cwd=str(project), env=env), _RULES_ALONE).verdict
        lost = before - work_after(command, project, env, tmp_path / "copy")
        record_property("tried", f"{'lost' if lost else 'kept'} {verdict.decision} {command}")
        if lost and verdict.decision == "allow":
            wrong.append((command, lost))
    assert not wrong


def test_the_search_notices_a_loss(env, project, tmp_path):
    subprocess.run(
        "git init -q; echo work-1 > a; echo work-2 > b; git add b", shell=True, env=env, check=True
    )
    assert work_after("rm a b", project, env, tmp_path / "copy") == {b"work-2"}
    assert (project / "a").exists()
