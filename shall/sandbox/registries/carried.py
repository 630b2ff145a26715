"""What the readers of the package managers' settings collect."""

import contextlib
import netrc
import re
import tomllib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from shall.config.load import read_file
from shall.core.errors import ShallError
from shall.sandbox.base.environment import dummy
from shall.sandbox.base.outside import Outside, real, within
from shall.sandbox.registries.logins import Registries, Registry

_ADDRESS = re.compile(r"(https?://)(?:([^/\s]*)@)?([^\s,|]+)", re.IGNORECASE)
_TOKEN_IN_PATH = re.compile(r"[\w-]{16,}")


def _without_token(part: re.Match[str]) -> str:
    """Some hosts take a token as a part of the path. A name is made of words, and a UUID is no secret."""
    is_uuid = re.fullmatch(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", part[0], re.IGNORECASE)
    words = re.split("[-_]", part[0])
    plain = all(len(word) < 8 or re.fullmatch(r"[A-Z]*([A-Z]?[a-z]{2,})*[A-Z]*\d*", word) for word in words)
    return part[0] if is_uuid or plain else dummy("token")


@dataclass
class CarriedSettings:
    outside: Outside = field(repr=False)
    # For the sandbox: files by their path in the home, and variables.
    files: dict[str, str] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)
    # For the proxy: the files of certificate authorities.
    certificates: list[str] = field(default_factory=list)
    # Whether a file names a proxy, which cannot be reached from inside.
    names_proxy: bool = False
    # Tokens from files, by the variable that would hold each.
    tokens: dict[str, str] = field(default_factory=dict, repr=False)
    # As HOST or HOST:PORT.
    unverified: set[str] = field(default_factory=set)
    # What could not be used, for the user.
    faults: list[str] = field(default_factory=list)
    _registries: list[Registry] = field(default_factory=list)
    _dummies: dict[str, str] = field(default_factory=dict, repr=False)

    def read(self, path: str | Path) -> str:
        """Empty if the agent could have written it, and so could have chosen where a secret goes."""
        file = self.outside.expand(str(path))
        if any(within(each, self.outside.writable) for each in (file, real(file))):
            return ""
        try:
            return read_file(file).decode("utf-8-sig")
        except (ShallError, UnicodeDecodeError) as error:
            self.faults.append(str(error) if isinstance(error, ShallError) else f"{file} is not UTF-8")
            return ""

    def addresses(self, text: str) -> str:
        """Notes each registry in `text`, and gives it back with dummies for their logins."""

        def note(match: re.Match[str]) -> str:
            scheme, login, rest = match.groups("")
            host, slash, path = rest.partition("/")
            if (bare := _TOKEN_IN_PATH.sub(_without_token, path)) != path:
                self.faults.append(f"the address of {host} seems to hold a token after its host name")
            rest = host + slash + bare
            self.note(scheme + rest)
            parts = [self.stand_in(scheme + rest, unquote(part)) for part in login.split(":", 1)]
            return scheme + (login and ":".join(parts) + "@") + rest

        return _ADDRESS.sub(note, text)

    def note(self, url: str, swaps: dict[str, str] | None = None) -> None:
        if (registry := Registry.at(url)) is None:
            return
        for at, known in enumerate(self._registries):
            if (known.origin, known.path) == (registry.origin, registry.path):
                self._registries[at] = replace(known, swaps={**known.swaps, **(swaps or {})})
                return
        self._registries.append(replace(registry, swaps=swaps or {}))

    def stand_in(self, url: str, secret: str, variable: str = "") -> str:
        """The dummy that the proxy swaps for `secret`, in requests to the registry at `url`."""
        if not (secret := secret.strip()):
            return ""
        numbered = dummy(f"registry-{len(self._dummies) + 1}")
        fake = dummy(variable) if variable else self._dummies.setdefault(secret, numbered)
        if secret.isprintable():
            self.note(url, {fake: secret})
        else:
            self.faults.append(f"{variable or 'a registry login'} holds a line break or a control character")
        return fake

    def trust(self, file: object) -> None:
        if isinstance(file, str) and file.startswith(("/", "~/")):
            self.certificates.append(str(self.outside.expand(file)))

    def add_netrc(self) -> None:
        """Its entries for the registries found so far, and for no other host."""
        file = self.outside.expand(self.outside.env.get("NETRC") or ".netrc")
        if not self._registries or not self.read(file):
            return
        try:
            hosts = netrc.netrc(file).hosts
        except netrc.NetrcParseError as error:
            # Its own message may quote a password.
            self.faults.append(f"{file} is not valid near line {error.lineno}")
            return
        lines = {}
        for registry in list(self._registries):
            for name in {registry.host, registry.place} & hosts.keys():
                login, _, password = hosts[name]
                pair = [
                    self.stand_in(registry.origin + registry.path, part or "") for part in (login, password)
                ]
                words = zip(("machine", "login", "password"), (name, *pair), strict=True)
                lines[name] = " ".join(f"{key} {value}" for key, value in words if value) + "\n"
        if lines:
            self.files[".netrc"] = "".join(sorted(lines.values()))

    def add_named(self) -> None:
        """`network.registries`, the user's word for a registry that only the project's files name."""
        for url, name in self.outside.settings.options.network.registries.items():
            if not (secret := self.outside.env.get(name) or self.tokens.get(name)):
                raise ShallError(f"the registry {url} needs {name}: run `shall config set {name}`")
            self.variables[name] = self.stand_in(url, secret, name)

    def registries(self) -> Registries:
        known = [replace(r, verified=not {r.host, r.place} & self.unverified) for r in self._registries]
        return Registries(known, self.outside.settings.options.sandbox.allow_publishing)

    def toml(self, path: str | Path) -> dict[str, Any]:
        with contextlib.suppress(tomllib.TOMLDecodeError):
            return tomllib.loads(self.read(path))
        self.faults.append(f"{self.outside.expand(str(path))} is not valid TOML")
        return {}

    def write_toml(self, name: str, table: dict[str, Any]) -> None:
        if table:
            import tomlkit

            self.files[name] = tomlkit.dumps(table)

    @property
    def config_home(self) -> Path:
        return self.outside.settings.folders.config.parent
