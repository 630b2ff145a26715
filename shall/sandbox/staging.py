"""Setting all agents up inside, so that one started from a shell there is gated too."""

import os
import shlex
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from shall.agents import AGENTS
from shall.agents.agent import Agent
from shall.agents.sandboxing import Setup, Staging
from shall.sandbox.base.environment import dummy
from shall.sandbox.base.outside import Outside
from shall.sandbox.base.requests import Door
from shall.sandbox.credentials.routes import MODEL_APIS
from shall.sandbox.jail.launch import inside_command


def installed_agents(env: Mapping[str, str]) -> list[str]:
    """Other programs share some agents' names."""
    env = {"PATH": os.defpath, **env}
    offered = (name for name, agent in AGENTS.items() if agent.sandboxing.offered and agent.is_present(env))
    return [name for name in offered if shutil.which(name, path=env["PATH"])]


def without_prompts(command: Sequence[str]) -> list[str]:
    program, *arguments = command
    if (agent := AGENTS.get(Path(program).stem)) is None:
        return list(command)
    flags, given = agent.sandboxing.flags, {argument.partition("=")[0] for argument in arguments}
    if given & {*agent.sandboxing.own_choice, *flags[:1]}:
        flags = flags[1:]
    return [program, *(() if given & set(flags) else flags), *arguments]


def saved_variables(outside: Outside) -> dict[str, str]:
    """Model keys and addresses that the agents' own files hold, for the proxy to use."""
    wanted = {name for api in MODEL_APIS for name in (api.url_variable, *api.key_variables)}
    found: dict[str, object] = {}
    for agent in reversed(AGENTS.values()):
        found |= agent.sandboxing.saved_variables(agent.footprint.user_folder(outside.env))
    return {name: value for name, value in found.items() if name in wanted and isinstance(value, str)}


def set_up(outside: Outside, door: Door, kit: Path, program: str) -> list[Setup]:
    """Each costs some mounts, so most are left out unless the user has them."""
    return [
        _set_up(agent, outside, door, kit)
        for name, agent in AGENTS.items()
        if agent.sandboxing.always or name == Path(program).stem or agent.is_present(outside.env)
    ]


def _set_up(agent: Agent, outside: Outside, door: Door, kit: Path) -> Setup:
    command = [*inside_command(kit, "client.py"), "--agent", agent.name, "--socket", str(kit / "gate.sock")]
    # The kit has no such home, so these are files with our hook alone.
    home, footprint = kit / "absent", agent.footprint
    edit = agent.hook_file(home / footprint.folder / footprint.hook_file).installing(shlex.join(command))
    assert edit, "an empty file lacks the hook"
    files = {str(each.path.relative_to(home)): each.after.decode() for each in edit.changes}
    folders = footprint.user_folder(outside.env), footprint.folder
    staging = Staging(agent.name, outside.project, outside.env, *folders, edit.after, files, door.url, dummy)
    return agent.sandboxing.set_up(staging)
