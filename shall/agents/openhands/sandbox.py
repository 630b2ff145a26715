"""OpenHands in the sandbox."""

from shall.agents.routing import SERVICES, Routes
from shall.agents.sandboxing import Sandboxing, Setup, Staging, only, read_table
from shall.agents.settings_file import table_in


def _set_up(staging: Staging) -> Setup:
    routes = Routes(staging)
    service = routes.value("LLM_MODEL").partition("/")[0]
    routes.add_variables("LLM_BASE_URL", "LLM_API_KEY", default_url=_address_of(service))
    own = only(read_table(staging.folder / "agent_settings.json"), "kind llm tools condenser")
    for llm in table_in(own, "llm"), table_in(table_in(own, "condenser"), "llm"):
        if not llm.get("base_url") and (url := _address_of(str(llm.get("model")).partition("/")[0])):
            llm["base_url"] = url
    return routes.setup({"agent_settings.json": routes.carried(own)} if own else {}, "skills")


def _address_of(service: str) -> str:
    """Its library adds the version to Anthropic's itself."""
    url = SERVICES.get(service, [""])[0]
    return url.removesuffix("/v1") if service == "anthropic" else url


SANDBOXING = Sandboxing(
    _set_up,
    flags=("--always-approve",),
    own_choice=("--llm-approve", "--yolo"),
    kept_variables=("LLM_MODEL", "LITELLM_LOCAL_MODEL_COST_MAP"),
)
