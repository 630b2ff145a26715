"""What nearly all agents share: named events, with a tool's name and input, sent to a shell command."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from shall.agents import wording
from shall.agents.agent import Agent, Event, Moment
from shall.agents.files import absolute
from shall.agents.hook_file import HookFile
from shall.agents.json_hooks import JsonHooks
from shall.agents.settings_file import Json, SettingsFile
from shall.agents.tools import Tool
from shall.config.folders import find_project
from shall.core.calls import Action, Caller, Mcp, Origin, Verdict
from shall.core.errors import ShallError

# Twice the hook's own limit, for agents that run the command when their patience ends.
PATIENCE = 60
USUAL_EVENTS = {
    "PreToolUse": Moment.BEFORE,
    "PostToolUse": Moment.AFTER,
    "SessionStart": Moment.SESSION,
    "Stop": Moment.SESSION,
}


class HookedAgent(Agent):
    # Its events and tools by name, with those for a plain shell command first.
    events: Mapping[str, Moment] = USUAL_EVENTS
    tools: Mapping[str, Tool]
    # The name of an MCP tool. The groups are the server and the tool.
    mcp_name = re.compile(r"mcp__(.+?)__(.+)")
    # The keys of its events that are not the usual ones, each with the usual one.
    spellings: Mapping[str, str] = {}
    # Further keys of every hook entry, and of those that gate.
    hook_keys: Mapping[str, object] = {"type": "command", "timeout": PATIENCE}
    gate_keys: Mapping[str, object] = {}
    # Whether the hook's line must itself stop the call when shall cannot start.
    guarded = True

    @property
    def gate_event(self) -> str:
        return next(iter(self.events))

    @property
    def shell_tool(self) -> str:
        return next(iter(self.tools))

    def matchers(self, event: str) -> list[str | None]:
        """One for each hook of the event. None matches every tool."""
        return [None]

    def tools_at(self, moment: Moment) -> list[str]:
        return [name for name, tool in self.tools.items() if tool.changes or moment is not Moment.AFTER]

    def translated(self, event: Event) -> Event:
        found = {usual: event.fields[own] for own, usual in self.spellings.items() if own in event.fields}
        return event.having(**found) if found else event

    def would_gate(self, event: Event) -> bool:
        return self.events.get(self.translated(event).text("hook_event_name") or "") is Moment.BEFORE

    def moment_of(self, event: Event) -> Moment | None:
        """An event that does not say what it is may be a command."""
        moment = self.events.get(event.text("hook_event_name") or self.gate_event)
        tool = event.text("tool_name")
        if moment in (None, Moment.SESSION) or tool is None:
            return moment
        return moment if tool in self.tools_at(moment) or self.mcp_of(event) else None

    def caller_of(self, event: Event) -> Caller:
        ids = map(event.text, ("session_id", "tool_use_id", "transcript_path", "agent_id"))
        origin = Origin(self.name, *ids)
        caller = Caller(cwd=event.cwd, env=event.env, origin=origin, sandboxed=event.sandboxed)
        tool = self.tools.get(event.text("tool_name") or "")
        folder = event.argument(tool.folder, "") if tool and tool.folder else ""
        return moved(caller, absolute(folder, event)) if folder else caller

    def action_of(self, event: Event) -> Action | None:
        name = event.text("tool_name")
        if name is None:
            raise ShallError("the event names no tool")
        if name in self.tools:
            return self.tools[name].action(event)
        names = self.mcp_of(event)
        return Mcp(*names, event.tool_input if event.fields.get("tool_input") else {}) if names else None

    def mcp_of(self, event: Event) -> tuple[str, str] | None:
        """The server and the tool, if the event's tool is an MCP server's. It must not raise."""
        name = event.text("tool_name") or ""
        match = None if name in self.tools else self.mcp_name.fullmatch(name)
        return (match[1], match[2]) if match else None

    def answer(self, verdict: Verdict, event: Event) -> Json | None:
        """As it stands, for an agent that cannot be told to ask or to skip its prompt."""
        return None if verdict.decision == "allow" else self.refusal(wording.refusal(verdict))

    def refusal(self, reason: str) -> Json:
        return permission("deny", reason)

    def trial_event(self, command: str, cwd: str) -> Json:
        tool = {"tool_name": self.shell_tool, "tool_input": {"command": command}}
        own = {usual: own for own, usual in self.spellings.items()}
        usual = {"hook_event_name": self.gate_event, "cwd": cwd, **tool}
        return {own.get(key, key): value for key, value in usual.items()}

    def hook_file(self, path: Path) -> HookFile:
        return JsonHooks(self, SettingsFile.read(path))


def moved(caller: Caller, folder: str) -> Caller:
    """In a folder that the model picked, which must not pick the project as well."""
    project = find_project(caller.cwd, caller.env, caller.project_root) or caller.cwd
    return replace(caller, cwd=os.path.normpath(folder), project_root=str(project))


def split_by_servers(name: str, joint: str, servers: object) -> tuple[str, str] | None:
    """For agents that join a server's and a tool's name by a character which both may contain."""
    for server in sorted(map(str, servers) if isinstance(servers, list) else (), key=len, reverse=True):
        prefix = re.sub(r"[^\w-]", "_", server) + joint
        if name.startswith(prefix):
            return server, name.removeprefix(prefix)
    return None


def permission(decision: str, reason: str, event: str = "PreToolUse") -> Json:
    """Claude Code's answer, which others took over. Some count any further key as a failure of the hook."""
    answer = {"hookEventName": event, "permissionDecision": decision}
    return {"hookSpecificOutput": answer | {"permissionDecisionReason": reason}}


def granted() -> Json:
    return {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}}
