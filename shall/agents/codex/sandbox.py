"""Codex in the sandbox."""

from pathlib import Path

from shall.agents.sandboxing import ModelApi, Sandboxing, Setup, Staging, only, read_table
from shall.agents.settings_file import Json, table_in

_KEYS = "model model_provider model_reasoning_effort model_verbosity personality features analytics tui"
_PROVIDER_KEYS = "name env_key wire_api query_params requires_openai_auth"
_OPENAI = ModelApi(
    "openai", "OPENAI_BASE_URL", "https://api.openai.com/v1", ("OPENAI_API_KEY", "CODEX_API_KEY")
)


def _set_up(staging: Staging) -> Setup:
    import tomlkit

    own = read_table(staging.folder / "config.toml")
    config = only(own, _KEYS) | {"check_for_update_on_startup": False}
    config["projects"] = {str(staging.project): {"trust_level": "trusted"}}
    providers, apis = {}, []
    for number, name in enumerate(table_in(own, "model_providers")):
        table = table_in(own["model_providers"], name)
        if isinstance(url := table.get("base_url"), str):
            apis.append(
                ModelApi(f"codex-{number}", "", url, (str(table["env_key"]),) if "env_key" in table else ())
            )
            providers[name] = only(table, _PROVIDER_KEYS) | {"base_url": staging.proxy_url + apis[-1].path}
    key = next(filter(staging.env.get, ("CODEX_API_KEY", "OPENAI_API_KEY")), None)
    if key and config.get("model_provider", "openai") == "openai":
        # The built-in provider wants a saved login and a WebSocket.
        providers["shall"] = {"name": "OpenAI", "base_url": staging.proxy_url + _OPENAI.path, "env_key": key}
        config["model_provider"] = "shall"
    files = {
        ".codex/config.toml": tomlkit.dumps(config | {"model_providers": providers}),
        ".codex/hooks.json": staging.hooks.decode(),
    }
    return Setup(files, staging.shared("AGENTS.md", "prompts"), apis=apis)


def _saved_variables(folder: Path) -> Json:
    address = read_table(folder / "config.toml").get("openai_base_url")
    return read_table(folder / "auth.json") | {"OPENAI_BASE_URL": address}


SANDBOXING = Sandboxing(
    _set_up,
    flags=("--dangerously-bypass-approvals-and-sandbox", "--dangerously-bypass-hook-trust"),
    own_choice=("--ask-for-approval", "-a", "--full-auto", "--approve-for-me", "--yolo"),
    apis=(_OPENAI,),
    saved_variables=_saved_variables,
    always=True,
)
