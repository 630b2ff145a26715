"""Starting `ollama serve`, and other processes that outlive a call."""

import os
import shutil
import socket
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from urllib.parse import urlsplit

from shall.judge.answer import Failure
from shall.judge.providers.base import OUTAGE_SECONDS, Endpoint

START_SECONDS = 5
# The server outlives the agent, so it gets what concerns it and none of the agent's secrets.
_PASSED_ON = ("OLLAMA_", "CUDA_", "HIP_", "HSA_", "ROCR_", "GGML_", "LD_LIBRARY_PATH", "HOME", "TMPDIR")
_starting = threading.Lock()


def ensure_serving(endpoint: Endpoint, env: Mapping[str, str], project: Path | None) -> None:
    """Start the local Ollama unless it runs. A machine without one finds that out with no SDK loaded."""
    url, address = urlsplit(endpoint.url), _address(endpoint)
    if _listens(address):
        return
    variables = launch_variables(env, project)
    program = shutil.which("ollama", path=variables["PATH"])
    if program is None:
        remedy = "Install it from https://ollama.com, then run `shall setup-model`."
        raise Failure("is not running or installed", remedy, absent=True)
    # Whatever the URL says, the server that we start is for this machine alone.
    host = url.netloc.replace("0.0.0.0", "127.0.0.1").replace("[::]", "[::1]")
    variables |= {"OLLAMA_HOST": f"{url.scheme}://{host}", "OLLAMA_NO_CLOUD": "1"}
    give_up = time.monotonic() + START_SECONDS
    with _starting:
        if _listens(address):
            return
        server = start_detached([program, "serve"], variables)
        while time.monotonic() < give_up and server.returncode in (None, 0) and not _listens(address):
            time.sleep(0.05)
    # It may have lost the port to a server that another process started.
    if not _listens(address):
        raise Failure("did not start", "Run `ollama serve` to see why.", rest=OUTAGE_SECONDS)


def can_serve(endpoint: Endpoint, env: Mapping[str, str], project: Path | None) -> bool:
    return _listens(_address(endpoint)) or bool(shutil.which("ollama", path=_trusted_path(env, project)))


def launch_variables(env: Mapping[str, str], project: Path | None) -> dict[str, str]:
    passed_on = {name: value for name, value in env.items() if name.startswith(_PASSED_ON)}
    return passed_on | {"PATH": _trusted_path(env, project)}


def start_detached(
    command: Sequence[str], env: Mapping[str, str], on_success: Callable[[], None] = lambda: None
) -> "subprocess.Popen[bytes]":
    """It holds none of our descriptors, for which the agent would wait."""
    null = subprocess.DEVNULL
    process = subprocess.Popen(
        command, stdin=null, stdout=null, stderr=null, cwd="/", env=env, start_new_session=True
    )

    def reap() -> None:
        if process.wait() == 0:
            on_success()

    threading.Thread(target=reap, daemon=True).start()
    return process


def _trusted_path(env: Mapping[str, str], project: Path | None) -> str:
    """PATH without the project's folders, where the agent could leave an `ollama` for us to run."""
    return os.pathsep.join(
        folder
        for folder in os.get_exec_path(env)
        if os.path.isabs(folder) and not (project and Path(os.path.realpath(folder)).is_relative_to(project))
    )


def _address(endpoint: Endpoint) -> tuple[str, int]:
    url = urlsplit(endpoint.url)
    return url.hostname or "localhost", url.port or (443 if url.scheme == "https" else 80)


def _listens(address: tuple[str, int]) -> bool:
    try:
        socket.create_connection(address, timeout=1).close()
    except TimeoutError:
        # Something holds the port, and is too busy to accept.
        return True
    except OSError:
        return False
    return True
