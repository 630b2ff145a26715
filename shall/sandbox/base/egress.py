"""Which hosts the sandbox may reach without credentials, and the log of those that it did."""

import contextlib
import ipaddress
import json
import os
import re
import socket
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from pathlib import Path

from shall.core.text import excerpt
from shall.sandbox.base.outside import Forbidden

MAX_LOG_BYTES = 5 * 1024 * 1024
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


class NetworkLog:
    """A line of JSON for each host, the first time that a run reaches it or is refused."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.refusals: list[str] = []
        self._seen: set[tuple[str, str, str]] = set()

    def note(self, via: str, host: str, refusal: str = "") -> None:
        entry = via, excerpt(host, 300), excerpt(refusal, 300)
        if entry in self._seen:
            return
        if len(self._seen) > 10_000:
            self._seen.clear()
        self._seen.add(entry)
        if refusal and len(self.refusals) < 1000:
            self.refusals.append(entry[2])
        record = {"v": 1, "ts": datetime.now(UTC).isoformat(timespec="seconds"), "via": via, "host": entry[1]}
        line = json.dumps(record | {"refused": entry[2] or None}) + "\n"
        # A full disk must not cut the network.
        with contextlib.suppress(OSError):
            with open(os.open(self.path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "a") as file:
                file.write(line)
            if self.path.stat().st_size > MAX_LOG_BYTES:
                self.path.replace(self.path.with_suffix(".1.jsonl"))


@dataclass(frozen=True)
class Egress:
    allow: Sequence[str] | None
    resolve: Callable[[str], list[str]] = resolve
    connect: Callable[[str, int], socket.socket] = connect
    is_own: Callable[[str], bool] = is_own

    def addresses(self, host: str, port: int) -> list[str]:
        """Where to connect. The name is resolved once, so it cannot change between the check and the use."""
        host = host.lower().removesuffix(".")
        if len(host) > 253 or not re.fullmatch(
            r"[\w-]{1,63}(\.[\w-]{1,63})*|[0-9a-f:.]*:[0-9a-f:.]*", host, re.A
        ):
            raise Forbidden(f"{excerpt(host)} is not a host name")
        # This comes before the lookup, which would itself carry the name out.
        if self.allow is not None and not any(
            fnmatchcase(f"{host}:{port}" if ":" in pattern else host, pattern) for pattern in self.allow
        ):
            raise Forbidden(f"{host} is not in network.allow")
        addresses = list(dict.fromkeys(self.resolve(host)))
        if not addresses or any(not is_public(address) or self.is_own(address) for address in addresses):
            raise Forbidden(f"{host} is not a public address; see network.local_ports and network.inject")
        return addresses

    def open(self, host: str, port: int) -> socket.socket:
        *others, last = self.addresses(host, port)
        for address in others:
            with contextlib.suppress(OSError):
                return self.connect(address, port)
        return self.connect(last, port)
