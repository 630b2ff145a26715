import os
import random
import threading

import pytest

from shall.config import load_settings
from shall.snapshots import Risk, protect, would_cover
from shall.snapshots.entries import CHUNK, Gap
from shall.snapshots.saving import capture, cover, reader
from shall.snapshots.scope import MEGABYTE
from shall.snapshots.store import opened
from tests.snapshots.trees import (
    before,
    configure,
    listed,
    read,
    save,
    scope_of,
    settings_of,
    unsaved_in,
    write,
)


@pytest.fixture
def mixed(project):
    configure(max_file_mb=1)
    write(project, {"src/a": "a", "data/big": bytes(CHUNK + 1), "web/node_modules/x": "x", "web/app": "app"})
    write(project, {"linked/.git": "gitdir: ../../elsewhere/.git\n", "module/.git": "gitdir: ../src\r\n"})
    write(project.parent, {"elsewhere/file": "outside", "elsewhere/.git/HEAD": ""})
    (project / "out").symlink_to("../elsewhere")
    (project / "to-data").symlink_to("data")
    return project


@pytest.mark.parametrize(
    ("path", "lost", "rebuildable"),
    [
        ("src", "", ""),
        ("src/a", "", ""),
        ("src/absent", "", ""),
        ("module", "", ""),
        ("web", "", "web/node_modules (rebuildable)"),
        ("web/node_modules/x", "", "web/node_modules (rebuildable)"),
        (".", "data/big (larger than snapshot.max_file_mb)", "web/node_modules (rebuildable)"),
        ("data/*", "data/big", ""),
        ("to-data/big", "data/big", ""),
        ("src/../data", "data/big", ""),
        ("../elsewhere", "outside the project", ""),
        ("..", "outside the project", "web/node_modules (rebuildable)"),
        ("out", "outside the project", ""),
        ("out/file", "outside the project", ""),
        ("linked", "outside the project", ""),
        ("linked/.git", "outside the project", ""),
        ("linked/.git/refs", "outside the project", ""),
    ],
)
def test_the_cover_is_true_and_a_dry_run_foretells_it(mixed, path, lost, rebuildable):
    foretold = would_cover(settings_of(mixed), [str(mixed / path)])
    assert not scope_of(mixed).folder.exists()
    given = before(mixed, "rm", path)
    assert (given.keeps_work, "".join(given.rebuildable)) == (not lost, rebuildable)
    assert lost in "".join(given.lost)
    assert foretold == given


def test_nothing_happens_when_snapshots_are_off_or_there_is_no_project(project, env):
    configure(enabled=False)
    assert "snapshots are off" in before(project, "rm a", "a").failure
    configure(enabled=True)
    for root in None, project / "absent":
        settings = load_settings(env, root)
        assert not protect(settings, Risk("rm a", "rm")).keeps_work
    assert not scope_of(project).folder.parent.exists()


def test_a_state_folder_that_cannot_be_made_is_named_in_the_verdict(project):
    write(project.parent, {".local": "a file"})
    given = before(project, "rm a", "a")
    assert not given.keeps_work
    assert ".local" in given.failure


@pytest.fixture
def time_runs_out_at(monkeypatch):
    """Moves the deadline into the past as soon as a file of the given name has been opened."""

    def arrange(last):
        original = reader.FileReader._content

        def read_file(walk, parent, name, *rest, **more):
            if name == last:
                walk._deadline = 0
            return original(walk, parent, name, *rest, **more)

        monkeypatch.setattr(reader.FileReader, "_content", read_file)

    return arrange


def test_named_paths_are_saved_first_and_the_rest_is_partial(project, shall, time_runs_out_at, monkeypatch):
    write(project, {"a": "a", "b": "b", "m/kept": "old", "z/doomed/x": "x", "z/other": "other"})
    time_runs_out_at("a")
    given = before(project, "rm -r z/doomed", "z/doomed")
    assert (given.whole, given.keeps_work) == (False, True)
    assert unsaved_in(project, listed(project)[0]) == dict.fromkeys(["b", "m", "z/other"], Gap.UNSEEN)
    assert "(partial)" in shall("snapshots").out

    time_runs_out_at(None)
    (project / "z/doomed/x").unlink()
    write(project, {"b": "edited", "m/kept": "edited", "m/new": "new"})
    monkeypatch.setattr(reader.FileReader, "check_time", lambda walk: None)
    expected = read(project)
    result = shall("undo", "--yes")
    assert "m (not reached in time)" in result.out
    assert read(project) == expected | {"z/doomed/x": (os.stat("a").st_mode, b"x")}


def test_named_paths_that_were_not_reached_are_not_promised(project, time_runs_out_at):
    write(project, {"src/a": "a", "src/b": "b"})
    time_runs_out_at("a")
    given = before(project, "rm -r src", "src")
    assert not given.keeps_work
    assert "src/b (not reached in time)" in given.lost


def test_a_locked_store_does_not_hold_the_command_up(project, monkeypatch):
    monkeypatch.setattr(cover, "WAIT_SECONDS", 0.2)
    save(project)
    write(project, {"a": "a"})
    with opened(scope_of(project)) as store:
        store.connection.execute("BEGIN IMMEDIATE")
        given = before(project, "rm a", "a")
    assert not given.keeps_work
    assert "within 2 s" in given.failure


def test_a_background_snapshot_does_not_keep_a_command_waiting(project):
    write(project, {"large": random.Random(0).randbytes(4 * CHUNK), "src/a": "a"})
    midway, go_on = threading.Event(), threading.Event()

    def stall(files):
        if files == 2:
            midway.set()
            go_on.wait()

    def background():
        scope_of(project).prepare()
        with opened(scope_of(project), create=True) as store:
            capture.capture(store, progress=stall)

    thread = threading.Thread(target=background)
    thread.start()
    midway.wait()
    given = before(project, "rm src/a", "src/a")
    go_on.set()
    thread.join()
    assert given.keeps_work


def test_a_project_over_its_budget_keeps_its_source_and_stays_within_it(project, shall):
    configure(budget_mb=8)
    chance = random.Random(0)
    write(project, {f"assets/{number}": chance.randbytes(2 * CHUNK) for number in range(8)} | {"src/a": "a"})
    result = shall("snapshot")
    assert "(partial)" in result.out
    assert "no room within snapshot.budget_mb" in result.out
    write(project, {"src/a": "edited"})
    assert before(project, "rm src/a", "src/a").keeps_work
    assert "no room" in before(project, "rm -r assets", "assets").lost[0]
    assert before(project, "rm src/a", "src/a").keeps_work
    with opened(scope_of(project)) as store:
        assert store.used <= 8 * MEGABYTE
