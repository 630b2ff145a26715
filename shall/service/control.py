"""How the rest of shall finds the hook's command and the resident processes."""

import json
import os
import shlex
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from shall.service import client
from shall.service.resident import STATUS, STOP

# Imported rather than run as a script, so that its compiled form is used. With -I, neither the working
# folder nor a variable can put another module in its place.
_LAUNCH = "import sys; sys.path.append(sys.argv[1]); import client; client.main(sys.argv[2:])"
# The build puts the native client here, or with no compiler a script that only runs its arguments.
NATIVE = os.path.join(os.path.dirname(client.__file__), "shall-hook")


@dataclass(frozen=True)
class Running:
    socket: str
    # All None if it does not answer.
    pid: int | None = None
    version: str | None = None
    seconds: int | None = None
    calls: int | None = None


def hook_command(agent: str, *, in_project: bool = False) -> str:
    """The shell command that runs this installation's thin client."""
    agent += "@project" if in_project else ""
    return shlex.join([*([NATIVE] if has_native() else []), *_python_client(_LAUNCH, agent)])


def has_native() -> bool:
    try:
        with open(NATIVE, "rb") as program:
            return program.read(2) != b"#!" and os.access(NATIVE, os.X_OK)
    except OSError:
        return False


def native_reaches_resident(env: Mapping[str, str]) -> bool:
    """With a Python client that does nothing, an answer can have come no other way."""
    command = [NATIVE, *_python_client("pass", STATUS)]
    try:
        return bool(subprocess.run(command, input=b"", env=env, capture_output=True).stdout)
    except OSError:
        return False


def _python_client(code: str, agent: str) -> list[str]:
    return [sys.executable, "-I", "-S", "-c", code, os.path.dirname(client.__file__), "--agent", agent]


def running(env: Mapping[str, str]) -> list[Running]:
    return _tell_all(STATUS, env)


def stop(env: Mapping[str, str]) -> list[Running]:
    """Each finishes the calls that it has. One that hangs loses its socket, and exits if it wakes."""
    # A standby process sees that its socket is gone, and exits.
    for path in _sockets(env, client.STANDBY_SUFFIX, tidy=True):
        Path(path).unlink(missing_ok=True)
    stopped = _tell_all(STOP, env)
    for process in stopped:
        if process.pid is None:
            os.unlink(process.socket)
    return stopped


def _tell_all(request: str, env: Mapping[str, str]) -> list[Running]:
    found = []
    for path in _sockets(env):
        try:
            facts = json.loads(client.exchange(client.connect(path), request, {}, b""))
            found.append(Running(path, facts["pid"], facts["version"], facts["seconds"], facts["calls"]))
        except TimeoutError:
            found.append(Running(path))
        except OSError:
            continue  # A killed process left it. The next call replaces it.
    return found


def _sockets(env: Mapping[str, str], suffix: bytes = client.SUFFIX, *, tidy: bool = False) -> list[str]:
    folder = client.socket_folder({os.fsencode(k): os.fsencode(v) for k, v in env.items()}, tidy=tidy)
    return sorted(map(str, Path(os.fsdecode(folder)).glob(f"*{suffix.decode()}"))) if folder else []
