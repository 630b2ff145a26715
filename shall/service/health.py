"""What `shall doctor` says about each agent."""

import json
import subprocess
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from shall.agents import AGENTS
from shall.agents.agent import Agent
from shall.agents.hook_file import HookFile
from shall.config.load import read_file
from shall.core.checks import Check
from shall.core.errors import ShallError
from shall.core.text import excerpt
from shall.service.dispatch import TRIAL_KEY, respond

# Never run: it is only what the hook is asked about.
_TRIAL_COMMAND = "sudo true"
_HOOK_TIMEOUT = 30


def check_agents(
    env: Mapping[str, str], project: Path | None, command_for: Callable[[str], str]
) -> list[Check]:
    """`command_for` gives the hook command that this installation would register for an agent."""
    checks: list[Check] = []
    for agent in AGENTS.values():
        try:
            checks.extend(_check(agent, env, project, command_for(agent.name)))
        except ShallError as error:
            checks.append(Check(agent.title, "fault", str(error), "Mend the file: the agent may ignore it."))
    if all(check.status == "note" for check in checks):
        checks.append(
            Check("hook", "fault", "no agent has the hook, so nothing is gated", "Run `shall install`.")
        )
    return checks


def _check(agent: Agent, env: Mapping[str, str], project: Path | None, command: str) -> Iterator[Check]:
    paths = {"user": agent.hook_path(env)} | ({"project": agent.hook_path(env, project)} if project else {})
    files = {scope: agent.hook_file(path) for scope, path in paths.items() if b"shall" in read_file(path)}
    hooked = {scope: file for scope, file in files.items() if file.has_ours}
    install = f"shall install --agent {agent.name}"
    if not hooked:
        if agent.is_present(env):
            agent.hook_file(paths["user"])
            yield Check(agent.title, "note", "found, but the hook is not installed", f"Run `{install}`.")
        return
    for scope, file in hooked.items():
        remedy = f"Run `{install}{' --scope project' if scope == 'project' else ''}`."
        current = file.is_current(command)
        # A project's file may come from anyone, so a command in it is run only if we would have written it.
        if current or scope == "user":
            yield _try_hook(agent, file, env, project or Path("/"), remedy)
        if not current:
            detail = f"the hook in {file.path} is not the one that this installation registers"
            yield Check(agent.title, "note" if scope == "user" else "fault", detail, remedy)
    for file in files.values():
        if file.has_nushell:
            detail = f"{file.path} also runs the Nushell shall"
            yield Check(agent.title, "note", detail, "`shall install --yes` replaces it.")
    yield from agent.obstacles(list(hooked.values()), env, project)
    yield from (Check(agent.title, "note", limit) for limit in agent.limits)


def _try_hook(agent: Agent, file: HookFile, env: Mapping[str, str], cwd: Path, remedy: str) -> Check:
    """Run the hook as the agent would, and expect the answer that the gate gives in this process."""
    gate = file.gate_command()
    if gate is None:
        return Check(
            agent.title, "fault", f"no hook in {file.path} gates the {agent.shell_tools[0]} tool", remedy
        )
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
        return Check(agent.title, "fault", f"the hook in {file.path} gave no answer in time", remedy)
    if run.stdout.strip() == respond(payload, env, agent=agent.name):
        return Check(agent.title, "ok", f"the hook in {file.path} answers")
    said = (run.stderr.strip().rpartition(b"\n")[2] or run.stdout.strip()).decode(errors="replace")
    return Check(
        agent.title, "fault", f"the hook in {file.path} fails: {excerpt(said or 'no answer', 300)}", remedy
    )
