"""Cline's CLI. With auto-approval on, which is its default, it runs what a plugin wants asked about."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from shall.agents import tools, wording
from shall.agents.agent import Event
from shall.agents.cline.sandbox import SANDBOXING
from shall.agents.files import accesses
from shall.agents.footprint import Footprint
from shall.agents.hook_file import HookFile
from shall.agents.patches import patched_files
from shall.agents.plugins import PluginAgent
from shall.agents.sandboxing import read_table
from shall.core.calls import FileAccess, Shell, Web
from shall.core.checks import Check
from shall.core.errors import ShallError


def _leaves(value: object, keys: str) -> Iterator[str]:
    """Its tools take a text, a list, or an object with either under one of several keys."""
    match value:
        case str():
            yield value
        case list():
            yield from (leaf for each in value for leaf in _leaves(each, keys))
        case {"command": str(program), "args": list(arguments), **rest} if "commands" not in rest:
            yield shlex.join([program, *map(str, arguments)]) if arguments else program
        case dict() if found := [value[key] for key in keys.split() if key in value]:
            yield from _leaves(found, keys)
        case _:
            raise ShallError(f"the event has no text in tool_input.{keys.split()[0]}")


def _commands(event: Event) -> Shell:
    """Each has a shell of its own. As an argument, none can swallow the next with an open quote."""
    commands = list(_leaves(event.fields.get("tool_input"), "commands command cmd"))
    if len(commands) == 1:
        return Shell(commands[0])
    return Shell("\n".join(f"bash -c {shlex.quote(command)}" for command in commands))


def _read(event: Event) -> list[FileAccess]:
    paths = _leaves(event.fields.get("tool_input"), "files file_paths paths path file_path filePath")
    return [access for path in paths for access in accesses("read", path, event)]


def _edited(event: Event) -> list[FileAccess]:
    if event.tool_input.get("old_text") is None and event.tool_input.get("insert_line") is None:
        return accesses("write", event.argument("path"), event, event.argument("new_text", ""))
    return accesses("edit", event.argument("path"), event)


def _patched(event: Event) -> list[FileAccess]:
    return patched_files("\n".join(_leaves(event.fields.get("tool_input"), "input")), event)


def _fetched(event: Event) -> Web:
    return Web("fetch_web_content", tuple(_leaves(event.fields.get("tool_input"), "requests url")))


class Cline(PluginAgent):
    name = "cline"
    title = "Cline"
    footprint = Footprint(
        folder=".cline",
        variable="CLINE_DIR",
        also_moved="CLINE_DATA_DIR=.cline/data",
        hook_file="plugins/shall.js",
        linked="plugins plugins/shall.js data/settings",
        settings=".cline/plugins .cline/hooks .cline/data/settings .clinerules/hooks",
        internals="Documents/Cline/Hooks Documents/Cline/Plugins",
        secrets=".cline/data/settings/providers.json .cline/data/secrets.json",
    )
    sandboxing = SANDBOXING
    limits = (
        wording.cannot_ask(title),
        "Cline waits 3 s for a plugin. A slower verdict is a refusal that asks the agent to repeat the call.",
    )
    sources = ("relay.js", "cline/plugin.js")
    tools = {
        "run_commands": tools.Tool(_commands),
        "read_files": tools.on_files(_read, changes=False),
        "editor": tools.on_files(_edited),
        "apply_patch": tools.on_files(_patched),
        "fetch_web_content": tools.Tool(_fetched, changes=False),
    }
    mcp_name = re.compile(r"(.+?)__(.+)")

    def obstacles(
        self, hooked: Sequence[HookFile], env: Mapping[str, str], project: Path | None
    ) -> Iterator[Check]:
        path = self.footprint.user_folder(env) / "data/settings/global-settings.json"
        disabled = read_table(path).get("disabledPlugins")
        if isinstance(disabled, list) and all(str(file.path) in disabled for file in hooked):
            yield Check(
                self.title, "fault", f"{path} switches the plugin off", "Remove it from disabledPlugins."
            )
