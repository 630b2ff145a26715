"""Hands a command that only looks to the standby process, which has loaded its code already.

Loading takes several times as long as such a command's work. This module runs first, so like the hook's
client it imports only C modules.

The standby sends GREETING. It is then sent the standard streams, the folder and the request, and answers
with one byte: the exit status.
"""

import _socket
import marshal
import posix
import sys

from shall.service import client

COMMANDS = ("decide", "log", "why", "undo")
# These run for long, and should stop and go on with the shell's job.
_LASTING = ("--follow", "-f", "--jsonl")


def is_look(arguments: list[str]) -> bool:
    if not arguments or arguments[0] not in COMMANDS or any(word in _LASTING for word in arguments):
        return False
    # After these, the flag would be a mere value.
    return arguments[0] != "undo" or (
        "--dry-run" in arguments and not {"--", "--project-root"} & {*arguments}
    )


def socket_for(arguments: list[str]) -> bytes | None:
    """None if the command is to run in this process. On macOS, much is unsafe in a forked process."""
    env = posix.environ
    if not is_look(arguments) or client.is_service_off(env.get(b"SHALL_SERVICE", b"")):
        return None
    if sys.platform != "linux" or sys.getfilesystemencoding() != "utf-8" or b"SHALL_SANDBOX" in env:
        return None
    if None in (sys.stdin, sys.stdout, sys.stderr) or not (folder := client.socket_folder(env, tidy=True)):
        return None
    return folder + b"/" + client.socket_name(env, client.STANDBY_SUFFIX)


def hand_off(path: bytes, arguments: list[str]) -> None:
    """Ends this process with the command's status. Returns only if the command has not started."""
    posix.umask(umask := posix.umask(0o077))
    encodings = [(stream.encoding, stream.errors) for stream in (sys.stdin, sys.stdout, sys.stderr)]
    request = marshal.dumps((arguments, posix.environ, umask, encodings))
    try:
        connection = client.connect(path)
        if connection.recv(1) != client.GREETING:
            return
        descriptors = (0, 1, 2, posix.open(".", posix.O_PATH))
        rights = b"".join(each.to_bytes(4, sys.byteorder) for each in descriptors)
        connection.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, rights)])
        connection.sendall(request)
    except TimeoutError:
        import contextlib

        # It hangs. Without its socket it exits if it ever wakes.
        with contextlib.suppress(OSError):
            posix.unlink(path)
        return
    except OSError:
        return
    try:
        connection.settimeout(None)
        status = connection.recv(1)
    except KeyboardInterrupt:
        posix._exit(130)
    except OSError:
        status = b""
    if not status:
        posix.write(2, b"shall: the process that ran this command was killed\n")
    posix._exit(status[0] if status else 2)


def start_standby(path: bytes) -> None:
    """For the next command. Without it that one is only slower."""
    import contextlib

    with contextlib.suppress(OSError):
        client.start_server(path, posix.environ, "shall.cli.standby").close()
