"""What `shall doctor` says about each agent."""

import json
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path

from shall.agents import AGENTS
from shall.agents.agent import Agent
from shall.agents.hook_file import HookFile
from shall.config.load import read_file
from shall.core.checks import Check
from shall.core.errors import ShallError
from shall.core.text import excerpt
from shall.service import control
from shall.service.dispatch import TRIAL_KEY, respond

# Never run: it is only what the hook is asked about.
_TRIAL_COMMAND = "sudo true"
_HOOK_TIMEOUT = 30


def check_agents(env: Mapping[str, str], project: Path | None) -> list[Check]:
    checks: list[Check] = []
    gates: list[str] = []
    for agent in AGENTS.values():
        try:
            checks.extend(_check(agent, env, project, gates))
        except ShallError as error:
            checks.append(Check(agent.title, "fault", str(error), "Mend the file: the agent may ignore it."))
    if all(check.status == "note" for check in checks):
        checks.append(
            Check("hook", "fault", "no agent has the hook, so nothing is gated", "Run `shall install`.")
        )
    elif any(check.status == "ok" for check in checks):
        checks.append(_check_client(gates, env))
    return checks


def _check_client(gates: list[str], env: Mapping[str, str]) -> Check:
    """The trial of a hook has just started the resident process, if it can start."""
    if not control.has_native():
        detail = "Python, as no C compiler was found when shall was built: each call starts an interpreter"
        return Check("client", "note", detail, "Install one, build shall again, and run `shall install`.")
    if any("shall-hook" not in gate for gate in gates):
        return Check(
            "client", "note", "Python in some hooks, though the native one is built", "Run `shall install`."
        )
    if not control.native_reaches_resident(env):
        return Check("client", "note", "Python, as the native one finds no resident process")
    return Check("client", "ok", "native")


def _check(agent: Agent, env: Mapping[str, str], project: Path | None, gates: list[str]) -> Iterator[Check]:
    users, managed = agent.hook_paths(env), agent.managed_hook_paths(env)
    paths = [*users, *(agent.hook_paths(env, project) if project else ()), *managed]
    files = [agent.hook_file(path) for path in dict.fromkeys(paths) if b"shall" in read_file(path)]
    hooked = [file for file in files if file.has_ours]
    gates += filter(None, (file.gate_command() for file in hooked))
    for file in hooked:
        if file.path in managed:
            yield from _check_managed(agent, file, env, project)
        else:
            yield from _check_file(agent, file, env, project, is_users=file.path in users)
    if extension := agent.extension(env, project):
        remedy = f"Start a new session of {agent.title}, which sets it up."
        yield _try_hook(agent, extension.command, extension.title, env, project, remedy)
    elif not hooked:
        if agent.is_present(env):
            agent.hook_file(users[0])
            remedy = f"Run `shall install --agent {agent.name}`."
            yield Check(agent.title, "note", "found, but the hook is not installed", remedy)
        return
    for file in files:
        if file.has_nushell:
            detail = f"{file.path} also runs the Nushell shall"
            yield Check(agent.title, "note", detail, "`shall install --yes` replaces it.")
    yield from agent.obstacles(hooked, env, project)
    yield from (Check(agent.title, "note", limit) for limit in agent.limits)


def _check_file(
    agent: Agent, file: HookFile, env: Mapping[str, str], project: Path | None, *, is_users: bool
) -> Iterator[Check]:
    options = f"--agent {agent.name}{'' if is_users else ' --scope project'}"
    remedy = f"Run `shall install {options}`."
    current = file.is_current(control.hook_command(agent.name, in_project=not is_users))
    edited = bool(file.additions())
    if (gate := file.gate_command()) is None:
        yield Check(agent.title, "fault", f"no hook in {file.path} gates {file.agent.shell_tool}", remedy)
        return
    # A project's file may come from anyone, so a command in it is run only if we would have written it.
    if is_users or (current and not edited):
        undo = f"Undo your edit to its line, or run `shall uninstall {options}` and install it again."
        yield _try_hook(agent, gate, str(file.path), env, project, undo if current and edited else remedy)
    elif current:
        detail = (
            f"the hook in {file.path} has been edited, and is not the one that we register, so it was not run"
        )
        yield Check(agent.title, "note", detail)
    yield from _check_reach(agent, file, remedy)
    if not current and not file.unseen():
        detail = f"the hook in {file.path} is not the one that this installation registers"
        yield Check(agent.title, "note" if is_users else "fault", detail, remedy)


def _check_managed(
    agent: Agent, file: HookFile, env: Mapping[str, str], project: Path | None
) -> Iterator[Check]:
    remedy = "Ask your administrator to register it again."
    if gate := file.gate_command():
        yield _try_hook(agent, gate, str(file.path), env, project, remedy)
    yield from _check_reach(agent, file, remedy)


def _check_reach(agent: Agent, file: HookFile, remedy: str) -> Iterator[Check]:
    if unseen := file.unseen():
        detail = f"the hook in {file.path} is out of date, and never sees {', '.join(unseen)}"
        yield Check(agent.title, "fault", detail, remedy)


def _try_hook(
    agent: Agent, gate: str, where: str, env: Mapping[str, str], project: Path | None, remedy: str
) -> Check:
    """Run the hook as the agent would, and expect the answer that the gate gives in this process."""
    cwd = project or Path("/")
    event = agent.trial_event(_TRIAL_COMMAND, str(cwd)) | {TRIAL_KEY: True}
    payload = json.dumps(event).encode()
    # A model's words vary, and the models have checks of their own.
    env = {**env, "SHALL_PROVIDER": "none", "SHALL_ATTENDED": "1"}
    command = ["/bin/sh", "-c", gate]
    try:
        run = subprocess.run(
            command, input=payload, env=env, cwd=cwd, capture_output=True, timeout=_HOOK_TIMEOUT
        )
    except subprocess.TimeoutExpired:
        return Check(agent.title, "fault", f"the hook in {where} gave no answer in time", remedy)
    if run.stdout.strip() == respond(payload, env, agent=agent.name):
        return Check(agent.title, "ok", f"the hook in {where} answers")
    said = (run.stderr.strip().rpartition(b"\n")[2] or run.stdout.strip()).decode(errors="replace")
    return Check(
        agent.title, "fault", f"the hook in {where} fails: {excerpt(said or 'no answer', 300)}", remedy
    )
