"""The hook as a whole process, run through a shell as the agents run it."""

import os
import shlex
import shutil
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from shall.service import client, control
from shall.service.server import serve_connection
from tests.hooks import before, event, read_answer, records, registered, run_hook

STOP = {"claude": "ask", "codex": "deny", "gemini": "deny"}
pytestmark = pytest.mark.usefixtures("each_client")


@pytest.fixture
def listener(served):
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{served['XDG_RUNTIME_DIR']}/other.sock")
        listener.listen()
        yield listener


def only_socket(path):
    return f"{control.hook_command('claude')} --socket={shlex.quote(path)}"


def test_standard_input_may_be_a_socket(env, project):
    near, far = socket.socketpair()
    with near, far:
        near.sendall(before("claude", project, "frobnicate --x"))
        near.shutdown(socket.SHUT_WR)
        run = subprocess.run(registered(), shell=True, stdin=far, env=env, capture_output=True)
    assert "frobnicate" in read_answer(run.stdout)[1] and run.stderr == b""
    assert len(records(env)) == 1
    assert not os.listdir(env["XDG_RUNTIME_DIR"])


@pytest.mark.parametrize("service", ["on", "off"])
def test_the_project_can_shadow_no_module(served, project, service):
    for name in ("client", "_socket", "json", "site", "sitecustomize", "subprocess", "pydantic", "shall"):
        (project / f"{name}.py").write_text("open('shadowed', 'w')")
    env = served | {"SHALL_SERVICE": service, "PYTHONPATH": str(project), "PYTHONSTARTUP": "client.py"}
    assert "frobnicate" in read_answer(run_hook(before("claude", project, "frobnicate"), env))[1]
    assert not (project / "shadowed").exists()


def test_the_usual_path_imports_nothing_heavy(served, project):
    def imports(command):
        timed = command.replace(" -I ", " -X importtime -I ", 1)
        run = subprocess.run(timed, shell=True, env=served, input=b"", capture_output=True)
        return {line.rpartition("|")[2].strip() for line in run.stderr.decode().splitlines()}

    run_hook(b"", served)
    assert imports(registered()) - imports(f"{shlex.quote(sys.executable)} -I -S -c pass") <= {
        "client",
        "_socket",
    }


@pytest.mark.parametrize("agent", STOP)
@pytest.mark.parametrize("lost", [sys.executable, os.path.dirname(client.__file__)])
def test_a_missing_installation_stops_commands_and_nothing_else(env, project, agent, lost):
    command = control.hook_command(agent).replace(lost, str(project / "gone"))
    decision, reason = read_answer(run_hook(b"", env, registered(agent, command=command)))
    assert decision == STOP[agent] and "did not start" in reason
    assert run_hook(b"", env, registered(agent, "SessionStart", command)) == b""


def test_a_package_that_cannot_be_imported_is_named(served, project):
    package = project.parent / "broken/shall"
    shutil.copytree(Path(client.__file__).parent, package / "service")
    (package / "__init__.py").write_text("import a_lost_dependency")
    command = registered().replace(os.path.dirname(client.__file__), str(package / "service"))
    decision, reason = read_answer(run_hook(before("claude", project, "ls"), served, command))
    assert decision == "ask" and "a_lost_dependency" in reason


def test_an_event_past_the_limit_is_read_to_its_end(served, project):
    run_hook(b"", served)
    payload = before("claude", project, "ls", padding="x" * 2 * client.MAX_PAYLOAD)
    command = f"cat | {control.hook_command('claude')}"
    run = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command], input=payload, env=served, capture_output=True
    )
    assert run.returncode == 0 and "16 MB" in read_answer(run.stdout)[1]


def test_another_responder_gets_the_event_and_the_callers_variables(served, listener):
    def echo(payload, env, *, agent):
        return b" ".join([agent.encode(), os.fsencode(env["ODD"]), payload])

    server = threading.Thread(target=lambda: serve_connection(listener.accept()[0], echo))
    server.start()
    answer = run_hook(b"{}", served | {"ODD": "a=b\n\udcff"}, only_socket(listener.getsockname()))
    server.join()
    assert answer == b"claude a=b\n\xff {}"


def test_with_a_socket_named_there_is_no_fallback(served, project):
    command = only_socket(f"{served['XDG_RUNTIME_DIR']}/absent")
    assert read_answer(run_hook(before("claude", project, "ls"), served, command))[0] == "ask"
    assert run_hook(event("claude-Stop", project), served, command) == b""
    assert records(served) == control.running(served) == []


@pytest.mark.parametrize(("reply", "cause"), [(b"+", "within 1 s"), (b'+{"hookSpec', "ended before")])
def test_a_reply_that_hangs_or_breaks_off_is_an_ask(served, project, listener, reply, cause):
    command = only_socket(listener.getsockname()).replace("client.main", "client.TIME_LIMIT = 1; client.main")
    with subprocess.Popen(
        command, shell=True, env=served, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE
    ) as hook:
        connection, _ = listener.accept()
        with connection:
            connection.makefile("rb").read()
            connection.sendall(reply)
            if reply != b"+":
                connection.shutdown(socket.SHUT_WR)
            decision, reason = read_answer(hook.communicate()[0])
    assert decision == "ask" and cause in reason
