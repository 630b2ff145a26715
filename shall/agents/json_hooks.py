"""Our entries in a JSON `hooks` table, as values: making, finding, adding and removing them."""

import copy
import json
import re
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from shall.agents.agent import Event, Moment
from shall.agents.hook_file import FileEdit, HookFile, is_nushell, is_ours
from shall.agents.settings_file import Json, SettingsFile
from shall.core.calls import unchecked

if TYPE_CHECKING:
    from shall.agents.hooked import HookedAgent


@dataclass(frozen=True)
class JsonHooks(HookFile):
    agent: "HookedAgent"
    file: SettingsFile

    @property
    def path(self) -> Path:
        return self.file.path

    def commands(self) -> list[str]:
        return [entry["command"] for _, _, entry in entries(self.file.settings, bool)]

    def gate_command(self) -> str | None:
        for event, group, entry in entries(self.file.settings, is_ours):
            covers_shell = _matches(group.get("matcher"), self.agent.shell_tools[0])
            if event == self.agent.gate_event and covers_shell and not entry.get("async"):
                return str(entry["command"])
        return None

    def is_current(self, command: str) -> bool:
        return self.has_ours and _ours(self.file.settings) == _ours(hook_settings(self.agent, command))

    def installing(self, command: str, *, replace_nushell: bool = False) -> FileEdit | None:
        settings = without(self.file.settings, is_nushell) if replace_nushell else self.file.settings
        # An agent may trust a hook by its position, so hooks that are already right stay where they are.
        if not self.is_current(command):
            settings = without(settings, is_ours)
            for event, groups in hook_settings(self.agent, command)["hooks"].items():
                settings.setdefault("hooks", {}).setdefault(event, []).extend(groups)
        return None if settings == self.file.settings else self._edit(settings)

    def uninstalling(self) -> FileEdit:
        return self._edit(without(self.file.settings, is_ours))

    def _edit(self, settings: Json) -> FileEdit:
        return FileEdit(self.path, self.file.content, self.file.render(settings))


def hook_settings(agent: "HookedAgent", command: str) -> Json:
    """The settings, `{"hooks": ...}`, that make the agent send its events to a shell command."""
    return {"hooks": {event: [_group(agent, moment, command)] for event, moment in agent.events.items()}}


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


def _ours(settings: Json) -> list[tuple[str, object, Json]]:
    found = [(event, group.get("matcher"), entry) for event, group, entry in entries(settings, is_ours)]
    return sorted(found, key=lambda hook: hook[0])


def _group(agent: "HookedAgent", moment: Moment, command: str) -> Json:
    # An agent takes a hook that cannot start for one with no objection, so the shell objects for it.
    # After any other event, a failing hook would disturb the agent or keep it from stopping.
    entry = {"type": "command", "command": f"{command} 2>/dev/null || true", **agent.hook_keys}
    if moment is Moment.SESSION:
        return {"hooks": [entry]}
    if moment is Moment.BEFORE:
        verdict = unchecked("the hook did not start or was killed; if shall has moved, install it again")
        # Its `echo` may read backslashes, so the answer has none.
        answer = json.dumps(agent.answer(verdict, Event({}, {}))).replace("\\n", " ")
        entry |= {"command": f"{command} || echo {shlex.quote(answer)}", **agent.gate_keys}
    return {"matcher": agent.matcher.format("|".join(agent.tools_at(moment))), "hooks": [entry]}


def _matches(matcher: object, tool: str) -> bool:
    try:
        return matcher in (None, "", "*") or re.search(str(matcher), tool) is not None
    except re.error:
        return False
