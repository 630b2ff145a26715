"""The streaming HTTP proxy. It is imported at the first request, since aiohttp is slow to load."""

import asyncio
import logging
import socket
import ssl
import threading
from collections.abc import AsyncIterator, Callable

import aiohttp
from aiohttp import web

from shall.sandbox.base.egress import Egress
from shall.sandbox.base.network_log import NetworkLog
from shall.sandbox.base.outside import Forbidden
from shall.sandbox.base.requests import Forward, NeedsToken, Request, Scrubber, reads_as_text
from shall.sandbox.base.trust import Authorities
from shall.sandbox.credentials.git_http import PushRefused
from shall.sandbox.proxy.upstreams import UpstreamAnswer, Upstreams, cause_of_failure, in_thread

# Takes the request, and whether it names its host in full, as one meant for a proxy does.
Router = Callable[[Request, bool], Forward]
_HOP_BY_HOP = frozenset(
    {"connection", "keep-alive", "proxy-connection", "proxy-authenticate"}
    | {"te", "trailer", "transfer-encoding", "upgrade", "expect"}
)
# Its own reports would land in the middle of the agent's screen.
_SILENT = logging.Logger("shall.sandbox", logging.CRITICAL)


class ReverseProxy:
    def __init__(self, egress: Egress, log: NetworkLog, authorities: Authorities) -> None:
        self._log, self._upstreams = log, Upstreams(egress, authorities)
        self._loop = asyncio.new_event_loop()
        self._loop.set_exception_handler(lambda loop, context: None)
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    def attend(self, connection: socket.socket, router: Router, tls: ssl.SSLContext | None = None) -> None:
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
            await self._loop.connect_accepted_socket(server, connection.dup(), ssl=tls)

        asyncio.run_coroutine_threadsafe(adopt(), self._loop).result()
        ended.wait()

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._upstreams.close(), self._loop).result()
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
            forward = await in_thread(lambda: router(request, absolute))
            via, host = forward.via, forward.origin.partition("://")[2]
            answer = await self._upstreams.send(forward, incoming.method, _body(peeked, incoming))
            if answer.response.status == 401 and forward.if_unauthorized:
                answer.response.close()
                raise forward.if_unauthorized.with_traceback(None)
        except Forbidden as refusal:
            self._log.refused(via, host, refusal)
            return _refusal(refusal, request)
        except (aiohttp.ClientError, OSError, ValueError) as error:
            self._log.failed(via, host, cause := cause_of_failure(error))
            return web.Response(status=502, text=f"shall: {host} cannot be reached: {cause}\n")
        self._log.reached(via, host, answer.response.status)
        async with answer.response:
            try:
                return await _relay(answer, incoming)
            except aiohttp.ClientPayloadError:
                self._log.failed(via, host, "the answer broke off")
                raise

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


def _body(peeked: bytearray, incoming: web.BaseRequest) -> AsyncIterator[bytes] | None:
    async def chunks() -> AsyncIterator[bytes]:
        if peeked:
            yield bytes(peeked)
        async for chunk in incoming.content.iter_any():
            yield chunk

    return chunks() if incoming.body_exists else None


async def _relay(answer: UpstreamAnswer, incoming: web.BaseRequest) -> web.StreamResponse:
    """If the upstream breaks off, the error closes the connection, so a cut answer never looks whole."""
    upstream, secrets = answer.response, answer.secrets
    response = web.StreamResponse(status=upstream.status)
    dropped = {*_HOP_BY_HOP, *(("content-encoding", "content-length") if answer.unpacked else ())}
    for name, value in upstream.raw_headers:
        if name.lower().decode() not in dropped:
            response.headers.add(name.decode(), Scrubber(secrets).whole(value).decode(errors="replace"))
    # An error may quote the key. In a model's text or a package, a key that is a mere word is that word.
    scrubber = Scrubber(tuple(s for s in secrets if upstream.status >= 300 or not reads_as_text(s)))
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
