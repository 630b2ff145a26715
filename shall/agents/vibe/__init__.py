"""Mistral Vibe. It ignores a refusal in Claude Code's format, even from a strict hook."""

import base64
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from shall.agents import tools, wording
from shall.agents.agent import Event, Moment
from shall.agents.footprint import Footprint
from shall.agents.hook_file import HookFile
from shall.agents.hook_line import is_ours
from shall.agents.hooked import PATIENCE, HookedAgent
from shall.agents.settings_file import Json
from shall.agents.toml_hooks import TomlHooks
from shall.agents.vibe.sandbox import SANDBOXING
from shall.config.load import read_file
from shall.core.calls import Action
from shall.core.checks import Check

_FILE_SYSTEM = {
    "bash": tools.shell(),
    "read_file": tools.reads("file_path", "path"),
    "write_file": tools.writes("file_path", "path"),
    "search_replace": tools.edits("file_path", "path"),
    "edit": tools.edits("file_path", "path"),
}


def _typed(event: Event) -> Action | None:
    decoded = base64.b64decode(event.argument("bytesBase64", "")).decode(errors="replace")
    return tools.typing("text").action(event.having(tool_input={"text": event.argument("text", decoded)}))


class Vibe(HookedAgent):
    name = "vibe"
    title = "Mistral Vibe"
    programs = ("vibe-acp",)
    footprint = Footprint(
        folder=".vibe",
        variable="VIBE_HOME",
        hook_file="hooks.toml",
        linked="hooks.toml config.toml",
        settings=".vibe/hooks.toml .vibe/config.toml .vibe/trusted_folders.toml .vibe/agents",
        internals=".vibe/tools .vibe/plugins",
        secrets=".vibe/.env",
        notes=".vibe/plans",
    )
    sandboxing = SANDBOXING
    limits = (wording.cannot_ask(title),)
    events = {"pre_tool": Moment.BEFORE, "post_tool": Moment.AFTER}
    # Its older engine sends the bare names.
    tools = {
        **{f"{group}{name}": tool for group in ("file_system.", "") for name, tool in _FILE_SYSTEM.items()},
        "process.start": tools.process(folder="cwd", variables="env"),
        "process.write": tools.Tool(_typed),
        "grep": tools.searches("path", "glob"),
        "web_fetch": tools.fetches(),
        "web_search": tools.looks_up(),
        "connector_web_search.open_url": tools.fetches(),
    }
    mcp_name = re.compile(r"(?:mcp|connector)_([^.]+)\.(.+)")
    spellings = {"tool_call_id": "tool_use_id"}
    hook_keys = {"timeout": PATIENCE}
    gate_keys = {"strict": True}

    def refusal(self, reason: str) -> Json:
        return {"decision": "deny", "reason": reason}

    def hook_file(self, path: Path) -> HookFile:
        return TomlHooks(
            self, path, read_file(path), "type", "match", lambda event: {"name": f"shall-{event}"}
        )

    def obstacles(
        self, hooked: Sequence[HookFile], env: Mapping[str, str], project: Path | None
    ) -> Iterator[Check]:
        for path in self.hook_paths(env, project) if project else ():
            for hook in self.hook_file(path).hooks():
                if hook.entry.get("name") == f"shall-{self.gate_event}" and not is_ours(hook.command):
                    detail = f"{path} has a hook with the name of ours, which takes its place"
                    yield Check(self.title, "fault", detail, "Rename it.")
