"""The lines that rotation took out of the history, compressed. Nothing is learned from them."""

import gzip
import time
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from shall.config import replace_file
from shall.core.errors import ShallError
from shall.history.record import Record
from shall.history.view import View

MAX_BYTES = 20 * 1024 * 1024


class Archive:
    """One file for each rotation, so that a write that fails spoils no other."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def add(self, lines: Iterable[bytes]) -> None:
        """The caller holds the history's lock."""
        parts = self._parts()
        # Numbered, since the clock can go back.
        number = int(parts[-1].name[:8]) + 1 if parts else 1
        content = gzip.compress(b"".join(line + b"\n" for line in lines))
        replace_file(self.folder / f"{number:08}-{time.strftime('%Y-%m-%d')}.jsonl.gz", content)
        size = len(content)
        for part in reversed(parts):
            size += part.stat().st_size
            if size > MAX_BYTES:
                part.unlink()

    def with_live(self, live: Sequence[Record], since: float = 0) -> Sequence[Record]:
        """Oldest first. A part that was written before `since` holds nothing later, and is not read."""
        parts = (part for part in self._parts() if part.stat().st_mtime >= since)
        archived = {record.name: record for part in parts for record in _read(part)}
        # A rotation that was cut short leaves lines in both.
        for record in live:
            archived.pop(record.name, None)
        return sorted([*archived.values(), *live], key=lambda record: record.time) if archived else live

    def _parts(self) -> list[Path]:
        return sorted(self.folder.glob("[0-9]" * 8 + "-*.jsonl.gz"))


def _read(part: Path) -> list[Record]:
    try:
        return View(gzip.decompress(part.read_bytes())).records
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ShallError(f"{part} is damaged ({error}); move it away to read the rest") from error
