"""Goose. Its hooks come in plugins."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from shall.agents import tools, wording
from shall.agents.agent import Event, Moment
from shall.agents.footprint import Footprint
from shall.agents.goose.sandbox import SANDBOXING, settings_folder
from shall.agents.hook_file import FileEdit, Hook, HookFile, own_file
from shall.agents.hooked import USUAL_EVENTS, HookedAgent
from shall.agents.json_hooks import JsonHooks
from shall.agents.sandboxing import read_table
from shall.agents.settings_file import Json, SettingsFile
from shall.core.checks import Check

_MANIFEST = json.dumps({"name": "shall", "version": "1.0.0", "description": "shall's approval gate"}) + "\n"


class _Plugin(JsonHooks):
    def rewritten(self, unwanted: Callable[[str], bool], hooks: list[Hook]) -> FileEdit:
        edit = super().rewritten(unwanted, hooks)
        manifest = own_file(self.folder / "shall/plugin.json", _MANIFEST if edit.after else "")
        return replace(edit, along=(manifest,))


class Goose(HookedAgent):
    name = "goose"
    title = "Goose"
    footprint = Footprint(
        folder=".agents/plugins",
        variable="GOOSE_PATH_ROOT",
        moved_to=".agents/plugins",
        also_moved="GOOSE_PATH_ROOT/config=.config/goose XDG_CONFIG_HOME/goose=.config/goose",
        more_folders=".config/goose",
        hook_file="shall/hooks/hooks.json",
        linked="shall shall/hooks/hooks.json",
        settings=".agents/plugins .config/goose/config.yaml .config/goose/settings*.json "
        ".config/goose/permission.yaml",
        secrets=".config/goose/secrets.yaml .config/goose/*/tokens.json .config/goose/githubcopilot",
        notes=".config/goose/memory",
    )
    sandboxing = SANDBOXING
    limits = (wording.cannot_ask(title),)
    events = USUAL_EVENTS | {"PostToolUseFailure": Moment.AFTER}
    tools = {
        "shell": tools.shell(),
        "write": tools.writes("path"),
        "edit": tools.edits("path"),
        "read_image": tools.reads("source"),
    }
    # Its built-in extensions are named alike. These two only keep its own notes.
    mcp_name = re.compile(r"(?!todo__|chatrecall__)(.+?)__(.+)")
    spellings = {"event": "hook_event_name", "working_dir": "cwd", "tool_call_id": "tool_use_id"}
    gate_keys = {"on_failure": "block"}

    def recognises(self, event: Event) -> bool:
        return "matcher_context" in event.fields

    def translated(self, event: Event) -> Event:
        """Older versions name their own tools as they do an extension's."""
        tool = event.text("tool_name")
        return super().translated(event.having(tool_name=tool and tool.removeprefix("developer__")))

    def refusal(self, reason: str) -> Json:
        return {"decision": "block", "reason": reason}

    def hook_file(self, path: Path) -> HookFile:
        return _Plugin(self, SettingsFile.read(path), dedicated=True)

    def is_present(self, env: Mapping[str, str]) -> bool:
        """Other agents share the plugins' folder, and a tool for databases shares the name."""
        return settings_folder(env).is_dir()

    def obstacles(
        self, hooked: Sequence[HookFile], env: Mapping[str, str], project: Path | None
    ) -> Iterator[Check]:
        folders = [settings_folder(env), *([project / ".config/goose"] if project else [])]
        for path in (
            folder / name for folder in folders for name in ("settings.json", "settings.local.json")
        ):
            if isinstance(disabled := read_table(path).get("disabledPlugins"), list) and "shall" in disabled:
                yield Check(
                    self.title, "fault", f"{path} switches the plugin off", "Remove it from disabledPlugins."
                )
