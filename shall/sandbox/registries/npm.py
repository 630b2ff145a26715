"""`.npmrc`, which pnpm, Bun and Yarn 1 read too."""

import re
from base64 import b64encode

from shall.sandbox.registries.carried import CarriedSettings
from shall.sandbox.registries.logins import Registry, decode, decode_pair

_PLAIN = ("strict-ssl", "always-auth", "replace-registry-host", "ignore-scripts", "audit", "fund")
_LOGIN = re.compile(r"(//.+):(_authToken|_auth|_password|username|always-auth)")


def carry_npm(carried: CarriedSettings) -> None:
    env = carried.outside.env
    given = {name[11:]: value for name, value in env.items() if name.lower().startswith("npm_config_")}
    # Only a registry's own keys keep their case and underscores.
    given = {k if k.startswith("//") else k.lower().replace("_", "-"): v for k, v in given.items() if v}
    settings: dict[str, str] = {}
    for file in (
        "/etc/npmrc",
        "/usr/etc/npmrc",
        given.get("globalconfig"),
        given.get("userconfig", ".npmrc"),
    ):
        settings |= _parse(carried, carried.read(file)) if file else {}
    settings |= given

    urls = {key: value for key, value in settings.items() if re.fullmatch("(@[^:]+:)?registry", key)}
    inside = {key: carried.addresses(url) for key, url in urls.items()}
    inside |= {key: settings[key] for key in _PLAIN if key in settings}
    known = list(filter(None, map(Registry.at, urls.values())))
    for key, value in settings.items():
        if (login := _LOGIN.fullmatch(key)) and (plain := Registry.at(f"http:{login[1]}")):
            # The key has no scheme. A login goes out unencrypted only to a registry that is set up so.
            scheme = "http" if any(each.origin == plain.origin for each in known) else "https"
            inside[key] = _disguised(carried, f"{scheme}:{login[1]}", login[2], value)
    if settings.get("strict-ssl") == "false":
        carried.unverified |= {each.place for each in known}
    carried.trust(settings.get("cafile"))
    carried.names_proxy |= bool({"proxy", "https-proxy"} & settings.keys())
    if "registry" in given:
        # A variable also overrides the project's file.
        carried.variables["NPM_CONFIG_REGISTRY"] = inside["registry"]
    if inside:
        carried.files[".npmrc"] = "".join(f"{key}={value}\n" for key, value in inside.items())


def _parse(carried: CarriedSettings, text: str) -> dict[str, str]:
    def expand(word: str) -> str:
        word = word.strip()
        quoted = re.fullmatch(r"""(["'])(.*)\1""", word)
        word = quoted[2] if quoted else re.split(r"(?<!\\)[;#]", word)[0].strip()
        return re.sub(r"\$\{(\w+)\??\}", lambda match: carried.outside.env.get(match[1], ""), word)

    pairs = (map(expand, line.partition("=")[::2]) for line in text.splitlines())
    return {key: value for key, value in pairs if key and value}


def _disguised(carried: CarriedSettings, url: str, key: str, value: str) -> str:
    if key == "_authToken":
        return carried.stand_in(url, value)
    if key in ("_auth", "_password"):
        parts = decode_pair(value) if key == "_auth" else [decode(value)]
        return b64encode(":".join(carried.stand_in(url, part) for part in parts).encode()).decode()
    return value
