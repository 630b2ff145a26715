"""What shall tells a shim. The shims themselves run in the real clients, in tests/integration/agents."""

import json

import pytest

from shall.service.dispatch import respond
from tests.hooks import configure, records


def tell(env, project, command, name="PreToolUse", **fields):
    call = {"session_id": "s", "tool_use_id": "1", "cwd": str(project), "tool_name": "bash"}
    payload = {"hook_event_name": name, **call, "tool_input": {"command": command}, **fields}
    return json.loads(respond(json.dumps(payload).encode(), env, agent="pi"))["decision"]


def test_each_answer_is_spelled_out(env, project):
    assert [tell(env, project, command) for command in ("ls", "touch a", "frobnicate")] == [
        "allow",
        "pass",
        "deny",
    ]
    assert tell(env, project, "frobnicate", tool_name="other") == "pass"


def test_it_asks_only_a_shim_that_can(env, project):
    assert [tell(env, project, "sudo ls", can_ask=can) for can in (True, False, "yes")] == [
        "ask",
        "deny",
        "deny",
    ]
    configure(env, 'on_deny = "block"')
    assert tell(env, project, "sudo ls", can_ask=True) == "deny"


@pytest.mark.parametrize(("name", "noted"), [("PostToolUse", (True, None)), ("Rejected", (None, "rejected"))])
def test_the_persons_answer_is_noted(env, project, name, noted):
    tell(env, project, "frobnicate", can_ask=True)
    tell(env, project, "frobnicate", name)
    assert [(record["executed"], record["outcome"]) for record in records(env)] == [noted]
