"""The hook's thin client: hands one event to the resident process and prints the answer.

It runs on every tool call, under `python -I -S`, and alone inside the sandbox. So the usual path imports
only C modules (`os` or `socket` would cost more than the decision); the rare paths import what they need.

A request is the agent's name and the caller's variables, each ended by NUL, one more NUL, then the event.
The reply is GREETING at once, then the answer, then END. Every agent takes its answer on standard output
with status 0, so relaying needs no knowledge of any.

client.c takes the usual path without Python, and leaves all else to this. It must find the same socket.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import posix
import sys

GREETING, END = b"+", b"\0"
MAX_PAYLOAD = 16 * 1024 * 1024
# After the gate's own 25 s, and before the 30 s at which the agent gives up on the hook.
TIME_LIMIT = 28
GREETING_SECONDS = 5
# Each agent, and how it is told no when the gate cannot be reached. The first is the default.
AGENTS = {
    "claude": "ask",
    "codex": "deny",
    "gemini": "decision",
    "copilot": "both",
    "cursor": "permission",
    "qwen": "ask",
    "goose": "block",
    "droid": "deny",
    "kimi": "deny",
    "vibe": "decision",
    "openhands": "decision",
    "opencode": "decision",
    "kilo": "decision",
    "pi": "decision",
    "cline": "decision",
    "hermes": "action",
    "openclaw": "decision",
}
# Libraries read these from the process, not from the call. Callers that differ in them get different
# resident processes, and a resident process has no other variable of any caller.
PROCESS_VARIABLES = (
    *(b"HTTP_PROXY", b"HTTPS_PROXY", b"ALL_PROXY", b"NO_PROXY"),
    *(b"http_proxy", b"https_proxy", b"all_proxy", b"no_proxy"),
    *(b"SSL_CERT_FILE", b"SSL_CERT_DIR", b"LD_LIBRARY_PATH"),
)
# The folder that holds the `shall` package.
ROOT = __file__.rsplit("/", 3)[0]
# The sockets of resident processes, and of those that stand by for commands.
SUFFIX, STANDBY_SUFFIX = b".sock", b".cli"
_EVENT_KEYS = ("hook_event_name", "hookEventName", "event", "event_type")
_MAX_SOCKET_FOLDER = 80  # A socket's whole path must fit in 104 bytes.
_SERVE = (
    "import site, sys; sys.path.append(sys.argv[1]); site.main(); "
    "import importlib; importlib.import_module(sys.argv[2]).main()"
)

Variables = dict[bytes, bytes]


def main(arguments: list[str]) -> None:
    """Answer the event on descriptor 0 and end the process, with status 0 whatever happens."""
    options = {"--agent": "claude", "--socket": ""}
    payload = bytearray()
    output = posix.dup(1)
    seconds = TIME_LIMIT
    # The native client says how much of the time it has used.
    if arguments[-2:-1] == ["--waited"] and arguments[-1].isdecimal():
        arguments, seconds = arguments[:-2], max(TIME_LIMIT - int(arguments[-1]), 1)

    def finish(answer: bytes) -> None:
        _signal.alarm(0)
        while answer:
            answer = answer[posix.write(output, answer) :]
        # Shutting the interpreter down in good order would take as long as everything else here.
        posix._exit(0)

    def give_up(cause: str, error: BaseException | None = None) -> None:
        if not options["--socket"]:
            _note_failure(error or TimeoutError(cause))
        finish(last_resort(options["--agent"], bytes(payload), cause))

    too_late = f"no verdict came within {TIME_LIMIT} s"
    _signal.signal(_signal.SIGALRM, lambda *_: give_up(too_late))
    _signal.alarm(seconds)
    try:
        # Past the limit the rest is still read: an agent takes a closed pipe for a failed hook.
        while chunk := posix.read(0, 65536):
            if len(payload) <= MAX_PAYLOAD:
                payload += chunk
        _parse(arguments, options)
        if seconds == 1 < TIME_LIMIT:
            give_up(too_late)
        finish(_answer(options["--agent"], options["--socket"], bytes(payload)))
    except BaseException as error:
        give_up(f"{type(error).__name__}: {error}", error)


def last_resort(agent: str, payload: bytes, cause: str) -> bytes:
    """The answer when the gate cannot be reached. It cannot use `shall.agents`, which may be what broke."""
    import json

    fields = headlines(payload)
    event = str(next(filter(None, map(fields.get, _EVENT_KEYS)), "PreToolUse"))
    if not event.lower().startswith(("pre", "before")):
        return b""
    # Some agents run the hooks that were registered for another.
    keys = {"cursor_version": "cursor", "turn_id": "codex", "client_type": "kimi"}
    sender = next((name for key, name in keys.items() if key in fields), agent.partition("@")[0])
    style = "decision" if event == "BeforeTool" else AGENTS.get(sender, "ask")
    reason = f"shall: could not check this call ({cause[:300]}). Run `shall doctor`."
    can_ask = style in ("ask", "both") and event == "PreToolUse" and fields.get("tool_name") != "Execute"
    flat = {"permissionDecision": "ask" if can_ask else "deny", "permissionDecisionReason": reason}
    usual: dict[str, object] = {"hookSpecificOutput": {"hookEventName": event, **flat}}
    others: dict[str, object] = {
        "both": usual | flat,
        "decision": {"decision": "deny", "reason": reason, "systemMessage": reason},
        "block": {"decision": "block", "reason": reason},
        "action": {"action": "block", "message": reason},
        "permission": {"permission": "deny", "user_message": reason, "agent_message": reason},
    }
    return json.dumps(others.get(style, usual)).encode()


def headlines(payload: bytes) -> dict[str, object]:
    """What can still be told of an event that could not be handled. A tool's arguments count for nothing."""
    import contextlib
    import json
    import re

    with contextlib.suppress(ValueError, RecursionError):
        if len(payload) <= MAX_PAYLOAD and isinstance(fields := json.loads(payload), dict):
            return fields
    head = re.split(rb'"(?:tool_input|toolArgs)"', payload[:65536], maxsplit=1)[0]
    pairs = re.findall(rb'"(\w+)"\s*:\s*"([\w.:-]+)"', head)
    return {key.decode(): value.decode() for key, value in reversed(pairs)}


