"""What is saved when not all can be, and what is kept when not all can stay."""

import json
import os
import time
from datetime import date, timedelta

import pytest

from shall.snapshots import quota
from shall.snapshots.entries import Gap
from shall.snapshots.saving import reader
from shall.snapshots.scope import MEGABYTE
from shall.snapshots.upkeep.retention import tidy
from tests.snapshots.trees import assert_sound, before, configure, listed, save, scope_of, unsaved_in, write


def noise(folder, count, size):
    return f"mkdir -p {folder}; for n in $(seq {count}); do head -c {size} /dev/urandom > {folder}/$n; done;"


@pytest.fixture
def days_pass(monkeypatch):
    now, passed = time.time, [0]

    class Date(date):
        @classmethod
        def today(cls):
            return date(2030, 1, 1) + timedelta(passed[0])

    monkeypatch.setattr(time, "time", lambda: now() + passed[0] * quota.DAY)
    monkeypatch.setattr(quota, "date", Date)

    def advance(days, project):
        passed[0] += days
        tidy(scope_of(project))

    return advance


def test_ignored_data_does_not_crowd_out_source_and_history(agent, shall):
    configure(budget_mb=8)
    agent.sh(
        noise("data", 100, 200_000)
        + noise("src/z", 10, 200_000)
        + "git add .; git commit -qm more; git gc -q"
    )
    agent.sh(noise("zz", 5, 200_000) + "echo KEY=1 > .env")
    ref = agent.run("rm -rf .git src zz .env")
    assert "can bring all of it back" in agent.reason
    assert shall("undo", ref, "--yes").status == 0
    assert agent.sh("git status --short; cat .env") == "?? zz/\nKEY=1"
    agent.assert_sound()


def test_the_order_of_worth(agent):
    agent.sh("mkdir a; head -c 900000 /dev/urandom > a/pushed; git add .; git commit -qm pushed; git gc -q")
    agent.sh("git update-ref refs/remotes/origin/main HEAD; ls .git/objects/pack > ~/pushed")
    agent.sh("head -c 900000 /dev/urandom > a/own; git add .; git commit -qm own; git repack -qd")
    agent.sh(noise("data", 1, 900_000) + noise("zz", 1, 900_000))
    pushed = next(name for name in agent.sh("cat ~/pushed").split() if name.endswith(".pack"))
    left_out = []
    for budget in range(1, 9):
        configure(budget_mb=budget)
        missing = {
            path.replace(f".git/objects/pack/{pushed}", "pushed pack")
            for path in unsaved_in(agent.folder, save(agent.folder))
        }
        left_out.append({"own pack" if path.endswith(".pack") else path for path in missing} - {".git"})
    order = sorted(
        ("zz/1", "own pack", "pushed pack", "a/own", "data/1"),
        key=lambda p: sum(p in each for each in left_out),
    )
    assert order == ["zz/1", "own pack", "pushed pack", "a/own", "data/1"]
    assert len({sum(path in each for each in left_out) for path in order}) == 5


def test_bulk_that_was_saved_earlier_gives_way_to_source(agent):
    configure(budget_mb=8)
    agent.sh(noise("data", 25, 200_000))
    assert save(agent.folder, "baseline").whole
    agent.sh(noise("src/new", 25, 200_000))
    assert any(path.startswith("src") for path in unsaved_in(agent.folder, save(agent.folder)))
    tidy(scope_of(agent.folder))
    assert {path.split("/")[0] for path in unsaved_in(agent.folder, save(agent.folder))} == {"data"}
    assert_sound(agent.folder)


@pytest.mark.parametrize("earlier", [True, False])
def test_what_a_partial_snapshot_lacks(project, shall, monkeypatch, earlier):
    write(project, {"a": "a", "z/gone": "1", "z/overwritten": "1", "z/edited": "1"})
    if earlier:
        save(project)
    write(project, {"z/edited": "2", "z/new": "2"})
    time.sleep(0.02)
    with monkeypatch.context() as patch:
        patch.setattr("shall.snapshots.saving.scan.MAX_NAMES", 3)
        assert not before(project, "frobnicate").whole
    time.sleep(0.02)
    for name in "a", "z/gone":
        (project / name).unlink()
    write(project, {"z/overwritten": "3"})
    result = shall("undo", "--yes")
    assert "Restored" not in result.out
    assert (result.status, "earlier snapshot #0" in result.out, "Partly" in result.out) == (
        int(not earlier),
        earlier,
        not earlier,
    )
    expected = {"gone": "1", "overwritten": "1"} if earlier else {"overwritten": "3"}
    assert {path.name: path.read_text() for path in (project / "z").iterdir()} == expected | {
        "edited": "2",
        "new": "2",
    }


