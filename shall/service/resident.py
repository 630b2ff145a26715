"""The resident process, which keeps the gate, the SDKs and their connections warm.

The client starts it with the listening socket as descriptor 0.
"""

import contextlib
import gc
import json
import os
import signal
import socket
import threading
import time
from collections.abc import Mapping
from pathlib import Path

import shall
from shall.service.client import TIME_LIMIT
from shall.service.server import Responder, serve_connection

IDLE_SECONDS = 30 * 60
TICK_SECONDS = 5
_MAX_WAITING = 2
# What `shall service` sends in place of an agent's name.
STATUS, STOP = ":status", ":stop"


class Tenancy:
    """A server may serve while the socket is its own and its code is what is installed."""

    def __init__(self, listener: socket.socket) -> None:
        self._path = listener.getsockname()
        self._socket_inode = os.stat(self._path).st_ino
        self._code = {str(file): _stamp(str(file)) for file in Path(shall.__file__).parent.rglob("*.py")}

    def owns_socket(self) -> bool:
        stamp = _stamp(self._path)
        return stamp is not None and stamp[0] == self._socket_inode

    def is_upgraded(self) -> bool:
        """An upgrade rewrites every file, so one is enough to look at."""
        return _stamp(shall.__file__) != self._code[shall.__file__]

    def is_code_current(self) -> bool:
        return all(_stamp(file) == was for file, was in self._code.items())

    def give_up(self) -> None:
        with contextlib.suppress(OSError):
            if self.owns_socket():
                os.unlink(self._path)


class Resident:
    def __init__(self, listener: socket.socket) -> None:
        self._listener, self._tenancy = listener, Tenancy(listener)
        self._started = self._last_call = time.monotonic()
        self._calls = 0
        self._open: set[socket.socket] = set()
        self._waiting: set[int] = set()
        self._respond: Responder
        self._loaded = threading.Event()
        self._retired = threading.Event()

    def run(self) -> None:
        # Greet clients while the gate loads, or they would take a slow start for a hang.
        self._add_thread()
        try:
            from shall.service.dispatch import respond

            self._respond = respond
            gc.freeze()
            # By default most calls would stop for a collection.
            gc.set_threshold(20_000)
            self._loaded.set()
            while not self._retired.wait(TICK_SECONDS) and self._is_wanted():
                pass
        finally:
            self.retire()
        deadline = time.monotonic() + TIME_LIMIT
        while self._open and time.monotonic() < deadline:
            time.sleep(0.01)

    def retire(self) -> None:
        """Take no more calls. Those under way are finished."""
        self._tenancy.give_up()
        self._retired.set()

    def _is_wanted(self) -> bool:
        idle = time.monotonic() - self._last_call > IDLE_SECONDS
        return not idle and self._tenancy.owns_socket() and self._tenancy.is_code_current()

    def _add_thread(self) -> None:
        threading.Thread(target=self._attend, daemon=True).start()

    def _attend(self) -> None:
        """Each thread serves the call that it accepts, which spares the call a hand-over. Another waits."""
        me = threading.get_ident()
        try:
            while len(self._waiting) < _MAX_WAITING:
                self._waiting.add(me)
                connection, _ = self._listener.accept()
                self._waiting.remove(me)
                self._serve(connection)
        except BaseException:
            self.retire()
            raise

    def _serve(self, connection: socket.socket) -> None:
        self._open.add(connection)
        try:
            if not self._waiting:
                self._add_thread()
            if self._tenancy.is_upgraded():
                self.retire()
            else:
                serve_connection(connection, self._answer)
        finally:
            connection.close()
            self._open.discard(connection)

    def _answer(self, payload: bytes, env: Mapping[str, str], *, agent: str) -> bytes:
        if agent == STOP:
            self.retire()
        if agent in (STATUS, STOP):
            seconds = round(time.monotonic() - self._started)
            facts = {"pid": os.getpid(), "version": shall.__version__, "seconds": seconds}
            return json.dumps(facts | {"calls": self._calls}).encode()
        self._last_call = time.monotonic()
        self._calls += 1
        self._loaded.wait()
        return self._respond(payload, env, agent=agent)


def _stamp(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns


def inherited_listener() -> socket.socket:
    listener = socket.socket(fileno=os.dup(0))
    # A child that inherited the socket would keep it open, and unanswered, after our death.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    return listener


def main() -> None:
    listener = inherited_listener()
    try:
        resident = Resident(listener)
        # Not in the handler itself, which may interrupt a holder of the event's lock.
        signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=resident.retire).start())
        resident.run()
    finally:
        # A provider's thread that still waits for its reply must not keep the process alive.
        os._exit(0)
