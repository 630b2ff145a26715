"""Each client's own path to a resident process that is there, with a stand-in at its socket."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import pytest

from shall.service import client, control
from shall.service.server import serve_connection
from tests.hooks import before, read_answer, records, registered, run_hook

pytestmark = pytest.mark.usefixtures("each_client")
MEGABYTE = 2**20


def echo(payload, env, *, agent):
    return json.dumps([agent, env, len(payload), payload[-5:].decode()]).encode()


@pytest.fixture
def impostor(served):
    """Takes the socket of the resident process for these variables, and attends it with `attend`."""
    with contextlib.ExitStack() as stack:

        def start(attend=lambda connection: serve_connection(connection, echo), env=served):
            variables = {os.fsencode(name): os.fsencode(value) for name, value in env.items()}
            path = os.fsdecode(client.socket_folder(variables) + b"/" + client.socket_name(variables))
            listener = stack.enter_context(socket.create_server(path, family=socket.AF_UNIX))
            stack.callback(os.unlink, path)
            stack.callback(listener.shutdown, socket.SHUT_RDWR)

            def accept():
                with contextlib.suppress(OSError):
                    while True:
                        threading.Thread(target=attend, args=[listener.accept()[0]], daemon=True).start()

            threading.Thread(target=accept, daemon=True).start()
            return Path(path)

        yield start


def unaided(agent="claude"):
    """The hook, which if native has no Python client to fall back on."""
    command = control.hook_command(agent)
    return command.replace("client.main(sys.argv[2:])", "pass") if control.has_native() else command


def test_the_agent_the_variables_and_the_folder_arrive(served, project, impostor):
    env = served | {"HTTPS_PROXY": "http://localhost:1", "ODD": "a=b\n\udcff %s%n", "EMPTY": ""}
    impostor(env=env)
    shell = f"echo $$; exec env PWD=/forged SHALL_HOOK_PID=1 {unaided('codex@project')}"
    pid, _, answer = run_hook(b"{}", env, shell, cwd=project).partition(b"\n")
    agent, seen, _, payload = json.loads(answer)
    assert (agent, payload) == ("codex@project", "{}")
    assert seen.items() >= (env | {"PWD": str(project), "SHALL_HOOK_PID": pid.decode()}).items() - {
        ("_", env.get("_"))
    }


@pytest.mark.parametrize("size", [0, 65537, MEGABYTE - 2, MEGABYTE - 1, MEGABYTE, 3 * MEGABYTE])
def test_an_event_of_any_size_arrives_whole(served, impostor, size):
    impostor()
    payload = (b"0123456" * size)[:size]
    assert json.loads(run_hook(payload, served))[2:] == [size, payload[-5:].decode()]


@pytest.mark.parametrize("size", [0, 70_000, 2 * MEGABYTE])
def test_an_answer_of_any_size_arrives_whole(served, impostor, size):
    impostor(lambda connection: serve_connection(connection, lambda *_, agent: b"x" * size))
    assert run_hook(b"{}", served) == b"x" * size


def test_more_variables_than_the_native_client_holds_arrive(served, impostor):
    impostor()
    large = {f"LARGE_{number}": "x" * 100_000 for number in range(11)}
    assert json.loads(run_hook(b"{}", served | large))[1].items() >= large.items()


@pytest.mark.parametrize("reply", [b"", b"+", b'+{"hookSpecificOutput": {}}', b"{}\0", b"\0"])
def test_a_reply_that_is_not_whole_is_not_passed_on(served, project, impostor, reply):
    def attend(connection):
        with connection, contextlib.suppress(OSError):
            connection.sendall(reply)
            connection.makefile("rb").read()

    impostor(attend if reply else socket.socket.close)
    decision, reason = read_answer(run_hook(before("claude", project, "frobnicate --x"), served))
    assert decision == "ask" and "frobnicate" in reason
    assert len(records(served)) == 1


def test_the_time_limit_holds_across_both_clients(served, project, impostor, each_client):
    each_client("-DANSWER_SECONDS=2")
    calls = []
    impostor(lambda connection: (calls.append(connection), connection.sendall(b"+")))
    command = registered().replace("client.main", "client.TIME_LIMIT = 3; client.main")
    decision, reason = read_answer(run_hook(before("claude", project, "ls"), served, command))
    assert (decision, len(calls)) == ("ask", 1) and "within 3 s" in reason


def test_an_event_that_comes_in_pieces_is_waited_for(served, impostor):
    impostor()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(unaided(), shell=True, env=served, bufsize=0, **pipes) as hook:
        hook.stdin.write(b"abc")
        time.sleep(1.2)
        assert json.loads(hook.communicate(b"de")[0])[2:] == [5, "abcde"]


@pytest.mark.parametrize(
    "before_it",
    [
        "ulimit -Sn 99;",
        "NO_PROXY=example.test",
        "SHALL_SERVICE=OFF",
        "bwrap --dev-bind / /",
        "setpriv --no-new-privs",
    ],
)
def test_a_caller_that_differs_is_not_served_by_it(served, project, impostor, before_it):
    if before_it.startswith(("bwrap", "setpriv")) and not shutil.which(before_it.split()[0]):
        pytest.skip("it is not installed")
    path = impostor()
    answer = run_hook(before("claude", project, "frobnicate"), served, f"{before_it} {registered()}")
    assert "frobnicate" in read_answer(answer)[1]
    for other in set(path.parent.glob("*.sock")) - {path}:
        client.exchange(client.connect(str(other)), ":stop", {}, b"")


def test_a_folder_that_others_can_write_is_not_used(served, project, impostor):
    with tempfile.TemporaryDirectory(dir="/tmp") as state:
        env = served | {"XDG_STATE_HOME": state}
        impostor().parent.chmod(0o777)
        assert "frobnicate" in read_answer(run_hook(before("claude", project, "frobnicate"), env))[1]
        assert len(control.stop(env)) == 1


@pytest.mark.parametrize("runtime", ["", "relative", "/dev/null/run", "/" + "long" * 30])
@pytest.mark.parametrize("variable", ["HOME", "XDG_STATE_HOME"])
def test_it_is_found_in_the_state_folder(served, impostor, variable, runtime):
    folder = served["XDG_RUNTIME_DIR"]
    env = served | {"XDG_RUNTIME_DIR": runtime, variable: folder}
    assert impostor(env=env).is_relative_to(folder)
    assert json.loads(run_hook(b"{}", env, unaided()))[0] == "claude"


def test_the_line_of_the_last_release_reaches_the_same_process(served):
    launch = "import sys; sys.path.append(sys.argv[1]); import client; client.main(sys.argv[2:])"
    released = f"{sys.executable} -I -S -c '{launch}' {os.path.dirname(client.__file__)} --agent claude"
    for command in (released, unaided(), released):
        assert "empty" in read_answer(run_hook(b"", served, command))[1]
    assert [process.calls for process in control.running(served)] == [3]
