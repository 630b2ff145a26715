"""Pi. It has no prompts of its own, so our extension shows one and learns the answer at once."""

from shall.agents import tools
from shall.agents.footprint import Footprint
from shall.agents.pi.sandbox import SANDBOXING
from shall.agents.plugins import PluginAgent

_SETTINGS = "extensions settings.json mcp.json models.json trust.json"


class Pi(PluginAgent):
    name = "pi"
    title = "Pi"
    # Other programs have that name.
    programs = ()
    footprint = Footprint(
        folder=".pi/agent",
        variable="PI_CODING_AGENT_DIR",
        hook_file="extensions/shall.js",
        project_folder=".pi",
        more_folders=".pi",
        linked="extensions extensions/shall.js settings.json",
        settings=" ".join(
            f"{folder}/{name}" for folder in (".pi/agent", ".pi") for name in _SETTINGS.split()
        ),
        internals=".pi/agent/git .pi/agent/npm .pi/git .pi/npm",
        secrets=".pi/agent/auth.json .pi/agent/mcp-auth.json .pi/agent/models.json",
    )
    sandboxing = SANDBOXING
    limits = ("Pi loads no extensions with --no-extensions.",)
    sources = ("relay.js", "pi/plugin.js")
    tools = {
        "bash": tools.shell(),
        "powershell": tools.powershell(),
        "read": tools.reads("path"),
        "grep": tools.searches("path", "glob"),
        "write": tools.writes("path"),
        "edit": tools.edits("path"),
    }
