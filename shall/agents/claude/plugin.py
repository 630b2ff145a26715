"""shall as a plugin of Claude Code. Its files are in `.claude-plugin/`, at the top of the repository."""

import re
import shlex
from collections.abc import Mapping
from pathlib import Path

from shall.agents.agent import Extension
from shall.agents.claude import settings
from shall.agents.claude.footprint import FOOTPRINT
from shall.agents.settings_file import table_in


def installed(env: Mapping[str, str], project: Path | None) -> Extension | None:
    """None also where the project switches it off."""
    enabled: dict[str, object] = {}
    for file in settings.layers(env, project):
        enabled |= table_in(file.settings, "enabledPlugins")
    name = next((name for name, on in enabled.items() if name.startswith("shall@") and on), None)
    if name is None:
        return None
    hook = FOOTPRINT.user_folder(env) / "plugins/data" / re.sub(r"[^\w-]", "-", name) / "hook"
    return Extension(
        f"the plugin {name}", f"/bin/sh {shlex.quote(str(hook))}", f"claude plugin uninstall {name}"
    )
