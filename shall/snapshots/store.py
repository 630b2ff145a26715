"""Content by its SHA-256, and the memory of what each folder held when it was last read."""

import functools
import hashlib
import os
import shutil
import sqlite3
import zlib
from array import array
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from shall.core.errors import ShallError
from shall.snapshots.database import connected, transaction
from shall.snapshots.entries import CHUNK, DIGEST_SIZE, Entry, EntryKind, decode, encode, gaps_in
from shall.snapshots.locks import Lock
from shall.snapshots.scope import MEGABYTE, Scope

_BATCH_BYTES = 2 * MEGABYTE
# Roughly what a row and its place in the index add to an object's size.
ROW_BYTES = 100
_SAMPLE_BYTES = 4096


class Damaged(ShallError):
    def __init__(self) -> None:
        super().__init__("part of a snapshot is damaged (it fails its checksum): try another snapshot")


class Seen(NamedTuple):
    """A folder when it was last read. With the same stamp and subfolders, it has the same listing."""

    stamp: int
    folders: bytes
    digest: bytes
    gaps: int


class KnownFiles(NamedTuple):
    """The files in such a folder. One that has the same stamp need not be read again."""

    entries: dict[str, Entry]
    stamps: list[int]


class Store:
    """Writes are gathered and committed in small batches, each object before whatever names it."""

    def __init__(self, scope: Scope, connection: sqlite3.Connection) -> None:
        self.scope = scope
        self.connection = connection
        self._objects: dict[bytes, bytes] = {}
        self._seen: list[tuple[object, ...]] = []
        self._pending = 0
        self._listing = functools.lru_cache(maxsize=512)(lambda digest: decode(self.get(digest)))
        self.measure()

    def measure(self) -> None:
        pages, unused, page_size = (
            self.connection.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("page_count", "freelist_count", "page_size")
        )
        self.used: int = (pages - unused) * page_size
        disk = shutil.disk_usage(self.scope.folder)
        # Pages that are still in the log will take as much room again in the database.
        self.disk_free: int = disk.free - max(0, pages * page_size - self.scope.database.stat().st_size)
        # What is left to other programs.
        self.disk_reserve = min(512 * MEGABYTE, disk.total // 20)

    def has(self, digest: bytes) -> bool:
        return digest in self._objects or self.size_of(digest) is not None

    def size_of(self, digest: bytes) -> int | None:
        query = "SELECT length(data) FROM objects WHERE digest = ?"
        row = self.connection.execute(query, (digest,)).fetchone()
        return None if row is None else int(row[0])

    def put(self, content: bytes) -> bytes:
        digest = digest_of(content)
        if not self.has(digest):
            self.add(digest, content)
        return digest

    def add(self, digest: bytes, content: bytes) -> None:
        self._objects[digest] = data = _compress(content)
        self._grow(len(data) + ROW_BYTES)

    def get(self, digest: bytes) -> bytes:
        """Raises `Damaged` rather than return anything but the bytes that were put."""
        data = self._objects.get(digest)
        if data is None:
            row = self.connection.execute("SELECT data FROM objects WHERE digest = ?", (digest,)).fetchone()
            data = row[0] if row else b""
        try:
            content = zlib.decompress(data)
        except (zlib.error, TypeError):
            content = None
        if content is None or digest_of(content) != digest:
            self._discard(digest)
            raise Damaged
        return content

    def listing(self, entry: Entry | None) -> Mapping[str, Entry]:
        """Empty for anything but a saved folder."""
        return self._listing(entry.digest) if entry and entry.has_listing else {}

    def put_listing(self, mode: int, listing: Mapping[str, Entry]) -> Entry:
        return Entry(EntryKind.FOLDER, mode, 0, self.put(encode(listing)), gaps_in(listing))

    def put_file(self, mode: int, content: bytes) -> Entry:
        digests = [self.put(content[start : start + CHUNK]) for start in range(0, len(content) or 1, CHUNK)]
        return self.file_of(mode, len(content), digests)

    def file_of(self, mode: int, size: int, digests: list[bytes]) -> Entry:
        return Entry(EntryKind.FILE, mode, size, digests[0] if size <= CHUNK else self.put(b"".join(digests)))

    def chunk_digests(self, entry: Entry) -> list[bytes]:
        if entry.size <= CHUNK:
            return [entry.digest]
        joined = self.get(entry.digest)
        return [joined[start : start + DIGEST_SIZE] for start in range(0, len(joined), DIGEST_SIZE)]

    def chunks(self, entry: Entry) -> Iterator[bytes]:
        return map(self.get, self.chunk_digests(entry))

    def recall_folders(self) -> dict[str, Seen]:
        rows = self.connection.execute("SELECT path, stamp, folders, digest, gaps FROM seen")
        return {os.fsdecode(row[0]): Seen._make(row[1:]) for row in rows}

    def recall_files(self, path: str) -> KnownFiles:
        query = "SELECT files, stamps FROM seen WHERE path = ?"
        files, stamps = self.connection.execute(query, (os.fsencode(path),)).fetchone() or (b"", b"")
        return KnownFiles(decode(files), array("q", stamps).tolist())

    def remember(self, path: str, seen: Seen, stamps: list[int], files: bytes) -> None:
        self._seen.append((os.fsencode(path), *seen, array("q", stamps).tobytes(), files))
        self._grow(8 * len(stamps) + len(files) + len(seen.folders) + ROW_BYTES)

    def flush(self) -> None:
        if not self._pending:
            return
        with transaction(self.connection):
            self.connection.executemany("INSERT OR IGNORE INTO objects VALUES (?, ?)", self._objects.items())
            self.connection.executemany("REPLACE INTO seen VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", self._seen)
        self._objects, self._seen, self._pending = {}, [], 0
        self.measure()

    def _grow(self, size: int) -> None:
        self._pending += size
        self.used += size
        self.disk_free -= 2 * size
        if self._pending >= _BATCH_BYTES:
            self.flush()

    def _discard(self, digest: bytes) -> None:
        """So that the next snapshot reads every file again, and mends this object if a file still has it."""
        with transaction(self.connection):
            self.connection.execute("DELETE FROM objects WHERE digest = ?", (digest,))
            self.connection.execute("DELETE FROM seen")


class Rehearsal(Store):
    """Reads a store and writes nothing to it. What is put stays in memory, and file content is dropped."""

    def flush(self) -> None:
        pass

    def remember(self, path: str, seen: Seen, stamps: list[int], files: bytes) -> None:
        pass

    def put(self, content: bytes) -> bytes:
        digest = digest_of(content)
        if not self.has(digest):
            super().add(digest, content)
        return digest

    def add(self, digest: bytes, content: bytes) -> None:
        pass


@contextmanager
def opened(scope: Scope, *, create: bool = False) -> Iterator[Store]:
    """Any number of processes may use a store at once. Nothing is swept out of it while one does."""
    with connected(scope, create=create) as connection, Lock(scope.folder, "use") as lock:
        lock.take(shared=True)
        yield Store(scope, connection)


def digest_of(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()


def _compress(content: bytes) -> bytes:
    """Git's objects, images and archives are compressed already, and trying again is most of their cost."""
    if len(content) > 4 * _SAMPLE_BYTES:
        middle = len(content) // 2
        if len(zlib.compress(content[middle : middle + _SAMPLE_BYTES], 1)) > 0.95 * _SAMPLE_BYTES:
            return zlib.compress(content, 0)
    return zlib.compress(content, 1)
