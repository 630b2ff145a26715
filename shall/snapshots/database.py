"""The SQLite file that holds one project's snapshots: its format, and its failures in plain words."""

import errno
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from shall.core.errors import ShallError
from shall.snapshots.locks import Lock
from shall.snapshots.scope import DATABASE, Scope

FORMAT = 1
_BUSY_SECONDS = 30
_SCHEMA = f"""
PRAGMA page_size = 8192;
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA user_version = {FORMAT};
CREATE TABLE project (path BLOB NOT NULL);
CREATE TABLE objects (digest BLOB NOT NULL UNIQUE, data BLOB NOT NULL);
CREATE TABLE seen (
    id INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB NOT NULL UNIQUE,
    stamp INTEGER NOT NULL, folders BLOB NOT NULL, digest BLOB NOT NULL, gaps INTEGER NOT NULL,
    stamps BLOB NOT NULL, files BLOB NOT NULL
);
CREATE TABLE snapshots (
    number INTEGER PRIMARY KEY, time REAL NOT NULL, trigger TEXT NOT NULL, root BLOB NOT NULL,
    baseline INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE steps (
    id INTEGER PRIMARY KEY AUTOINCREMENT, snapshot INTEGER NOT NULL, time REAL NOT NULL,
    kind TEXT NOT NULL, command TEXT NOT NULL, paths TEXT NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0, unfinished INTEGER NOT NULL DEFAULT 0
);
"""
# Not in every store of format 1, and no reader of that format needs them.
_ADDITIONS = """
CREATE TABLE IF NOT EXISTS calls (
    id INTEGER PRIMARY KEY AUTOINCREMENT, ref TEXT NOT NULL UNIQUE, step INTEGER, time REAL NOT NULL,
    command TEXT NOT NULL, paths TEXT NOT NULL, before BLOB NOT NULL, after BLOB,
    undone INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE IF NOT EXISTS pins (snapshot INTEGER PRIMARY KEY, time REAL NOT NULL, day INTEGER NOT NULL);
"""


@contextmanager
def connected(scope: Scope, *, create: bool = False) -> Iterator[sqlite3.Connection]:
    with _explained(scope):
        if not scope.database.exists():
            if not create:
                raise ShallError(f"there are no snapshots of {scope.project}")
            _create(scope)
        with closing(_connect(scope.database, "rw")) as connection:
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            if version > FORMAT:
                raise ShallError(f"the snapshots in {scope.folder} have a newer format: upgrade shall")
            # With a write-ahead log, this can lose the last commits to a power cut but never the store.
            connection.execute("PRAGMA synchronous = NORMAL")
            connection.execute("PRAGMA journal_size_limit = 1000000")
            connection.executescript(_ADDITIONS)
            yield connection


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    """Keep these short: a command may be waiting for the write lock."""
    was_reading = connection.in_transaction
    connection.commit()
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        yield
    if was_reading:
        connection.execute("BEGIN")


@contextmanager
def reading(connection: sqlite3.Connection) -> Iterator[None]:
    """Spares many small queries the cost of a lock each. It keeps no writer waiting."""
    with connection:
        connection.execute("BEGIN")
        yield


def peek(folder: Path, query: str, *values: object) -> list[tuple[Any, ...]]:
    """Asks the store in `folder`, whoever's it is. One that cannot be read has no rows."""
    try:
        with closing(_connect(folder / DATABASE, "rw")) as connection:
            return connection.execute(query, values).fetchall()
    except sqlite3.Error:
        return []


def project_in(folder: Path) -> Path | None:
    """The project that a store belongs to, if the store can be read."""
    return next((Path(os.fsdecode(path)) for (path,) in peek(folder, "SELECT path FROM project")), None)


def _connect(path: Path, mode: str) -> sqlite3.Connection:
    uri = f"{path.absolute().as_uri()}?mode={mode}"
    return sqlite3.connect(uri, uri=True, timeout=_BUSY_SECONDS, isolation_level=None)


def _create(scope: Scope) -> None:
    """The store appears complete or not at all."""
    draft = scope.folder / "draft.sqlite"
    with Lock(scope.folder, "create") as lock:
        lock.take()
        if scope.database.exists():
            return
        draft.unlink(missing_ok=True)
        # SQLite gives its log files the mode of the database.
        draft.touch(0o600)
        with closing(_connect(draft, "rw")) as connection:
            connection.executescript(
                "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;" + _SCHEMA + _ADDITIONS
            )
            connection.execute("INSERT INTO project (path) VALUES (?)", (os.fsencode(scope.project),))
            connection.executescript("PRAGMA synchronous = NORMAL; PRAGMA journal_mode = WAL;")
        draft.replace(scope.database)


@contextmanager
def _explained(scope: Scope) -> Iterator[None]:
    full = f"the disk that holds {scope.folder} is full: free some space"
    try:
        yield
    except sqlite3.Error as error:
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_FULL:
                message = full
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB | sqlite3.SQLITE_ERROR:
                message = f"the snapshot store is damaged ({error}): move {scope.folder} away to start afresh"
            case sqlite3.SQLITE_BUSY:
                message = f"another process keeps {scope.database} locked: try again"
            case _:
                message = f"cannot use {scope.database} ({error}): see if its disk is full or read-only"
        raise ShallError(message) from error
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise ShallError(full) from error
