"""OpenClaw. It puts our ask to whichever of the user's channels can answer, and refuses if none can."""

import copy
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from shall.agents import tools
from shall.agents.footprint import Footprint
from shall.agents.hook_file import FileEdit, HookFile
from shall.agents.openclaw.sandbox import SANDBOXING
from shall.agents.plugins import PluginAgent
from shall.agents.settings_file import Json, SettingsFile, table_in
from shall.config.load import read_file
from shall.core.checks import Check
from shall.core.errors import ShallError


class OpenClaw(PluginAgent):
    name = "openclaw"
    title = "OpenClaw"
    footprint = Footprint(
        folder=".openclaw",
        variable="OPENCLAW_STATE_DIR",
        also_moved="OPENCLAW_HOME/.openclaw=.openclaw OPENCLAW_CONFIG_PATH=.openclaw/openclaw.json",
        hook_file="extensions/shall/index.js",
        project_hooks=False,
        linked="extensions extensions/shall/index.js openclaw.json",
        settings=".openclaw/extensions .openclaw/openclaw.json .openclaw/hooks .openclaw/exec-approvals.json",
        internals=".openclaw/state .openclaw/npm",
        secrets=".openclaw/openclaw.json* .openclaw/credentials .openclaw/secrets.json .openclaw/identity "
        ".openclaw/agents/*/agent",
    )
    sandboxing = SANDBOXING
    limits = ("A running OpenClaw gateway loads a new or changed plugin when you restart it.",)
    sources = ("relay.js", "openclaw/plugin.js")
    manifests = {
        "package.json": json.dumps(
            {"name": "shall", "type": "module", "openclaw": {"extensions": ["./index.js"]}}
        ),
        "openclaw.plugin.json": json.dumps(
            {
                "id": "shall",
                "activation": {"onStartup": True, "onCapabilities": ["hook"]},
                "configSchema": {"type": "object"},
            }
        ),
    }
    tools = {
        "exec": tools.shell(folder="workdir", background="background", variables="env"),
        "process": tools.typing("data", "literal", "text"),
        "read": tools.reads("path", "file_path"),
        "write": tools.writes("path", "file_path"),
        "edit": tools.edits("path", "file_path"),
        "apply_patch": tools.patches("input"),
        "web_fetch": tools.fetches(),
        "web_search": tools.looks_up(),
    }
    mcp_name = re.compile(r"(.+?)__(.+)")

    def listing(self, folder: Path, *, listed: bool) -> list[FileEdit]:
        try:
            file = SettingsFile.read(folder / "openclaw.json")
        except ShallError:
            return []  # It may be JSON5. `obstacles` then says how the user can do this.
        plugins = copy.deepcopy(table_in(file.settings, "plugins"))
        entries = table_in(plugins, "entries")
        if listed:
            entries["shall"] = table_in(entries, "shall") | {"enabled": True}
        else:
            entries.pop("shall", None)
        # An empty list allows every plugin.
        if isinstance(allow := plugins.get("allow"), list) and allow and ("shall" in allow) != listed:
            plugins["allow"] = (
                [*allow, "shall"] if listed else [name for name in allow if name != "shall"] or allow
            )
        settings = _setting(file.settings, "plugins", _setting(plugins, "entries", entries))
        return [] if settings == file.settings else [FileEdit(file.path, file.content, file.render(settings))]

    def obstacles(
        self, hooked: Sequence[HookFile], env: Mapping[str, str], project: Path | None
    ) -> Iterator[Check]:
        path = self.footprint.user_folder(env) / "openclaw.json"
        try:
            plugins = table_in(SettingsFile.read(path).settings, "plugins")
        except ShallError:
            if b"shall" in read_file(path):
                yield Check(self.title, "note", f"{path} is not plain JSON, so it was not checked")
                return
            plugins = {}
        enabled = table_in(table_in(plugins, "entries"), "shall").get("enabled") is True
        admitted = "'shall'" in str(plugins.get("allow") or ["shall"]) and "'shall'" not in str(
            plugins.get("deny")
        )
        if not (enabled and admitted) or plugins.get("enabled") is False:
            detail = f"{path} does not enable the plugin, so nothing is gated"
            yield Check(self.title, "fault", detail, "Run `openclaw plugins enable shall`.")


def _setting(table: Json, key: str, value: Json) -> Json:
    """With no empty table left behind."""
    return table | {key: value} if value else {name: table[name] for name in table if name != key}
