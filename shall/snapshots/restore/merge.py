"""Merging two edits of one text, line by line."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

# difflib's time grows with the square of the number of lines.
_MAX_LINES = 20_000


class _Hunk(NamedTuple):
    start: int
    end: int
    lines: tuple[bytes, ...]


def merge(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """None unless it is clean. As in git, edits that touch each other are not."""
    if any(b"\0" in text or text.count(b"\n") > _MAX_LINES for text in (base, ours, theirs)):
        return None
    lines = base.splitlines(keepends=True)
    hunks = sorted({*_hunks(lines, ours), *_hunks(lines, theirs)})
    if any(later.start <= earlier.end for earlier, later in pairwise(hunks)):
        return None
    for hunk in reversed(hunks):
        lines[hunk.start : hunk.end] = hunk.lines
    return b"".join(lines)


def _hunks(base: list[bytes], text: bytes) -> Iterator[_Hunk]:
    lines = text.splitlines(keepends=True)
    for tag, start, end, first, last in SequenceMatcher(None, base, lines).get_opcodes():
        if tag != "equal":
            yield _Hunk(start, end, tuple(lines[first:last]))
