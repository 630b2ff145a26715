"""Writes the generated files of the Claude Code plugin, from what `shall install` registers."""

import json
import sys
from pathlib import Path

import shall
from shall.agents import AGENTS

FOLDER = Path(__file__).parents[1] / ".claude-plugin"


def files() -> dict[str, str]:
    edit = AGENTS["claude"].hook_file(FOLDER / "absent").installing('/bin/sh "${CLAUDE_PLUGIN_DATA}/hook"')
    assert edit
    hooks = json.loads(
        edit.after.replace(b"if shall has moved, install it again", b"a new session sets it up")
    )
    set_up = {
        "type": "command",
        "timeout": 600,
        "command": '/bin/sh "${CLAUDE_PLUGIN_ROOT}/.claude-plugin/set-up.sh"',
    }
    hooks["hooks"]["SessionStart"] = [{"hooks": [set_up | {"statusMessage": "Setting shall up"}]}]
    manifest = {
        "name": "shall",
        "version": shall.__version__,
        "description": "An approval gate that neither nags nor misses",
        "author": {"name": "The shall maintainers"},
        "license": "MIT",
        "hooks": "./.claude-plugin/hooks.json",
    }
    return {
        name: json.dumps(content, indent=2) + "\n"
        for name, content in (("hooks.json", hooks), ("plugin.json", manifest))
    }


if __name__ == "__main__":
    stale = {
        name: text
        for name, text in files().items()
        if not (FOLDER / name).exists() or (FOLDER / name).read_text() != text
    }
    if "--check" in sys.argv:
        sys.exit(f"run `make plugin` to update {', '.join(stale)}" if stale else 0)
    for name, text in stale.items():
        (FOLDER / name).write_text(text)
