"""The settings of pip and uv."""

import configparser
import re
from typing import Any

from shall.sandbox.registries.carried import CarriedSettings

_PIP_KEYS = ("index-url", "extra-index-url", "find-links", "trusted-host", "no-index", "timeout")
_UV_KEYS = ("index-url", "extra-index-url", "find-links", "index-strategy", "allow-insecure-host")
_UV_KEYS_AS_THEY_ARE = ("native-tls", "system-certs")
_INDEX_KEYS = ("name", "url", "default", "explicit", "format", "authenticate", "publish-url")
_UV_VARIABLES = re.compile(
    r"UV_((DEFAULT_)?INDEX|(EXTRA_)?INDEX_URL|FIND_LINKS|INDEX_STRATEGY|INSECURE_HOST|NATIVE_TLS|SYSTEM_CERTS)"
)


def carry_pip(carried: CarriedSettings) -> None:
    env = carried.outside.env
    files = ["/etc/xdg/pip/pip.conf", "/etc/pip.conf", ".pip/pip.conf", f"{carried.config_home}/pip/pip.conf"]
    files += ["Library/Application Support/pip/pip.conf"]
    if own := env.get("PIP_CONFIG_FILE"):
        files[2:] = [] if own == "/dev/null" else [own]
    parser = configparser.RawConfigParser(strict=False)
    for file in files:
        try:
            parser.read_string(carried.read(file))
        except configparser.Error:
            carried.faults.append(f"{carried.outside.expand(file)} is not a valid pip.conf")
    text = ""
    for section in parser.sections():
        settings = {key.removeprefix("--").replace("_", "-"): value for key, value in parser.items(section)}
        if inside := _pip_settings(carried, settings):
            text += f"[{section}]\n" + "".join(f"{key} = {value}\n" for key, value in inside.items())
    if text:
        carried.files[".pip/pip.conf"] = text
    given = {k[4:].lower().replace("_", "-"): v for k, v in env.items() if k.startswith("PIP_") and v}
    for key, value in _pip_settings(carried, given).items():
        carried.variables["PIP_" + key.upper().replace("-", "_")] = value


def _pip_settings(carried: CarriedSettings, settings: dict[str, str]) -> dict[str, str]:
    carried.trust(settings.get("cert"))
    carried.names_proxy |= bool(settings.get("proxy"))
    carried.unverified.update(settings.get("trusted-host", "").lower().split())
    return {key: carried.addresses(" ".join(settings[key].split())) for key in _PIP_KEYS if key in settings}


def carry_uv(carried: CarriedSettings) -> None:
    env = carried.outside.env
    # The system's file is there inside too, so only its hosts are needed.
    _uv_settings(carried, carried.toml("/etc/uv/uv.toml"))
    table = carried.toml(env.get("UV_CONFIG_FILE") or carried.config_home / "uv/uv.toml")
    carried.write_toml(".config/uv/uv.toml", _uv_settings(carried, table))
    for name, value in env.items():
        if _UV_VARIABLES.fullmatch(name) and value:
            carried.variables[name] = carried.addresses(value)
        # For an index that the project names. Alone, the name would be a token.
        elif re.fullmatch(r"UV_INDEX_\w+_USERNAME", name) and env.get(
            name.removesuffix("USERNAME") + "PASSWORD"
        ):
            carried.variables.setdefault(name, value)
    for name in ("UV_INDEX", "UV_DEFAULT_INDEX"):
        for index, url in re.findall(r"([\w.-]+)=(http\S+)", env.get(name, "")):
            _uv_login(carried, index, url)
    carried.unverified.update(map(_host_of, env.get("UV_INSECURE_HOST", "").split()))


def _uv_settings(carried: CarriedSettings, table: dict[str, Any]) -> dict[str, Any]:
    inside: dict[str, Any] = {key: _disguised(carried, table[key]) for key in _UV_KEYS if key in table}
    inside |= {key: table[key] for key in _UV_KEYS_AS_THEY_ARE if key in table}
    indexes = table.get("index")
    for index in (each for each in indexes if isinstance(each, dict)) if isinstance(indexes, list) else ():
        inside.setdefault("index", []).append(
            {k: _disguised(carried, index[k]) for k in _INDEX_KEYS if k in index}
        )
        _uv_login(carried, str(index.get("name", "")), str(index.get("url", "")))
    if isinstance(hosts := table.get("allow-insecure-host"), list):
        carried.unverified.update(_host_of(str(host)) for host in hosts)
    if isinstance(table.get("pip"), dict) and (for_pip := _uv_settings(carried, table["pip"])):
        inside["pip"] = for_pip
    return inside


def _uv_login(carried: CarriedSettings, index: str, url: str) -> None:
    for part in ("USERNAME", "PASSWORD"):
        name = f"UV_INDEX_{re.sub('[^A-Z0-9]', '_', index.upper())}_{part}"
        if secret := carried.outside.env.get(name):
            carried.variables[name] = carried.stand_in(url, secret, name)


def _disguised(carried: CarriedSettings, value: object) -> object:
    if isinstance(value, list):
        return [_disguised(carried, item) for item in value]
    return carried.addresses(value) if isinstance(value, str) else value


def _host_of(text: str) -> str:
    return text.rpartition("://")[2].rstrip("/").lower()
