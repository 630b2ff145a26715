"""What the Python client alone does: reading arguments, and choosing the socket's folder."""

import os
import shlex
import sys

import pytest

from shall.service import client
from tests.hooks import before, read_answer, run_hook


@pytest.mark.parametrize("arguments", ["--agent nobody", "--agent", "--verbose"])
def test_a_bad_argument_is_an_ask(env, project, arguments):
    command = f"{shlex.quote(sys.executable)} -m shall hook {arguments}"
    decision, reason = read_answer(run_hook(before("claude", project, "ls"), env, command))
    assert decision == "ask" and "--agent" in reason


def folder_for(**variables):
    folder = client.socket_folder({os.fsencode(k): os.fsencode(v) for k, v in variables.items()})
    return os.fsdecode(folder)


def test_the_socket_folder_is_private_and_falls_back(served):
    short = served["XDG_RUNTIME_DIR"]
    assert folder_for(XDG_RUNTIME_DIR=short, HOME=short) == f"{short}/shall"
    assert os.stat(f"{short}/shall").st_mode & 0o777 == 0o700
    in_home = f"{short}/.local/state/shall/run"
    assert folder_for(XDG_RUNTIME_DIR="relative", HOME=short) == in_home
    os.chmod(f"{short}/shall", 0o777)
    assert folder_for(XDG_RUNTIME_DIR=short, HOME=short) == in_home
    os.rmdir(f"{short}/shall")
    os.symlink(in_home, f"{short}/shall")
    assert folder_for(XDG_RUNTIME_DIR=short, HOME=short) == in_home


@pytest.mark.parametrize("home", ["/dev/null", "/" + "long" * 30])
def test_an_unusable_home_leaves_the_temp_folder(home):
    assert folder_for(HOME=home) == f"/tmp/shall-{os.getuid()}"


def test_another_users_folder_is_not_used(served, monkeypatch):
    real = os.lstat

    def foreign(path):
        status = real(path)
        return os.stat_result((*status[:4], status.st_uid + 1, *status[5:]))

    monkeypatch.setattr(client.posix, "lstat", foreign)
    assert client.socket_folder({b"XDG_RUNTIME_DIR": served["XDG_RUNTIME_DIR"].encode()}) is None
