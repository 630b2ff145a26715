"""The history file, which many processes and threads share."""

import contextlib
import fcntl
import functools
import os
import stat
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import BinaryIO

from shall.config import Settings, private_folder, replace_file
from shall.core.errors import ShallError
from shall.history.archive import Archive
from shall.history.record import Record, encode, fields_of, fingerprint, parse
from shall.history.rotation import staying
from shall.history.view import Position, View, split

MAX_LINES = 1500
LOCK_SECONDS = 3
QUEUE_SECONDS = 15
# Spaces after each stopped call's line, so that its outcome can be filled in without moving later lines.
ROOM = len('"unanswered"') - len("null")

Changes = Mapping[Record, Mapping[str, object]]


class History:
    """Reads nothing while the file is as it left it, and otherwise parses only the lines that changed."""

    def __init__(self, path: Path, archive: Path | None = None) -> None:
        self.path = path
        self.archive = Archive(archive or path.with_name(f"{path.name}.archive"))
        self._mutex = threading.Lock()
        self._view = View()
        self._stamp: tuple[int, ...] | None = None

    def read(self) -> tuple[Record, ...]:
        """The records, oldest first. Reading creates nothing and waits for no other process."""
        with self._current() as view:
            return tuple(view.records)

    def answers(self) -> tuple[Record, ...]:
        with self._current() as view:
            return tuple(view.answers)

    def open_asks(self) -> tuple[Record, ...]:
        """The asks whose outcome a transcript may yet tell."""
        with self._current() as view:
            return tuple(view.open_asks.values())

    @property
    def damaged(self) -> int:
        """How many lines the last read skipped."""
        return self._view.damaged

    def append(self, fields: dict[str, object]) -> bool:
        """Returns whether earlier records are gone, because the file was rotated or started afresh."""
        line = encode(fields) + b" " * ROOM * ("outcome" in fields)
        record = parse(line)
        if record is None:
            raise ShallError("the call cannot be written as a record")
        with self._locked(os.O_CREAT) as file:
            size = os.fstat(file.fileno()).st_size
            # A writer that was killed may have left half a line.
            gap = b"\n" if size and os.pread(file.fileno(), 1, size - 1) != b"\n" else b""
            self._write(file, size, gap + line + b"\n")
            self._view.add(record, Position(size + len(gap), line))
            if len(self._view.records) + self._view.damaged <= MAX_LINES:
                return size == 0
            self._rotate(file)
            return True

    def amend(self, choose: Callable[[Sequence[Record]], Changes]) -> None:
        """Set fields of the records that `choose` picks, under the lock."""
        if not self.read():
            return
        with self._locked() as file:
            places = self._view.places
            edits = {
                record: encode({**fields_of(places[record].line), **fields}).ljust(len(places[record].line))
                for record, fields in choose(self._view.records).items()
            }
            if any(len(line) > len(places[record].line) for record, line in edits.items()):
                file.seek(0)
                longer = {places[record]: line for record, line in edits.items()}
                self._replace(longer.get(place, place.line) for place in split(file.read()))
                return
            for record, line in edits.items():
                self._write(file, places[record].offset, line)
                self._view.swap(record, parse(line) or record, line)

    def _rotate(self, file: BinaryIO) -> None:
        """The archive comes first: if that fails, the file grows and nothing is lost."""
        kept = {self._view.places[record] for record in staying(self._view.records)}
        file.seek(0)
        places = list(split(file.read()))
        self.archive.add(place.line for place in places if place not in kept)
        self._replace(place.line for place in places if place in kept)

    def _replace(self, lines: Iterable[bytes]) -> None:
        replace_file(self.path, b"".join(line + b"\n" for line in lines))

    def _write(self, file: BinaryIO, offset: int, content: bytes) -> None:
        before = os.fstat(file.fileno())
        self._stamp = None
        file.seek(offset)
        file.write(content)
        file.flush()
        # The kernel's clock is too coarse to tell other processes of two quick edits that keep the size.
        moment = max(time.time_ns(), before.st_mtime_ns + 1000)
        os.utime(file.fileno(), ns=(moment, moment))
        self._stamp = _stamp(os.fstat(file.fileno()))

    def _refresh(self, file: BinaryIO) -> None:
        stamp = _stamp(os.fstat(file.fileno()))
        if stamp != self._stamp:
            self._view, self._stamp = View(file.read(), self._view), stamp

    @contextlib.contextmanager
    def _current(self) -> Iterator[View]:
        with self._mutex:
            try:
                if _stamp(os.stat(self.path)) != self._stamp:
                    with self._open(os.O_RDONLY) as file:
                        self._refresh(file)
            except (FileNotFoundError, NotADirectoryError):
                self._view, self._stamp = View(), None
            yield self._view

    @contextlib.contextmanager
    def _open(self, flags: int) -> Iterator[BinaryIO]:
        def opener(path: str, _: int) -> int:
            return os.open(path, flags | os.O_NONBLOCK, 0o600)

        if not os.path.isfile(self.path) and self.path.exists():
            raise ShallError(f"the history {self.path} is not a regular file")
        with open(self.path, "r+b" if flags & os.O_RDWR else "rb", opener=opener) as file:
            yield file

    @contextlib.contextmanager
    def _locked(self, flags: int = 0) -> Iterator[BinaryIO]:
        """The file, for this thread alone, with the view up to date."""
        # The bulk of the parsing is done before other processes have to wait for it.
        with self._current():
            is_new = self._stamp is None
        if is_new:
            private_folder(self.path.parent)
        started = changed = time.monotonic()
        seen = None
        # A queue that moves is worth a longer wait than a holder that is stuck.
        while (now := time.monotonic()) < min(changed + LOCK_SECONDS, started + QUEUE_SECONDS):
            with self._mutex, self._open(os.O_RDWR | flags) as file:
                status = os.fstat(file.fileno())
                # The lock is on the file itself, so it is void if a rotation has replaced the file.
                if _try_lock(file) and _is_at(self.path, status):
                    if stat.S_IMODE(status.st_mode) & 0o077:
                        os.fchmod(file.fileno(), 0o600)
                    self._refresh(file)
                    yield file
                    return
            if _stamp(status) != seen:
                seen, changed = _stamp(status), now
            time.sleep(0.005)
        raise ShallError(f"another process keeps {self.path} locked")


def history_of(settings: Settings) -> History | None:
    """None when logging and learning are off."""
    path = settings.history_file
    return None if path is None else _shared(path, settings.folders.state)


def records_of(settings: Settings) -> Sequence[Record]:
    history = history_of(settings)
    return history.read() if history else ()


@functools.lru_cache(maxsize=4)
def _shared(path: Path, state: Path) -> History:
    # The state folder is already kept from the agent, and hidden in the sandbox.
    return History(path, state / "archive" / fingerprint(path)[:16])


def _stamp(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _try_lock(file: BinaryIO) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _is_at(path: Path, status: os.stat_result) -> bool:
    try:
        return os.path.samestat(status, os.stat(path))
    except FileNotFoundError:
        return False
