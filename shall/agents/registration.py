"""Our entries in an agent's settings, as values: making, finding, adding and removing them."""

import copy
import json
import re
import shlex
from collections.abc import Callable, Iterator

from shall.agents.agent import Agent, Event, Json, Moment
from shall.agents.dispatch import AGENTS, failure

# What `shall install` writes, from any installation, or a plain `shall hook`.
_OURS = re.compile(r"""/shall/service['"]? --agent |(^|[\s/'"])shall['"]? hook($|[\s;|'"])""")
_NUSHELL = re.compile(r"""(^|[\s/'"])shall\.nu\b""")


def hook_settings(agent: str, command: str) -> Json:
    """The settings, `{"hooks": ...}`, that make the named agent send its events to a shell command."""
    known = AGENTS[agent]
    return {"hooks": {event: [_group(known, moment, command)] for event, moment in known.events.items()}}


def is_ours(command: str) -> bool:
    return bool(_OURS.search(command))


def is_nushell(command: str) -> bool:
    return bool(_NUSHELL.search(command))


def entries(settings: Json, wanted: Callable[[str], bool]) -> Iterator[tuple[str, Json, Json]]:
    """The event, group and entry of each hook whose command is `wanted`."""
    for event, groups in settings.get("hooks", {}).items():
        for group in groups if event[:1].isupper() else ():
            for entry in group.get("hooks", ()):
                if isinstance(entry.get("command"), str) and wanted(entry["command"]):
                    yield event, group, entry


def without(settings: Json, unwanted: Callable[[str], bool]) -> Json:
    """The settings less those hooks, and less whatever held nothing else."""
    result = copy.deepcopy(settings)
    for event, group, entry in list(entries(result, unwanted)):
        group["hooks"].remove(entry)
        if not group["hooks"]:
            result["hooks"][event].remove(group)
        if not result["hooks"][event]:
            del result["hooks"][event]
        if not result["hooks"]:
            del result["hooks"]
    return result


def with_hook(settings: Json, agent: str, command: str) -> Json:
    """The settings with our hooks in them exactly once."""
    # Codex trusts a hook by its position, so hooks that are already right stay where they are.
    if is_current(settings, agent, command):
        return settings
    result = without(settings, is_ours)
    for event, groups in hook_settings(agent, command)["hooks"].items():
        result.setdefault("hooks", {}).setdefault(event, []).extend(groups)
    return result


def is_current(settings: Json, agent: str, command: str) -> bool:
    """Whether our hooks in the settings are just those that `with_hook` would write."""

    def ours(within: Json) -> list[tuple[str, object, Json]]:
        found = [(event, group.get("matcher"), entry) for event, group, entry in entries(within, is_ours)]
        return sorted(found, key=lambda hook: hook[0])

    return ours(settings) == ours(hook_settings(agent, command))


def _group(agent: Agent, moment: Moment, command: str) -> Json:
    # An agent takes a hook that cannot start for one with no objection, so the shell objects for it.
    # After any other event, a failing hook would disturb the agent or keep it from stopping.
    entry = {"type": "command", "command": f"{command} 2>/dev/null || true", **agent.hook_keys}
    if moment is Moment.SESSION:
        return {"hooks": [entry]}
    tools = list(agent.shell_tools)
    if moment is Moment.AFTER:
        tools += agent.writing_tools
    if moment is Moment.BEFORE:
        tools += agent.file_tools
        verdict = failure("the hook did not start or was killed; if shall has moved, install it again")
        # Its `echo` may read backslashes, so the answer has none.
        answer = json.dumps(agent.answer(verdict, Event({}, {}))).replace("\\n", " ")
        entry |= {"command": f"{command} || echo {shlex.quote(answer)}", **agent.gate_keys}
    return {"matcher": agent.matcher.format("|".join(tools)), "hooks": [entry]}
