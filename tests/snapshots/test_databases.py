"""Real SQLite, in processes of its own."""

import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.snapshots.agent import rows_in
from tests.snapshots.test_faults import KILLED_AT, finished
from tests.snapshots.trees import configure, read

WRITER = """
import os, sqlite3, sys
db = sqlite3.connect("app.db", isolation_level=None, timeout=30)
db.executescript(f"PRAGMA journal_mode = {sys.argv[1]}; PRAGMA synchronous = OFF")
db.execute("CREATE TABLE IF NOT EXISTS t (x)")
for line in sys.stdin:
    if line == "forever\\n":
        print(flush=True)
        while True:
            db.execute("INSERT INTO t VALUES (randomblob(20))")
            db.execute("UPDATE t SET x = randomblob(20) WHERE rowid % 50 = 0")
    db.executescript(line)
    print(flush=True)
"""
ROW = "INSERT INTO t VALUES (randomblob(100));"


@contextmanager
def program(folder, mode="WAL"):
    """It is killed at the end, which leaves its side files."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", WRITER, mode], cwd=folder, **pipes) as process:

        def tell(line):
            print(line, file=process.stdin, flush=True)
            assert process.stdout.readline()

        try:
            yield tell
        finally:
            process.kill()


@pytest.mark.parametrize("form", ["ID", "exact"])
def test_an_old_log_never_comes_back_beside_a_newer_database(agent, shall, form):
    configure(max_file_mb=1)
    with program(agent.folder) as tell:
        tell("INSERT INTO t VALUES (randomblob(2000000)); PRAGMA wal_checkpoint(TRUNCATE);" + ROW)
    ref = agent.run("rm README.md; sqlite3 app.db 'delete from t where rowid = 2' 2>/dev/null || true")
    with program(agent.folder) as tell:
        tell(ROW * 50 + "PRAGMA wal_checkpoint(TRUNCATE);" + ROW)
    files = {name: entry for name, entry in read(agent.folder).items() if "app.db" in name}
    result = shall("undo", *[ref] * (form == "ID"), "--yes")
    assert (result.status, agent.has("README.md")) == (1, True)
    assert "Partly" in result.out and "app.db (larger than" in result.out
    assert {name: entry for name, entry in read(agent.folder).items() if "app.db" in name} == files
    assert rows_in(agent.folder / "app.db") > 50


@pytest.mark.parametrize("mode", ["WAL", "DELETE"])
def test_a_database_that_is_open_is_left_until_it_is_closed(agent, shall, mode):
    with program(agent.folder, mode) as tell:
        tell(ROW)
        agent.run("rm README.md")
        tell(ROW)
        result = shall("undo", "--yes")
        assert (result.status, agent.has("README.md")) == (1, True)
        assert "a process has it open" in result.out and "app.db: python" in result.out
        tell(ROW)
        assert rows_in(agent.folder / "app.db") == 3
    assert shall("undo", "--yes").status == 0
    assert rows_in(agent.folder / "app.db") == 1


@pytest.mark.parametrize("mode", ["WAL", "DELETE"])
def test_a_database_that_is_being_written_is_saved_sound(agent, shall, mode):
    for _ in range(3):
        with program(agent.folder, mode) as tell:
            tell(f"BEGIN; {ROW * 3000} COMMIT")
            tell("forever")
            reason = agent.propose("rm app.db app.db-wal app.db-shm app.db-journal")
        agent.sh("rm -f app.db*")
        result = shall("undo", reason.split("`shall undo ")[1][:8], "--yes")
        # Without a log, a writer that never pauses can keep every reader out. The prompt must then say so.
        if mode == "WAL" or "can bring all" in reason:
            assert result.status == 0
            assert rows_in(agent.folder / "app.db") >= 3000
        else:
            assert ("app.db (changing" in reason, agent.has("app.db")) == (True, False)


def test_naming_one_file_restores_the_unit(agent, shall):
    with program(agent.folder) as tell:
        tell(ROW)
    number = shall("snapshot").out.split("#")[1].split(":")[0]
    with program(agent.folder) as tell:
        tell(ROW * 9 + "PRAGMA wal_checkpoint(TRUNCATE);" + ROW)
    shall("rollback", number, "app.db", "--yes")
    assert rows_in(agent.folder / "app.db") == 1


def test_a_database_made_anew_is_kept_and_the_old_one_lies_beside_it(agent, shall):
    with program(agent.folder) as tell:
        tell(ROW * 2)
    ref = agent.run("rm app.db*")
    with program(agent.folder) as tell:
        tell(ROW * 5)
    shall("undo", ref, "--yes")
    assert [rows_in(agent.folder / path) for path in ("app.db", f".shall-undo/{ref}/app.db")] == [5, 2]


@pytest.mark.parametrize(("name", "count"), [("unlink", 2), ("unlink", 4), ("rename", 1), ("rename", 3)])
def test_a_kill_leaves_no_mixed_set(agent, shall, name, count):
    with program(agent.folder) as tell:
        tell(ROW)
    agent.run("rm README.md")
    with program(agent.folder) as tell:
        tell(ROW * 9 + "PRAGMA wal_checkpoint(TRUNCATE);" + ROW)
    assert finished("undo", "--yes", prelude=KILLED_AT.format(name=name, count=count))[0] == -signal.SIGKILL
    assert not agent.has("app.db")
    shall("undo", "--yes")
    assert rows_in(agent.folder / "app.db") == 1
