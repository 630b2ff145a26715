"""Reading a transcript from its end, where the user's latest words are."""

import os
from collections.abc import Iterator

from shall.agents.settings_file import Json
from shall.agents.transcripts import row_of, size_of

# What was said before this much work is stale, and reading further would be felt.
MAX_BYTES_BACK = 16 * 1024 * 1024
_BLOCK = 256 * 1024


def rows_backwards(path: str | None, holding: bytes) -> Iterator[Json]:
    """The rows in whose text `holding` stands, newest first. Only those are parsed."""
    if not path or not os.path.isabs(path) or not (end := size_of(path)):
        return
    with open(path, "rb") as file:
        floor, partial = max(0, end - MAX_BYTES_BACK), b""
        while end > floor:
            start = max(floor, end - max(_BLOCK, len(partial)))
            file.seek(start)
            lines = (file.read(end - start) + partial).split(b"\n")
            partial, end = lines.pop(0) if start else b"", start
            yield from (row_of(line) for line in reversed(lines) if holding in line)
