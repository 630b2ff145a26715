"""Which hosts the sandbox may reach without credentials."""

import contextlib
import ipaddress
import re
import socket
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from shall.core.text import excerpt
from shall.sandbox.base.company import CompanyProxy, authority, in_range, is_loopback
from shall.sandbox.base.outside import Forbidden, Remedy

# What companies and VPNs number their machines from. Link-local addresses are not among them.
_PRIVATE_RANGES = (
    "10.0.0.0/8",
    "172.16.0.0/12",
    "192.168.0.0/16",
    "100.64.0.0/10",
    "198.18.0.0/15",
    "fc00::/7",
)
# Clouds hand out a machine's credentials here, within those ranges.
_METADATA = ("100.100.100.200", "fd00:ec2::/32", "fd20:ce::254")
_PRIVATE_NAME = re.compile(r"[^.]*|.*\.(localhost|localdomain|local|internal|intranet|lan|corp|home|arpa)")
_NAT64 = ipaddress.IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = ipaddress.IPv6Network("2000::/3")
# Azure's host agent answers on an address that looks public.
_WIRESERVER = ipaddress.IPv4Address("168.63.129.16")


def resolve(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def connect(address: str, port: int) -> socket.socket:
    connection = socket.create_connection((address, port), timeout=15)
    connection.settimeout(None)
    return connection


def is_own(address: str) -> bool:
    """Whether this machine has the address. Binding to it sends nothing."""
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    with contextlib.suppress(OSError), socket.socket(family, socket.SOCK_DGRAM) as trial:
        trial.bind((address, 0))
        return True
    return False


def is_public(text: str) -> bool:
    address = ipaddress.ip_address(text)
    if isinstance(address, ipaddress.IPv6Address):
        embedded = ipaddress.IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        if inner := embedded or address.ipv4_mapped or address.sixtofour:
            return is_public(str(inner))
        if address not in _GLOBAL_UNICAST:
            return False
    return address.is_global and not address.is_multicast and address != _WIRESERVER


def _is_company(address: str) -> bool:
    return any(in_range(address, r) for r in _PRIVATE_RANGES) and not any(
        in_range(address, r) for r in _METADATA
    )


def _is_named(host: str, port: int, patterns: Collection[str]) -> bool:
    return any(fnmatchcase(f"{host}:{port}" if ":" in pattern else host, pattern) for pattern in patterns)


@dataclass(frozen=True)
class Egress:
    allow: Sequence[str] | None
    resolve: Callable[[str], list[str]] = resolve
    connect: Callable[[str, int], socket.socket] = connect
    is_own: Callable[[str], bool] = is_own
    # Names and ranges that need not be public.
    private: Sequence[str] = ()
    # As HOST:PORT. They need not be public either, but `allow` applies to them.
    registries: Collection[str] = ()
    company: CompanyProxy = field(default_factory=CompanyProxy)
    # Behind a proxy, each lookup of an outside name may take seconds to fail.
    _unknown: set[str] = field(default_factory=set)

    def allows(self, host: str, port: int) -> bool:
        return self.allow is None or _is_named(host, port, self.allow)

    def addresses(self, host: str, port: int, scheme: str = "https") -> list[str]:
        """Where to connect. The name is resolved once, so it cannot change between the check and the use.

        The company's proxy is given the name, and its own rules decide what that may lead to.
        """
        host = host.lower().removesuffix(".")
        if len(host) > 253 or not re.fullmatch(
            r"\w[\w-]{0,62}(\.[\w-]{1,63})*|[0-9a-f:.]*:[0-9a-f:.]*", host, re.A
        ):
            raise Forbidden(f"{excerpt(host)} is not a host name")
        listed = _is_named(host, port, self.private) or any(in_range(host, each) for each in self.private)
        # This comes before the lookup, which would itself carry the name out.
        if not listed and not self.allows(host, port):
            raise Forbidden(f"{host} is not in network.allow", self._remedy_for_unlisted(host, port))
        proxied = self.company.server_for(scheme, host, port) is not None
        addresses = self._look_up(host, proxied)
        place = authority(host, port)
        listed = listed or place in self.registries
        if not addresses and (not proxied or (_PRIVATE_NAME.fullmatch(host) and not listed)):
            raise Forbidden(f"{host} is not a public address", Remedy("network.private", place))
        for address in addresses:
            self._check(address, host, port, listed)
        return [host] if proxied else addresses

    def open(self, host: str, port: int) -> socket.socket:
        """A direct connection."""
        *others, last = self.addresses(host, port)
        for address in others:
            with contextlib.suppress(OSError):
                return self.connect(address, port)
        return self.connect(last, port)

    def _look_up(self, host: str, proxied: bool) -> list[str]:
        try:
            return [] if proxied and host in self._unknown else list(dict.fromkeys(self.resolve(host)))
        except socket.gaierror:
            if not proxied:
                raise
            if len(self._unknown) < 10_000:
                self._unknown.add(host)
            return []

    def _check(self, address: str, host: str, port: int, listed: bool) -> None:
        place, refusal = authority(host, port), f"{host} is not a public address"
        if is_loopback(address) or ((is_public(address) or _is_company(address)) and self.is_own(address)):
            # No pattern opens this machine, whose services trust whoever can reach them.
            if place not in (*self.private, *self.registries):
                raise Forbidden(refusal, _remedy_for_private(host, port))
        elif _is_company(address):
            if not listed and not any(in_range(address, each) for each in self.private):
                raise Forbidden(refusal, _remedy_for_private(host, port))
        elif not is_public(address):
            raise Forbidden(f"{refusal}, and no setting opens {address}")

    def _remedy_for_unlisted(self, host: str, port: int) -> Remedy | None:
        if ":" in host:
            return None
        if _is_company(host) or is_loopback(host) or _PRIVATE_NAME.fullmatch(host):
            return _remedy_for_private(host, port)
        return None if in_range(host, "0.0.0.0/0") and not is_public(host) else Remedy("network.allow", host)


def _remedy_for_private(host: str, port: int) -> Remedy:
    if is_loopback(host) and port >= 1024:
        return Remedy("network.local_ports", str(port))
    return Remedy("network.private", host if ":" in host else f"{host}:{port}")
