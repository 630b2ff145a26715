"""Standard input, a line at a time, with the hook's limit on how long one may be."""

import sys
from collections.abc import Iterator

from shall.service.client import MAX_PAYLOAD

TOO_LONG = f"is larger than {MAX_PAYLOAD // 2**20} MB"


def numbered_lines() -> Iterator[tuple[int, bytes | None]]:
    """Those that are not blank. None stands for a line past the limit, and comes before its rest is read."""
    number = 0
    while line := sys.stdin.buffer.readline(MAX_PAYLOAD + 2):
        number += 1
        if len(line.removesuffix(b"\n").removesuffix(b"\r")) > MAX_PAYLOAD:
            yield number, None
            while line and not line.endswith(b"\n"):
                line = sys.stdin.buffer.readline(MAX_PAYLOAD)
        elif line.strip(b"\xef\xbb\xbf \t\r\n"):
            yield number, line
