import json
import subprocess
import sys
from pathlib import Path

import pytest

from shall.service.dispatch import respond
from tests.fake_providers import FakeGemini
from tests.hooks import before, configure, event, read_answer, records


def ask(env, project, command, **fields):
    return read_answer(respond(before("claude", project, command, **fields), env))


def test_an_allow_has_the_exact_format(env, project):
    answer = json.loads(respond(before("claude", project, "ls"), env))
    assert answer["hookSpecificOutput"].pop("permissionDecisionReason")
    assert answer == {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}}


def test_a_deny_is_an_ask_that_cannot_be_taken_for_a_plain_one(env, project):
    plain, dangerous = ask(env, project, "gh pr merge 1"), ask(env, project, "sudo ls")
    assert (plain[0], dangerous[0]) == ("ask", "ask")
    assert "WARNING" in dangerous[1] and "WARNING" not in plain[1]


def test_on_deny_block_refuses(env, project):
    configure(env, 'on_deny = "block"')
    assert ask(env, project, "sudo ls")[0] == "deny"
    assert ask(env, project, "gh pr merge 1")[0] == "ask"


def test_only_an_unattended_agent_is_told_what_to_do_instead(env, project):
    attended = ask(env | {"CLAUDE_CODE_SESSION_ATTENDED": "1"}, project, "frobnicate --x")
    unattended = ask(env | {"CLAUDE_CODE_SESSION_ATTENDED": "0"}, project, "frobnicate --x")
    assert attended[0] == unattended[0] == "ask"
    assert (
        unattended[1].startswith(attended[1].partition(" A yes ")[0] + "\n") and "the user" in unattended[1]
    )


@pytest.mark.parametrize("mode", ["auto", "plan"])
def test_the_clients_own_check_is_skipped_only_for_what_is_vouched_for(env, project, mode):
    with FakeGemini("allow") as gemini:
        env |= gemini.env
        assert ask(env, project, "ls", permission_mode=mode)[0] == "allow"
        assert ask(env, project, "touch notes", permission_mode=mode)[0] is None
        assert ask(env, project, "frobnicate --x", permission_mode=mode)[0] is None
        assert ask(env, project, "frobnicate --x")[0] == "allow"
        assert ask(env, project, "gh pr merge 1", permission_mode=mode)[0] == "ask"


def test_leaving_the_clients_sandbox_is_left_to_the_client(env, project):
    tool_input = {"command": "touch notes", "dangerouslyDisableSandbox": True}
    assert ask(env, project, None, tool_input=tool_input)[0] is None
    assert ask(env, project, "touch notes")[0] == "allow"


def test_monitor_commands_are_judged(env, project):
    assert (
        read_answer(respond(event("claude-PreToolUse-Monitor", project, "frobnicate --x"), env))[0] == "ask"
    )


def test_a_monitor_of_a_websocket_gets_silence(env, project):
    assert (
        ask(env, project, None, tool_name="Monitor", tool_input={"ws": {"url": "ws://localhost"}})[0] is None
    )


@pytest.mark.parametrize("name", ["PreToolUse-Agent", "PermissionRequest-own-prompt", "SessionStart", "Stop"])
def test_other_tools_and_events_get_silence_and_no_record(env, project, name):
    assert respond(event(f"claude-{name}", project), env) == b""
    assert records(env) == []


@pytest.mark.parametrize("after", ["PostToolUse", "PostToolUseFailure"])
def test_an_approved_command_is_learned_whatever_its_exit_status(env, project, after):
    with FakeGemini("ask") as gemini:
        env |= gemini.env
        assert ask(env, project, "frobnicate --first", tool_use_id="t1")[0] == "ask"
        assert records(env)[0]["executed"] is None
        assert respond(event(f"claude-{after}", project, "frobnicate --first", tool_use_id="t1"), env) == b""
        assert records(env)[0]["executed"] is True
        ask(env, project, "frobnicate --second", tool_use_id="t2")
        assert "frobnicate --first" in gemini.prompts[-1]


def test_an_approved_deny_is_not_learned(env, project):
    with FakeGemini("ask") as gemini:
        env |= gemini.env
        ask(env, project, "sudo frobnicate --first", tool_use_id="t1")
        respond(event("claude-PostToolUse", project, "sudo frobnicate --first", tool_use_id="t1"), env)
        ask(env, project, "frobnicate --second", tool_use_id="t2")
        assert "--first" not in gemini.prompts[-1]


@pytest.mark.parametrize("name", ["__SHALL_ACTIVE", "SHALL_ACTIVE", "SHALL_ATTENDED"])
def test_no_variable_switches_the_gate_off(env, project, name):
    assert ask(env | {name: "1"}, project, "frobnicate --x")[0] == "ask"


def test_a_history_that_cannot_be_written_changes_no_verdict(env, project):
    (project / "file").touch()
    env |= {"SHALL_HISTORY": str(project / "file/history.jsonl")}
    assert [ask(env, project, command)[0] for command in ("ls", "frobnicate --x")] == ["allow", "ask"]


def test_a_reason_cannot_drive_the_terminal(env, project):
    decision, reason = ask(env, project, "frobnicate '\x1b[2J\u202e\ud800'")
    assert decision == "ask" and reason.isprintable()


def test_a_skills_command_is_refused_since_nobody_is_asked_there(env, project):
    assert respond(event("claude-PreSkillShellCommand", project, "ls"), env) == b""
    answer = respond(event("claude-PreSkillShellCommand", project, "gh pr merge 1"), env)
    assert json.loads(answer)["hookSpecificOutput"]["hookEventName"] == "PreSkillShellCommand"
    assert read_answer(answer)[0] == "deny" and "shall approve" in read_answer(answer)[1]


@pytest.mark.parametrize("name", ["mcp", "WebFetch"])
def test_a_harmless_call_of_another_tool_gets_silence_and_never_an_allow(env, project, name):
    assert respond(event(f"claude-PreToolUse-{name}", project), env) == b""


def test_the_plugin_registers_what_install_does():
    script = Path(__file__).parents[2] / "scripts/plugin.py"
    run = subprocess.run([sys.executable, script, "--check"], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
