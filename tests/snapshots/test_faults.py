import os
import random
import shutil
import signal
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from shall.snapshots import database
from shall.snapshots.entries import CHUNK, Gap
from shall.snapshots.saving import reader, scan
from shall.snapshots.store import opened
from tests.snapshots.trees import (
    assert_sound,
    before,
    damage,
    listed,
    read,
    save,
    scope_of,
    settle,
    shall_process,
    unsaved_in,
    write,
)

# Root would read anything, so it gives up its capabilities.
AS_ANY_USER = """
import ctypes, os
if os.geteuid() == 0:
    assert ctypes.CDLL(None).capset((ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()) == 0
"""
KILLED_AT = """
import itertools, os, signal
calls, original = itertools.count(1), os.{name}
def dying(*arguments, **options):
    if options and next(calls) == {count}:
        os.kill(os.getpid(), signal.SIGKILL)
    return original(*arguments, **options)
os.{name} = dying
"""
FILES_LIMITED_TO_1_MB = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20))"


def noise(count, size, seed=0):
    chance = random.Random(seed)
    return {f"d{number % 3}/{number}": chance.randbytes(size) for number in range(count)}


def finished(*arguments, prelude):
    process = shall_process(*arguments, prelude=prelude)
    out, err = process.communicate()
    return process.returncode, out + err


