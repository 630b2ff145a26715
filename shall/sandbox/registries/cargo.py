"""Cargo's registries and source replacements."""

import re
from typing import Any

from shall.sandbox.base.environment import dummy
from shall.sandbox.registries.carried import CarriedSettings


def carry_cargo(carried: CarriedSettings) -> None:
    env = carried.outside.env
    folder = carried.outside.expand(env.get("CARGO_HOME") or ".cargo")
    config, credentials = (
        carried.toml(folder / name) or carried.toml(folder / f"{name}.toml")
        for name in ("config", "credentials")
    )
    for table in (config, credentials):
        for name, registry in _tables(table, "registries").items():
            if isinstance(token := registry.get("token"), str):
                carried.tokens[_variable(name, "TOKEN")] = token
    if isinstance(token := _table(credentials, "registry").get("token"), str):
        carried.tokens["CARGO_REGISTRY_TOKEN"] = token

    registries = _chosen(carried, _tables(config, "registries"), "index", "protocol")
    indexes = {
        _variable(name, "INDEX"): each["index"] for name, each in registries.items() if "index" in each
    }
    for name, value in env.items():
        if re.fullmatch(r"CARGO_(REGISTRIES_\w+_(INDEX|PROTOCOL)|REGISTRY_DEFAULT)", name) and value:
            indexes[name] = carried.variables[name] = carried.addresses(value)
    for variable, index in indexes.items():
        name = variable.removesuffix("INDEX") + "TOKEN"
        if token := env.get(name) or carried.tokens.get(name):
            carried.stand_in(index.removeprefix("sparse+"), token, name)
    carried.variables |= {name: dummy(name) for name in carried.tokens}
    if any(re.fullmatch(r"CARGO_REGISTRIES_\w+_TOKEN", name) for name in (*env, *carried.tokens)):
        # The user's own provider may be a keychain or a program, which is not there inside.
        carried.variables["CARGO_REGISTRY_GLOBAL_CREDENTIAL_PROVIDERS"] = "cargo:token"

    inside = {
        "registries": registries,
        "source": _chosen(carried, _tables(config, "source"), "registry", "replace-with"),
        "registry": {k: v for k, v in _table(config, "registry").items() if k == "default"},
        "net": {k: v for k, v in _table(config, "net").items() if k == "git-fetch-with-cli"},
    }
    carried.write_toml(".cargo/config.toml", {name: table for name, table in inside.items() if table})
    carried.trust(env.get("CARGO_HTTP_CAINFO") or _table(config, "http").get("cainfo"))


def _chosen(
    carried: CarriedSettings, tables: dict[str, dict[str, Any]], *keys: str
) -> dict[str, dict[str, str]]:
    chosen = {
        name: {key: carried.addresses(table[key]) for key in keys if isinstance(table.get(key), str)}
        for name, table in tables.items()
    }
    return {name: table for name, table in chosen.items() if table}


def _variable(registry: str, key: str) -> str:
    return f"CARGO_REGISTRIES_{registry.upper().replace('-', '_')}_{key}"


def _table(table: dict[str, Any], key: str) -> dict[str, Any]:
    return found if isinstance(found := table.get(key), dict) else {}


def _tables(table: dict[str, Any], key: str) -> dict[str, dict[str, Any]]:
    return {name: each for name, each in _table(table, key).items() if isinstance(each, dict)}
