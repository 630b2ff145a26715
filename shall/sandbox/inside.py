"""The only code of ours that runs in the sandbox, apart from the hook's client. It is trusted with nothing.

    inside.py start CHANNEL SPEC COMMAND...   open the listeners, hand them out, and become COMMAND
    inside.py relay SOCKET PROGRAM ARG...     have PROGRAM run outside, on our standard streams

It is copied in as one file, and may use the standard library alone. Every run waits for `start`, so that
keeps to modules that load at once.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import fcntl
import marshal
import os
import sys
import termios


def start(channel: _socket.socket, spec_text: str, command: list[str]) -> None:
    spec = marshal.loads(bytes.fromhex(spec_text))
    if os.getsid(0) != os.getpid():
        os.setsid()
    if spec["terminal"] is not None:
        fcntl.ioctl(spec["terminal"], termios.TIOCSCTTY, 0)
    _furnish_home(spec["links"], spec["seeds"])
    listeners = list(map(_listen, spec["listen"]))
    _send(channel, [listener.fileno() for listener in listeners])
    if not channel.recv(1):
        sys.exit(1)
    for listener in listeners:
        listener.close()
    if spec["publish"]:
        _start_dialler(channel)
    channel.close()
    # Python ignores the first two, a script's `&` the others, and an ignored signal stays so across exec.
    for number in (_signal.SIGPIPE, _signal.SIGXFSZ, _signal.SIGINT, _signal.SIGQUIT):
        _signal.signal(number, _signal.SIG_DFL)
    try:
        os.execvp(command[0], command)
    except OSError as error:
        print(f"shall: cannot run {command[0]!r} in the sandbox: {error.strerror}", file=sys.stderr)
        sys.exit(127 if isinstance(error, FileNotFoundError) else 126)


def _listen(port: int) -> _socket.socket:
    listener = _socket.socket()
    listener.bind(("127.0.0.1", port))
    listener.listen(256)
    return listener


def _send(channel: _socket.socket, descriptors: list[int]) -> None:
    rights = b"".join(each.to_bytes(4, sys.byteorder) for each in descriptors)
    # macOS refuses an empty list of descriptors.
    channel.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, rights)] if rights else [])


def _furnish_home(links: dict[str, str], seeds: dict[str, str]) -> None:
    """Done from in here, since the agent may have left links in its home for a writer outside to follow."""
    for name in (*links, *seeds):
        path = os.path.join(os.environ["HOME"], name)
        try:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            if name in links:
                if os.path.lexists(path):
                    os.unlink(path)
                os.symlink(links[name], path)
            else:
                with open(path, "x", encoding="utf-8") as file:
                    file.write(seeds[name])
        except OSError:
            continue


def _start_dialler(channel: _socket.socket) -> None:
    """For `--publish`: only a process in here can connect to a port in here."""
    import socket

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
                    _send(channel, [connection.fileno()])
            except OSError:
                channel.send(b"!")
    os._exit(0)


def relay(path: str, program: str, arguments: list[str]) -> None:
    import json
    import socket

    _signal.signal(_signal.SIGINT, _signal.SIG_DFL)
    request = {"program": program, "arguments": arguments, "cwd": os.getcwd()}
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(path)
        _send(connection, [0, 1, 2])
        # macOS may drop a descriptor that is closed while it is on its way.
        connection.recv(1)
        # Whoever reads our output must see it end when the program outside closes it.
        os.closerange(0, 2)
        connection.sendall(json.dumps(request).encode() + b"\n")
        status = connection.recv(1)
    os._exit(status[0] if status else 255)


if __name__ == "__main__":
    if sys.argv[1] == "start":
        start(_socket.socket(fileno=int(sys.argv[2])), sys.argv[3], sys.argv[4:])
    else:
        relay(sys.argv[2], sys.argv[3], sys.argv[4:])
