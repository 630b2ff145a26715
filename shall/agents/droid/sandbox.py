"""Droid in the sandbox. Custom models are routed, and Factory's login is not."""

import json

from shall.agents.routing import Routes
from shall.agents.sandboxing import Sandboxing, Setup, Staging, only, read_table
from shall.agents.settings_file import table_in


def _set_up(staging: Staging) -> Setup:
    own, routes = read_table(staging.folder / "settings.json"), Routes(staging)
    settings = routes.carried(only(own, "model reasoningEffort customModels sessionDefaultSettings"))
    settings["sessionDefaultSettings"] = table_in(settings, "sessionDefaultSettings") | {
        "autonomyLevel": "high"
    }
    return routes.setup(
        {"settings.json": settings | json.loads(staging.hooks)}, "AGENTS.md", "commands", "skills"
    )


SANDBOXING = Sandboxing(_set_up, variables={"FACTORY_DROID_AUTO_UPDATE_ENABLED": "false"})
