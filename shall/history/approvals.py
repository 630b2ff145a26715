"""`shall approve`: leave for one exact command, once.

Leave is kept in the state folder, so that no line of a history can ever loosen an ask or a deny. A file's
name says what it is for, and its time says since when. The call that takes it holds it until it has run,
because a client may ask about one call several times.
"""

import contextlib
import json
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from shall.config import Settings, replace_file
from shall.core.calls import Call, Outcome
from shall.history.record import Record, digest_of, fingerprint
from shall.history.store import history_of

MINUTES = 10
# An older refusal is one that the agent has long got over.
WAITING_HOURS = 24


class _Holder(NamedTuple):
    session: str | None = None
    call: str | None = None
    # Whether this is the second try, after the client's own sandbox had held back the first.
    again: bool = False


def waiting(records: Sequence[Record]) -> list[Record]:
    """The stopped calls that nobody has answered, newest first, and each command once."""
    latest = {record.digest: record for record in records if record.digest}
    since = time.time() - WAITING_HOURS * 3600
    unanswered = (
        record
        for record in latest.values()
        if record.stopped and not record.executed and record.outcome in (None, "unanswered", "unknown")
    )
    return sorted((record for record in unanswered if record.time > since), key=lambda record: -record.time)


def approve(record: Record, settings: Settings) -> None:
    path = _path(record.digest, settings)
    for other in path.parent.glob("*"):
        if not _is_fresh(other):
            other.unlink(missing_ok=True)
    replace_file(path, b"")
    note_answer(record, settings, "approved")


def refuse(record: Record, settings: Settings) -> None:
    """It also takes back leave that was given and not yet used."""
    _path(record.digest, settings).unlink(missing_ok=True)
    note_answer(record, settings, "rejected")


def note_answer(record: Record, settings: Settings, outcome: Outcome) -> None:
    if history := history_of(settings):
        history.amend(lambda records: {r: {"outcome": outcome} for r in records if r.name == record.name})


def is_approved(call: Call, settings: Settings) -> bool:
    """Without using it up. A client's request for permission comes without the call's id."""
    path = _path(digest_of(call, settings.project), settings)
    if _is_open_to(path, call):
        return True
    holder = _holder_of(_held(path))
    return (
        holder is not None and holder.session == call.origin.session and call.origin.id in (None, holder.call)
    )


def use_approval(call: Call, settings: Settings) -> bool:
    """Of several calls at once, only the one that moves the file may run."""
    path, origin = _path(digest_of(call, settings.project), settings), call.origin
    with contextlib.suppress(OSError):
        if _is_open_to(path, call):
            again = path.rename(_held(path)).stat().st_size > 0
            _held(path).write_text(json.dumps(_Holder(origin.session, origin.id, again)))
            return True
    holder = _holder_of(_held(path))
    return bool(origin.id) and holder is not None and holder[:2] == (origin.session, origin.id)


def end_approval(call: Call, settings: Settings, *, held_back: bool) -> None:
    """The call ran. If the client's own sandbox held it back, the same session may try once more."""
    path = _path(digest_of(call, settings.project), settings)
    holder = _holder_of(_held(path))
    if holder and holder[:2] == (call.origin.session, call.origin.id):
        if held_back and not holder.again:
            _held(path).rename(path)
        else:
            _held(path).unlink(missing_ok=True)


def _is_open_to(path: Path, call: Call) -> bool:
    holder = _holder_of(path)
    return _is_fresh(path) and (holder is None or holder.session == call.origin.session)


def _holder_of(path: Path) -> _Holder | None:
    try:
        return _Holder(*json.loads(path.read_bytes())) if _is_fresh(path) else None
    except (OSError, ValueError, TypeError):
        return None


def _path(digest: str | None, settings: Settings) -> Path:
    # Hashed again, since a record's digest is text from a file and must not steer the path.
    return settings.folders.state / "approvals" / fingerprint(digest)


def _held(path: Path) -> Path:
    return path.with_suffix(".held")


def _is_fresh(path: Path) -> bool:
    try:
        return abs(time.time() - path.stat().st_mtime) <= MINUTES * 60
    except OSError:
        return False
