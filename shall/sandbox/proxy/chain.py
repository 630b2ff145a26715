"""A tunnel through the company's proxy."""

import asyncio
import contextlib
import re
import socket
import ssl
from collections.abc import Callable

from shall.sandbox.base.company import ProxyServer


def refused_by_proxy(status: int) -> OSError:
    advice = ": put a login that works in HTTPS_PROXY" if status == 407 else ""
    return OSError(f"the company's proxy answered {status}{advice}")


async def tunnel(
    client: socket.socket, server: ProxyServer, place: str, tls: ssl.SSLContext, opened: Callable[[], None]
) -> None:
    """Raises `OSError` only before `opened` is called. A TLS socket cannot serve a thread each way."""
    login = f"Proxy-Authorization: {server.login}\r\n" if server.login else ""
    async with contextlib.AsyncExitStack() as stack:
        try:
            async with asyncio.timeout(30):
                far = await asyncio.open_connection(
                    server.host, server.port, ssl=tls if server.scheme == "https" else None
                )
                stack.callback(far[1].close)
                far[1].write(f"CONNECT {place} HTTP/1.1\r\nHost: {place}\r\n{login}\r\n".encode())
                head = await far[0].readuntil(b"\r\n\r\n")
        except (OSError, EOFError, asyncio.LimitOverrunError) as error:
            raise OSError(
                f"the company's proxy {server.url} does not answer: {error or 'timed out'}"
            ) from None
        status = re.match(rb"HTTP/1\.[01] (\d{3})", head)
        if status is None or not status[1].startswith(b"2"):
            raise refused_by_proxy(int(status[1]) if status else 502)
        opened()
        near = await asyncio.open_connection(sock=client.dup())
        stack.callback(near[1].close)
        await asyncio.gather(_copy(near[0], far[1]), _copy(far[0], near[1]))


async def _copy(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    with contextlib.suppress(OSError):
        while data := await source.read(2**16):
            sink.write(data)
            await sink.drain()
        # So that nothing is left in the buffer when the loop ends.
        sink.transport.set_write_buffer_limits(0)
        await sink.drain()
        if sink.can_write_eof():
            sink.write_eof()
            return
    sink.close()
