"""Qwen Code in the sandbox."""

import json

from shall.agents.routing import Routes, dotenv_in
from shall.agents.sandboxing import Sandboxing, Setup, Staging, only, read_table
from shall.agents.settings_file import table_in


def _set_up(staging: Staging) -> Setup:
    own = read_table(staging.folder / "settings.json")
    routes = Routes(staging, {**table_in(own, "env"), **dotenv_in(staging.folder)})
    settings = routes.carried(only(own, "$version model modelProviders ui context privacy"))
    login = table_in(table_in(own, "security"), "auth")
    if routes.value("OPENAI_BASE_URL") and not staging.env.get("OPENAI_BASE_URL"):
        login |= {"selectedType": "openai", "baseUrl": "$OPENAI_BASE_URL", "apiKey": "$OPENAI_API_KEY"}
        settings.setdefault("model", {"name": routes.value("OPENAI_MODEL")})
    settings["security"] = {"auth": routes.carried(login), "folderTrust": {"enabled": False}}
    settings |= {"general": {"enableAutoUpdate": False}, "tools": {"approvalMode": "yolo"}}
    return routes.setup(
        {"settings.json": settings | json.loads(staging.hooks)}, "QWEN.md", "commands", "skills"
    )


SANDBOXING = Sandboxing(_set_up, kept_variables=("OPENAI_MODEL", "QWEN_MODEL"))
