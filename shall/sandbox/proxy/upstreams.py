"""Sending a request on, directly or through the company's proxy."""

import asyncio
from collections.abc import AsyncIterator, Callable
from typing import NamedTuple, TypeVar

import aiohttp
from yarl import URL

from shall.core.threads import in_background
from shall.sandbox.base.egress import Egress
from shall.sandbox.base.requests import Forward
from shall.sandbox.base.trust import Authorities
from shall.sandbox.proxy.chain import refused_by_proxy

_T = TypeVar("_T")
_NOT_ADDED = ("Accept", "Accept-Encoding", "Content-Type", "User-Agent")


class UpstreamAnswer(NamedTuple):
    response: aiohttp.ClientResponse
    # Those that went with the request.
    secrets: tuple[str, ...]
    # Whether its body was compressed, and no longer is.
    unpacked: bool


class Upstreams:
    def __init__(self, egress: Egress, authorities: Authorities) -> None:
        self._egress, self._tls = egress, authorities.context
        self._session: aiohttp.ClientSession | None = None

    async def close(self) -> None:
        if self._session:
            await self._session.close()

    async def send(self, forward: Forward, method: str, body: AsyncIterator[bytes] | None) -> UpstreamAnswer:
        self._session = self._session or aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(ssl=self._tls, limit=0),
            timeout=aiohttp.ClientTimeout(total=None, sock_connect=15),
            cookie_jar=aiohttp.DummyCookieJar(),
            skip_auto_headers=_NOT_ADDED,
            max_field_size=2**16,
        )
        origin = URL(forward.origin)
        name, port, secure = origin.raw_host or "", origin.port or 0, origin.scheme == "https"
        headers = {k: v for k, v in forward.headers.items() if k != "proxy-authorization"}
        headers["host"] = origin.raw_authority.rpartition("@")[2]
        secrets, server = forward.secrets, self._egress.company.server_for(origin.scheme, name, port)
        login = {"proxy-authorization": server.login} if server and server.login else {}
        if login and not secure:
            # With no tunnel the login is part of the request, which a proxy's error page may quote.
            headers, secrets = headers | login, (*secrets, login["proxy-authorization"].split()[1])
        # Only plain text can be searched for secrets, but a registry's lists are too large to fetch so.
        packed = method == "GET" and "gzip" in headers.get("accept-encoding", "") and "range" not in headers
        if secrets:
            headers["accept-encoding"] = "gzip" if packed else "identity"
        hosts = [name]
        if forward.guarded:
            hosts = await in_thread(lambda: self._egress.addresses(name, port, origin.scheme))
        while True:
            base = origin.with_user(None).with_host(hosts.pop(0))
            try:
                response = await self._session.request(
                    method,
                    URL(str(base.origin()) + forward.target, encoded=True),
                    headers=headers,
                    data=body,
                    allow_redirects=False,
                    auto_decompress=bool(secrets) and packed,
                    ssl=forward.verified,
                    server_hostname=name if secure else None,
                    proxy=server.url if server else None,
                    proxy_headers=login if server and secure else None,
                )
                break
            except aiohttp.ClientConnectorError:
                if not hosts:
                    raise
        if server and response.status == 407:
            response.close()
            raise refused_by_proxy(407)
        unpacked = bool(secrets) and packed and "content-encoding" in response.headers
        return UpstreamAnswer(response, secrets, unpacked)


def cause_of_failure(error: Exception) -> str:
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return str(refused_by_proxy(error.status))
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return "its certificate is not trusted: name its authority with `shall config set SSL_CERT_FILE PATH`"
    if isinstance(error, aiohttp.ClientConnectorError):
        whose = "the company's proxy does not answer: " * isinstance(
            error, aiohttp.ClientProxyConnectionError
        )
        return f"{whose}{error.os_error}"
    # The text of some errors quotes the headers.
    return (str(error) if isinstance(error, OSError) else "") or type(error).__name__


async def in_thread(work: Callable[[], _T]) -> _T:
    """In a daemon thread, so that a hanging lookup or credential helper cannot hold up the exit."""
    return await asyncio.wrap_future(in_background(work))
