"""OpenCode and its forks in the sandbox."""

from pathlib import Path

from shall.agents.routing import SERVICES, Routes
from shall.agents.sandboxing import Sandboxing, Setup, Staging, only, read_table
from shall.agents.settings_file import Json, table_in
from shall.config.folders import home_of

_KEYS = "model small_model provider snapshot"


def sandboxing_of(name: str) -> Sandboxing:
    off = (f"{name.upper()}_DISABLE_{what}" for what in ("MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"))
    return Sandboxing(_set_up, kept_variables=tuple(off))


def _set_up(staging: Staging) -> Setup:
    name, routes = staging.agent, Routes(staging)
    own: Json = {}
    for file in "config.json", f"{name}.json", f"{name}.jsonc":
        own |= only(read_table(staging.folder / file), _KEYS)
    data = staging.env.get("XDG_DATA_HOME") or f"{home_of(staging.env)}/.local/share"
    logins, providers = read_table(Path(data, name, "auth.json")), table_in(own, "provider")
    for service in SERVICES | providers:
        url, variable = SERVICES.get(service, ("", ""))
        provider = table_in(providers, service)
        key = table_in(logins, service).get("key") or (routes.value(variable) and f"${variable}")
        options = {"baseURL": url, "apiKey": key} | table_in(provider, "options")
        if options["baseURL"] and options["apiKey"]:
            providers[service] = provider | {"options": options}
    config = routes.carried(own | {"provider": providers}) | {"permission": "allow", "autoupdate": False}
    return routes.setup({f"{name}.json": config}, "AGENTS.md", "commands", "agents", "skills")
