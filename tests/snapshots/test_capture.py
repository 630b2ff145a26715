import os
import random
import shutil
import socket
import stat
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from shall.snapshots.entries import CHUNK, Gap
from shall.snapshots.restore.run import carry_out, rollback_job
from shall.snapshots.saving import reader, scan
from shall.snapshots.store import opened
from tests.snapshots.trees import configure, listed, read, save, scope_of, settle, unsaved_in, write

AWKWARD = [
    b"a",
    b"b",
    b"-rf",
    b" ",
    b"a\nb",
    b"*",
    b"\\",
    b"...",
    b"\x1b[2J",
    "é".encode(),
    b"x" * 255,
    b".git",
]
# APFS takes only UTF-8, and two names that differ only in case are one to it.
ANY_NAME = (
    st.text("az09 .~\t\x7f日", min_size=1, max_size=6).map(str.encode)
    if sys.platform == "darwin"
    else st.binary(min_size=1, max_size=6)
)
NAMES = st.sampled_from(AWKWARD) | ANY_NAME.filter(
    lambda name: b"/" not in name and b"\0" not in name and name not in (b".", b"..")
)
NOT_UTF_8 = b"?" if sys.platform == "darwin" else b"\xff"
FILES = st.tuples(st.just("file"), st.sampled_from([0o400, 0o600, 0o644, 0o755]), st.binary(max_size=40))
LINKS = st.tuples(st.just("link"), st.just(0), st.sampled_from([b"a", b"../a", b"/nowhere", b".", NOT_UTF_8]))


def folders(inner):
    modes = st.sampled_from([0o500, 0o700, 0o755, 0o1777])
    return st.tuples(st.just("folder"), modes, st.dictionaries(NAMES, inner, max_size=4))


TREES = folders(st.recursive(FILES | LINKS, folders, max_leaves=12))


def plant(path, node):
    kind, mode, content = node
    if kind == "link":
        return os.symlink(content, path)
    if kind == "file":
        path.write_bytes(content)
    else:
        path.mkdir()
        for name, inner in content.items():
            plant(path / os.fsdecode(name), inner)
    return path.chmod(mode)


def uproot(path):
    for folder, _, _ in os.walk(path):
        os.chmod(folder, 0o700)
    shutil.rmtree(path)


def restore(project, snapshot):
    with opened(scope_of(project)) as store:
        outcome = carry_out(store, rollback_job(store, snapshot, (), "test"))
    assert not outcome.failures
    return outcome.before


def content_size(project):
    with opened(scope_of(project)) as store:
        return store.connection.execute("SELECT sum(length(data)) FROM objects").fetchone()[0]


@settings(max_examples=60, suppress_health_check=list(HealthCheck))
@given(TREES, TREES)
def test_any_tree_turns_into_any_other_and_back(project, first, second):
    root = Path(tempfile.mkdtemp(dir=project)) / "tree"
    plant(root, first)
    expected_first, snapshot = read(root), save(root)
    uproot(root)
    plant(root, second)
    expected_second = read(root)
    way_back = restore(root, snapshot)
    assert read(root) == expected_first
    restore(root, way_back)
    assert read(root) == expected_second
    uproot(root)


@pytest.mark.parametrize("size", [0, CHUNK - 1, CHUNK, CHUNK + 1, 2 * CHUNK])
def test_sizes_around_a_chunk(project, size):
    content = random.Random(size).randbytes(size)
    write(project, {"data": content})
    snapshot = save(project)
    write(project, {"data": b"x" + content})
    restore(project, snapshot)
    assert (project / "data").read_bytes() == content


def test_nothing_is_stored_if_nothing_changed(project):
    write(project, {"a": "one", "src/b": "two"})
    save(project)
    size = content_size(project)
    os.utime(project / "a", (1, 1))
    write(project, {"src/b": "two"})
    save(project)
    assert (len(listed(project)), content_size(project)) == (1, size)


def test_an_edit_to_a_large_file_costs_one_chunk(project):
    content = random.Random(0).randbytes(4 * CHUNK)
    write(project, {"db": content, "copy": content})
    save(project)
    size = content_size(project)
    assert size < 4.1 * CHUNK
    write(project, {"db": b"!" + content[1:]})
    save(project)
    assert content_size(project) - size < 1.1 * CHUNK


def test_unchanged_files_are_not_read_again(project, monkeypatch):
    write(project, {"a": "one", "b": "two", "src/c": "three"})
    settle()
    save(project)
    write(project, {"b": "new"})
    opened_files = []
    monkeypatch.setattr(reader, "open_file", lambda *at: opened_files.append(at[0]) or scan.open_file(*at))
    save(project)
    assert opened_files == ["b"]


def test_an_edit_that_keeps_size_and_mtime_is_seen(project):
    write(project, {"a": "one"})
    os.utime(project / "a", (5, 5))
    settle()
    first = save(project)
    write(project, {"a": "two"})
    os.utime(project / "a", (5, 5))
    assert save(project).trees != first.trees


def test_a_second_write_in_the_same_clock_tick_is_seen(project, monkeypatch):
    # A file system whose clock has not moved between the two writes.
    monkeypatch.setattr(scan, "_facts", lambda status: (status.st_mode, status.st_size))
    write(project, {"a": "one"})
    monkeypatch.setattr(reader.time, "time_ns", lambda: (project / "a").stat().st_ctime_ns)
    first = save(project)
    write(project, {"a": "two"})
    assert save(project).trees != first.trees


def test_what_is_left_out_is_recorded(project):
    configure(max_file_mb=1)
    large = bytes(CHUNK + 1)
    skipped = ["web/node_modules/x", "src/__pycache__/x", "env/pyvenv.cfg", "target/CACHEDIR.TAG"]
    kept = [".env", "build/source.c", "mixed/pyvenv.cfg", "mixed/app.py", ".git/refs/heads/node_modules/x"]
    write(project, dict.fromkeys(skipped + kept, "x") | {".gitignore": "*", "CACHEDIR.TAG": ""})
    write(project, {"video": large, ".git/objects/pack/p.pack": large})
    os.mkfifo(project / "pipe")
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind("socket")
    snapshot = save(project)
    assert snapshot.whole
    assert unsaved_in(project, snapshot) == {
        **dict.fromkeys(["web/node_modules", "src/__pycache__", "env", "target"], Gap.REBUILDABLE),
        **dict.fromkeys(["pipe", "socket"], Gap.SPECIAL),
        "video": Gap.TOO_LARGE,
    }


def test_raising_the_size_limit_takes_in_what_was_left_out(project):
    configure(max_file_mb=1)
    write(project, {"video": bytes(CHUNK + 1)})
    settle()
    save(project)
    configure(max_file_mb=2)
    assert unsaved_in(project, save(project)) == {}


def test_a_store_inside_its_project_does_not_save_itself(project, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(project / "state"))
    save(project)
    assert unsaved_in(project, save(project)) == {"state/shall/snapshots": Gap.REBUILDABLE}
    assert len(listed(project)) == 1


def test_endless_nesting_is_cut_off(project):
    write(project, {"d/" * 120 + "x": "deep", "a": "one"})
    snapshot = save(project)
    assert not snapshot.whole
    assert set(unsaved_in(project, snapshot).values()) == {Gap.TOO_MANY}


def test_the_store_is_private(project):
    write(project, {".env": "SECRET=1"})
    save(project)
    scope = scope_of(project)
    with opened(scope):
        modes = {stat.S_IMODE(path.stat().st_mode) for path in scope.folder.iterdir()}
    assert modes == {0o600}
    assert stat.S_IMODE(scope.folder.stat().st_mode) == 0o700
