"""The only code of ours that runs in the sandbox, apart from the hook's client. It is trusted with nothing.

    inside.py start CHANNEL SPEC COMMAND...   open the listeners, hand them out, and become COMMAND
    inside.py relay SOCKET PROGRAM ARG...     have PROGRAM run outside, on our standard streams

It is copied in as one file, and may use the standard library alone.
"""

import contextlib
import fcntl
import json
import os
import signal
import socket
import sys
import termios


def start(channel: socket.socket, spec_text: str, command: list[str]) -> None:
    spec = json.loads(spec_text)
    if os.getsid(0) != os.getpid():
        os.setsid()
    if spec["terminal"] is not None:
        fcntl.ioctl(spec["terminal"], termios.TIOCSCTTY, 0)
    _furnish_home(spec["links"], spec["seeds"])
    listeners = [socket.create_server(("127.0.0.1", port), backlog=256) for port in spec["listen"]]
    if listeners:
        socket.send_fds(channel, [b"."], [listener.fileno() for listener in listeners])
    else:
        # macOS refuses an empty list of descriptors.
        channel.send(b".")
    if not channel.recv(1):
        sys.exit(1)
    for listener in listeners:
        listener.close()
    if spec["publish"]:
        _start_dialler(channel)
    channel.close()
    # Python ignores the first two, a script's `&` the others, and an ignored signal stays so across exec.
    for number in (signal.SIGPIPE, signal.SIGXFSZ, signal.SIGINT, signal.SIGQUIT):
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execvp(command[0], command)
    except OSError as error:
        print(f"shall: cannot run {command[0]!r} in the sandbox: {error.strerror}", file=sys.stderr)
        sys.exit(127 if isinstance(error, FileNotFoundError) else 126)


def _furnish_home(links: dict[str, str], seeds: dict[str, str]) -> None:
    """Done from in here, since the agent may have left links in its home for a writer outside to follow."""
    for name in (*links, *seeds):
        path = os.path.join(os.environ["HOME"], name)
        with contextlib.suppress(OSError):
            os.makedirs(os.path.dirname(path), exist_ok=True)
            if name in links:
                if os.path.lexists(path):
                    os.unlink(path)
                os.symlink(links[name], path)
            else:
                with open(path, "x", encoding="utf-8") as file:
                    file.write(seeds[name])


def _start_dialler(channel: socket.socket) -> None:
    """For `--publish`: only a process in here can connect to a port in here."""
    if child := os.fork():
        os.waitpid(child, 0)
        return
    # Forked twice, so that the command does not find a child that it never started.
    if os.fork() == 0:
        os.setsid()
        os.closerange(0, 3)
        while port := channel.recv(2):
            try:
                with socket.create_connection(("localhost", int.from_bytes(port, "big")), 5) as connection:
                    socket.send_fds(channel, [b"."], [connection.fileno()])
            except OSError:
                channel.send(b"!")
    os._exit(0)


def relay(path: str, program: str, arguments: list[str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    request = {"program": program, "arguments": arguments, "cwd": os.getcwd()}
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(path)
        socket.send_fds(connection, [b"."], [0, 1, 2])
        # macOS may drop a descriptor that is closed while it is on its way.
        connection.recv(1)
        # Whoever reads our output must see it end when the program outside closes it.
        os.closerange(0, 2)
        connection.sendall(json.dumps(request).encode() + b"\n")
        status = connection.recv(1)
    os._exit(status[0] if status else 255)


if __name__ == "__main__":
    if sys.argv[1] == "start":
        start(socket.socket(fileno=int(sys.argv[2])), sys.argv[3], sys.argv[4:])
    else:
        relay(sys.argv[2], sys.argv[3], sys.argv[4:])
