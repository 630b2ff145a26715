"""Mistral Vibe in the sandbox."""

from shall.agents.routing import Routes, dotenv_in
from shall.agents.sandboxing import Sandboxing, Setup, Staging, only, read_table

_KEYS = "active_model providers models enable_telemetry"
_MISTRAL = {
    "name": "mistral",
    "api_base": "https://api.mistral.ai/v1",
    "api_key_env_var": "MISTRAL_API_KEY",
    "backend": "mistral",
}


def _set_up(staging: Staging) -> Setup:
    own = only(read_table(staging.folder / "config.toml"), _KEYS)
    routes = Routes(staging, dotenv_in(staging.folder))
    match own.setdefault("providers", []):
        case list(providers) if routes.value("MISTRAL_API_KEY"):
            if not any(isinstance(each, dict) and each.get("name") == "mistral" for each in providers):
                providers.append(_MISTRAL)
    config = routes.carried(own) | {"enable_update_checks": False, "default_agent": "auto-approve"}
    return routes.setup({"config.toml": config}, "AGENTS.md", "prompts", "skills")


SANDBOXING = Sandboxing(_set_up)
