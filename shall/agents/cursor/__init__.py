"""Cursor, in the editor and its CLI. Built from its documents and its SDK, and never run."""

import json
from contextlib import suppress
from pathlib import Path

from shall.agents import tools, wording
from shall.agents.agent import Event, Moment
from shall.agents.footprint import Footprint
from shall.agents.hook_file import HookFile
from shall.agents.hooked import PATIENCE, HookedAgent
from shall.agents.json_hooks import JsonHooks
from shall.agents.sandboxing import Sandboxing
from shall.agents.settings_file import Json, SettingsFile

# These have an event of their own, which its older versions send too, with the arguments at the top.
_OWN_EVENTS = {"beforeShellExecution": "Shell", "beforeReadFile": "Read"}


class CursorAgent(HookedAgent):
    name = "cursor"
    title = "Cursor"
    programs = ("cursor", "cursor-agent")
    footprint = Footprint(
        folder=".cursor",
        variable="",
        also_moved="CURSOR_CONFIG_DIR=.cursor XDG_CONFIG_HOME/cursor=.cursor",
        hook_file="hooks.json",
        linked="hooks.json",
        settings=".cursor/hooks.json .cursor/hooks .cursor/mcp.json .cursor/cli.json .cursor/cli-config.json "
        ".cursor/permissions.json .cursor/sandbox.json",
        internals=".cursor/plugins",
        secrets=".cursor/auth.json .config/cursor/auth.json .config/Cursor/User/globalStorage/state.vscdb*",
        notes=".cursor/plans",
    )
    # The program of that name is the editor, and its key cannot be routed.
    sandboxing = Sandboxing(offered=False)
    limits = (
        wording.cannot_ask(title),
        "shall's hook for Cursor follows its documents and was never run in it.",
    )
    events = {
        **dict.fromkeys((*_OWN_EVENTS, "beforeMCPExecution", "preToolUse"), Moment.BEFORE),
        **dict.fromkeys(("postToolUse", "postToolUseFailure", "afterMCPExecution"), Moment.AFTER),
        **dict.fromkeys(("sessionStart", "stop"), Moment.SESSION),
    }
    tools = {
        "Shell": tools.shell(folder="cwd"),
        "Read": tools.reads("file_path", "path"),
        "Write": tools.writes("file_path", "path"),
        "Delete": tools.deletes("file_path", "path"),
        "Grep": tools.searches("file_path", "glob"),
        "Fetch": tools.fetches(),
        "WebFetch": tools.fetches(),
    }
    hook_keys = {"timeout": PATIENCE}
    gate_keys = {"failClosed": True}
    # It may append a here-document to the line, which would go to the guard and not to us.
    guarded = False
    no_opinion = {}

    def matchers(self, event: str) -> list[str | None]:
        """No call may reach two of the hooks that gate."""
        if event == "preToolUse":
            return [f"^({'|'.join(name for name in self.tools if name not in _OWN_EVENTS.values())})$"]
        return [f"^({'|'.join(self.tools_at(Moment.AFTER))})$" if event.startswith("post") else None]

    def recognises(self, event: Event) -> bool:
        return "cursor_version" in event.fields or "workspace_roots" in event.fields

    def translated(self, event: Event) -> Event:
        """A call's events do not all have its id, so it goes by its text."""
        fields, roots = event.fields, event.fields.get("workspace_roots")
        root = roots[0] if isinstance(roots, list) and roots else None
        arguments = fields.get("tool_input")
        if tool := _OWN_EVENTS.get(event.text("hook_event_name") or ""):
            event, arguments = event.having(tool_name=tool), fields
        elif isinstance(arguments, str):
            with suppress(ValueError, RecursionError):
                arguments = json.loads(arguments)
        if isinstance(arguments, dict):
            folder = arguments.get("cwd") or arguments.get("working_directory") or fields.get("cwd")
            arguments = arguments | {"cwd": folder} if event.text("tool_name") == "Shell" else arguments
        session = fields.get("conversation_id")
        return event.having(
            session_id=session, tool_use_id=None, cwd=root or fields.get("cwd"), tool_input=arguments
        )

    def moment_of(self, event: Event) -> Moment | None:
        return None if event.text("failure_type") == "permission_denied" else super().moment_of(event)

    def mcp_of(self, event: Event) -> tuple[str, str] | None:
        is_mcp = event.text("hook_event_name") in ("beforeMCPExecution", "afterMCPExecution")
        return (event.text("mcp_server_name") or "", event.text("tool_name") or "") if is_mcp else None

    def mark_of(self, event: Event) -> str | None:
        return event.text("generation_id")

    def refusal(self, reason: str) -> Json:
        return {"permission": "deny", "user_message": reason, "agent_message": reason}

    def trial_event(self, command: str, cwd: str) -> Json:
        return {"hook_event_name": self.gate_event, "command": command, "cwd": cwd, "workspace_roots": [cwd]}

    def hook_file(self, path: Path) -> HookFile:
        return JsonHooks(self, SettingsFile.read(path), grouped=False, header={"version": 1})
