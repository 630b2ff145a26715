"""The log of the hosts that a run reached, failed to reach, or was refused."""

import contextlib
import json
import os
from datetime import UTC, datetime
from pathlib import Path

from shall.core.text import excerpt
from shall.sandbox.base.outside import Forbidden, Remedy

MAX_LOG_BYTES = 5 * 1024 * 1024
_MAX_KEPT = 1000


class NetworkLog:
    """A line of JSON for each host and outcome, the first time that a run meets it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # For the summary at exit.
        self.refusals: dict[str, Remedy | None] = {}
        self.failures: dict[str, str] = {}
        self._seen: set[tuple[str, str, str, str]] = set()

    def reached(self, via: str, host: str, status: int = 200) -> None:
        self._note(via, host, failed=f"HTTP {status}" if status >= 400 else "")

    def refused(self, via: str, host: str, refusal: Forbidden) -> None:
        if len(self.refusals) < _MAX_KEPT:
            self.refusals.setdefault(excerpt(str(refusal), 300), refusal.remedy)
        self._note(via, host, refused=str(refusal))

    def failed(self, via: str, host: str, cause: str) -> None:
        if len(self.failures) < _MAX_KEPT:
            self.failures.setdefault(excerpt(host, 300), excerpt(cause, 300))
        self._note(via, host, failed=cause)

    def _note(self, via: str, host: str, *, refused: str = "", failed: str = "") -> None:
        entry = via, excerpt(host, 300), excerpt(refused, 300), excerpt(failed, 300)
        if entry in self._seen:
            return
        if len(self._seen) > 10_000:
            self._seen.clear()
        self._seen.add(entry)
        record = {"v": 1, "ts": datetime.now(UTC).isoformat(timespec="seconds"), "via": via, "host": entry[1]}
        line = json.dumps(record | {"refused": entry[2] or None, "failed": entry[3] or None}) + "\n"
        # A full disk must not cut the network.
        with contextlib.suppress(OSError):
            with open(os.open(self.path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "a") as file:
                file.write(line)
            if self.path.stat().st_size > MAX_LOG_BYTES:
                self.path.replace(self.path.with_suffix(".1.jsonl"))
