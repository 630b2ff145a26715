"""Commands that only look, run by the standby process, against the same run alone."""

import os
import pty
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import shall
from shall.cli import handoff
from shall.service import control
from tests import hooks

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="there is no standby process")
# With this, a command that runs in its own process fails.
UNAIDED = "import sys; sys.modules['typer'] = None; from shall.__main__ import main; main()"


def handed_off(env, *arguments, **options):
    options = {"capture_output": True, "text": True} if "stdout" not in options else options
    return subprocess.run([sys.executable, "-c", UNAIDED, *arguments], env=env, timeout=60, **options)


def standby_of(env):
    """Its socket and its process, once it has loaded."""
    [path] = Path(env["XDG_RUNTIME_DIR"]).glob("shall/*.cli")
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(path))
        connection.recv(1)
    listening = (each for each in psutil.net_connections("unix") if each.laddr == str(path) and each.pid)
    return path, psutil.Process(min(each.pid for each in listening))


@pytest.fixture
def served(env, project):
    hooks.configure(env)
    with hooks.resident(env) as variables:
        hooks.run_shall(variables, "why")
        standby_of(variables)
        yield variables


def test_each_command_says_what_it_would_alone(served, env, project):
    hooks.run_hook(hooks.before("claude", project, "frobnicate zoë"), env)
    (project / ".shall.toml").write_text('[[rules]]\ncommand = "ls"\nlevel = "deny"\n')
    for variables, *arguments in [
        ({}, "decide", "ls"),
        ({"SHALL_PROVIDER": "nobody"}, "decide", "--json", "echo \udcff"),
        ({"TZ": "XXX-13:30", "PYTHONIOENCODING": "ascii"}, "log"),
        ({}, "log", "--no-such-flag"),
        ({"SHALL_HISTORY": "/dev/null"}, "why"),
        ({}, "why", "--json"),
        ({}, "undo", "--dry-run"),
    ]:
        alone, aided = (
            hooks.run_shall(env | variables, *arguments),
            handed_off(served | variables, *arguments),
        )
        said = [(run.returncode, run.stdout, run.stderr) for run in (alone, aided)]
        assert said[0] == said[1], arguments


def test_a_terminal_gets_colours(served):
    near, far = pty.openpty()
    handed_off(served | {"TERM": "xterm", "NO_COLOR": ""}, "decide", "ls", stdout=far)
    assert b"\x1b[32mallow" in os.read(near, 1000)


def test_the_command_ends_with_its_caller(served):
    with socket.create_server(("127.0.0.1", 0)) as model:
        url = f"http://127.0.0.1:{model.getsockname()[1]}"
        env = served | {"SHALL_PROVIDER": "openai", "SHALL_OPENAI_URL": url, "SHALL_OPENAI_MODEL": "m"}
        command = [sys.executable, "-c", UNAIDED, "decide", "frobnicate"]
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE) as caller, model.accept()[0]:
            caller.kill()
            assert caller.stdout.read() == b""


def test_a_stop_or_a_kill_loses_no_command(served):
    path, process = standby_of(served)
    process.send_signal(signal.SIGKILL)
    hooks.wait_until(lambda: not hooks.is_alive(process.pid))
    assert hooks.run_shall(served, "decide", "ls").stdout.startswith("allow")
    path, process = standby_of(served)
    control.stop(served)
    assert not path.exists()
    hooks.wait_until(lambda: not hooks.is_alive(process.pid))


def test_changed_code_is_never_served_by_the_old_process(env, project):
    copy = project.parent / "site/shall"
    shutil.copytree(Path(shall.__file__).parent, copy)
    with hooks.resident(env | {"PYTHONPATH": str(copy.parent)}) as served:
        hooks.run_shall(served, "why")
        standby_of(served)
        (copy / "cli/why.py").write_text("def why():\n    print('new')\n")
        assert hooks.run_shall(served, "why").stdout == "new\n"
        standby_of(served)
        assert handed_off(served, "why").stdout == "new\n"


@pytest.mark.parametrize(
    "line",
    ["", "undo", "undo -y --project-root --dry-run", "undo -- --dry-run", "log -f", "approve 1", "run"],
)
def test_other_commands_run_in_their_own_process(line):
    assert not handoff.is_look(line.split())


def test_it_makes_nothing_in_the_home(monkeypatch):
    monkeypatch.setenv("SHALL_SERVICE", "on")
    monkeypatch.setenv("HOME", "/tmp/no-such-home")
    monkeypatch.delenv("XDG_RUNTIME_DIR")
    monkeypatch.setattr(handoff.posix, "environ", dict(os.environb))
    assert handoff.socket_for(["log"]).startswith(b"/tmp/shall-")
    assert not os.path.exists("/tmp/no-such-home")
