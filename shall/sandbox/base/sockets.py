"""Serving the sandbox's sockets, with a thread for each connection."""

import contextlib
import select
import socket
import threading
from collections.abc import Callable

# For each listener. Further connections wait, so nothing inside can use up our threads or descriptors.
MAX_CONNECTIONS = 256


def serve(listener: socket.socket, handle: Callable[[socket.socket], object]) -> None:
    """Handle connections in the background until `stop(listener)`. Each is closed afterwards."""
    slots = threading.Semaphore(MAX_CONNECTIONS)

    def attend(connection: socket.socket) -> None:
        try:
            with connection, contextlib.suppress(OSError):
                handle(connection)
        finally:
            slots.release()

    def accept() -> None:
        while slots.acquire() and listener.fileno() >= 0:
            try:
                connection, _ = listener.accept()
            except OSError:
                # Out of descriptors, or stopped.
                slots.release()
                select.select([], [], [], 0.05)
            else:
                threading.Thread(target=attend, args=[connection], daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()


def stop(listener: socket.socket) -> None:
    with listener, contextlib.suppress(OSError):
        listener.shutdown(socket.SHUT_RDWR)


def join(first: socket.socket, second: socket.socket) -> None:
    """Copy both ways until both ends are done, then close `second`."""
    with second:
        back = threading.Thread(target=_copy, args=[second, first], daemon=True)
        back.start()
        _copy(first, second)
        back.join()


def _copy(source: socket.socket, sink: socket.socket) -> None:
    how = socket.SHUT_RDWR
    with contextlib.suppress(OSError):
        if sink.family != socket.AF_UNIX:
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while data := source.recv(2**16):
            sink.sendall(data)
        how = socket.SHUT_WR
    with contextlib.suppress(OSError):
        sink.shutdown(how)
