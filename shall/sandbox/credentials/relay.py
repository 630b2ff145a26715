"""Requests from the shims inside to run a program outside, on their standard streams."""

import contextlib
import json
import os
import select
import socket
import subprocess
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from shall.core.errors import ShallError
from shall.core.text import printable
from shall.sandbox.base.terminal import write_all

MAX_REQUEST_BYTES = 1024 * 1024
# What ssh exits with when it cannot connect.
REFUSED_STATUS = 255


@dataclass(frozen=True)
class Relayed:
    program: str
    arguments: Sequence[str]
    cwd: str
    streams: Sequence[int]
    # It closes when the shim ends.
    connection: socket.socket

    def attend(self, process: "subprocess.Popen[bytes]") -> int:
        """Wait for the process, which is killed if the shim ends first."""

        def watch() -> None:
            with contextlib.suppress(OSError):
                self.connection.recv(1)
            process.kill()

        threading.Thread(target=watch, daemon=True).start()
        status = process.wait()
        return status if status >= 0 else 128 - status

    def read(self, count: int) -> bytes:
        """Up to `count` bytes of standard input, as soon as there are any."""
        select.select([self.streams[0]], [], [])
        return os.read(self.streams[0], count)


def attend_relay(connection: socket.socket, runners: Mapping[str, Callable[[Relayed], int]]) -> None:
    _, streams, _, _ = socket.recv_fds(connection, 1, 3)
    try:
        connection.sendall(b".")
        with connection.makefile("rb") as file:
            request = _parse(file.readline(MAX_REQUEST_BYTES))
        if len(streams) != 3:
            return
        try:
            if request is None or request[0] not in runners:
                raise ShallError("the relay cannot run this: it is malformed, or longer than 1 MB")
            status = runners[request[0]](Relayed(*request, streams, connection))
        except (ShallError, OSError) as error:
            write_all(streams[2], f"shall: {printable(str(error))}\n".encode())
            status = REFUSED_STATUS
        connection.sendall(bytes([status]))
        connection.shutdown(socket.SHUT_RDWR)
    finally:
        for stream in streams:
            os.close(stream)


def _parse(line: bytes) -> tuple[str, list[str], str] | None:
    with contextlib.suppress(ValueError, TypeError, RecursionError):
        match json.loads(line):
            case {"program": str(program), "arguments": list(arguments), "cwd": str(cwd)}:
                if b"\0" not in os.fsencode("".join([cwd, *arguments])):
                    return program, arguments, cwd
    return None
