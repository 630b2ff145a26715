"""The proxy that the user's own traffic must go through, as `HTTPS_PROXY` and its like name it."""

import contextlib
import ipaddress
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from shall.sandbox.base.requests import basic


@dataclass(frozen=True)
class ProxyServer:
    scheme: str
    host: str
    port: int
    # The value of Proxy-Authorization, if the address held a login.
    login: str = field(default="", repr=False)

    @classmethod
    def parse(cls, text: str) -> "ProxyServer | None":
        with contextlib.suppress(ValueError):
            url = urlsplit(text if "://" in text else f"http://{text}")
            if url.scheme in ("http", "https") and url.hostname:
                login = basic(unquote(url.username), unquote(url.password or "")) if url.username else ""
                return cls(
                    url.scheme, url.hostname, url.port or (443 if url.scheme == "https" else 80), login
                )
        return None

    @property
    def url(self) -> str:
        return f"{self.scheme}://{authority(self.host, self.port)}"


@dataclass(frozen=True)
class CompanyProxy:
    # By the scheme of the request.
    servers: Mapping[str, ProxyServer] = field(default_factory=dict)
    # The entries of `NO_PROXY`.
    direct: Sequence[str] = ()
    # The variables that name something other than an HTTP proxy.
    unusable: Sequence[str] = ()

    @classmethod
    def of(cls, env: Mapping[str, str]) -> "CompanyProxy":
        def setting(*names: str) -> tuple[str, str]:
            spelt = (spelling for name in names for spelling in (name, name.upper()))
            return next(((name, text) for name in spelt if (text := env.get(name, "").strip())), ("", ""))

        given = {scheme: setting(f"{scheme}_proxy", "all_proxy") for scheme in ("http", "https")}
        servers = {scheme: found for scheme, (_, text) in given.items() if (found := ProxyServer.parse(text))}
        unusable = {name for scheme, (name, text) in given.items() if text and scheme not in servers}
        return cls(servers, re.findall(r"[^\s,]+", setting("no_proxy")[1].lower()), sorted(unusable))

    def server_for(self, scheme: str, host: str, port: int) -> ProxyServer | None:
        if is_loopback(host) or any(_covers(entry, host, port) for entry in self.direct):
            return None
        return self.servers.get(scheme)


def authority(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def is_loopback(host: str) -> bool:
    return host == "localhost" or in_range(host, "127.0.0.0/8") or in_range(host, "::1")


def in_range(address: str, network: str) -> bool:
    """False if either is a name."""
    try:
        return ipaddress.ip_address(address) in ipaddress.ip_network(network, strict=False)
    except ValueError:
        return False


def _covers(entry: str, host: str, port: int) -> bool:
    """As curl and Go read it: a name stands for those under it too."""
    name = entry.removesuffix(f":{port}").strip("[]").lstrip("*.")
    return entry == "*" or f".{host}".endswith(f".{name}") or in_range(host, name)