def test_a_kill_in_mid_snapshot(project, shall):
    write(project, noise(12, CHUNK // 2))
    status, _ = finished("snapshot", prelude=KILLED_AT.format(name="open", count=12))
    assert status == -signal.SIGKILL
    assert listed(project) == []
    with opened(scope_of(project)) as store:
        assert store.used > 2 * CHUNK
    assert "Took snapshot #0" in shall("snapshot").out
    assert_sound(project)


@pytest.mark.parametrize("then", ["finish", "go back"])
def test_a_kill_in_mid_rollback(project, shall, then):
    write(project, noise(6, 100))
    old = read(project)
    save(project)
    write(project, noise(6, 100, seed=1))
    new = read(project)
    status, _ = finished("rollback", "0", "--yes", prelude=KILLED_AT.format(name="rename", count=3))
    assert status == -signal.SIGKILL
    halfway = read(project)
    assert halfway not in (old, new)
    assert all(halfway[path] in (old[path], new[path]) for path in old)
    assert_sound(project)
    assert "`shall rollback 0` is unfinished" in shall("snapshots").err
    shall(*(["rollback", 0] if then == "finish" else ["undo"]), "--yes")
    assert read(project) == (old if then == "finish" else new)
    assert shall("snapshots").err == ""


def test_a_killed_undo_is_finished_by_the_next(project, shall):
    write(project, noise(6, 100))
    state = read(project)
    before(project, "rm -r d0", "d0")
    shutil.rmtree(project / "d0")
    before(project, "git clean -fdx # refused", ".")
    assert finished("undo", "--yes", prelude=KILLED_AT.format(name="rename", count=2))[0] == -signal.SIGKILL
    shall("undo", "--yes")
    assert read(project) == state


def test_a_store_whose_disk_is_full(project, shall, monkeypatch):
    write(project, {"a": "old"})
    save(project)
    write(project, noise(4, CHUNK) | {"a": "new"})
    connect = database._connect

    def limited(*arguments):
        connection = connect(*arguments)
        connection.execute("PRAGMA max_page_count = 50")
        return connection

    with monkeypatch.context() as patch:
        patch.setattr(database, "_connect", limited)
        assert "is full: free some space" in shall("snapshot").err
        assert "is full" in shall("rollback", 0, "--yes").err
        given = before(project, "rm -r d0", "d0")
    assert not given.keeps_work
    assert "is full" in given.failure
    assert (project / "a").read_text() == "new"
    assert save(project).number == 1
    assert_sound(project)


def test_the_last_of_a_disk_is_left_to_others(project, monkeypatch):
    write(project, noise(3, CHUNK))
    nearly_full = shutil.disk_usage(project)._replace(total=100 * CHUNK, free=5 * CHUNK)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: nearly_full)
    assert set(unsaved_in(project, save(project)).values()) == {Gap.NO_ROOM}


def test_a_write_that_fails_in_mid_rollback_leaves_the_old_file(project, shall):
    write(project, {"a": bytes(2 * CHUNK), "b": "old"})
    old = read(project)
    save(project)
    write(project, {"a": "new", "b": "new"})
    status, output = finished("rollback", "0", "--yes", prelude=FILES_LIMITED_TO_1_MB)
    assert status == 1
    assert "could not restore a: file too large" in output
    assert {name: (project / name).read_text() for name in os.listdir(project)} == {"a": "new", "b": "old"}
    shall("rollback", 0, "--yes")
    assert read(project) == old


def test_unreadable_files_are_named_and_left_alone(project):
    write(project, {"a": "old", "secret": "x", "closed/b": "x", "read-only/c": "old"})
    (project / "secret").chmod(0)
    (project / "closed").chmod(0)
    (project / "read-only").chmod(0o500)
    status, output = finished("snapshot", prelude=AS_ANY_USER)
    assert status == 0
    assert all(words in output for words in ("partial", "secret (unreadable)", "closed (unreadable)"))
    write(project, {"a": "new", "read-only/c": "new"})
    assert finished("rollback", "0", "--yes", prelude=AS_ANY_USER)[0] == 0
    assert (project / "read-only/c").read_text() == "old"
    assert [(project / name).stat().st_mode & 0o777 for name in ("secret", "closed", "read-only")] == [
        0,
        0,
        0o500,
    ]
    assert_sound(project)


@pytest.mark.parametrize(("writes", "gaps"), [(1, {}), (99, {"log": Gap.CHANGING})])
@pytest.mark.parametrize("step", [1, -1])
def test_a_file_that_changes_while_it_is_read(project, monkeypatch, writes, gaps, step):
    sizes = iter(range(500, 500 + step * writes, step))
    write(project, {"log": "x" * 400 if step > 0 else "x" * 600, "other": "x"})

    def open_and_write(name, parent):
        if name == "log" and (size := next(sizes, None)):
            write(project, {"log": "y" * size})
        return scan.open_file(name, parent)

    monkeypatch.setattr(reader, "open_file", open_and_write)
    snapshot = save(project)
    assert unsaved_in(project, snapshot) == gaps
    assert_sound(project)
    if not gaps:
        assert save(project) == snapshot


def test_eight_processes_at_once(project):
    write(project, noise(60, 100_000))
    starting_line = "import shall.cli.app, shall.cli.snapshots; print(flush=True); input()"
    processes = [shall_process("snapshot", prelude=starting_line) for _ in range(8)]
    for process in processes:
        process.stdout.readline()
    with ThreadPoolExecutor(8) as pool:
        outputs = sorted(out + err for out, err in pool.map(lambda each: each.communicate("\n"), processes))
    assert outputs == ["No change since snapshot #0.\n"] * 7 + ["Took snapshot #0: whole project\n"]
    assert_sound(project)


def test_eight_threads_at_once_on_a_changing_project(project):
    together = threading.Barrier(8)

    def work(number):
        together.wait()
        write(project, {f"{number}/file": str(number)})
        return save(project)

    with ThreadPoolExecutor(8) as pool:
        taken = list(pool.map(work, range(8)))
    assert {each.number for each in taken} == {each.number for each in listed(project)}
    assert_sound(project)


def test_damaged_content_is_found_before_anything_is_overwritten(project, shall):
    write(project, {"a": "old a", "z": "old z"})
    save(project)
    write(project, {"a": "new a", "z": "new z"})
    damage(project, b"old z")
    state = read(project)
    result = shall("rollback", 0, "--yes")
    assert result.status == 2
    assert "content of z is damaged. Nothing was changed" in result.err
    assert read(project) == state
    assert shall("rollback", 0, "a", "--yes").status == 0


def test_a_file_is_not_overwritten_while_its_only_copy_is_damaged(project, shall):
    write(project, {"a": "old"})
    save(project)
    write(project, {"a": "new"})
    settle()
    save(project)
    damage(project, b"new")
    assert "Run this again" in shall("rollback", 0, "--yes").err
    shall("rollback", 0, "--yes")
    shall("undo", "--yes")
    assert (project / "a").read_text() == "new"


def test_a_store_that_is_no_database(project, shall):
    save(project)
    scope_of(project).database.write_bytes(b"rubbish" * 1000)
    assert "is damaged" in shall("snapshots").err
    assert "is damaged" in before(project, "rm a", "a").failure


def test_a_store_of_a_later_version_is_left_alone(project, shall):
    save(project)
    connection = sqlite3.connect(scope_of(project).database)
    connection.execute(f"PRAGMA user_version = {database.FORMAT + 1}")
    connection.close()
    assert "newer format: upgrade shall" in shall("snapshot").err
