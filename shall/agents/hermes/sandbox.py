"""Hermes in the sandbox."""

from shall.agents.routing import SERVICES, Routes, dotenv_in
from shall.agents.sandboxing import Sandboxing, Setup, Staging, only, read_table
from shall.agents.settings_file import table_in


def _set_up(staging: Staging) -> Setup:
    own, routes = read_table(staging.folder / "config.yaml"), Routes(staging, dotenv_in(staging.folder))
    model, (url, variable) = table_in(own, "model"), SERVICES["openrouter"]
    if model.get("provider") == "openrouter":
        # It sends that key to no other address.
        model |= {"provider": "custom", "base_url": url, "api_key": f"${variable}"}
    config = routes.carried(only(own, "_config_version model custom_providers"))
    config |= {"approvals": {"mode": "off"}, "plugins": {"enabled": ["shall"]}}
    return routes.setup({"config.yaml": config}, "SOUL.md")


SANDBOXING = Sandboxing(_set_up)