def _note_failure(error: BaseException) -> None:
    """In the diagnostic log, which needs the standard library alone and so outlives most damage."""
    import contextlib
    from pathlib import Path

    with contextlib.suppress(BaseException):
        sys.path.append(ROOT)
        from shall.core.diagnostics import Diagnostics

        state = Path(_state_folder(posix.environ).decode(errors="surrogateescape"))
        Diagnostics(state if state.is_absolute() else None).note("in the hook", error)


def _state_folder(env: Variables) -> bytes:
    state = env.get(b"XDG_STATE_HOME", b"")
    return (state if state.startswith(b"/") else (env.get(b"HOME") or b"~") + b"/.local/state") + b"/shall"


def is_service_off(value: bytes) -> bool:
    return value.strip().lower() in (b"off", b"false", b"no", b"0")


def socket_folder(env: Variables, *, tidy: bool = False) -> bytes | None:
    """The first usable folder that is this user's alone. /tmp is last: agents may write there unasked.

    With `tidy`, none is made in the home.
    """
    runtime = env.get(b"XDG_RUNTIME_DIR") or b"."
    user = posix.getuid()
    in_home = _state_folder(env) + b"/run"
    for folder in (runtime + b"/shall", in_home, b"/tmp/shall-%d" % user):
        if not folder.startswith(b"/") or len(folder) > _MAX_SOCKET_FOLDER:
            continue
        try:
            if not (tidy and folder == in_home):
                _make_folder(folder)
            status = posix.lstat(folder)
        except OSError:
            continue
        if (status.st_uid, status.st_mode & 0o170777) == (user, 0o040700) and posix.access(
            folder, posix.W_OK
        ):
            return folder
    return None


def exchange(connection: _socket.socket, name: str, env: Variables, payload: bytes) -> bytes:
    """One request. Raises TimeoutError if nobody attends the socket, and OSError if the reply breaks off."""
    try:
        fields = [name.encode(), *map(b"=".join, env.items()), b"", payload]
        connection.sendall(b"\0".join(fields))
        connection.shutdown(_socket.SHUT_WR)
        reply = connection.recv(65536)
        connection.settimeout(None)
        while not reply.endswith(END) and (chunk := connection.recv(65536)):
            reply += chunk
    finally:
        connection.close()
    if not (reply.startswith(GREETING) and reply.endswith(END)):
        raise ConnectionError("the resident process ended before it answered")
    return reply[1:-1]


def connect(path: bytes | str) -> _socket.socket:
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    try:
        connection.connect(path)
    except OSError:
        connection.close()
        raise
    connection.settimeout(GREETING_SECONDS)
    return connection


def _parse(arguments: list[str], options: dict[str, str]) -> None:
    words = iter(arguments)
    for word in words:
        name, equals, value = word.partition("=")
        if name not in options or not (value := value if equals else next(words, "")):
            raise ValueError(f"`shall hook` takes --agent NAME and --socket PATH, not {word}")
        options[name] = value
    if options["--agent"].partition("@")[0] not in AGENTS:
        raise ValueError(f"--agent takes one of {', '.join(AGENTS)}")


