"""An agent's model settings for the sandbox: the proxy in place of each server, and dummies for the keys."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from shall.agents.sandboxing import ModelApi, Setup, Staging
from shall.agents.settings_file import Json
from shall.config.sandbox import check_upstream

# Services that agents know without an address, each with the variable for its key.
SERVICES = {
    "anthropic": ("https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"),
    "openai": ("https://api.openai.com/v1", "OPENAI_API_KEY"),
    "openrouter": ("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
}
_ADDRESS = re.compile(r"base_?url|api_base", re.IGNORECASE)
_KEY = re.compile(r"api_?key", re.IGNORECASE)
_KEY_VARIABLE = re.compile(r"envKey|api_key_env_var")
_PRIVATE = re.compile(r"(key|token|secret|password|credentials?|auth|headers?|env)(_?id)?$", re.IGNORECASE)
_REFERENCE = re.compile(r"\$(\w+)|\$\{(\w+)\}|\{env:(\w+)\}")


class Routes:
    """Collects the model servers that one agent's settings name."""

    def __init__(self, staging: Staging, saved: Mapping[str, object] | None = None) -> None:
        """`saved` are the variables that the agent keeps in a file of its own."""
        self._staging = staging
        self._saved = {name: value for name, value in (saved or {}).items() if isinstance(value, str)}
        self._apis: list[ModelApi] = []
        self._keys: dict[str, str] = {}

    def value(self, variable: str) -> str:
        return self._staging.env.get(variable) or self._saved.get(variable, "")

    def add(self, url: str, *, key: str = "", variable: str = "", url_variable: str = "") -> tuple[str, str]:
        """The address inside, and the variable that has the key's dummy. Empty for what cannot be routed."""
        try:
            # Some agents look for the version at the end of the address.
            upstream, version, *_ = *re.split(r"(/v\d+)$", check_upstream(url.strip())), ""
        except ValueError:
            return "", ""
        name = f"{self._staging.agent}-{len(self._apis)}"
        if not self._staging.env.get(variable):
            # Under its usual name, the other agents would take it for theirs.
            key = key or self.value(variable)
            variable = f"{name.upper().replace('-', '_')}_KEY" if key else ""
            self._keys |= {variable: key} if key else {}
        self._apis.append(ModelApi(name, url_variable, upstream, (variable,) if variable else ()))
        return self._staging.proxy_url + self._apis[-1].path + version, variable

    def add_variables(self, url_variable: str, *key_variables: str, default_url: str = "") -> None:
        """For a server that the agent takes from its environment."""
        try:
            url = check_upstream((self.value(url_variable) or default_url).strip())
        except ValueError:
            return
        self._apis.append(
            ModelApi(f"{self._staging.agent}-{len(self._apis)}", url_variable, url, key_variables)
        )

    def dummy(self, variable: str) -> str:
        return self._staging.dummy(variable)

    def carried(self, value: Any) -> Any:
        """Each table that names a server gets a route. Whatever else may be a secret is left out."""
        if isinstance(value, list):
            return [self.carried(each) for each in value]
        if not isinstance(value, dict):
            return value
        return self._routed(value) | {
            name: self.carried(each) for name, each in value.items() if not _is_private(str(name), each)
        }

    def setup(self, files: Mapping[str, str | Json], *shared: str) -> Setup:
        """`files` and `shared` are named from the agent's folder. Our hook is added unless they have it."""
        staging = self._staging
        own = {f"{staging.inside}/{name}": rendered(name, content) for name, content in files.items()}
        return Setup({**staging.hook_files, **own}, staging.shared(*shared), apis=self._apis, keys=self._keys)

    def _routed(self, table: Json) -> Json:
        address, key, variable = (_field(table, names) for names in (_ADDRESS, _KEY, _KEY_VARIABLE))
        if not address:
            return {}
        secret, named = table.get(key, ""), table.get(variable, "")
        if reference := _REFERENCE.fullmatch(secret):
            secret, named = "", reference[reference.lastindex or 0]
        elif secret.startswith(("!", "{")):
            secret = ""  # It names a command or a file that has the key.
        url, named = self.add(_REFERENCE.sub(self._expanded, table[address]), key=secret, variable=named)
        # An address that cannot be routed must not give way to the agent's default.
        routed = {address: url or f"{self._staging.proxy_url}/-/unrouted"}
        return routed | ({key: self.dummy(named)} if key else {}) | ({variable: named} if variable else {})

    def _expanded(self, reference: re.Match[str]) -> str:
        return self.value(reference[reference.lastindex or 0])


def dotenv_in(folder: Path) -> Mapping[str, object]:
    if not (folder / ".env").is_file():
        return {}
    import dotenv

    with (folder / ".env").open(encoding="utf-8-sig", errors="replace") as file:
        return dotenv.dotenv_values(stream=file, interpolate=False)


def rendered(name: str, content: str | Json) -> str:
    """JSON is YAML too."""
    if isinstance(content, str):
        return content
    if not name.endswith(".toml"):
        return json.dumps(content, indent=2, default=str)
    import tomlkit

    return tomlkit.dumps(content)


def _field(table: Json, names: re.Pattern[str]) -> str:
    return next(
        (n for n, text in table.items() if text and isinstance(text, str) and names.fullmatch(str(n))), ""
    )


def _is_private(name: str, value: object) -> bool:
    is_named_so = _PRIVATE.search(name) or _ADDRESS.fullmatch(name) or _KEY_VARIABLE.fullmatch(name)
    return bool(is_named_so and value) and not isinstance(value, int | float)
