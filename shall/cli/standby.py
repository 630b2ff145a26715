"""The standby process: it loads the commands that only look, and forks to run each as its caller would.

It runs none itself, so nothing of one caller reaches the next. It has one thread, as forking demands, which
is why the hook's resident process cannot do this. `handoff.py` starts it with the socket as descriptor 0.
"""

import contextlib
import gc
import importlib
import marshal
import os
import pkgutil
import signal
import socket
import sys
import threading
import time
import traceback
from typing import NoReturn

from shall.cli import app, handoff
from shall.service.client import GREETING
from shall.service.resident import Tenancy, inherited_listener

IDLE_SECONDS = 10 * 60
TICK_SECONDS = 2
# The commands import these packages' modules where they first need them.
_ALSO_LOADED = ("shall.programs.catalog", "shall.host")


def main() -> None:
    listener = inherited_listener()
    tenancy = Tenancy(listener)
    try:
        _load()
        _serve(listener, tenancy)
    finally:
        tenancy.give_up()


def _load() -> None:
    app.build(set(handoff.COMMANDS))
    importlib.import_module("psutil")
    for package in map(importlib.import_module, _ALSO_LOADED):
        for module in pkgutil.iter_modules(package.__path__):
            importlib.import_module(f"{package.__name__}.{module.name}")
    gc.freeze()


def _serve(listener: socket.socket, tenancy: Tenancy) -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    listener.settimeout(TICK_SECONDS)
    last_call = time.monotonic()
    while tenancy.owns_socket() and time.monotonic() - last_call < IDLE_SECONDS:
        with contextlib.suppress(TimeoutError), listener.accept()[0] as connection:
            if not tenancy.is_code_current():
                # Before the caller learns of it, and starts another.
                tenancy.give_up()
            elif os.fork() == 0:
                listener.close()
                _attend(connection)
            last_call = time.monotonic()


def _attend(connection: socket.socket) -> NoReturn:
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        connection.sendall(GREETING)
        arguments = _become_caller(connection)
        threading.Thread(target=_end_with_caller, args=[connection], daemon=True).start()
        status = _status_of(arguments)
        # Whoever reads the output waits for its end, too.
        os.closerange(0, 3)
        connection.sendall(bytes([status % 256]))
    finally:
        os._exit(0)


def _become_caller(connection: socket.socket) -> list[str]:
    *streams, folder = socket.recv_fds(connection, 1, 4)[1]
    arguments, env, umask, encodings = marshal.load(connection.makefile("rb"))
    os.fchdir(folder)
    os.umask(umask)
    os.environ.clear()
    os.environb.update(env)
    time.tzset()
    for number, (name, (encoding, errors)) in enumerate(
        zip(("stdin", "stdout", "stderr"), encodings, strict=True)
    ):
        os.dup2(streams[number], number)
        os.close(streams[number])
        mode, buffering = "w" if number else "r", 1 if name == "stderr" else -1
        setattr(sys, name, open(number, mode, buffering, encoding, errors, closefd=False))  # noqa: SIM115
    sys.argv = ["shall", *arguments]
    return list(arguments)


def _end_with_caller(connection: socket.socket) -> None:
    with contextlib.suppress(OSError):
        connection.recv(1)
    os._exit(0)


def _status_of(arguments: list[str]) -> int:
    """As the interpreter would end."""
    status = 0
    try:
        if not handoff.is_look(arguments):
            raise ValueError("the standby process runs only commands that change nothing")
        app.run(arguments)
    except SystemExit as end:
        status = int(end.code or 0)
    except BaseException:
        traceback.print_exc()
        status = 1
    try:
        sys.stdout.flush()
    except OSError:
        return 120
    return status
