"""The streaming HTTP proxy. It is imported at the first request, since aiohttp is slow to load."""

import asyncio
import contextlib
import logging
import socket
import ssl
import threading
from collections.abc import AsyncIterator, Callable, Iterable
from typing import TypeVar

import aiohttp
from aiohttp import web
from yarl import URL

from shall.core.threads import in_background
from shall.sandbox.base.egress import Egress, NetworkLog
from shall.sandbox.base.outside import Forbidden
from shall.sandbox.base.requests import Forward, NeedsToken, Request, Scrubber
from shall.sandbox.credentials.git_http import PushRefused

# Takes the request, and whether it names its host in full, as one meant for a proxy does.
Router = Callable[[Request, bool], Forward]
_T = TypeVar("_T")
_HOP_BY_HOP = frozenset(
    {"connection", "keep-alive", "proxy-connection", "proxy-authenticate"}
    | {"te", "trailer", "transfer-encoding", "upgrade", "expect"}
)
_NOT_ADDED = ("Accept", "Accept-Encoding", "Content-Type", "User-Agent")
# Its own reports would land in the middle of the agent's screen.
_SILENT = logging.Logger("shall.sandbox", logging.CRITICAL)


class ReverseProxy:
    def __init__(self, egress: Egress, log: NetworkLog, certificates: Iterable[str]) -> None:
        self._egress, self._log = egress, log
        self._tls = ssl.create_default_context()
        for file in certificates:
            with contextlib.suppress(OSError):
                self._tls.load_verify_locations(file)
        self._loop = asyncio.new_event_loop()
        self._loop.set_exception_handler(lambda loop, context: None)
        self._session: aiohttp.ClientSession | None = None
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    def attend(self, connection: socket.socket, router: Router) -> None:
        """Serve the connection until it closes."""
        ended = threading.Event()

        class Server(web.Server):
            def connection_lost(self, *arguments: object, **keywords: object) -> None:
                ended.set()

        async def adopt() -> None:
            server = Server(
                lambda request: self._answer(request, router),
                handler_cancellation=True,
                auto_decompress=False,
                access_log=None,
                logger=_SILENT,
                max_line_size=2**16,
                max_field_size=2**16,
            )
            await self._loop.connect_accepted_socket(server, connection.dup())

        asyncio.run_coroutine_threadsafe(adopt(), self._loop).result()
        ended.wait()

    def close(self) -> None:
        if self._session:
            asyncio.run_coroutine_threadsafe(self._session.close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)

    async def _answer(self, incoming: web.BaseRequest, router: Router) -> web.StreamResponse:
        if incoming.headers.get("Upgrade", "").lower() == "websocket":
            return web.Response(status=426, text="shall: this proxy does not carry WebSockets\n")
        if incoming.headers.get("Expect", "").lower() == "100-continue" and incoming.transport:
            incoming.transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        peeked = bytearray()
        request, absolute = self._describe(incoming, peeked)
        via, host = "proxy", request.host
        try:
            if request.method in ("TRACE", "CONNECT"):
                raise Forbidden(f"{request.method} is not passed on")
            forward = await _in_thread(lambda: router(request, absolute))
            via, host = forward.via, forward.origin.partition("://")[2]
            upstream = await self._send(forward, incoming.method, _body(peeked, incoming))
            if upstream.status == 401 and forward.if_unauthorized:
                upstream.close()
                raise Forbidden(forward.if_unauthorized)
        except Forbidden as refusal:
            self._log.note(via, host, str(refusal))
            return _refusal(refusal, request)
        except (aiohttp.ClientError, OSError, ValueError) as error:
            # The text of some errors quotes the headers.
            cause = error if isinstance(error, OSError) else type(error).__name__
            return web.Response(status=502, text=f"shall: {host} cannot be reached: {cause}\n")
        self._log.note(via, host)
        async with upstream:
            return await _relay(upstream, incoming, Scrubber(forward.secrets))

    def _describe(self, incoming: web.BaseRequest, peeked: bytearray) -> tuple[Request, bool]:
        async def read(count: int) -> bytes:
            start = len(peeked)
            while (missing := start + count - len(peeked)) and (
                chunk := await incoming.content.read(missing)
            ):
                peeked.extend(chunk)
            return bytes(peeked[start:])

        host, target = incoming.headers.get("Host", ""), incoming.raw_path.partition("#")[0]
        if absolute := not target.startswith("/"):
            host, _, rest = target.partition("://")[2].partition("/")
            target = "/" + rest
        headers = {
            name.lower(): ", ".join(incoming.headers.getall(name))
            for name in incoming.headers
            if name.lower() not in (*_HOP_BY_HOP, "host")
        }
        scheme = "https" if incoming.raw_path.startswith("https:") else "http"

        def wait_for(count: int) -> bytes:
            return asyncio.run_coroutine_threadsafe(read(count), self._loop).result()

        return Request(incoming.method, host.lower(), target, headers, wait_for, scheme), absolute

    async def _send(
        self, forward: Forward, method: str, body: AsyncIterator[bytes] | None
    ) -> aiohttp.ClientResponse:
        self._session = self._session or aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(ssl=self._tls, limit=0),
            timeout=aiohttp.ClientTimeout(total=None, sock_connect=15),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            skip_auto_headers=_NOT_ADDED,
            max_field_size=2**16,
        )
        origin = URL(forward.origin)
        name = origin.raw_host or ""
        headers = {k: v for k, v in forward.headers.items() if k != "proxy-authorization"}
        headers["host"] = origin.raw_authority.rpartition("@")[2]
        if forward.secrets:
            # A compressed answer could not be searched for them.
            headers["accept-encoding"] = "identity"
        hosts = [name]
        if forward.guarded:
            hosts = await _in_thread(lambda: self._egress.addresses(name, origin.port or 0))
        while True:
            base = origin.with_user(None).with_host(hosts.pop(0))
            try:
                return await self._session.request(
                    method,
                    URL(str(base.origin()) + forward.target, encoded=True),
                    headers=headers,
                    data=body,
                    allow_redirects=False,
                    server_hostname=name if origin.scheme == "https" else None,
                )
            except aiohttp.ClientConnectorError:
                if not hosts:
                    raise


