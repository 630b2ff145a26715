"""Whether Codex will run our hooks. It runs one only after the user has trusted it."""

import os

from shall.agents.hook_line import is_ours
from shall.agents.json_hooks import JsonHooks
from shall.agents.settings_file import Json, table_in


def is_trusted(file: JsonHooks, states: Json) -> bool:
    """Of every hook that gates. The hash in a record of trust is Codex's own, so a stale one passes."""
    gates = [
        f":pre_tool_use:{group}:{number}"
        for hook, group, number in file.positions()
        if hook.event == file.agent.gate_event and is_ours(hook.command)
    ]
    trusted = [
        key
        for key in states
        if "trusted_hash" in (state := table_in(states, key)) and state.get("enabled") is not False
    ]
    path = os.path.realpath(file.path)
    return all(any(os.path.realpath(key.removesuffix(gate)) == path for key in trusted) for gate in gates)
