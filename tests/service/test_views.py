"""Facts must come from what the caller can see, so another view of the machine gets another process."""

import shlex
import shutil
import sys

import pytest

from shall.service import control
from tests.hooks import before, read_answer, registered, run_hook

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="namespaces and /proc are Linux's")


def ask(env, project, command, prefix=""):
    hook = f"{prefix} /bin/sh -c {shlex.quote(registered())}"
    return read_answer(run_hook(before("claude", project, command), env, hook))


@pytest.mark.skipif(not shutil.which("bwrap"), reason="it needs bubblewrap")
def test_a_caller_with_other_mounts_is_judged_by_its_own_files(served, project, no_snapshots, tmp_path):
    (tmp_path / "go.sh").write_text("git push --force origin main\n")
    (tmp_path / ".shall.toml").write_text('rules = [{command = "ls ...", level = "ask"}]\n')
    (project / "go.sh").write_text("true\n")
    inside = f"bwrap --dev-bind / / --bind {tmp_path} {project}"
    assert [ask(served, project, each)[0] for each in ("sh go.sh", "ls")] == ["allow", "allow"]
    assert "main" in ask(served, project, "sh go.sh", inside)[1]
    assert ask(served, project, "ls", inside)[0] == "ask"
    assert ask(served, project, "sh go.sh")[0] == "allow"


def test_a_callers_limits_do_not_bind_the_others(served, project, no_snapshots):
    assert ask(served, project, "ls", "ulimit -n 200;")[0] == "allow"
    assert ask(served, project, "ls")[0] == "allow"
    assert ask(served, project, "ls")[0] == "allow"
    assert sorted(process.calls for process in control.running(served)) == [1, 2]
