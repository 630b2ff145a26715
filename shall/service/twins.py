"""One verdict, and so one record, for a call that an agent reports to two of our hooks.

That happens with a user's and a project's hook, or with an agent that also runs another's. The two may
reach different processes, so they meet in a file. The same hook again is always a new call.
"""

import contextlib
import fcntl
import json
import os
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import IO

from shall import agents
from shall.config import Folders, private_folder
from shall.core.calls import Call, Verdict
from shall.core.threads import in_background
from shall.history.record import fingerprint

# The second hook may wait behind the user's other hooks.
SECONDS = 120


def once(call: Call, mark: str | None, registration: str, decide: Callable[[], Verdict]) -> Verdict:
    """If the file fails, the call is merely decided twice."""
    key = fingerprint(call.origin.session, mark, call.action.text, call.cwd, call.sandboxed)
    try:
        file = _locked(Folders.of(call.env).state / "calls", key) if call.origin.session else None
    except (OSError, KeyError):
        file = None
    if file is None:
        return decide()
    with file:
        served, verdict = _earlier(file, call)
        if verdict is None or registration in served:
            served, verdict = [], decide()
        # Without the command, which may hold a secret.
        entry = [[*served, registration], vars(verdict) | {"command": ""}]
        with contextlib.suppress(OSError):
            # After a truncation, ext4 starts to write the file out as it is closed.
            if file.seek(0, os.SEEK_END):
                file.truncate(0)
            file.write(json.dumps(entry).encode())
    if served and not verdict.blocked and agents.named(call.origin.agent).prompts_for_each_hook:
        # The first hook's answer stands.
        return replace(verdict, silent=True)
    return verdict


def _locked(folder: Path, key: str) -> IO[bytes]:
    """Waits for a twin that is still being decided."""
    if key.startswith("00"):
        in_background(lambda: _sweep(folder))
    flags = os.O_RDWR | os.O_CREAT | os.O_APPEND
    descriptor = os.open(f"{private_folder(folder)}/{key}", flags, 0o600)
    with contextlib.suppress(OSError):
        fcntl.flock(descriptor, fcntl.LOCK_EX)
    return open(descriptor, "r+b", buffering=0)


def _earlier(file: IO[bytes], call: Call) -> tuple[list[str], Verdict | None]:
    with contextlib.suppress(OSError, ValueError, TypeError, KeyError):
        if (status := os.fstat(file.fileno())).st_size and abs(time.time() - status.st_mtime) < SECONDS:
            served, fields = json.load(file)
            fields |= {"command": call.action.text, "capabilities": tuple(fields["capabilities"])}
            return list(served), Verdict(**fields)
    return [], None


def _sweep(folder: Path) -> None:
    """One call in 256 clears up."""
    for path in folder.glob("*"):
        with contextlib.suppress(OSError):
            if abs(time.time() - path.stat().st_mtime) > SECONDS:
                path.unlink()
