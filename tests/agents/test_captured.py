"""Events as the real clients sent them: who sent each, what it does, and what is learned from its end."""

import json

import pytest

from shall import agents
from shall.agents import AGENTS
from shall.agents.agent import Event
from shall.core.calls import FileAccess
from shall.service import client
from shall.service.dispatch import respond
from tests.hooks import event, read_answer, records

# Each client's events before and after a command, and before a write.
CAPTURED = {
    "copilot": ("PreToolUse-Bash", "PostToolUse-Bash", "PreToolUse-Write"),
    "qwen": ("PreToolUse-run_shell_command", "PostToolUse-run_shell_command", "PreToolUse-write_file"),
    "goose": ("PreToolUse-shell", "PostToolUse-shell", "PreToolUse-write"),
    "droid": ("PreToolUse-Execute", "PostToolUse-Execute", "PreToolUse-Create"),
    "kimi": ("PreToolUse-Bash", "PostToolUse-Bash", "PreToolUse-Write"),
    "vibe": ("pre_tool-bash", "post_tool-bash", "pre_tool-write_file"),
    "openhands": ("PreToolUse-terminal", "PostToolUse-terminal", "PreToolUse-file_editor"),
    "hermes": ("pre_tool_call-terminal", "post_tool_call-terminal", "pre_tool_call-write_file"),
}
CAN_ASK = ("copilot", "qwen")


@pytest.mark.parametrize("name", CAPTURED)
@pytest.mark.parametrize("own_hook", [True, False])
def test_a_stop_is_in_the_senders_format_whoever_the_hook_was_for(env, project, name, own_hook):
    payload = event(f"{name}-{CAPTURED[name][0]}", project, "gh pr merge 1")
    answer = respond(payload, env, agent=name if own_hook else "claude")
    assert read_answer(answer)[0] == ("ask" if name in CAN_ASK else "deny")
    [record] = records(env)
    assert record["agent"] == name and f"shall approve {record['ref']}" in read_answer(answer)[1]


@pytest.mark.parametrize("name", CAPTURED)
def test_the_end_of_a_command_is_noted(env, project, name):
    for captured in CAPTURED[name][:2]:
        assert read_answer(respond(event(f"{name}-{captured}", project), env, agent=name))[0] in (
            "allow",
            None,
        )
    assert [(record["command"], record["executed"]) for record in records(env)] == [("touch m_silent", True)]


@pytest.mark.parametrize("name", CAPTURED)
def test_a_write_carries_its_content(env, project, name):
    fields = json.loads(event(f"{name}-{CAPTURED[name][2]}", project))
    agent, translated = agents.read(AGENTS[name], Event(fields, env))
    assert agent.action_of(translated).accesses == (FileAccess("write", f"{project}/b.txt", "x"),)


@pytest.mark.parametrize("tool", ["Read", "Write", "Edit", "Grep", "apply_patch"])
def test_copilots_file_calls_through_claude_codes_hook(env, project, tool):
    assert respond(event(f"copilot-PreToolUse-{tool}", project), env, agent="claude") == b""


def test_copilots_patches_and_reads_are_checked(env, project):
    patch = event("copilot-PreToolUse-apply_patch", project).replace(b"c.txt", b"~/.bashrc")
    secret = event("copilot-PreToolUse-Read", project).replace(b"a.txt", b".env")
    assert [read_answer(respond(each, env))[0] for each in (patch, secret)] == ["ask", "ask"]


def test_copilots_own_spelling(env, project):
    native = event("copilot-native-preToolUse-bash", project)
    stopped = native.replace(b"touch m_silent", b"gh pr merge 1")
    for answer in respond(stopped, env, agent="copilot"), client.last_resort("copilot", native, "broken"):
        assert json.loads(answer)["permissionDecision"] == "ask"
    for name in ("preToolUse-bash", "sessionStart", "postToolUse-bash"):
        assert b'"ask"' not in respond(event(f"copilot-native-{name}", project), env, agent="copilot")
    assert [record["executed"] for record in records(env)] == [None, True]


def test_variables_that_another_agent_left_prove_nothing(env, project):
    env |= {"COPILOT_CLI": "1", "FACTORY_PROJECT_DIR": str(project), "QWEN_PROJECT_DIR": str(project)}
    respond(event("claude-PreToolUse", project), env)
    assert records(env)[0]["agent"] == "claude"


@pytest.mark.parametrize("key", ["timestamp", "event_type", "matcher_context"])
def test_a_key_that_claude_code_may_gain_silences_nothing(env, project, key):
    payload = event("claude-PreToolUse", project, "gh pr merge 1", **{key: "x"})
    assert read_answer(respond(payload, env))[0] == "ask"


@pytest.mark.parametrize(
    ("message", "ran"),
    [("no\nCommand failed with exit code: 2.", True), ("shall: no", None), ("another hook says no", None)],
)
def test_kimi_reports_a_refusal_as_a_failure_and_it_is_not_learned(env, project, message, ran):
    ids = {"tool_call_id": "1", "session_id": "1"}
    respond(event("kimi-PreToolUse-Bash", project, "frobnicate", **ids), env, agent="kimi")
    end = event("kimi-PostToolUseFailure-Bash", project, "frobnicate", error={"message": message}, **ids)
    respond(end, env, agent="kimi")
    assert records(env)[0]["executed"] is ran


@pytest.mark.parametrize(
    ("mode", "command", "granted"),
    [
        ("default", "touch a", True),
        ("default", "gh pr merge 1", True),
        ("auto", "ls", True),
        ("auto", "touch a", False),
        ("plan", "gh pr merge 1", False),
    ],
)
def test_qwens_routine_prompt_gives_way_to_the_gate(env, project, mode, command, granted):
    request = event("qwen-PermissionRequest-run_shell_command", project, command, permission_mode=mode)
    assert (b'"allow"' in respond(request, env, agent="qwen"), records(env)) == (granted, [])


def test_openhands_terminal_stays_where_a_command_left_it(env, project):
    def ends_in(folder):
        end = event(
            "openhands-PostToolUse-terminal", project, tool_response={"metadata": {"working_dir": folder}}
        )
        respond(end, env, agent="openhands")
        return read_answer(
            respond(event("openhands-PreToolUse-terminal", project, "echo > .zshrc"), env, agent="openhands")
        )[0]

    assert [ends_in(str(folder)) for folder in (project.parent, project)] == ["deny", None]
    assert {record["project"] for record in records(env)} == {str(project)}
