"""Starting, streams, signals, terminals and ports."""

import contextlib
import fcntl
import os
import select
import signal
import struct
import subprocess
import termios
import time
from pathlib import Path

import pytest

from tests.integration.clients import MODULES
from tests.integration.sandbox.stage import SHALL, UID


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


class Screen:
    """`shall run` on a terminal of the test's."""

    def __init__(self, stage, script="", command=()):
        self.near, self.far = os.openpty()
        stage.callback(os.close, self.near)
        stage.callback(os.close, self.far)
        self.resize(24, 80)
        self.mode = termios.tcgetattr(self.far)
        self.shown = ""
        take = "import fcntl, os, sys, termios; fcntl.ioctl(0, termios.TIOCSCTTY)\n"
        take += "os.execv(sys.argv[1], sys.argv[1:])"
        command = command or [*SHALL, "run", "--", "bash", "-c", script]
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), self.far)
        self.process = stage.start(SHALL[0], "-c", take, *command, **streams)

    def resize(self, rows, columns):
        fcntl.ioctl(self.near, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def expect(self, text):
        """What was shown before it."""
        while text not in self.shown:
            assert select.select([self.near], [], [], 60)[0], self.shown
            self.shown += os.read(self.near, 4096).decode(errors="replace")
        before, _, self.shown = self.shown.partition(text)
        return before

    def type(self, keys):
        os.write(self.near, keys.encode())


def processes_of(stage):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            said = (process / "environ").read_bytes() + (process / "cmdline").read_bytes()
            if os.fsencode(stage.runtime) in said:
                found.append((process / "cmdline").read_bytes())
    return found


def test_runs_unprivileged_and_passes_on_stdin_and_the_status(stage):
    assert UID != 0
    assert stage.inside("id -u; cat; exit 7", stdin="piped", status=7) == f"{UID}\npiped"


def test_a_signal_is_reported_as_a_shell_would(stage):
    stage.inside("kill -USR1 $$", status=128 + signal.SIGUSR1)


def test_a_closed_pipe_ends_a_writer_quietly(stage):
    assert stage.inside("yes | head -1") == "y\n"


def test_a_missing_command_is_named(stage):
    assert "cannot run 'frobnicate'" in stage.shall("run", "--", "frobnicate", status=127)


def test_a_named_folder_is_all_that_the_command_gets(stage):
    stage.commit()
    stage.sh("mkdir part")
    assert stage.shall("run", "part", "--", "ls", "-A", "..") == "part\n"


def test_the_home_lasts_between_runs(stage):
    stage.inside("echo kept > ~/note")
    assert stage.inside("cat ~/note") == "kept\n"
    assert not (stage.home / "note").exists()


def test_an_agent_installed_under_the_home_folder_is_found_and_starts(stage):
    node = ".nvm/versions/node/v1"
    stage.write(f"{node}/lib/node_modules/agent/cli.js", "#!/usr/bin/env fakenode\n", 0o755)
    stage.write(f"{node}/lib/greeting", "started")
    stage.write(f"{node}/etc/npmrc", "token")
    stage.write(f"{node}/bin/fakenode", f'#!/bin/sh\ncd ~/{node}; cat lib/greeting; ls; echo "$2"\n', 0o755)
    stage.write(".local/share/notes", "private")
    stage.sh(f"mkdir ~/.local/bin; ln -s ~/{node}/lib/node_modules/agent/cli.js ~/.local/bin/claude")
    stage.env["PATH"] = f"{stage.home}/.local/bin:{stage.home}/{node}/bin:/usr/bin:/bin"
    assert stage.shall("run") == "startedbin\nlib\n--dangerously-skip-permissions\n"
    assert stage.inside("ls ~/.local") == "bin\n"


def test_a_projects_virtualenv_finds_its_python_under_the_home_folder(stage):
    stage.write(".local/share/uv/python/3.12.1/bin/python3", "#!/bin/sh\necho python\n", 0o755)
    stage.write(".local/share/uv/python/3.12.1/lib/python3.12/os.py", "")
    stage.sh("ln -s 3.12.1 ~/.local/share/uv/python/3.12; mkdir -p .venv/bin")
    stage.sh("ln -s ~/.local/share/uv/python/3.12/bin/python3 .venv/bin/python")
    for _ in range(2):
        assert stage.inside(".venv/bin/python") == "python\n"


def test_it_never_runs_unconfined(stage):
    stage.write(
        "bin/bwrap", "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1", 0o755
    )
    stage.env["PATH"] = f"{stage.home}/bin:{stage.env['PATH']}"
    output = stage.inside("touch ran", status=2)
    assert "no sandbox can be made" in output
    assert "user namespaces" in output
    assert not (stage.project / "ran").exists()


def test_programs_in_the_project_never_run_outside(stage):
    for name in ("bwrap", "git", "rm"):
        stage.write(f"code/app/bin/{name}", f"#!/bin/sh\n: > '{stage.folder}/escaped'", 0o755)
    stage.env["PATH"] = f"{stage.project}/bin:bin:{stage.env['PATH']}"
    stage.inside("true")
    assert not (stage.folder / "escaped").exists()


def test_the_terminal_has_its_size_resizes_and_ctrl_c(stage):
    script = "trap 'stty size' WINCH; trap 'echo caught; exit 9' INT; "
    script += "stty size </dev/tty; while :; do sleep .1; done"
    screen = Screen(stage, script)
    screen.expect("24 80")
    screen.resize(50, 132)
    screen.expect("50 132")
    screen.type("\x03")
    screen.expect("caught")
    assert screen.process.wait(30) == 9
    assert termios.tcgetattr(screen.far) == screen.mode


def test_a_program_that_stops_itself_on_ctrl_z_is_woken(stage):
    screen = Screen(stage, "stty raw; echo ready; head -c1; kill -STOP $$; echo awake")
    screen.expect("ready")
    screen.type("\x1a")
    screen.expect("awake")


def test_claude_code_reaches_its_prompt_with_no_dialog(stage):
    stage.env["ANTHROPIC_API_KEY"] = "real-secret-4f1c9a7e"
    stage.configure("[network]\nallow = []")
    claude = next(MODULES.glob("@anthropic-ai/claude-code-linux-*/claude"))
    stage.env["PATH"] += f":{claude.parent}"
    Screen(stage, "exec claude --dangerously-skip-permissions").expect("shift+tab")


def test_the_users_terminal_is_not_the_one_inside(stage):
    screen = Screen(stage, 'read -p "name? " name; echo "$name" $(stat -Lc %t:%T /dev/stdin) end')
    screen.expect("name? ")
    screen.type("zoe\r")
    screen.expect("\nzoe ")
    until(lambda: screen.process.poll() is not None)
    device = os.fstat(screen.far).st_rdev
    rest = screen.shown + (os.read(screen.near, 4096).decode() if "end" not in screen.shown else "")
    assert rest.split()[0] != f"{os.major(device):x}:{os.minor(device):x}"


@pytest.mark.parametrize(("answer", "expected"), [("y\r", "has hunter2-hunter2"), ("\r", "did not allow")])
def test_an_intercepted_program_asks_on_the_terminal(stage, answer, expected):
    stage.write("bin/tool", '#!/bin/sh\necho "has $TOOL_TOKEN"', 0o755)
    stage.env |= {"PATH": f"{stage.home}/bin:{stage.env['PATH']}", "TOOL_TOKEN": "hunter2-hunter2"}
    stage.configure('[commands]\nintercept = ["git", "tool"]\nsecrets = { tool = "TOOL_TOKEN" }')
    screen = Screen(stage, "echo y | tool go")
    screen.expect("wants to run `tool go`")
    screen.expect("[y/N]")
    screen.type(answer)
    screen.expect(expected)


def test_an_intercepted_program_gets_one_secret_and_needs_a_rule_when_nobody_is_there(stage):
    stage.write("bin/tool", '#!/bin/sh\necho "$TOOL_TOKEN $OTHER_TOKEN $(cat)"; touch ~/left; exit 4', 0o755)
    stage.env |= {"PATH": f"{stage.home}/bin:{stage.env['PATH']}", "TOOL_TOKEN": "one", "OTHER_TOKEN": "two"}
    stage.configure(
        '[commands]\nintercept = ["tool"]\nsecrets = { tool = "TOOL_TOKEN" }\n'
        '[[rules]]\ncommand = "tool status"\nlevel = "allow"'
    )
    output = stage.inside('echo in | tool status || echo $?; tool other || ls ~; echo "$TOOL_TOKEN"')
    assert output.splitlines()[:2] == ["one shall-dummy-other-token-0 in", "4"]
    assert "`tool other` needs a person" in output
    assert output.splitlines()[-3:] == ["bin", "code", "shall-dummy-tool-token-0"]


def test_the_audit_offers_to_restore(stage):
    stage.commit()
    screen = Screen(stage, "echo ../elsewhere > .git/commondir; echo 'echo hi' > .envrc")
    screen.expect(".envrc")
    screen.expect(".git/commondir")
    screen.expect("[Y/n]")
    screen.type("\r")
    screen.expect("restored")
    assert screen.process.wait(30) == 0
    assert stage.sh("git status --short") == ""


def test_sigterm_reaches_the_command(stage):
    script = "trap 'exit 5' TERM; echo up; while :; do sleep .1; done"
    process = stage.start(*SHALL, "run", "--", "sh", "-c", script, stdout=subprocess.PIPE)
    process.stdout.readline()
    process.terminate()
    assert process.wait(30) == 5


def test_a_killed_run_leaves_no_process_or_socket_and_is_audited_later(stage):
    port = stage.serve_ssh()
    stage.configure(f'[network]\nssh_hosts = ["localhost:{port}"]')
    script = f"echo : > .envrc; setsid sleep 600 & ssh -p {port} localhost 'echo up; sleep 20'"
    process = stage.start(
        *SHALL, "run", "--publish", "3000", "--", "sh", "-c", script, stdout=subprocess.PIPE
    )
    assert process.stdout.readline() == b"up\n"
    assert list(stage.runtime.rglob("*.sock"))
    assert any(b"BatchMode" in command for command in processes_of(stage))
    process.kill()
    until(lambda: all(b"sshd" in command for command in processes_of(stage)), 10)
    assert list(stage.runtime.iterdir()) == []
    assert "new     .envrc" in stage.inside("true")


def test_a_published_port_shows_a_server_inside(stage):
    stage.write("code/app/index.html", "hello")
    server = [os.path.realpath(SHALL[0]), "-m", "http.server", "-b", "127.0.0.1", "3000"]
    stage.start(*SHALL, "run", "--publish", "8080:3000", "--", *server, stderr=subprocess.DEVNULL)

    def fetch():
        with stage.socket() as client, contextlib.suppress(OSError):
            client.connect(("127.0.0.1", 8080))
            client.sendall(b"GET / HTTP/1.0\r\n\r\n")
            return client.makefile("rb").read()

    assert until(fetch).endswith(b"hello")


def test_only_a_named_local_port_is_open(stage):
    named, other = stage.serve(), stage.serve()
    stage.shall("config", "set", "network.local_ports", str(named.port))
    script = f"curl -s {named.url}; curl -s {other.url} || echo $?; curl -s --noproxy '' {other.url}"
    assert stage.inside(script).startswith("ok7\nshall: localhost is not a public address")
    assert other.seen == []
    (log,) = stage.home.glob(".local/state/shall/sandbox/*/network.jsonl")
    assert f"localhost:{other.port}" in log.read_text()
