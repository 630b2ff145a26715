"""OpenCode. Some commands raise no prompt there whatever its settings say, so an ask would not be safe."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from shall.agents import tools, wording
from shall.agents.agent import Event
from shall.agents.footprint import Footprint
from shall.agents.hook_file import HookFile
from shall.agents.hooked import split_by_servers
from shall.agents.opencode.sandbox import sandboxing_of
from shall.agents.plugins import PluginAgent
from shall.agents.steering import switched_off_by
from shall.core.checks import Check


def footprint_of(name: str, *folders: str) -> Footprint:
    """Its forks keep the layout. `folders` are those of a project."""
    parts = ("plugin", "plugins", "tool", "tools", "package.json", "node_modules", "mcp.json", "config.json")
    data = f".local/share/{name}"
    return Footprint(
        folder=f".config/{name}",
        variable="XDG_CONFIG_HOME",
        moved_to=name,
        hook_file="plugins/shall.js",
        also_moved=f"{name.upper()}_CONFIG_DIR=.config/{name} XDG_DATA_HOME/{name}={data}",
        project_folder=folders[0],
        more_folders=" ".join(folders),
        linked=f"plugins plugins/shall.js {name}.json {name}.jsonc",
        settings=" ".join(f"{folder}/{part}" for folder in (f".config/{name}", *folders) for part in parts),
        internals=f"{name}.json {name}.jsonc",
        secrets=f"{data}/auth.json {data}/mcp-auth.json {data}/{name}.db*",
        notes=f"{data}/plans {data}/tool-output",
    )


class OpenCode(PluginAgent):
    name = "opencode"
    title = "OpenCode"
    footprint = footprint_of(name, ".opencode")
    sandboxing = sandboxing_of(name)
    limits: tuple[str, ...] = (wording.cannot_ask(title), "OpenCode loads no plugins with --pure.")
    sources = ("relay.js", "opencode/plugin.js")
    tools = {
        "bash": tools.shell(folder="workdir"),
        "read": tools.reads("filePath"),
        "grep": tools.searches("path", "include"),
        "write": tools.writes("filePath"),
        "edit": tools.edits("filePath"),
        "multiedit": tools.edits("filePath"),
        "apply_patch": tools.patches("patchText"),
        "webfetch": tools.fetches(),
        "websearch": tools.looks_up(),
    }

    def mcp_of(self, event: Event) -> tuple[str, str] | None:
        return split_by_servers(event.text("tool_name") or "", "_", event.fields.get("mcp_servers"))

    def obstacles(
        self, hooked: Sequence[HookFile], env: Mapping[str, str], project: Path | None
    ) -> Iterator[Check]:
        return switched_off_by(self.title, env, f"{self.name.upper()}_PURE")
