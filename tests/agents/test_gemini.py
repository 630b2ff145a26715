import json
import os
import pty
import shlex
import subprocess
import sys

import pytest

from shall.agents.gemini import presence
from shall.service.dispatch import respond
from tests.hooks import before, event, read_answer, records


def ask(env, project, command):
    return json.loads(respond(before("gemini", project, command), env, agent="gemini"))


def test_an_allow(env, project):
    assert ask(env, project, "ls") == {"decision": "allow"}


def test_the_person_sees_the_reason_of_an_ask(env, project):
    answer = ask(env | {"SHALL_ATTENDED": "1"}, project, "frobnicate --x")
    assert answer["decision"] == "ask" and "frobnicate" in answer["systemMessage"]


def test_with_nobody_there_an_ask_is_a_refusal(env, project):
    answer = ask(env, project, "frobnicate --x")
    assert answer["decision"] == "deny" and f"shall approve {records(env)[0]['ref']}" in answer["reason"]


def test_the_commands_own_folder_counts_but_is_not_the_project(env, project):
    respond(event("gemini-BeforeTool-dir_path", project), env, agent="gemini")
    assert [(r["cwd"], r["project"]) for r in records(env)] == [(str(project / "sub"), str(project))]


def test_a_call_with_no_id_is_marked_as_run(env, project):
    ask(env | {"SHALL_ATTENDED": "1"}, project, "frobnicate --x")
    answer = respond(event("gemini-AfterTool", project, "frobnicate --x"), env, agent="gemini")
    assert read_answer(answer)[0] is None
    assert records(env)[0]["executed"] is True


@pytest.mark.parametrize(
    ("arguments", "terminal", "variables", "attended"),
    [
        (["--yolo"], True, {}, True),
        (["-i", "go on"], True, {}, True),
        (["-p", "go"], True, {}, False),
        (["-yp", "go"], True, {}, False),
        (["--prompt=go"], True, {}, False),
        (["--yolo"], False, {}, False),
        (["--yolo"], True, {"CI": "true"}, False),
    ],
)
@pytest.mark.skipif(sys.platform != "linux", reason="the stand-in has no controlling terminal for ps to see")
def test_presence_is_read_from_the_clients_process(project, arguments, terminal, variables, attended):
    # A stand-in that starts a child through a shell, as the client starts its hook.
    code = "import os; print(os.getpid(), flush=True); input()"
    child = f"{shlex.join([sys.executable, '-c', code])} <in >out || true"
    (project / "gemini").write_text(f'/bin/sh -c "{child}"; true')
    os.mkfifo("in"), os.mkfifo("out")
    near, far = pty.openpty()
    stdin = far if terminal else subprocess.DEVNULL
    with (
        subprocess.Popen(["/bin/sh", project / "gemini", *arguments], stdin=stdin, stdout=far),
        open("in", "w") as release,
        open("out") as output,
    ):
        found = presence.is_attended({"SHALL_HOOK_PID": output.readline(), **variables})
        print(file=release)
    os.close(near), os.close(far)
    assert found == attended
