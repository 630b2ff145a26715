import io
import os
import shutil
import sys
import threading

import pytest

from shall.core.errors import ShallError
from shall.snapshots import pausing_on_rollback
from shall.snapshots.locks import rolling_back
from shall.snapshots.restore import apply
from tests.snapshots.trees import before, configure, listed, read, save, scope_of, settings_of, write


@pytest.fixture
def edited(project):
    write(project, {"a": "old", "src/b": "old", "src/c": "old"})
    save(project)
    write(project, {"a": "new", "src/b": "new", "src/d": "new"})
    (project / "src/c").unlink()
    return project


def test_a_dry_run_shows_the_plan_and_writes_nothing(edited, shall):
    home = read(edited.parent)
    result = shall("rollback", 0, "--dry-run")
    assert result.out.split()[-8:] == [
        "revert",
        "a",
        "revert",
        "src/b",
        "delete",
        "src/d",
        "restore",
        "src/c",
    ]
    assert read(edited.parent) == home


@pytest.mark.parametrize(
    ("typed", "status", "content"),
    [("y\n", 0, "old"), (" YES\r\n", 0, "old"), ("\n", 1, "new"), ("no\n", 1, "new"), ("", 2, "new")],
)
def test_it_asks_first(edited, shall, monkeypatch, typed, status, content):
    monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
    assert shall("rollback", 0).status == status
    assert (edited / "a").read_text() == content


def test_a_file_made_while_the_user_decides_is_not_deleted_unseen(edited, shall, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    monkeypatch.setattr(sys.stdin, "readline", lambda: write(edited, {"late": "x"}) or "y\n")
    assert "late changed while you were deciding" in shall("rollback", 0).err
    assert (edited / "late").exists()


def test_paths_limit_it_and_are_relative_to_the_current_folder(edited, shall, monkeypatch):
    monkeypatch.chdir(edited / "src")
    assert shall("rollback", 0, "./c", edited / "src/d", "--yes").status == 0
    assert {path: entry[1] for path, entry in read(edited).items() if path} == {
        "a": b"new",
        "src": False,
        "src/b": b"new",
        "src/c": b"old",
    }


def test_folders_on_the_way_to_a_path_are_made_and_never_removed(edited, shall):
    shutil.rmtree(edited / "src")
    write(edited, {"new/x": "x"})
    shall("rollback", 0, "src/b", "new/x", "--yes")
    assert sorted(read(edited)) == ["", "a", "new", "src", "src/b"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["7"], "there is no snapshot 7"),
        (["9" * 30], "there is no snapshot"),
        (["0", "typo"], "typo is neither in the project nor in snapshot 0"),
        (["0", "../other"], "outside the project"),
        (["0", "--project-root", "/"], "not a project"),
        (["0", "--project-root", "src"], "Pass --project-root"),
    ],
)
def test_bad_arguments_are_named(edited, shall, arguments, words):
    state = read(edited)
    result = shall("rollback", "--yes", *arguments)
    assert result.status == 2
    assert words in result.err
    assert read(edited) == state


@pytest.mark.parametrize("paths", [[], ["src"], ["src/b", "a"]])
def test_links_out_of_the_project_are_replaced_and_not_followed(edited, shall, paths):
    outside = edited.parent / "outside"
    write(outside, {"b": "theirs", "d": "theirs"})
    untouched = read(outside)
    shutil.rmtree(edited / "src")
    (edited / "src").symlink_to(outside)
    (edited / "a").unlink()
    os.link(outside / "b", edited / "a")
    assert shall("rollback", 0, *paths, "--yes").status == 0
    assert (edited / "src/b").read_text() == "old"
    assert read(outside) == untouched


def meanwhile(monkeypatch, action):
    """Runs `action` after the present has been saved and before anything is restored."""
    original = apply.apply
    monkeypatch.setattr(apply, "apply", lambda *arguments: action() or original(*arguments))


def test_a_folder_swapped_for_a_link_in_mid_rollback_is_not_followed(edited, shall, monkeypatch):
    outside = edited.parent / "outside"
    state = read(edited / "src")
    meanwhile(monkeypatch, lambda: (edited / "src").rename(outside) and (edited / "src").symlink_to(outside))
    result = shall("rollback", 0, "--yes")
    assert result.status == 1
    assert "could not restore src/b: it changed during the restore" in result.err
    assert read(outside) == state


