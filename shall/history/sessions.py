"""What each session has made, in a file of its own, so that it outlives the resident process."""

import fcntl
import functools
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import TypeAdapter

from shall.config import Folders, private_folder
from shall.core.calls import Caller
from shall.history.record import encode, fields_of, fingerprint
from shall.host.session import Made, stamp_of

MAX_SESSIONS = 200
DAYS = 14

_MADE = TypeAdapter(Made)


def recall(caller: Caller) -> Made:
    """Shared with later callers, so it must not be changed. What cannot be read was never made."""
    path = _file_of(caller)
    stamp = stamp_of(str(path)) if path else None
    return _remembered(path, tuple(stamp)) if path and stamp else Made()


@contextmanager
def amending(caller: Caller) -> Iterator[Made]:
    path = _file_of(caller)
    assert path, "only a session has a memory"
    folder = os.open(private_folder(path.parent), os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        if not path.exists():
            _forget_old(path.parent)
        yield (made := _read(path))
        made.trim()
        # Not `replace_file`: waiting for the disk would cost more than the rest of the call.
        draft = path.with_suffix(".new")
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(encode(_MADE.dump_python(made)))
        os.replace(draft, path)
    finally:
        os.close(folder)


def _file_of(caller: Caller) -> Path | None:
    origin = caller.origin
    # What is claimed inside the sandbox counts only there.
    whose = origin.agent, origin.session, caller.sandboxed
    return _file_in(Folders.of(caller.env).state, whose) if origin.session else None


@functools.lru_cache(maxsize=64)
def _file_in(state: Path, whose: tuple[object, ...]) -> Path:
    return state / "sessions" / f"{fingerprint(*whose)}.json"


@functools.lru_cache(maxsize=8)
def _remembered(path: Path, stamp: tuple[int, ...]) -> Made:
    return _read(path)


def _read(path: Path) -> Made:
    with suppress(OSError, ValueError):
        return _MADE.validate_python(fields_of(path.read_bytes()))
    return Made()


def _forget_old(folder: Path) -> None:
    newest_first = sorted(((path.stat().st_mtime, path) for path in folder.iterdir()), reverse=True)
    for position, (changed, path) in enumerate(newest_first, start=1):
        if position >= MAX_SESSIONS or time.time() - changed > DAYS * 86400:
            path.unlink()
