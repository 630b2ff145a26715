"""Pi in the sandbox."""

from shall.agents.routing import SERVICES, Routes
from shall.agents.sandboxing import Sandboxing, Setup, Staging, only, read_table
from shall.agents.settings_file import table_in

_KEYS = "defaultProvider defaultModel defaultThinkingLevel enabledModels theme"


def _set_up(staging: Staging) -> Setup:
    routes, logins = Routes(staging), read_table(staging.folder / "auth.json")
    providers = table_in(read_table(staging.folder / "models.json"), "providers")
    for service in SERVICES | providers:
        url, variable = SERVICES.get(service, ("", ""))
        # It adds the version to Anthropic's address itself.
        provider = {"baseUrl": url.removesuffix("/v1") if service == "anthropic" else url}
        provider |= table_in(providers, service)
        key = table_in(logins, service).get("key") or provider.get("apiKey")
        if provider["baseUrl"] and (key := key or (routes.value(variable) and f"${variable}")):
            providers[service] = provider | {"apiKey": key}
    files = {
        "models.json": {"providers": routes.carried(providers)},
        "settings.json": only(read_table(staging.folder / "settings.json"), _KEYS),
    }
    return routes.setup(files, "AGENTS.md", "prompts", "skills")


SANDBOXING = Sandboxing(_set_up, kept_variables=("PI_OFFLINE",))
