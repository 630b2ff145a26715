"""The hook format that many agents share: named events, a `tool_name`, and a `hooks` table in JSON."""

from collections.abc import Mapping
from pathlib import Path

from shall.agents.agent import Agent, Event, Moment
from shall.agents.files import ToolReader
from shall.agents.hook_file import HookFile
from shall.agents.json_hooks import JsonHooks
from shall.agents.settings_file import Json, SettingsFile
from shall.core.calls import Action, Caller, Files, Origin, Shell
from shall.core.errors import ShallError


class HookedAgent(Agent):
    # Its events, by name.
    events: Mapping[str, Moment]
    file_tools: Mapping[str, ToolReader]
    # The file tools whose end must be reported too, so that what they overwrote can be taken back.
    writing_tools: tuple[str, ...]
    # Further keys of every hook entry, and of the entry that gates.
    hook_keys: Mapping[str, object]
    gate_keys: Mapping[str, object]
    # How its matchers spell "exactly one of these tools".
    matcher = "{}"

    @property
    def gate_event(self) -> str:
        return next(name for name, moment in self.events.items() if moment is Moment.BEFORE)

    def tools_at(self, moment: Moment) -> list[str]:
        further = {Moment.BEFORE: tuple(self.file_tools), Moment.AFTER: self.writing_tools}
        return [*self.shell_tools, *further.get(moment, ())]

    def would_gate(self, event: Event) -> bool:
        return event.text("hook_event_name") == self.gate_event

    def moment_of(self, event: Event) -> Moment | None:
        """An event that does not say what it is may be a command."""
        moment = self.events.get(event.text("hook_event_name") or self.gate_event)
        tool = event.text("tool_name")
        return moment if moment in (None, Moment.SESSION) or tool in (None, *self.tools_at(moment)) else None

    def caller_of(self, event: Event) -> Caller:
        ids = map(event.text, ("session_id", "tool_use_id", "transcript_path", "agent_id"))
        return Caller(cwd=event.cwd, env=event.env, origin=Origin(self.name, *ids), sandboxed=event.sandboxed)

    def action_of(self, event: Event) -> Action | None:
        tool = event.text("tool_name")
        if tool is None:
            raise ShallError("the event names no tool")
        if tool in self.file_tools:
            return Files(tool, tuple(self.file_tools[tool](event)))
        return Shell(event.argument("command"), self.runs_in_background(event))

    def runs_in_background(self, event: Event) -> bool:
        return False

    def trial_event(self, command: str, cwd: str) -> Json:
        tool = {"tool_name": self.shell_tools[0], "tool_input": {"command": command}}
        return {"hook_event_name": self.gate_event, "cwd": cwd, **tool}

    def hook_file(self, path: Path) -> HookFile:
        return JsonHooks(self, SettingsFile.read(path))


def permission(decision: str, reason: str) -> Json:
    """The answer in that format. Some agents count any further key as a failure of the hook."""
    answer = {"hookEventName": "PreToolUse", "permissionDecision": decision}
    return {"hookSpecificOutput": answer | {"permissionDecisionReason": reason}}
