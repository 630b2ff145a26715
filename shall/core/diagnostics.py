"""The diagnostic log: the traceback of each failure that the hook answered or passed over."""

import os
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from shall.core.redaction import redact
from shall.core.text import printable_lines

# With the one earlier file that is kept, the log takes twice this.
MAX_BYTES = 256 * 1024
_MAX_ENTRY = 16_000
_MARK = "== "


class Diagnostics:
    def __init__(self, state: Path | None) -> None:
        """`state` is shall's state folder. With None nothing is written, as a dry run promises."""
        self.path = state and state / "diagnostics.log"

    def note(self, doing: str, error: BaseException) -> None:
        """Never raises: the failure at hand may be that the disk is full."""
        if self.path is None:
            return
        with suppress(Exception):
            # Redaction comes before the cut, which could disguise a secret.
            text = printable_lines(redact("".join(traceback.format_exception(error))[: 10 * _MAX_ENTRY]))
            if len(text) > _MAX_ENTRY:
                text = f"{text[: _MAX_ENTRY // 2]}\n…\n{text[-_MAX_ENTRY // 2 :]}"
            body = "".join(f"  {line}\n" for line in text.splitlines())
            heading = f"{_MARK}{datetime.now().astimezone().isoformat(timespec='seconds')} {doing}\n"
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            with suppress(FileNotFoundError):
                if self.path.stat().st_size + len(body) > MAX_BYTES:
                    self.path.replace(f"{self.path}.1")
            with open(self.path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write((heading + body).encode())

    @contextmanager
    def passing_over(self, doing: str) -> Iterator[None]:
        """For work whose failure must not stop the call."""
        try:
            yield
        except Exception as error:
            self.note(doing, error)

    def headings(self) -> list[str]:
        """The time and the occasion of each failure, oldest first."""
        with suppress(OSError):
            lines = self.path.read_text("utf-8", "replace").splitlines() if self.path else []
            return [line.removeprefix(_MARK) for line in lines if line.startswith(_MARK)]
        return []
