"""`shall approve`: leave for one exact command, once.

Leave is kept in the state folder, so that no line of a history can ever loosen an ask or a deny.
"""

import contextlib
import time
from pathlib import Path

from shall.config import Settings, replace_file
from shall.core.calls import Call
from shall.history.record import Record, digest_of, fingerprint
from shall.history.store import history_of

MINUTES = 10


def approve(record: Record, settings: Settings) -> None:
    path = _path(record.digest, settings)
    for other in path.parent.glob("*"):
        if not _is_fresh(other):
            other.unlink(missing_ok=True)
    # The file's name says what, and its time says when.
    replace_file(path, b"")
    if history := history_of(settings):
        history.amend(lambda records: {r: {"outcome": "approved"} for r in records if r.name == record.name})


def is_approved(call: Call, settings: Settings) -> bool:
    return _is_fresh(_path(digest_of(call, settings.project), settings))


def use_approval(call: Call, settings: Settings) -> bool:
    """Of several calls at once, only the one that removes the file may run."""
    path = _path(digest_of(call, settings.project), settings)
    with contextlib.suppress(OSError):
        if _is_fresh(path):
            path.unlink()
            return True
    return False


def _path(digest: str | None, settings: Settings) -> Path:
    # Hashed again, since a record's digest is text from a file and must not steer the path.
    return settings.folders.state / "approvals" / fingerprint(digest)


def _is_fresh(path: Path) -> bool:
    try:
        return abs(time.time() - path.stat().st_mtime) <= MINUTES * 60
    except OSError:
        return False
