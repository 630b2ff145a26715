"""Whatever goes wrong before a command, the answer stops it and says why. After one, it is silence."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from shall.agents import AGENTS
from shall.service import client, dispatch
from shall.service.dispatch import respond
from tests.hooks import before, configure, event, read_answer

pytestmark = pytest.mark.usefixtures("no_snapshots")

STOP = {"claude": "ask", "codex": "deny", "gemini": "deny"}


@pytest.mark.parametrize("agent", STOP)
@pytest.mark.parametrize(
    ("payload", "cause"),
    [
        (b"", "empty"),
        (b" \n", "empty"),
        (b"{not json", "not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        (b'{"tool_input": {"command": "\xff"}}', "not UTF-8"),
        (b"[]", "not a JSON object"),
        (b'{"cwd": "/"}', "names no tool"),
        (b"{}", "no working folder"),
    ],
    ids=range(8),
)
def test_unreadable_events(env, agent, payload, cause):
    env.pop("PWD", None)
    decision, reason = read_answer(respond(payload, env, agent=agent))
    assert decision == STOP[agent] and cause in reason


@pytest.mark.parametrize("agent", STOP)
@pytest.mark.parametrize("tool_input", [None, "ls", {}, {"command": None}, {"command": ["ls"]}])
def test_a_shell_call_with_no_command(env, project, agent, tool_input):
    decision, reason = read_answer(respond(before(agent, project, tool_input=tool_input), env, agent=agent))
    assert decision == STOP[agent] and "tool_input" in reason


@pytest.mark.parametrize("agent", STOP)
def test_a_broken_config(env, project, agent):
    configure(env, "provider = ")
    decision, reason = read_answer(respond(before(agent, project, "ls"), env, agent=agent))
    assert decision == STOP[agent] and "config.toml" in reason


@pytest.mark.parametrize("agent", STOP)
def test_a_crash(env, project, agent, monkeypatch):
    monkeypatch.setattr(dispatch, "decide", lambda *_, **__: 1 / 0)
    decision, reason = read_answer(respond(before(agent, project, "ls"), env, agent=agent))
    assert decision == STOP[agent] and "ZeroDivisionError" in reason


@pytest.mark.parametrize("name", ["claude-Stop", "claude-PostToolUse", "codex-Stop", "gemini-AfterTool"])
def test_a_damaged_event_that_gates_nothing_gets_silence(env, project, name):
    damaged, agent = event(name, project)[:-1], name.partition("-")[0]
    assert respond(damaged, env, agent=agent) == client.last_resort(agent, damaged, "cause") == b""


def test_a_command_cannot_pose_as_another_event(env, project):
    damaged = before("claude", project, 'x "hook_event_name": "Stop"', more={"hook_event_name": "Stop"})[:-1]
    assert read_answer(respond(damaged, env))[0] == "ask"
    assert read_answer(client.last_resort("claude", damaged, "cause"))[0] == "ask"


def test_past_the_size_limit_only_assessed_tools_are_asked_about(env, project):
    padding = "x" * client.MAX_PAYLOAD
    decision, reason = read_answer(respond(before("claude", project, "ls", padding=padding), env))
    assert decision == "ask" and "16 MB" in reason
    assert respond(event("claude-PreToolUse-Agent", project, padding=padding), env) == b""
    assert respond(event("claude-PostToolUse", project, padding=padding), env) == b""


@pytest.mark.parametrize("registered_for", AGENTS)
@pytest.mark.parametrize("sender", ["codex", "gemini"])
def test_a_hook_copied_to_another_agent_answers_in_the_senders_format(env, project, sender, registered_for):
    payload = before(sender, project, "frobnicate --x")
    for answer in (
        respond(payload, env, agent=registered_for),
        client.last_resort(registered_for, payload, ""),
    ):
        assert read_answer(answer)[0] == "deny"
        assert ("decision" in json.loads(answer)) == (sender == "gemini")


def test_a_byte_order_mark_changes_nothing(env, project):
    payload = before("claude", project, "frobnicate --x")
    assert respond(b"\xef\xbb\xbf" + payload + b"\r\n", env) == respond(payload, env)


ODD = st.none() | st.booleans() | st.integers() | st.text(max_size=5) | st.just([]) | st.just({"a": 1})
KEYS = ["cwd", "session_id", "transcript_path", "tool_use_id", "permission_mode", "agent_id", "tool_input"]


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(agent=st.sampled_from(list(STOP)), fields=st.dictionaries(st.sampled_from(KEYS), ODD, max_size=3))
def test_no_odd_field_lets_a_command_through(env, project, agent, fields):
    payload = json.dumps(json.loads(before(agent, project, "gh pr merge 1")) | fields).encode()
    assert read_answer(respond(payload, env, agent=agent))[0] == STOP[agent]
