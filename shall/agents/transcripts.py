"""Reading an agent's transcripts: who answered an ask, and which commands it ran.

The formats are the clients' own and may change, so a row of any other shape is passed over.
"""

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from shall.agents.settings_file import Json
from shall.core.calls import Origin, Outcome

# A longer row holds an image or a document. Skipping it keeps memory flat.
MAX_ROW_BYTES = 16 * 1024 * 1024


@dataclass(frozen=True)
class PastCall:
    id: str
    command: str
    cwd: str
    # The folder in which the session started, which the agent takes as the project.
    start: str


class Transcripts:
    """As it stands, for an agent whose transcripts tell us nothing."""

    def file_of(self, origin: Origin) -> str | None:
        """The file that will hold a call's result."""
        return None

    def known_as(self, id: str | None, command: str, *, ran: bool) -> str | None:
        """The key under which `outcomes` would give a call's. None if it cannot."""
        return id

    def outcomes(self, line: bytes) -> Iterator[tuple[str, Outcome]]:
        """Of each call whose result is in this row."""
        return iter(())

    def folder(self, env: Mapping[str, str]) -> Path | None:
        """Where those that `past_calls` reads are kept."""
        return None

    def past_calls(self, file: BinaryIO) -> Iterator[PastCall]:
        return iter(())


def size_of(path: str) -> int:
    """0 for anything but a regular file, so that a pipe or a device is never opened."""
    return os.path.getsize(path) if os.path.isfile(path) else 0


def lines(file: BinaryIO) -> Iterator[bytes]:
    return iter(lambda: file.readline(MAX_ROW_BYTES), b"")


def row_of(line: bytes) -> Json:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return row if isinstance(row, dict) else {}
