"""The sandbox's way out: tunnels to public hosts, and requests that are sorted to their routes."""

import contextlib
import re
import socket
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from shall.sandbox.base import sockets
from shall.sandbox.base.company import authority
from shall.sandbox.base.egress import Egress
from shall.sandbox.base.network_log import NetworkLog
from shall.sandbox.base.outside import Forbidden
from shall.sandbox.base.requests import Door, Forward, NeedsToken, Request
from shall.sandbox.base.trust import Authorities
from shall.sandbox.credentials.aws import Aws
from shall.sandbox.credentials.git_http import GitOverHttp
from shall.sandbox.credentials.github import GitHub
from shall.sandbox.credentials.routes import Route, follow_route
from shall.sandbox.registries.logins import Registries, Registry

if TYPE_CHECKING:
    from ssl import SSLContext

    from shall.sandbox.proxy.reverse import ReverseProxy

MAX_HEAD_BYTES = 16 * 1024
_OPENED = b"HTTP/1.1 200 OK\r\n\r\n"
_CONNECT = re.compile(r"CONNECT \[?(\S+?)\]?:(\d{1,5}) HTTP/1\.[01]\r?\n")


@dataclass(frozen=True)
class Credentials:
    """The routes that add a credential."""

    routes: Sequence[Route] = ()
    git: GitOverHttp | None = None
    github: GitHub | None = None
    aws: Aws | None = None
    registries: Registries = field(default_factory=Registries)
    # What the proxy shows to the clients of those registries.
    certificate: "SSLContext | None" = None


class Network:
    def __init__(
        self,
        door: Door,
        credentials: Credentials,
        egress: Egress,
        log: NetworkLog,
        authorities: Authorities,
    ) -> None:
        self._door, self._credentials, self._egress, self._log = door, credentials, egress, log
        self._authorities = authorities
        self._loading = threading.Lock()
        self._reverse: ReverseProxy | None = None

    def attend_door(self, connection: socket.socket) -> None:
        if connection.recv(8, socket.MSG_PEEK | socket.MSG_WAITALL) != b"CONNECT " or self._tunnel(
            connection
        ):
            self._proxy().attend(connection, self._route)

    def attend_gh(self, connection: socket.socket) -> None:
        if github := self._credentials.github:
            self._proxy().attend(connection, lambda request, absolute: github.forward(request))

    def attend_local_port(self, port: int, connection: socket.socket) -> None:
        if registry := self._credentials.registries.on_local_port(port):
            self._attend_registry(connection, registry, guarded=False)
            return
        try:
            service = socket.create_connection(("localhost", port))
        except OSError as error:
            self._log.failed("port", f"localhost:{port}", str(error))
            return
        self._log.reached("port", f"localhost:{port}")
        sockets.join(connection, service)

    def close(self) -> None:
        if self._reverse:
            self._reverse.close()

    def _proxy(self) -> "ReverseProxy":
        with self._loading:
            if self._reverse is None:
                from shall.sandbox.proxy.reverse import ReverseProxy

                self._reverse = ReverseProxy(self._egress, self._log, self._authorities)
            return self._reverse

    def _route(self, request: Request, absolute: bool) -> Forward:
        credentials = self._credentials
        if not absolute or request.host == self._door.host:
            if credentials.aws and request.headers.get("authorization", "").startswith("AWS4-"):
                return credentials.aws.forward(request)
            return follow_route(credentials.routes, request, self._door.prefix)
        if not self._door.admits(request.headers.get("proxy-authorization", "")):
            raise NeedsToken("the proxy's token is missing")
        if credentials.git and request.host in credentials.git.hosts:
            return credentials.git.forward(request)
        origin = f"{request.scheme}://{request.host}"
        named = Registry.at(origin)
        if named and any(each.origin == named.origin for each in credentials.registries.with_login):
            return credentials.registries.forward(named, request)
        return Forward("proxy", origin, request.target, request.headers, guarded=True)

    def _attend_registry(
        self, connection: socket.socket, registry: Registry, *, guarded: bool = True
    ) -> None:
        def route(request: Request, absolute: bool) -> Forward:
            return replace(self._credentials.registries.forward(registry, request), guarded=guarded)

        try:
            self._proxy().attend(
                connection, route, self._credentials.certificate if registry.scheme == "https" else None
            )
        except OSError:
            self._log.failed("registry", registry.place, "the program does not trust $SSL_CERT_FILE")

    def _tunnel(self, connection: socket.socket) -> bool:
        """Answer a CONNECT. True if it leads back to this door, as it does when a client ignores NO_PROXY."""
        head = _read_head(connection)
        wanted = _CONNECT.match(head)
        if wanted is None or not 0 < int(wanted[2]) < 2**16:
            _reply(connection, "400 Bad Request", "expected CONNECT HOST:PORT")
            return False
        host, port = wanted[1].lower(), int(wanted[2])
        place = authority(host, port)
        given = re.search(r"^proxy-authorization:(.*)$", head, re.IGNORECASE | re.MULTILINE)
        if not self._door.admits(given[1].strip() if given else ""):
            _reply(connection, '407 Token Required\r\nProxy-Authenticate: Basic realm="shall"', "no token")
            return False
        if place == self._door.host:
            connection.sendall(_OPENED)
            return True
        try:
            self._connect(connection, host, port)
        except Forbidden as refusal:
            self._log.refused("proxy", place, refusal)
            _reply(connection, "403 Forbidden by shall", str(refusal))
        except OSError as error:
            self._log.failed("proxy", place, str(error))
            _reply(connection, "502 Bad Gateway", f"{place} cannot be reached: {error}")
        return False

    def _connect(self, connection: socket.socket, host: str, port: int) -> None:
        place = authority(host, port)

        def opened() -> None:
            self._log.reached("proxy", place)
            with contextlib.suppress(OSError):
                connection.sendall(_OPENED)

        if registry := self._credentials.registries.at(host, port):
            self._egress.addresses(host, port, registry.scheme)
            connection.sendall(_OPENED)
            self._attend_registry(connection, registry)
        elif server := self._egress.company.server_for("https", host, port):
            import asyncio

            from shall.sandbox.proxy.chain import tunnel

            self._egress.addresses(host, port)
            asyncio.run(tunnel(connection, server, place, self._authorities.context, opened))
        else:
            upstream = self._egress.open(host, port)
            opened()
            sockets.join(connection, upstream)


def _read_head(connection: socket.socket) -> str:
    """Byte by byte, since what follows belongs to the tunnel. Empty if it is cut short or too long."""
    head = bytearray()
    while not head.endswith((b"\r\n\r\n", b"\n\n")):
        if len(head) > MAX_HEAD_BYTES or not (byte := connection.recv(1)):
            return ""
        head += byte
    return head.decode("latin-1")


def _reply(connection: socket.socket, status: str, message: str) -> None:
    body = f"shall: {message}\n".encode()
    head = f"HTTP/1.1 {status}\r\nContent-Length: {len(body)}\r\nConnection: close\r\n\r\n"
    connection.sendall(head.encode() + body)