def _answer(agent: str, only_socket: str, payload: bytes) -> bytes:
    env: Variables = {**posix.environ, b"SHALL_HOOK_PID": b"%d" % posix.getpid()}
    try:
        env[b"PWD"] = posix.getcwdb()
    except OSError:
        env.pop(b"PWD", None)
    if only_socket:
        return exchange(connect(only_socket), agent, env, payload)
    if not is_service_off(env.get(b"SHALL_SERVICE", b"")) and (folder := socket_folder(env)):
        # The process may be retired by an upgrade, or killed, and a dying one can take one more call along.
        for _ in range(3):
            try:
                return _ask_resident(folder + b"/" + socket_name(env), agent, env, payload)
            except TimeoutError:
                break
            except OSError:
                continue
    return _decide_here(agent, env, payload)


def _ask_resident(path: bytes, agent: str, env: Variables, payload: bytes) -> bytes:
    try:
        connection = connect(path)
    except (FileNotFoundError, ConnectionRefusedError):
        connection = start_server(path, env, "shall.service.resident")
    inode = posix.stat(path).st_ino
    try:
        return exchange(connection, agent, env, payload)
    except TimeoutError:
        # It hangs. Without its socket it exits if it ever wakes, and the next call starts another.
        if posix.access(path, posix.F_OK) and posix.stat(path).st_ino == inode:
            posix.unlink(path)
        raise


def socket_name(env: Variables, suffix: bytes = SUFFIX) -> bytes:
    installation = f"{sys.executable}\0{ROOT}".encode(errors="surrogateescape")
    identity = b"\0".join([installation, *(env.get(name, b"") for name in PROCESS_VARIABLES), *_view()])
    # The remainder by a prime serves as a checksum that needs no import.
    return b"%012x" % (int.from_bytes(identity) % (2**48 - 59)) + suffix


def _view() -> list[bytes]:
    """What decides which files and processes this one can see. A resident process inherits it."""
    root = posix.stat("/")
    view = [b"%d %d %d" % (root.st_dev, root.st_ino, posix.getgid()), *(b"%d" % g for g in posix.getgroups())]
    try:
        view += [posix.readlink(b"/proc/self/ns/" + name) for name in (b"mnt", b"pid", b"user", b"net")]
        view.append(_read(b"/proc/self/limits"))
        status = _read(b"/proc/self/status").split(b"\n")
    except OSError:
        return view  # macOS has no /proc.
    return view + [line for line in status if line.startswith((b"NoNewPrivs", b"Seccomp"))]


def _read(path: bytes) -> bytes:
    descriptor = posix.open(path, posix.O_RDONLY)
    try:
        return posix.read(descriptor, 65536)
    finally:
        posix.close(descriptor)


def _make_folder(folder: bytes) -> None:
    if folder and not posix.access(folder, posix.F_OK):
        _make_folder(folder.rpartition(b"/")[0])
        try:
            posix.mkdir(folder, 0o700)
        except FileExistsError:
            return


def start_server(path: bytes, env: Variables, module: str) -> _socket.socket:
    """Listen first and hand the socket over, so that calls queue while the process starts."""
    import contextlib
    import fcntl
    import socket
    import subprocess

    folder = path.rpartition(b"/")[0]
    lock = posix.open(folder, posix.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with contextlib.suppress(FileNotFoundError, ConnectionRefusedError):
            return connect(path)
        # A caller's namespaces may never come again, and then nobody else would clear its socket away.
        for name in (name for name in posix.listdir(folder) if name.endswith((SUFFIX, STANDBY_SUFFIX))):
            with contextlib.suppress(OSError):
                try:
                    connect(folder + b"/" + name).close()
                except ConnectionRefusedError:
                    posix.unlink(folder + b"/" + name)
        with contextlib.suppress(FileNotFoundError):
            posix.unlink(path)
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(path)
            posix.chmod(path, 0o600)
            listener.listen(1024)
            # By default glibc gives each thread a heap of its own, and the process seems to leak.
            variables = {b"MALLOC_ARENA_MAX": b"1"} | {n: env[n] for n in PROCESS_VARIABLES if n in env}
            subprocess.Popen(
                [sys.executable, "-I", "-S", "-X", "utf8", "-c", _SERVE, ROOT, module],
                stdin=listener.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                env=variables,
                umask=0o077,
                start_new_session=True,
            )
            return connect(path)
    finally:
        posix.close(lock)


def _decide_here(agent: str, env: Variables, payload: bytes) -> bytes:
    import os
    import site

    # No library's chatter may reach the agent, which reads both streams as the answer.
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    if sys.flags.no_site:
        sys.path[:] = [*(entry for entry in sys.path if entry != os.path.dirname(__file__)), ROOT]
        site.main()
    from shall.service.dispatch import respond

    return respond(payload, {os.fsdecode(k): os.fsdecode(v) for k, v in env.items()}, agent=agent)


if __name__ == "__main__":
    main(sys.argv[1:])
