import shutil
import subprocess
import sys
import threading
import time

import pytest

from shall.snapshots import keep_watch
from shall.snapshots.upkeep import watch, watcher
from tests.snapshots.trees import (
    REPOSITORY,
    before,
    configure,
    listed,
    scope_of,
    settings_of,
    wait_for,
    write,
)


@pytest.fixture(autouse=True)
def _in_a_repository(project):
    (project / ".git").mkdir()


@pytest.fixture
def started(monkeypatch):
    """The watcher processes that this test starts."""
    processes = []
    popen = subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda *a, **k: processes.append(popen(*a, **k)) or processes[-1]
    )
    return processes


def triggers(project):
    return [snapshot.trigger for snapshot in listed(project)]


def test_baseline_then_quiet_then_threshold(project):
    configure(quiet_seconds=0.2)
    write(project, {"a": "a"})
    keep_watch(settings_of(project))
    wait_for(lambda: triggers(project) == ["baseline"])
    write(project, {"a": "edited"})
    wait_for(lambda: triggers(project) == ["baseline", "quiet"])
    configure(quiet_seconds=1000, file_threshold=3)
    keep_watch(settings_of(project))
    time.sleep(0.3)
    write(project, {"b": "", "c": "", ".git/x": "", ".git/y": "", "node_modules/z": ""})
    time.sleep(1.3)
    assert len(triggers(project)) == 2
    write(project, {"d": ""})
    wait_for(lambda: triggers(project) == ["baseline", "quiet", "threshold"])


@pytest.mark.parametrize("gone", ["project", "state"])
def test_there_is_one_watcher_and_it_ends_with_its_folders(project, started, monkeypatch, gone):
    monkeypatch.setattr(watch, "_BEAT_SECONDS", 0)
    for _ in range(5):
        keep_watch(settings_of(project))
    wait_for(lambda: listed(project))
    folder = project if gone == "project" else settings_of(project).folders.state
    shutil.rmtree(folder, ignore_errors=True)
    (process,) = started
    process.wait(15)
    assert not (project if gone == "project" else scope_of(project).database).exists()


def test_no_watcher_when_snapshots_are_off(project, started):
    configure(enabled=False)
    keep_watch(settings_of(project))
    assert not started
    assert not scope_of(project).folder.exists()


def test_the_watcher_imports_nothing_from_the_project(project, monkeypatch):
    planted = f"open({str(project.parent / 'imported')!r}, 'w')"
    write(project, dict.fromkeys(["json.py", "sitecustomize.py", "shall/__init__.py"], planted))
    monkeypatch.setenv("PYTHONPATH", str(project))
    keep_watch(settings_of(project))
    wait_for(lambda: listed(project))
    assert not (project.parent / "imported").exists()


def test_a_watcher_started_after_a_blocking_baseline_ends_with_its_owner(project):
    code = (
        "import os, pathlib, sys; from shall import config, snapshots;"
        "settings = config.load_settings(os.environ, pathlib.Path(sys.argv[1]));"
        "print(snapshots.take_baseline(settings)); snapshots.keep_watch(settings)"
    )
    owner = subprocess.run([sys.executable, "-c", code, project], cwd=REPOSITORY, capture_output=True)
    assert owner.stdout == b"True\n"
    assert triggers(project) == ["baseline"]
    with watch.watch_lock(scope_of(project)) as lock:
        assert lock.take(wait=15)


def watch_here(project, monkeypatch, started):
    monkeypatch.setattr(watcher, "_LEAST_PATIENCE", 0.1)
    watch._beat(scope_of(project))
    thread = threading.Thread(
        target=watcher.Watcher(watch.heartbeat_of(scope_of(project)), 0).run, args=[started]
    )
    thread.start()
    return thread


def test_an_idle_watcher_saves_what_is_pending_and_ends(project, monkeypatch):
    configure(quiet_seconds=1)
    save = watcher.Watcher._save
    monkeypatch.setattr(
        watcher.Watcher,
        "_save",
        lambda *arguments: save(*arguments) or (project / "a").exists() or write(project, {"a": ""}),
    )
    thread = watch_here(project, monkeypatch, time.time())
    thread.join(30)
    assert not thread.is_alive()
    assert triggers(project) == ["baseline", "quiet"]


def test_a_project_that_is_never_quiet_is_saved_and_pruned_all_the_same(project):
    configure(quiet_seconds=0.05, keep=2)
    keep_watch(settings_of(project))
    deadline = time.monotonic() + 60
    while triggers(project) != ["baseline", "busy"] or listed(project)[-1].number < 2:
        assert time.monotonic() < deadline
        for _ in range(100):
            write(project, {"log": str(time.time())})
            time.sleep(0.002)


def test_the_snapshot_before_a_first_command_is_the_baseline(project, monkeypatch):
    configure(quiet_seconds=0.1)
    write(project, {"a": "a"})
    started = time.time()
    before(project, "rm a", "a")
    (project / "a").unlink()
    watch_here(project, monkeypatch, started).join(30)
    assert [snapshot.baseline for snapshot in listed(project)] == [True, False]


def test_a_background_failure_is_passed_on(project, monkeypatch, shall):
    configure(quiet_seconds=0.1)
    write(scope_of(project).folder, {"store.sqlite": "rubbish" * 1000})
    watch_here(project, monkeypatch, time.time()).join(30)
    assert "the last background snapshot failed: the snapshot store is damaged" in shall("snapshots").err
