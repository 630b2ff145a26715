"""What every agent in the registry must do, whatever its formats."""

import json
import subprocess
from pathlib import Path

import pytest

from shall import agents
from shall.agents import AGENTS
from shall.agents.agent import Event, Moment
from shall.core.calls import Verdict, unchecked
from shall.core.errors import ShallError
from shall.service import client, control, dispatch
from shall.service.dispatch import respond
from tests import hooks
from tests.verdicts import assess

pytestmark = pytest.mark.parametrize("agent", AGENTS.values(), ids=AGENTS)
STOPS = ("ask", "deny")


def payload(agent, project, command):
    return json.dumps(agent.trial_event(command, str(project))).encode()


def decision(answer):
    return hooks.read_answer(answer)[0]


def shape(answer):
    """An answer's keys and decisions, without its sentences."""
    flat = answer | answer.get("hookSpecificOutput", {})
    return {key: value if " " not in str(value) else ... for key, value in flat.items()}


def installed(agent, env, command=None):
    agent.hook_file(agent.hook_path(env)).installing(command or control.hook_command(agent.name)).save()
    return agent.hook_file(agent.hook_path(env))


def test_it_reads_its_own_event(agent, project, env):
    sender, event = agents.read(agent, Event(agent.trial_event("ls -l", str(project)), env))
    assert (sender, agent.moment_of(event)) == (agent, Moment.BEFORE)
    caller = agent.caller_of(event)
    assert (caller.cwd, caller.origin.agent, agent.action_of(event).text) == (
        str(project),
        agent.name,
        "ls -l",
    )


def test_a_read_goes_on_and_harm_stops_and_both_are_logged(agent, project, env):
    answers = [
        decision(respond(payload(agent, project, c), env, agent=agent.name))
        for c in ("ls", "frob", "sudo ls")
    ]
    assert [answer in STOPS for answer in answers] == [False, True, True]
    assert [record["agent"] for record in hooks.records(env)] == [agent.name] * 3


def test_a_blocked_call_is_refused_with_its_reason_as_text(agent, env):
    verdict = Verdict("x", "deny", "deny", "rules", "because \x1b[2J", blocked=True)
    answer, reason = hooks.read_answer(json.dumps(agent.answer(verdict, Event({}, env))))
    assert (answer, "because" in reason, "\x1b" in reason) == ("deny", True, False)


@pytest.mark.parametrize(
    "damage", [lambda text: text[:-9], lambda text: b"", lambda text: b"[]", lambda text: b"\xff" + text]
)
def test_an_event_that_cannot_be_read_stops_the_call(agent, project, env, damage):
    assert decision(respond(damage(payload(agent, project, "ls")), env, agent=agent.name)) in STOPS


def test_the_thin_client_knows_it_and_can_stop_a_call_alone(agent, project):
    assert list(AGENTS) == list(client.AGENTS)
    for event in (event for event, moment in agent.events.items() if moment is Moment.BEFORE):
        fields = agent.trial_event("ls", str(project))
        fields = {key: event if value == agent.gate_event else value for key, value in fields.items()}
        alone = json.loads(client.last_resort(agent.name, json.dumps(fields).encode(), "broken"))
        usual = agent.answer(unchecked("broken"), agent.translated(Event(fields, {})))
        assert decision(json.dumps(alone)) in STOPS and shape(alone).items() >= shape(usual).items()


def test_alone_the_thin_client_answers_no_other_event(agent, project):
    for event in (event for event, moment in agent.events.items() if moment is not Moment.BEFORE):
        fields = agent.trial_event("ls", str(project))
        fields = {key: event if value == agent.gate_event else value for key, value in fields.items()}
        assert client.last_resort(agent.name, json.dumps(fields).encode(), "broken") == b""


def test_a_tools_arguments_cannot_pose_as_another_agents_event(agent, project):
    fields = agent.trial_event("ls", str(project))
    posing = {"cursor_version": "1", "turn_id": "1", "event": "Stop", "hook_event_name": "Stop"}
    plain, odd = (json.dumps(fields | {"tool_input": given}).encode() for given in ({}, posing))
    for end in None, -1:
        assert client.last_resort(agent.name, odd[:end], "x") == client.last_resort(agent.name, plain, "x")


def test_a_crash_or_a_broken_config_stops_the_call(agent, project, env, monkeypatch):
    hooks.configure(env, "provider = ")
    assert decision(respond(payload(agent, project, "ls"), env, agent=agent.name)) in STOPS
    monkeypatch.setattr(dispatch, "decide", lambda *_: 1 / 0)
    answer, reason = hooks.read_answer(respond(payload(agent, project, "ls"), env, agent=agent.name))
    assert answer in STOPS and "ZeroDivisionError" in reason


def test_no_tool_with_odd_arguments_is_taken_for_harmless(agent, project, env):
    for tool in agent.tools:
        event = Event({"cwd": str(project), "tool_name": tool, "tool_input": 7}, env)
        with pytest.raises(ShallError, match="tool_input"):
            agent.action_of(event)


def test_its_hook_answers_as_installed(agent, project, env):
    gate = installed(agent, env).gate_command()
    assert decision(hooks.run_hook(payload(agent, project, "sudo ls"), env, gate)) in STOPS
    assert decision(hooks.run_hook(payload(agent, project, "ls"), env, gate)) not in STOPS


def test_a_hook_that_cannot_start_stops_the_call(agent, project, env):
    gate = installed(agent, env, f"/gone/python /gone/shall/service --agent {agent.name}").gate_command()
    run = subprocess.run(["sh", "-c", gate], input=payload(agent, project, "ls"), capture_output=True)
    # Where the line has no guard, the agent's own setting or our shim takes the failure for a refusal.
    assert decision(run.stdout) in STOPS if agent.guarded else run.returncode


def test_installing_twice_changes_nothing_and_uninstalling_removes_it(agent, env):
    file = installed(agent, env)
    command = control.hook_command(agent.name)
    assert (file.has_ours, file.is_current(command), file.installing(command)) == (True, True, None)
    assert (file.unseen(), file.additions()) == ([], [])
    file.uninstalling().save()
    left = [path for path in file.folder.rglob("*") if path.is_file() and path.suffix != ".bak"]
    assert [path for path in left if "shall" in f"{path.relative_to(file.folder)}{path.read_text()}"] == []


def test_a_users_edit_to_the_line_outlives_a_move(agent, env):
    installed(agent, env, f"SHALL_PROVIDER=none /old/python /old/shall/service --agent {agent.name}")
    assert (
        installed(agent, env)
        .gate_command()
        .startswith(f"SHALL_PROVIDER=none {control.hook_command(agent.name)}")
    )


def test_a_dry_run_needs_no_agent(agent, env, shall):
    files = set(Path(env["HOME"]).rglob("*"))
    assert f"--agent {agent.name}" in shall("install", "--agent", agent.name, "--dry-run")
    assert set(Path(env["HOME"]).rglob("*")) == files


@pytest.mark.parametrize("moved", [False, True])
def test_its_hook_and_secrets_are_protected(agent, project, env, moved):
    variables = {"HOME": env["HOME"]} | ({agent.footprint.variable: str(project / "moved")} if moved else {})
    for path in *agent.hook_paths(variables), *agent.hook_paths(variables, project):
        stops = assess(f"echo x > {path}", project, project, **variables).stops
        assert [finding.kind for finding in stops] == ["self.change"]
    for secret in agent.footprint.secrets.split():
        assert assess(f"cat {Path(env['HOME'], secret)}", project, project, **variables).stops
