import random

from shall.snapshots import timeline
from shall.snapshots.entries import CHUNK
from shall.snapshots.quota import DAY
from shall.snapshots.scope import MEGABYTE
from shall.snapshots.store import digest_of, opened
from shall.snapshots.upkeep import retention
from shall.snapshots.upkeep.retention import HOUR, prune
from tests.snapshots.trees import assert_sound, before, configure, listed, save, scope_of, settle, write


def numbers(project):
    return [snapshot.number for snapshot in listed(project)]


def holds(project, content):
    with opened(scope_of(project)) as store:
        return store.has(digest_of(content))


def edits(project, count, trigger="quiet"):
    for _ in range(count):
        write(project, {"a": f"version {len(listed(project)) and listed(project)[-1].number + 1}"})
        save(project, trigger)


def test_the_baseline_and_the_undo_point_outlive_any_number_of_others(project, shall):
    configure(keep=4)
    edits(project, 1)
    write(project, {"precious": "work"})
    edits(project, 1, "baseline")
    edits(project, 2)
    before(project, "rm precious", "precious")
    (project / "precious").unlink()
    edits(project, 8)
    before(project, "rm -r refused", "refused")
    prune(scope_of(project))
    assert {1, 3, 11} < set(numbers(project))
    assert len(numbers(project)) == 4
    assert not holds(project, b"version 5")
    assert "no longer kept" in shall("rollback", 5).err
    assert_sound(project)
    shall("undo", "--yes")
    assert (project / "precious").read_text() == "work"


def test_older_snapshots_thin_out_by_hour_and_by_day(project, monkeypatch):
    configure(keep=9)
    times = [
        day * DAY + hour * HOUR + minute * 60 for day in range(3) for hour in range(4) for minute in range(3)
    ]
    for moment in times:
        monkeypatch.setattr(timeline.time, "time", lambda moment=moment: moment)
        edits(project, 1)
        prune(scope_of(project))
    kept = [snapshot.time for snapshot in listed(project)]
    assert len(kept) == 9
    assert {0, DAY, 2 * DAY, 2 * DAY + 2 * HOUR, *times[-3:]} <= set(kept)


def test_old_snapshots_give_way_to_the_budget_and_the_file_shrinks(project):
    configure(budget_mb=8)
    for number in range(14):
        write(project, {"data": random.Random(number).randbytes(CHUNK)})
        assert save(project).whole
        prune(scope_of(project))
        assert scope_of(project).database.stat().st_size < 6 * MEGABYTE
    assert 2 < len(numbers(project)) < 6
    assert_sound(project)


def test_content_that_comes_back_during_a_sweep_is_kept(project, monkeypatch):
    configure(keep=1)
    edits(project, 3)
    sweep = retention._sweep

    def snapshot_then_sweep(*arguments):
        write(project, {"b": "version 0"})
        save(project)
        sweep(*arguments)

    monkeypatch.setattr(retention, "_sweep", snapshot_then_sweep)
    prune(scope_of(project))
    assert not holds(project, b"version 1")
    assert_sound(project)


def test_a_folder_that_was_moved_away_and_back_is_read_again(project):
    configure(keep=1)
    write(project, {"src/a": "content"})
    settle()
    save(project)
    (project / "src").rename(project.parent / "away")
    save(project)
    prune(scope_of(project))
    assert not holds(project, b"content")
    (project.parent / "away").rename(project / "src")
    save(project)
    assert_sound(project)


def test_nothing_is_swept_from_under_a_reader(project):
    configure(keep=1)
    edits(project, 2)
    with opened(scope_of(project)):
        prune(scope_of(project))
    assert numbers(project) == [0, 1]
