"""GitHub Copilot, in its CLI and in VS Code. Both load one file, and may also run Claude Code's hooks."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from shall.agents import tools, wording
from shall.agents.agent import Event, Moment
from shall.agents.copilot import vscode
from shall.agents.copilot.sandbox import SANDBOXING
from shall.agents.footprint import Footprint
from shall.agents.hook_file import HookFile
from shall.agents.hooked import USUAL_EVENTS, HookedAgent, permission, split_by_servers
from shall.agents.json_hooks import JsonHooks
from shall.agents.sandboxing import read_table
from shall.agents.settings_file import Json, SettingsFile, table_in
from shall.agents.steering import switched_off
from shall.core.calls import Verdict
from shall.core.checks import Check

# The CLI's names for its tools, each with the name that it gives them in events of Claude Code's spelling.
_CLI_TOOLS = {
    "Bash bash": tools.shell(background="detach", dialect="bash"),
    "write_bash": tools.typing("input"),
    "powershell": tools.powershell(),
    "Read view": tools.reads("path"),
    "Write create": tools.writes("path", content="file_text"),
    "Edit edit": tools.edits("path"),
    "apply_patch": tools.patches("input"),
    "Grep grep rg": tools.searches("paths", "glob"),
    "WebFetch web_fetch": tools.fetches(),
    "WebSearch web_search": tools.looks_up(),
}


class Copilot(HookedAgent):
    name = "copilot"
    title = "Copilot"
    footprint = Footprint(
        folder=".copilot",
        variable="COPILOT_HOME",
        hook_file="hooks/shall.json",
        project_folder=".github",
        linked="hooks hooks/shall.json settings.json config.json",
        settings=".copilot/hooks .copilot/settings.json .copilot/config.json .copilot/mcp-config.json "
        ".copilot/permissions-config.json .github/hooks .github/copilot/settings*.json .github/mcp.json",
        internals=".copilot/installed-plugins .copilot/extensions .github/extensions",
        secrets=".copilot/config.json .copilot/mcp-oauth-config",
        notes=".copilot/session-state/*/plan.md .copilot/session-state/*/files",
    )
    sandboxing = SANDBOXING
    prompts_for_each_hook = True
    events = USUAL_EVENTS | {"PostToolUseFailure": Moment.AFTER}
    tools = {name: tool for names, tool in _CLI_TOOLS.items() for name in names.split()} | vscode.TOOLS
    # VS Code's, and then the CLI's, none of whose own tools has a hyphen.
    mcp_name = re.compile(r"(?:mcp_)?((?<=mcp_)[^_]+(?=_)|[^-]+(?=-))[_-](.+)")
    spellings = {
        "hookEventName": "hook_event_name",
        "sessionId": "session_id",
        "toolName": "tool_name",
        "toolArgs": "tool_input",
    }

    def recognises(self, event: Event) -> bool:
        """Claude Code's events have no time. Others that have one also have a mode, or other names."""
        keys = event.fields.keys()
        is_named_so = event.text("hook_event_name") in (
            None,
            "PreToolUse",
            "PostToolUse",
            "PostToolUseFailure",
        )
        return is_named_so and "timestamp" in keys and not keys & {"permission_mode", "hookName"}

    def translated(self, event: Event) -> Event:
        event = super().translated(event)
        if "toolResult" in event.fields:
            # Events registered in the CLI's own spelling have no name.
            event = event.having(hook_event_name="PostToolUse")
        elif event.fields.keys() & {"sessionId", "hook_event_name", "tool_name"} == {"sessionId"}:
            event = event.having(hook_event_name="SessionStart")
        if text := event.text("tool_input"):
            with suppress(ValueError, RecursionError):
                return event.having(tool_input=json.loads(text))
            if event.text("tool_name") in ("Edit", "apply_patch"):
                return event.having(tool_name="apply_patch", tool_input={"input": text})
        return event

    def mcp_of(self, event: Event) -> tuple[str, str] | None:
        if not (guess := super().mcp_of(event)):
            return None
        servers = table_in(
            read_table(self.footprint.user_folder(event.env) / "mcp-config.json"), "mcpServers"
        )
        return split_by_servers(event.text("tool_name") or "", "-", ["github-mcp-server", *servers]) or guess

    def answer(self, verdict: Verdict, event: Event) -> Json | None:
        """The same under a key and without one: which it reads depends on how the event was registered."""
        if verdict.decision == "allow":
            answer = permission("allow", wording.for_person(verdict))
        else:
            # With nobody there an ask is refused, and the agent reads the reason.
            answer = permission("deny" if verdict.blocked else "ask", wording.for_either(verdict))
        return answer | {
            key: value for key, value in answer["hookSpecificOutput"].items() if key != "hookEventName"
        }

    def trial_event(self, command: str, cwd: str) -> Json:
        tool = {"tool_name": self.shell_tool, "tool_input": {"command": command}}
        return {"hook_event_name": self.gate_event, "cwd": cwd, **tool}

    def hook_file(self, path: Path) -> HookFile:
        return JsonHooks(self, SettingsFile.read(path), grouped=False, header={"version": 1}, dedicated=True)

    def obstacles(
        self, hooked: Sequence[HookFile], env: Mapping[str, str], project: Path | None
    ) -> Iterator[Check]:
        paths = [self.footprint.user_folder(env) / name for name in ("config.json", "settings.json")]
        if project:
            names = (
                ".claude/settings",
                ".claude/settings.local",
                ".github/copilot/settings",
                ".github/copilot/settings.local",
            )
            paths += [project / f"{name}.json" for name in names]
        yield from switched_off(
            self.title, [SettingsFile(p, b"", read_table(p)) for p in paths], "disableAllHooks"
        )
