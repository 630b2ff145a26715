"""Kimi Code."""

import re
from pathlib import Path

from shall.agents import tools, wording
from shall.agents.agent import Event, Moment
from shall.agents.files import accesses
from shall.agents.footprint import Footprint
from shall.agents.hook_file import HookFile
from shall.agents.hooked import PATIENCE, USUAL_EVENTS, HookedAgent
from shall.agents.kimi.sandbox import SANDBOXING
from shall.agents.settings_file import table_in
from shall.agents.toml_hooks import TomlHooks
from shall.config.load import read_file
from shall.core.calls import FileAccess


def _written(event: Event) -> list[FileAccess]:
    if event.tool_input.get("mode") == "append":
        return accesses("edit", event.argument("path"), event)
    return accesses("write", event.argument("path"), event, event.argument("content", ""))


class Kimi(HookedAgent):
    name = "kimi"
    title = "Kimi Code"
    footprint = Footprint(
        folder=".kimi-code",
        variable="KIMI_CODE_HOME",
        hook_file="config.toml",
        project_hooks=False,
        linked="config.toml",
        settings=".kimi-code/config.toml .kimi-code/local.toml .kimi-code/mcp.json",
        internals=".kimi-code/plugins",
        secrets=".kimi-code/config.toml* .kimi-code/credentials",
        notes=".kimi-code/sessions/*/*/agents/*/plans",
    )
    sandboxing = SANDBOXING
    limits = (wording.cannot_ask(title),)
    events = USUAL_EVENTS | {"PostToolUseFailure": Moment.AFTER}
    tools = {
        "Bash": tools.shell(folder="cwd", background="run_in_background"),
        "Read": tools.reads("path"),
        "ReadMediaFile": tools.reads("path"),
        "Grep": tools.searches("path", "glob"),
        "Write": tools.on_files(_written),
        "Edit": tools.edits("path"),
        "FetchURL": tools.fetches(),
        "WebSearch": tools.looks_up(),
    }
    spellings = {"tool_call_id": "tool_use_id"}
    # It refuses an entry with any other key.
    hook_keys = {"timeout": PATIENCE}

    def recognises(self, event: Event) -> bool:
        return (event.text("client_type") or "").startswith("kimi")

    def moment_of(self, event: Event) -> Moment | None:
        """It reports a refused call as a failed one, which we must not learn as approved."""
        if event.text("hook_event_name") == "PostToolUseFailure":
            message = str(table_in(event.fields, "error").get("message"))
            if message.startswith("shall:") or not re.search(
                r"Command failed with exit code: \d+\.?\s*$", message
            ):
                return None
        return super().moment_of(event)

    def hook_file(self, path: Path) -> HookFile:
        return TomlHooks(self, path, read_file(path), "event", "matcher")
