"""Setting all agents up inside, so that one started from a shell there is gated too."""

import os
import shlex
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from shall.agents import AGENTS
from shall.agents.sandboxing import Setup, Staging
from shall.sandbox.base.environment import dummy
from shall.sandbox.base.outside import Outside
from shall.sandbox.base.requests import Door
from shall.sandbox.credentials.routes import MODEL_APIS
from shall.sandbox.jail.launch import inside_command


def installed_agents(env: Mapping[str, str]) -> list[str]:
    return [name for name in AGENTS if shutil.which(name, path=env.get("PATH", os.defpath))]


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


def set_up(outside: Outside, door: Door, kit: Path) -> list[Setup]:
    setups = []
    for name, agent in AGENTS.items():
        command = [*inside_command(kit, "client.py"), "--agent", name, "--socket", str(kit / "gate.sock")]
        # The kit has no such file, so this is a file with our hook alone.
        edit = agent.hook_file(kit / "absent").installing(shlex.join(command))
        assert edit, "an empty file lacks the hook"
        folder, hooks = agent.footprint.user_folder(outside.env), edit.after
        staging = Staging(
            outside.project, outside.env, folder, agent.footprint.folder, hooks, door.url, dummy
        )
        setups.append(agent.sandboxing.set_up(staging))
    return setups
