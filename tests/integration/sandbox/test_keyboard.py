"""`shall run` typed at a real shell, which shares the keyboard with it, and with a pager."""

import shlex
import termios

import pytest

from tests.integration.sandbox.stage import SHALL
from tests.integration.sandbox.test_running import Screen, until

RUN = shlex.join([*SHALL, "run", "--"])


@pytest.fixture
def shell(stage):
    # dash does not mend the terminal's mode, as bash would.
    stage.env["PS1"] = "ready> "
    screen = Screen(stage, command=["/bin/sh", "-i"])
    screen.expect("ready> ")
    return screen


def test_a_pager_gets_its_keys_and_the_echo_comes_back(shell, stage):
    shell.type(f"{RUN} sh -c 'seq 100; until test -e done; do sleep .1; done' | less\r")
    shell.expect("23\r\n")
    shell.type(" ")
    shell.expect("46\r\n")
    shell.type("q")
    until(lambda: termios.tcgetattr(shell.far) == shell.mode)
    (stage.project / "done").touch()
    shell.expect("ready> ")
    assert termios.tcgetattr(shell.far) == shell.mode


@pytest.mark.parametrize("command", ["sleep 1", "node -e 'setTimeout(() => console.log(1), 1000)'"])
def test_lines_typed_ahead_reach_the_shell(shell, command):
    shell.type(f"{RUN} {command}\recho $((6 * 7))\r")
    shell.expect("42")


@pytest.mark.parametrize(
    "reader",
    [
        "bash -c 'read line; echo \"<$line>\"'",
        "bash -c 'read -t 60 line; echo \"<$line>\"'",
        "node -e 'process.stdin.once(`data`, (d) => { console.log(`<${d}`.trim() + `>`); process.exit() })'",
    ],
)
def test_a_command_gets_the_one_line_that_it_reads_with_one_echo(shell, reader):
    shell.type(f"{RUN} {reader}\rzoë\recho $((6 * 7))\r")
    assert shell.expect("<zoë>").count("zoë") == 1
    shell.expect("42")


def test_ctrl_d_ends_the_input(shell):
    shell.type(f"{RUN} wc -l\rone\rtwo\r\x04")
    shell.expect("2\r\nready> ")


def test_a_password_is_not_shown_even_in_a_pipeline(shell):
    shell.type(f"{RUN} bash -c 'read -sp \"$((6 * 7))? \" word; echo ${{#word}} long' | cat\r")
    shell.expect("42? ")
    shell.type("hunter2\r")
    assert "hunter2" not in shell.expect("7 long")
    shell.expect("ready> ")
    assert termios.tcgetattr(shell.far) == shell.mode


def test_a_terminals_reply_does_not_reach_the_shell(shell):
    shell.type(f"{RUN} sh -c 'printf \"\\033[21t\"; sleep 1'\r")
    shell.expect("\x1b[21t")
    shell.type("echo $((6 * 7))\r")
    shell.expect("ready> ")
    shell.type("echo $((7 * 7))\r")
    assert "42" not in shell.expect("49")


def test_ctrl_z_suspends_a_command_that_has_not_taken_the_keyboard(shell, stage):
    shell.type(f"{RUN} sh -c 'echo $((6 * 7)); until test -e done; do sleep .1; done; echo $((7 * 7))'\r")
    shell.expect("42")
    shell.type("\x1a")
    shell.expect("Stopped")
    (stage.project / "done").touch()
    shell.type("fg\r")
    shell.expect("49")
