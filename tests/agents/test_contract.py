"""What every agent in the registry must do, whatever its formats."""

import json
import subprocess
from pathlib import Path

import pytest

from shall import agents
from shall.agents import AGENTS
from shall.agents.agent import Event, Moment
from shall.core.calls import Shell, Verdict
from shall.service import client, control
from shall.service.dispatch import respond
from tests import hooks
from tests.verdicts import assess

pytestmark = pytest.mark.parametrize("agent", AGENTS.values(), ids=AGENTS)
STOPS = ("ask", "deny")


def payload(agent, project, command):
    return json.dumps(agent.trial_event(command, str(project))).encode()


def decision(answer):
    return hooks.read_answer(answer)[0]


def installed(agent, env, command=None):
    agent.hook_file(agent.hook_path(env)).installing(command or control.hook_command(agent.name)).save()
    return agent.hook_file(agent.hook_path(env))


def test_it_reads_its_own_event(agent, project, env):
    event = Event(agent.trial_event("ls -l", str(project)), env)
    assert (agents.sender(agent, event), agent.moment_of(event)) == (agent, Moment.BEFORE)
    caller = agent.caller_of(event)
    assert (caller.cwd, caller.origin.agent, agent.action_of(event)) == (
        str(project),
        agent.name,
        Shell("ls -l"),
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
    assert tuple(AGENTS) == client.AGENTS
    assert decision(client.last_resort(agent.name, payload(agent, project, "ls"), "broken")) in STOPS


def test_its_hook_answers_as_installed(agent, project, env):
    gate = installed(agent, env).gate_command()
    assert decision(hooks.run_hook(payload(agent, project, "sudo ls"), env, gate)) in STOPS
    assert decision(hooks.run_hook(payload(agent, project, "ls"), env, gate)) not in STOPS


def test_a_hook_that_cannot_start_stops_the_call(agent, project, env):
    gate = installed(agent, env, f"/gone/python /gone/shall/service --agent {agent.name}").gate_command()
    run = subprocess.run(["sh", "-c", gate], input=payload(agent, project, "ls"), capture_output=True)
    assert decision(run.stdout) in STOPS


def test_installing_twice_changes_nothing_and_uninstalling_removes_it(agent, env):
    file = installed(agent, env)
    command = control.hook_command(agent.name)
    assert (file.has_ours, file.is_current(command), file.installing(command)) == (True, True, None)
    file.uninstalling().save()
    assert not agent.hook_file(file.path).has_ours


@pytest.mark.parametrize("moved", [False, True])
def test_its_hook_and_secrets_are_protected(agent, project, env, moved):
    variables = {"HOME": env["HOME"]} | ({agent.footprint.variable: str(project / "moved")} if moved else {})
    for path in agent.hook_path(variables), agent.hook_path(variables, project):
        stops = assess(f"echo x > {path}", project, project, **variables).stops
        assert [finding.kind for finding in stops] == ["self.change"]
    for secret in agent.footprint.secrets.split():
        assert assess(f"cat {Path(env['HOME'], secret)}", project, project, **variables).stops