async def _in_thread(work: Callable[[], _T]) -> _T:
    """In a daemon thread, so that a hanging lookup or credential helper cannot hold up the exit."""
    return await asyncio.wrap_future(in_background(work))


def _body(peeked: bytearray, incoming: web.BaseRequest) -> AsyncIterator[bytes] | None:
    async def chunks() -> AsyncIterator[bytes]:
        if peeked:
            yield bytes(peeked)
        async for chunk in incoming.content.iter_any():
            yield chunk

    return chunks() if incoming.body_exists else None


async def _relay(
    upstream: aiohttp.ClientResponse, incoming: web.BaseRequest, scrubber: Scrubber
) -> web.StreamResponse:
    """If the upstream breaks off, the error closes the connection, so a cut answer never looks whole."""
    response = web.StreamResponse(status=upstream.status)
    for name, value in upstream.raw_headers:
        if name.lower().decode() not in _HOP_BY_HOP:
            response.headers.add(name.decode(), scrubber.whole(value).decode(errors="replace"))
    await response.prepare(incoming)
    async for chunk in upstream.content.iter_any():
        if data := scrubber.feed(chunk):
            await response.write(data)
    await response.write_eof(scrubber.rest())
    return response


def _refusal(refusal: Forbidden, request: Request) -> web.Response:
    """In the form that the asking program shows to its user."""
    message = f"shall: {refusal}"
    headers = request.headers
    if isinstance(refusal, PushRefused):
        return web.Response(body=refusal.for_git(), content_type="application/x-git-receive-pack-result")
    if isinstance(refusal, NeedsToken):
        return web.Response(status=407, headers={"Proxy-Authenticate": 'Basic realm="shall"'})
    if "json" in headers.get("accept", "") + headers.get("content-type", ""):
        fields = {"message": message, "__type": "AccessDenied", "error": {"message": message}}
        return web.json_response(fields, status=403)
    if headers.get("authorization", "").startswith("AWS4-"):
        error = f"<Error><Code>AccessDenied</Code><Message>{message}</Message></Error>"
        is_s3 = "/s3/" in headers["authorization"]
        return web.Response(
            status=403, text=error if is_s3 else f"<Response><Errors>{error}</Errors>{error}</Response>"
        )
    return web.Response(status=403, text=message + "\n")
