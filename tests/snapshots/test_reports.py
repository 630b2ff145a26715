import json
import re
import shutil
import sys

from shall.cli import restoring
from tests.snapshots.trees import before, read, save, write


def test_the_list(project, shall):
    write(project, {"README.md": "", "node_modules/x": ""})
    save(project, "baseline")
    write(project, {"README.md": "x", "src/main.go": "", "src/z.go": "", ".git/a": "", ".git/b": ""})
    before(project, "rm -r src", "src")
    assert re.sub(r"\d\d:\d\d:\d\d", "TIME", shall("snapshots").out).splitlines() == [
        "#0  TIME  [baseline]        whole project",
        "#1  TIME  [pre-command:rm]  4 files: README.md, src/main.go, +2 more  then: rm -r src",
    ]
    last = json.loads(shall("snapshots", "--json").out)[-1]
    assert last | {"time": ""} == {
        "number": 1,
        "time": "",
        "trigger": "pre-command:rm",
        "baseline": False,
        "partial": False,
        "damaged": False,
        "changed": ["README.md", "src/main.go", "src/z.go", ".git"],
        "unsaved": [{"path": "node_modules", "reason": "rebuildable"}],
        "command": "rm -r src",
        "ref": None,
        "pinned": False,
    }


def test_an_empty_list_creates_nothing(project, shall):
    result = shall("snapshots", "--json")
    assert (result.status, result.out) == (0, "[]\n")
    assert "no snapshots" in shall("snapshots").err
    assert "no snapshots" in shall("undo").err
    assert sorted(read(project.parent)) == ["", "project"]


def test_a_snapshot_by_hand_says_whether_it_is_new(project, shall):
    assert [json.loads(shall("snapshot", "--json").out)["new"] for _ in range(2)] == [True, False]


def test_diff(project, shall):
    write(project, {"a": "one\n\ttwo\n", "gone": "x\n", "image": b"\0\1", "run": "", ".git/HEAD": "old\n"})
    (project / "link").symlink_to("a")
    (project / "run").chmod(0o644)
    save(project)
    assert shall("diff", 0).out == "No change since snapshot #0.\n"
    write(project, {"a": "one\n\tthree", "image": b"\0\1\2", "new/file": "y\r\n", ".git/HEAD": "new\n"})
    (project / "gone").unlink()
    (project / "link").unlink()
    (project / "link").symlink_to("b")
    (project / "run").chmod(0o755)
    state = read(project.parent)
    assert shall("diff", 0).out.splitlines() == [
        *("changed  a", "@@ -1,2 +1,2 @@", " one", "-\ttwo", "+\tthree", "\\ No newline at end of file"),
        *("deleted  gone", "@@ -1 +0,0 @@", "-x"),
        *("changed  image", "(binary or large: 2 to 3 bytes)"),
        *("changed  link", "@@ -1 +1 @@", "-a", "+b"),
        *("added    new/", "added    new/file", "@@ -0,0 +1 @@", "+y\\r"),
        "changed  run (mode 644 to 755)",
        "changed  .git (1 change)",
    ]
    assert shall("diff", 0, "new/file", "--names").out == "added    new/file\n"
    assert "+new" in shall("diff", 0, ".git/HEAD").out
    assert "neither in the project nor" in shall("diff", 0, "typo").err
    assert read(project.parent) == state


def test_names_commands_and_content_cannot_drive_the_terminal(project, shall):
    # APFS refuses a name that is not UTF-8.
    nasty = "\x1b[2J\u202e" + "\udcff" * (sys.platform != "darwin")
    save(project)
    write(project, {nasty: nasty.encode(errors="surrogateescape"), f"{nasty}d/node_modules/x": ""})
    before(project, f"rm {nasty}", ".")
    outputs = [shall("diff", 0).out, shall("snapshots").out, shall("snapshots", "--json").out]
    (project / nasty).unlink()
    shutil.rmtree(project / f"{nasty}d")
    for output in (*outputs, shall("undo", "--yes").out):
        assert "[2J" in output
        assert output.replace("\n", "").isprintable()
    assert (project / nasty).exists()


def test_long_work_shows_progress(project, shall, monkeypatch):
    write(project, {"a": "a", "b": "b"})
    save(project)
    (project / "a").unlink()
    ticks = iter(range(0, sys.maxsize, 10))
    monkeypatch.setattr(restoring, "time", type("Clock", (), {"monotonic": lambda: next(ticks)}))
    assert shall("rollback", 0, "--yes").err.splitlines() == [
        "Comparing: 1 file",
        "Saving: 1 file",
        "Checking: 1 of 1",
        "Restoring: 1 of 1",
    ]


def test_diff_shows_a_secret_file_only_when_it_is_named(project, shall):
    write(project, {".env": "KEY=old\n"})
    save(project)
    write(project, {".env": "KEY=new\n"})
    assert shall("diff", 0).out == "changed  .env\n(may hold secrets: name it to see the content)\n"
    assert "+KEY=new" in shall("diff", 0, ".env").out


def test_a_long_plan_is_summed_up_by_folder_with_losses_first(project, shall):
    write(project, {f"gone/{number}": "" for number in range(50)})
    save(project)
    shutil.rmtree(project / "gone")
    write(project, {"new": ""})
    assert len(shall("rollback", 0, "--dry-run").out.splitlines()) == 53
    assert shall("rollback", 0, "--yes").out.splitlines()[1:-1] == [
        "  delete   new",
        "  restore  gone/ and 50 inside",
    ]