def test_what_is_written_in_mid_rollback_is_not_overwritten(edited, shall, monkeypatch):
    late = {"a": "NEW", "src/c": "late", "src/d": "NEW"}
    meanwhile(monkeypatch, lambda: write(edited, late))
    assert shall("rollback", 0, "--yes").status == 1
    assert {name: (edited / name).read_text() for name in late} == late
    assert sorted(os.listdir(edited / "src")) == ["b", "c", "d"]


def test_what_no_snapshot_holds_is_never_deleted(project, shall):
    configure(max_file_mb=1)
    write(project, {"grew": "small", "was-a-file": "x"})
    save(project)
    (project / "was-a-file").unlink()
    large = bytes(2_000_000)
    write(project, {"grew": large, "new/video": large, "was-a-file/video": large, "node_modules/x": "x"})
    expected = read(project)
    write(project, {"new/small": "x"})
    result = shall("rollback", 0, "--yes")
    assert result.status == 1
    assert "Partly restored" in result.out
    assert "grew (larger than snapshot.max_file_mb)" in result.out
    assert read(project) == expected


def test_nothing_is_deleted_from_a_repository_that_was_saved_in_part(project, shall, monkeypatch):
    monkeypatch.setattr("shall.snapshots.saving.scan.MAX_NAMES", 2)
    write(project, {".git/objects/old": "", **{f".git/refs/{name}": "old" for name in "abc"}})
    save(project)
    write(project, {".git/objects/new": "", ".git/refs/a": "new"})
    shall("rollback", 0, "--yes")
    assert (project / ".git/objects/new").exists()


def test_a_git_lock_caught_by_a_snapshot_does_not_come_back(project, shall):
    write(project, {".git/index.lock": "", "uv.lock": ""})
    save(project)
    shutil.rmtree(project / ".git")
    (project / "uv.lock").unlink()
    shall("rollback", 0, "--yes")
    assert sorted(read(project)) == ["", ".git", "uv.lock"]


@pytest.mark.parametrize("start", ["", "src", "src/deep"])
def test_undo_from_a_deleted_folder(project, shall, start):
    write(project, {".git/HEAD": "", "src/deep/a": "a"})
    state = read(project)
    before(project, "rm -rf project", ".")
    os.chdir(project / start)
    shutil.rmtree(project)
    assert f"cd {project / start}" in shall("undo", "--yes").out
    assert read(project) == state


def test_undo_from_outside_a_deleted_project(project, shall):
    write(project, {"a": "a"})
    before(project, "rm -rf project", ".")
    os.chdir(project.parent)
    shutil.rmtree(project)
    assert f"Pass --project-root for one of: {project}" in shall("undo", "--yes").err
    shall("undo", "--yes", "--project-root", "project")
    assert (project / "a").read_text() == "a"


def test_undo_from_a_subfolder_that_became_a_project_when_git_went(project, shall):
    write(project, {".git/HEAD": "", "src/a": "a"})
    before(project, "rm -rf .git", ".git")
    shutil.rmtree(project / ".git")
    save(project / "src", "baseline")
    before(project / "src", "frobnicate")
    os.chdir(project / "src")
    shall("undo", "--yes")
    assert (project / ".git/HEAD").exists()


def test_a_broken_project_file_does_not_stand_in_the_way(edited, shall):
    write(edited, {".shall.toml": "not [ toml"})
    assert "going on without" in shall("rollback", 0, "--yes").err
    assert not (edited / ".shall.toml").exists()


def test_the_jail_is_paused_around_a_rollback(edited, shall):
    seen = []
    resumed = threading.Event()

    def note():
        seen.append((edited / "a").read_text())

    with pausing_on_rollback(settings_of(edited), note, lambda: note() or resumed.set()):
        shall("rollback", 0, "--yes")
        assert resumed.wait(30)
        resumed.clear()
        shall("undo", "--yes")
        assert resumed.wait(30)
    assert seen == ["new", "old", "old", "new"]


def test_one_rollback_at_a_time(edited):
    scope = scope_of(edited)
    with rolling_back(scope), pytest.raises(ShallError, match="under way"), rolling_back(scope):
        pass
    assert len(listed(edited)) == 1
