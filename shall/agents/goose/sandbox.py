"""Goose in the sandbox. A key in the system's keyring is not routed."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from urllib.parse import urljoin

from shall.agents.routing import SERVICES, Routes, rendered
from shall.agents.sandboxing import Sandboxing, Setup, Staging, only, read_table
from shall.config.folders import Folders

_KEYS = "GOOSE_PROVIDER GOOSE_MODEL GOOSE_TELEMETRY_ENABLED OPENAI_BASE_PATH active_provider providers"
# The services whose address it lets us change.
_HOSTS = {"OPENAI_HOST": "openai", "ANTHROPIC_HOST": "anthropic", "OPENROUTER_HOST": "openrouter"}


def settings_folder(env: Mapping[str, str]) -> Path:
    root = env.get("GOOSE_PATH_ROOT")
    return Path(root, "config") if root else Folders.of(env).config.with_name("goose")


def _set_up(staging: Staging) -> Setup:
    folder = settings_folder(staging.env)
    own = read_table(folder / "config.yaml")
    routes = Routes(staging, own | read_table(folder / "secrets.yaml"))
    config = routes.carried(only(own, _KEYS)) | {"GOOSE_MODE": "auto"}
    secrets = {}
    for host, service in _HOSTS.items():
        url, key = SERVICES[service]
        has_base_url = service == "openai" and staging.env.get("OPENAI_BASE_URL")
        # A base URL has a route already, and Goose follows it unless a host is named.
        if routes.value(host) or (routes.value(key) and not has_base_url):
            _, variable = routes.add(routes.value(host) or urljoin(url, "/"), variable=key, url_variable=host)
            secrets[key] = routes.dummy(variable)
    files = {"config.yaml": config, "secrets.yaml": secrets}
    setup = routes.setup({})
    own_files = {f".config/goose/{name}": rendered(name, content) for name, content in files.items()}
    return replace(setup, files={**setup.files, **own_files})


SANDBOXING = Sandboxing(
    _set_up,
    kept_variables=("GOOSE_PROVIDER", "GOOSE_MODEL", "GOOSE_TELEMETRY_ENABLED"),
    variables={"GOOSE_DISABLE_KEYRING": "1"},
)
