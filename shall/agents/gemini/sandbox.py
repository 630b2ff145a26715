"""Gemini CLI in the sandbox."""

import json

from shall.agents.sandboxing import ModelApi, Sandboxing, Setup, Staging, only, read_table
from shall.agents.settings_file import table_in

_URL = "https://generativelanguage.googleapis.com"


def _set_up(staging: Staging) -> Setup:
    own = read_table(staging.folder / "settings.json")
    settings = only(own, "model ui general context privacy") | json.loads(staging.hooks)
    login = {"selectedType": "gemini-api-key"} if staging.env.get("GEMINI_API_KEY") else {}
    settings["security"] = {
        "auth": only(table_in(table_in(own, "security"), "auth"), "selectedType") | login,
        "folderTrust": {"enabled": False},
    }
    settings["general"] = table_in(own, "general") | {"enableAutoUpdate": False}
    return Setup(
        {".gemini/settings.json": json.dumps(settings, indent=2)}, staging.shared("GEMINI.md", "commands")
    )


SANDBOXING = Sandboxing(
    _set_up,
    flags=("--approval-mode=yolo",),
    own_choice=("--approval-mode", "--yolo", "-y"),
    apis=(ModelApi("gemini", "GOOGLE_GEMINI_BASE_URL", _URL, ("GEMINI_API_KEY", "GOOGLE_API_KEY")),),
    kept_variables=("GEMINI_MODEL",),
    always=True,
)
