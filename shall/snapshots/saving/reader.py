"""Reading one file into the store, or one database together with its side files."""

import os
import sqlite3
import stat
import tempfile
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from pathlib import Path

from shall.snapshots.entries import CHUNK, Entry, EntryKind, Gap, unsaved
from shall.snapshots.paths import child, unit_of
from shall.snapshots.saving.scan import Scanner, Skipped, open_file, stamp
from shall.snapshots.store import Store, digest_of

# By name: the entry, and the stamp under which it can be reused. None for a file that is gone.
Readings = dict[str, tuple[Entry, int] | None]

# A stamp that no file has, in the place of one that must not be trusted.
STALE = 1
_ATTEMPTS = 3
_TICK_NS = 30_000_000
_SQLITE = b"SQLite format 3\0"
# Closing any descriptor of a file drops all of this process's locks on it, those of SQLite's backup too.
_ONE_DATABASE_AT_A_TIME = threading.Lock()


class _IsDatabase(Exception):
    pass


class FileReader:
    def __init__(self, store: Store, deadline: float, tick: Callable[[], None]) -> None:
        self.budget = store.scope.budget
        self._store = store
        self._scanner = Scanner(store.scope)
        self._deadline = deadline
        self._tick = tick

    def read(self, folder: str, outer: int, name: str, share: float, known: Readings | None) -> Readings:
        """`known` is what the store has of a file that has side files, and None for any other."""
        try:
            if known is None:
                with suppress(_IsDatabase):
                    return {name: self._file(folder, outer, name, share)}
            with _ONE_DATABASE_AT_A_TIME:
                return self._unit(folder, outer, name, share, known or {})
        except FileNotFoundError:
            return {name: None}
        except Skipped as skipped:
            gap = skipped.gap
        except OSError:
            gap = Gap.UNREADABLE
        # Side files without their database are worse than none.
        return dict.fromkeys([name, *(_members(outer, name) if known is not None else ())], left_out(gap))

    def check_room(self, size: int, share: float) -> None:
        store = self._store
        reserve = store.disk_reserve if share < 0.9 else store.disk_reserve // 4
        if store.used + size > share * self.budget or store.disk_free - 2 * size < reserve:
            raise Skipped(Gap.NO_ROOM)

    def check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise Skipped(Gap.UNSEEN)

    def _file(self, folder: str, outer: int, name: str, share: float) -> tuple[Entry, int]:
        for _ in range(_ATTEMPTS):
            self.check_time()
            started = time.time_ns()
            status = os.lstat(name, dir_fd=outer)
            self._scanner.check_file(folder, status)
            entry = self._content(outer, name, status, share, plain=True)
            if entry and stamp(os.lstat(name, dir_fd=outer)) == stamp(status):
                return entry, stamp(status) if _settled(status, started) else STALE
        raise Skipped(Gap.CHANGING)

    def _unit(self, folder: str, outer: int, name: str, share: float, known: Readings) -> Readings:
        """Files that do not change meanwhile are what a crash would leave, and a database survives that."""
        gone: Readings = dict.fromkeys(unit_of(name))
        for _ in range(2):
            self.check_time()
            if not all(_settled(status, time.time_ns()) for status in _members(outer, name).values()):
                time.sleep(_TICK_NS / 10**9)
            started, members = time.time_ns(), _members(outer, name)
            for status in members.values():
                self._scanner.check_file(folder, status)
            # The shared memory is only an index, which the first program to open the database rebuilds.
            lasting = {member: status for member, status in members.items() if not member.endswith("-shm")}
            if not all(_settled(status, started) for status in lasting.values()):
                continue
            readings = dict(gone)
            with suppress(FileNotFoundError):
                for member, status in members.items():
                    if (earlier := known.get(member)) and earlier[1] == stamp(status):
                        readings[member] = earlier
                    elif entry := self._content(outer, member, status, share):
                        readings[member] = entry, stamp(status)
                if _stamps(_members(outer, name), name) == _stamps(members, name):
                    return readings
        return gone | {name: (self._backup(folder, outer, name, share), STALE)}

    def _backup(self, folder: str, outer: int, name: str, share: float) -> Entry:
        """A database that is being written is copied by SQLite itself, into one file that needs no other."""
        path, status = self._store.scope.project / child(folder, name), os.lstat(name, dir_fd=outer)
        turns = iter(range(10))

        def between_tries(*_: int) -> None:
            self.check_time()
            if next(turns, None) is None:
                raise Skipped(Gap.CHANGING)

        with tempfile.TemporaryDirectory(dir=self._store.scope.folder) as scratch:
            copy = Path(scratch, "copy")
            try:
                with (
                    closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=0.1)) as source,
                    closing(sqlite3.connect(copy)) as target,
                ):
                    target.execute("PRAGMA synchronous = OFF")
                    source.backup(target, progress=between_tries, sleep=0.003)
                    # SQLite follows links, which nothing else here does.
                    opened = source.execute("PRAGMA database_list").fetchone()[2]
            except (sqlite3.Error, UnicodeError) as error:
                raise Skipped(Gap.CHANGING) from error
            entry = self._content(None, str(copy), copy.stat(), share) if opened == str(path) else None
        if entry is None:
            raise Skipped(Gap.CHANGING)
        return entry._replace(mode=stat.S_IMODE(status.st_mode))

    def _content(
        self, outer: int | None, name: str, status: os.stat_result, share: float, *, plain: bool = False
    ) -> Entry | None:
        """None if the file has shrunk. Chunks keep memory flat, and make an edit to a database cheap."""
        if stat.S_ISLNK(status.st_mode):
            target = os.fsencode(os.readlink(name, dir_fd=outer))
            return Entry(EntryKind.LINK, 0, len(target), self._save(target, share))
        size = status.st_size
        digests = []
        with open(open_file(name, outer), "rb") as file:
            for start in range(0, size or 1, CHUNK):
                if start:
                    self.check_time()
                    self._tick()
                length = min(CHUNK, size - start)
                chunk = file.read(length) or b""
                if plain and not start and chunk.startswith(_SQLITE):
                    raise _IsDatabase
                if len(chunk) != length:
                    return None
                digests.append(self._save(chunk, share))
        return self._store.file_of(stat.S_IMODE(status.st_mode), size, digests)

    def _save(self, content: bytes, share: float) -> bytes:
        digest = digest_of(content)
        if not self._store.has(digest):
            self.check_room(len(content), share)
            self._store.add(digest, content)
        return digest


def left_out(gap: Gap) -> tuple[Entry, int]:
    return unsaved(EntryKind.FILE, gap), STALE


def _members(outer: int, name: str) -> dict[str, os.stat_result]:
    """The database and its side files as they are now: a journal may be newer than the folder's listing."""
    found = {}
    for member in unit_of(name):
        with suppress(OSError):
            if not stat.S_ISDIR((status := os.lstat(member, dir_fd=outer)).st_mode):
                found[member] = status
    return found


def _stamps(members: Mapping[str, os.stat_result], name: str) -> dict[str, int]:
    return {member: stamp(status) for member, status in members.items() if member != f"{name}-shm"}


def _settled(status: os.stat_result, read_at: int) -> bool:
    """File times move in ticks, so a second write in the tick of the first would leave the same stamp."""
    whole_seconds = status.st_ctime_ns % 1_000_000_000 == 0
    return abs(read_at - status.st_ctime_ns) > (2_100_000_000 if whole_seconds else _TICK_NS)
