"""OpenHands. Its terminal lives on between calls, while its events always name the workspace."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from shall.agents import tools, wording
from shall.agents.agent import Event
from shall.agents.files import accesses
from shall.agents.footprint import Footprint
from shall.agents.hook_file import HookFile
from shall.agents.hooked import HookedAgent, moved
from shall.agents.json_hooks import JsonHooks
from shall.agents.openhands.sandbox import SANDBOXING
from shall.agents.settings_file import Json, SettingsFile, table_in
from shall.config import Folders, project_key, replace_file
from shall.core.calls import Action, Caller, FileAccess, Mcp
from shall.core.checks import Check


def _terminal(event: Event) -> Action | None:
    typed = event.tool_input.get("is_input") or not event.argument("command")
    return (tools.typing("command") if typed else tools.shell(dialect="bash")).action(event)


def _file_editor(event: Event) -> list[FileAccess]:
    verb, path = event.argument("command"), event.argument("path")
    if verb == "create":
        return accesses("write", path, event, event.argument("file_text", ""))
    return accesses("read" if verb == "view" else "edit", path, event)


class OpenHands(HookedAgent):
    name = "openhands"
    title = "OpenHands"
    footprint = Footprint(
        folder=".openhands",
        variable="",
        also_moved="OPENHANDS_PERSISTENCE_DIR=.openhands",
        hook_file="hooks.json",
        linked="hooks.json",
        settings=".openhands/hooks.json .openhands/hooks .openhands/mcp.json .openhands/agent_settings.json "
        ".openhands/cli_config.json",
        internals=".openhands/plugins",
        secrets=".openhands/agent_settings.json .openhands/cloud .openhands/auth",
    )
    sandboxing = SANDBOXING
    limits = (wording.cannot_ask(title), "In a project with hooks of its own, OpenHands drops yours.")
    tools = {
        "terminal": tools.Tool(_terminal),
        "file_editor": tools.on_files(_file_editor),
        "apply_patch": tools.patches("patch"),
        "grep": tools.searches("path", "include"),
        "browser_navigate": tools.fetches(),
    }
    spellings = {"event_type": "hook_event_name", "working_dir": "cwd"}

    def recognises(self, event: Event) -> bool:
        return "event_type" in event.fields

    def caller_of(self, event: Event) -> Caller:
        caller = super().caller_of(event)
        if event.text("tool_name") == self.shell_tool:
            with suppress(OSError):
                return moved(caller, _whereabouts(event).read_text(errors="surrogateescape"))
        return caller

    def note_end(self, event: Event) -> None:
        folder = table_in(table_in(event.fields, "tool_response"), "metadata").get("working_dir")
        if folder == event.cwd:
            _whereabouts(event).unlink(missing_ok=True)
        elif isinstance(folder, str) and folder.startswith("/"):
            replace_file(_whereabouts(event), folder.encode(errors="surrogateescape"))

    def mcp_of(self, event: Event) -> tuple[str, str] | None:
        """It does not name the server."""
        is_mcp = table_in(event.fields, "tool_input").get("kind") == "MCPToolAction"
        return ("", event.text("tool_name") or "") if is_mcp else None

    def action_of(self, event: Event) -> Action | None:
        names = self.mcp_of(event)
        return Mcp(*names, table_in(event.tool_input, "data")) if names else super().action_of(event)

    def refusal(self, reason: str) -> Json:
        return {"decision": "deny", "reason": reason}

    def hook_file(self, path: Path) -> HookFile:
        """It takes events under "hooks" or at the top, and in two spellings, but never a mix."""
        file = SettingsFile.read(path)
        wrapped = "hooks" in file.settings or not file.settings
        table = table_in(file.settings, "hooks") if wrapped else file.settings
        snake_case = {event: re.sub(r"\B([A-Z])", r"_\1", event).lower() for event in self.events}
        spellings = {event: spelling for event, spelling in snake_case.items() if spelling in table}
        return JsonHooks(self, file, wrapped=wrapped, spellings=spellings)

    def obstacles(
        self, hooked: Sequence[HookFile], env: Mapping[str, str], project: Path | None
    ) -> Iterator[Check]:
        for path in self.hook_paths(env, project) if project else ():
            if path.exists() and all(file.path != path for file in hooked):
                remedy = "Run `shall install --agent openhands --scope project`."
                yield Check(self.title, "fault", f"{path} takes the place of your hooks here", remedy)


def _whereabouts(event: Event) -> Path:
    """Holds the folder that the session's terminal is in, while that is not the workspace."""
    session = Path(f"{event.text('session_id')} {event.sandboxed}")
    return Folders.of(event.env).state / "terminals" / project_key(session)
