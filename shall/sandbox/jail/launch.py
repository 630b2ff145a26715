"""Starting a command in a jail, and reaching it afterwards."""

import array
import contextlib
import marshal
import os
import signal
import socket
import struct
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from shall.core.errors import ShallError
from shall.sandbox.base import readers
from shall.sandbox.jail import bubblewrap, seatbelt
from shall.sandbox.jail.checks import probe
from shall.sandbox.jail.layout import PYTHON, Jail

# On macOS the sandbox shares our loopback and sees files where they really are.
SHARED_HOST = sys.platform == "darwin"


@dataclass(frozen=True)
class JailLaunch:
    launcher: str
    jail: Jail
    command: Sequence[str]
    env: Mapping[str, str]
    # Holds inside.py and the sockets.
    kit: Path
    # The loopback ports inside that lead out, and those that the user's browser may reach.
    ports: Sequence[int]
    published: Sequence[int] = ()
    # Files for the home, written unless they exist.
    seeds: Mapping[str, str] = field(default_factory=dict)

    def confinement(self, terminal: str | None = None) -> list[str]:
        if not SHARED_HOST:
            return [self.launcher, *bubblewrap.arguments(self.jail)]
        sockets = sorted(self.kit.glob("*.sock"))
        ports = [*self.ports, *self.published]
        return [
            self.launcher,
            "-p",
            seatbelt.profile(self.jail, ports, sockets, terminal, seatbelt.busy_ports()),
        ]


def inside_command(kit: Path, script: str) -> list[str]:
    return [str(PYTHON), "-I", "-S", str(kit / script)]


class Jailed:
    """A command in its jail. It waits for `proceed` before it starts."""

    def __init__(self, launch: JailLaunch, streams: Sequence[int], *, own_terminal: bool) -> None:
        terminal = next((n for n, fd in enumerate(streams) if own_terminal and os.isatty(fd)), None)
        jail = launch.jail
        spec = {
            "terminal": terminal,
            "listen": [] if SHARED_HOST else list(launch.ports),
            "publish": bool(launch.published) and not SHARED_HOST,
            "links": {name: str(path) for name, path in jail.placed.items()} if SHARED_HOST else {},
            "seeds": dict(launch.seeds),
        }
        self._launch = launch
        self._dialling = threading.Lock()
        self._channel, theirs = socket.socketpair()
        if sys.platform == "linux":
            bubblewrap.clear_mount_points(jail)
            self._channel.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)
        confinement = launch.confinement(None if terminal is None else os.ttyname(streams[terminal]))
        starter = [
            *inside_command(launch.kit, "inside.py"),
            "start",
            str(theirs.fileno()),
            marshal.dumps(spec).hex(),
        ]
        with theirs:
            # bwrap itself gets the scrubbed variables: its own can be read in /proc/1/environ inside.
            self.process = subprocess.Popen(
                [*confinement, *starter, *launch.command],
                stdin=streams[0],
                stdout=streams[1],
                stderr=streams[2],
                env=launch.env,
                cwd=jail.cwd,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        self._pid = self.process.pid

    def listeners(self) -> dict[int, socket.socket]:
        """Wait until the jail stands, and take the sockets that listen in it, by port."""
        descriptors = self._receive()
        if descriptors is None:
            self.process.wait()
            probe(self._launch.launcher)
            raise ShallError("the sandbox did not start, so nothing was run: `shall run --dry-run` shows why")
        return {
            port: socket.socket(fileno=fd) for port, fd in zip(self._launch.ports, descriptors, strict=False)
        }

    def proceed(self) -> None:
        if sys.platform == "linux":
            self._channel.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 0)
        self._channel.send(b".")

    def wait(self) -> int:
        """The exit status, as a shell would give it."""
        status = self.process.wait()
        return status if status >= 0 else 128 - status

    def close(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            if SHARED_HOST:
                os.killpg(self._pid, signal.SIGKILL)
        self.process.kill()
        self.process.wait()
        self._channel.close()

    def dial(self, port: int) -> socket.socket:
        """A connection to a port inside."""
        if SHARED_HOST:
            return socket.create_connection(("localhost", port))
        with self._dialling:
            self._channel.sendall(port.to_bytes(2, "big"))
            descriptors = self._receive()
        if not descriptors:
            raise ConnectionRefusedError
        connection = socket.socket(fileno=descriptors[0])
        connection.setblocking(True)
        return connection

    def signal_command(self, number: int) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._pid, number)

    def signal_all(self, number: int) -> None:
        """Signal every process in the jail, as far as the system can tell which they are."""
        if SHARED_HOST:
            self.signal_command(number)
            return
        signalled: set[int] = set()
        # Until no more turn up: one may have forked while the others were being stopped.
        while fresh := _descendants(self.process.pid) - signalled:
            signalled |= fresh
            for pid in fresh:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, number)
            if number != signal.SIGSTOP:
                return

    def awaits_input(self) -> bool:
        return SHARED_HOST or readers.awaits_input(_descendants(self.process.pid))

    def _receive(self) -> list[int] | None:
        data, extras, _, _ = self._channel.recvmsg(1, 4096)
        descriptors = array.array("i")
        for _, kind, content in extras if data else ():
            if kind == socket.SCM_RIGHTS:
                descriptors.frombytes(content)
            else:
                # The kernel tells us the sender's process id as we see it.
                self._pid = struct.unpack_from("i", content)[0]
        return list(descriptors) if data else None


def _descendants(root: int) -> set[int]:
    children: dict[int, list[int]] = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError):
            parent = Path("/proc", name, "stat").read_bytes().rpartition(b")")[2].split()[1]
            children.setdefault(int(parent), []).append(int(name))
    found = list(children.get(root, ()))
    for pid in found:
        found += children.pop(pid, ())
    return set(found)