def test_a_call_that_was_saved_in_part_borrows_too(agent, shall):
    configure(quiet_seconds=1000)
    agent.sh(noise("src/big", 1, 10) + "echo old > src/big/1")
    save(agent.folder)
    configure(budget_mb=1, quiet_seconds=1000)
    agent.sh("head -c 3000000 /dev/urandom > src/big/1")
    ref = agent.run("rm -rf src")
    assert "cannot bring all of it back: no snapshot holds src/big/1" in agent.reason
    assert "src/big/1, from #0" in shall("undo", ref, "--yes").out
    assert agent.text("src/big/1") == "old\n"


def way_back_after_an_undo(project, shall):
    configure(keep=1)
    write(project, {"a": "a"})
    before(project, "rm a", "a")
    (project / "a").unlink()
    write(project, {"later": "work"})
    number = int(shall("undo", "--yes").out.split()[-1])
    for count in range(3):
        write(project, {"a": str(count)})
        shall("snapshot")
    return number


def test_the_way_back_outlives_pruning_until_it_is_unpinned(project, shall):
    number = way_back_after_an_undo(project, shall)
    assert "(pinned)" in shall("snapshots").out
    assert "restore  later" in shall("rollback", number, "--dry-run").out
    assert "no longer pinned" in shall("unpin", number).out
    shall("snapshot")
    assert "no longer kept" in shall("rollback", number).err


def test_a_pin_lasts_seven_days_of_use_whatever_the_clock_does(project, shall, days_pass):
    number = way_back_after_an_undo(project, shall)
    for days in 40, 1, 1, 1, 1, 1, 1:
        days_pass(days, project)
    assert number in [snapshot.number for snapshot in listed(project)]
    days_pass(1, project)
    days_pass(0, project)
    assert number not in [snapshot.number for snapshot in listed(project)]


def test_a_jump_of_the_clock_deletes_no_store_and_a_month_of_disuse_does(project, days_pass):
    own, other = project / "own", project / "other"
    for each in own, other:
        write(each, {"a": "a"})
        save(each)
    for days in 40, *[1] * 29:
        days_pass(days, own)
    assert scope_of(other).database.exists()
    days_pass(1, own)
    days_pass(1, own)
    assert not scope_of(other).folder.exists()


def test_one_total_for_all_stores(project, shall):
    configure(total_mb=7)
    folders = [project / name for name in ("pinned", "oldest", "older", "newest")]
    for folder in folders:
        write(folder, {"data": os.urandom(2 * MEGABYTE)})
        assert "(partial)" not in shall("snapshot", "--project-root", folder).out
        if folder.name == "pinned":
            write(folder, {"x": ""})
            shall("rollback", 0, "--yes", "--project-root", folder)
    stores = json.loads(shall("stores", "--json").out)
    assert {os.path.basename(store["project"]) for store in stores} == {"pinned", "older", "newest"}
    assert sum(store["bytes"] for store in stores) < 7 * MEGABYTE
    write(folders[3], {"more": os.urandom(3 * MEGABYTE)})
    assert unsaved_in(folders[3], save(folders[3])) == {"more": Gap.NO_ROOM}


def test_stores_are_listed_and_dropped(agent, shall):
    agent.run("rm README.md")
    assert str(agent.folder) in shall("stores").out
    assert "no store for" in shall("stores", "drop", agent.folder.parent / "none").err
    assert shall("stores", "drop", "src", "--yes").status == 0
    assert (shall("stores", "--json").out, agent.has("src")) == ("[]\n", True)
    for command, decision in (
        ("shall stores", "allow"),
        ("shall stores drop . -y", "ask"),
        ("shall unpin 1", "ask"),
    ):
        agent.propose(command)
        assert agent.decision == decision


def test_uncommitted_work_is_read_first_when_time_is_short(agent, monkeypatch):
    agent.sh(
        noise("data", 300, 10)
        + noise("src/a", 300, 10)
        + "git add .; git commit -qm more; echo draft > src/z.py"
    )
    order, content = [], reader.FileReader._content
    monkeypatch.setattr(reader.FileReader, "_content", lambda *a, **k: order.append(a[2]) or content(*a, **k))
    before(agent.folder, "git clean -fdx", ".")
    assert order.index("z.py") < 250 < len(order) / 2
