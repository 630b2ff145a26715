import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import shall
from shall.service import client, control, resident
from tests.fake_providers import FakeGemini
from tests.hooks import (
    before,
    is_alive,
    read_answer,
    records,
    registered,
    resident_pid,
    run_hook,
    run_shall,
    wait_until,
)


def ask(env, project, command="frobnicate --x", hook=None, **fields):
    return read_answer(run_hook(before("claude", project, command, **fields), env, hook))


def held(gemini):
    """Makes the next model call wait. Returns the events that say it has begun, and let it end."""
    begun, release = threading.Event(), threading.Event()
    gemini.script(lambda prompt: (begun.set(), release.wait(30), "allow")[-1])
    return begun, release


def test_32_first_calls_share_one_process_and_lose_no_record(served, project, each_client):
    with ThreadPoolExecutor(32) as pool:
        answers = list(
            pool.map(lambda n: ask(served, project, f"frobnicate {n}", tool_use_id=f"t{n}"), range(32))
        )
    assert all(f"`frobnicate {n}`" in reason for n, (_, reason) in enumerate(answers))
    assert {record["id"] for record in records(served)} == {f"t{n}" for n in range(32)}
    [process] = control.running(served)
    assert process.calls == 32


def test_each_call_brings_its_own_variables_and_folder(served, project, each_client):
    first = served | {"SHALL_HISTORY": str(project / "first.jsonl")}
    ask(first, project)
    (project / "sub").mkdir()
    run_hook(b'{"tool_name": "Bash", "tool_input": {"command": "ls"}}', served, cwd=project / "sub")
    assert [record["command"] for record in records(first)] == ["frobnicate --x"]
    assert [record["cwd"] for record in records(served)] == [str(project / "sub")]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_it_keeps_nothing_of_its_first_caller(served, project):
    with open(project / "inherited", "w") as file:
        env = served | {"A_SECRET": "hunter2"}
        subprocess.run(registered(), shell=True, env=env, input=b"", pass_fds=[file.fileno()], check=True)
    pid = resident_pid(served)
    assert b"hunter2" not in Path(f"/proc/{pid}/environ").read_bytes()
    assert os.readlink(f"/proc/{pid}/cwd") == "/"
    assert not any("inherited" in os.path.realpath(link) for link in Path(f"/proc/{pid}/fd").iterdir())
    assert os.getsid(pid) == pid


def test_a_slow_model_call_holds_up_no_other_and_outlasts_a_stop(served, project):
    with FakeGemini("ask") as gemini, ThreadPoolExecutor() as pool:
        env = served | gemini.env
        begun, release = held(gemini)
        slow = pool.submit(ask, env, project)
        assert begun.wait(30)
        assert ask(env, project, "frobnicate --y")[0] == "ask"
        [process] = control.stop(env)
        assert not slow.done()
        release.set()
        assert slow.result()[0] == "allow"
    wait_until(lambda: not is_alive(process.pid))


def test_a_kill_in_mid_call_still_ends_in_a_verdict(served, project, each_client):
    with FakeGemini("allow") as gemini, ThreadPoolExecutor() as pool:
        begun, release = held(gemini)
        run_hook(b"", served)
        call = pool.submit(ask, served | gemini.env, project)
        assert begun.wait(30)
        os.kill(killed := resident_pid(served), signal.SIGKILL)
        assert call.result()[0] == "allow"
        release.set()
    assert resident_pid(served) != killed


def test_a_hung_process_is_replaced_and_decides_nothing_when_it_wakes(served, project, each_client):
    run_hook(b"", served)
    os.kill(hung := resident_pid(served), signal.SIGSTOP)
    try:
        impatient = registered().replace("client.main", "client.GREETING_SECONDS = 0.2; client.main")
        assert "frobnicate" in ask(served, project, hook=impatient)[1]
        run_hook(b"", served)
        assert resident_pid(served) != hung
    finally:
        os.kill(hung, signal.SIGCONT)
        os.kill(hung, signal.SIGTERM)
    wait_until(lambda: not is_alive(hung))
    assert len(records(served)) == len(control.running(served)) == 1


def test_an_upgrade_replaces_it_at_the_next_call(served, project, each_client):
    original, copy = Path(shall.__file__).parent, project.parent / "site/shall"
    shutil.copytree(original, copy)
    hook = registered().replace(str(original), str(copy))
    run_hook(b"", served, hook)
    old = resident_pid(served)
    (copy / "__init__.py").write_text((original / "__init__.py").read_text() + '__version__ = "99"\n')
    assert "empty" in read_answer(run_hook(b"", served, hook))[1]
    assert [process.version for process in control.running(served)] == ["99"]
    wait_until(lambda: not is_alive(old))


def test_it_exits_when_idle(served, monkeypatch):
    monkeypatch.setattr(resident, "IDLE_SECONDS", 0.05)
    monkeypatch.setattr(resident, "TICK_SECONDS", 0.01)
    monkeypatch.setattr(resident.gc, "freeze", lambda: None)
    path = f"{served['XDG_RUNTIME_DIR']}/idle.sock"
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(path)
        listener.listen()
        resident.Resident(listener).run()
    assert not os.path.exists(path)


def test_if_it_cannot_start_the_client_decides(served, project):
    run_hook(b"", served)
    [process] = control.stop(served)
    os.mkdir(process.socket)
    assert "frobnicate" in ask(served, project)[1]
    assert len(records(served)) == 1


def test_status_and_stop(served):
    assert run_shall(served, "service", "status").stdout.startswith("Not running")
    run_hook(b"", served)
    [process] = json.loads(run_shall(served, "service", "status", "--json").stdout)
    assert (process["version"], process["calls"]) == (shall.__version__, 1)
    assert os.stat(process["socket"]).st_mode & 0o777 == 0o600
    assert run_shall(served, "service", "stop").stdout == f"Stopped pid {process['pid']}.\n"
    wait_until(lambda: not is_alive(process["pid"]))
    with pytest.raises(FileNotFoundError):
        client.connect(process["socket"])
