"""What a session has made is its own to remove."""

import os

import pytest

from shall.history import sessions
from shall.host import session as remembered
from tests.situations import allow, stop

EDIT = "echo 'hours of work' >> src/app.py;"
NOTES = "echo 'kept nowhere else' > notes.md;"
PUSHED = "git update-ref refs/remotes/origin/feature HEAD;"
LEASE = "git push --force-with-lease"
OFF = "[snapshot]\nenabled = false"


def writes(path, content="text"):
    return {"tool": "Write", "input": {"file_path": f"~/project/{path}", "content": content}}


FILES = [
    allow("rm a.py b.py", ran=["echo 1 > a.py", "echo 2 >> a.py; cp README.md b.py; echo 3 >> b.py"]),
    allow("rm try_*.py", ran=["for n in 1 2; do echo $n > try_$n.py; done"]),
    allow("rm b.py", ran=["echo 1 > a.py", "mv a.py b.py"]),
    allow("rm -r copy", ran=["cp -r src copy", "sed -i s/1/2/ copy/app.py"]),
    allow("rm made.csv", "echo 'echo 1,2 > made.$1' > make.sh", ran=["sh make.sh csv"]),
    allow("rm made.csv", 'echo \'open("made.csv", "w").write("1")\' > m.py', ran=["python3 m.py"]),
    allow(
        "rm -rf out", "echo out >> .gitignore; mkdir out; echo 'seq 9 > out/a.csv' > m.sh", ran=["sh m.sh"]
    ),
    allow("cat > plan.md <<'EOF'\nother\nEOF", ran=[writes("plan.md")]),
    allow("git restore src/util.py", ran=[writes("src/util.py")]),
    allow("git clean -f probe.py", ran=["echo 1 > probe.py"]),
    allow("cp /tmp/../$PWD/kept src/app.py", EDIT, ran=["cp src/app.py kept", "sed -i s/1/2/ src/app.py"]),
    allow("mv sorted notes.md", NOTES, ran=["sed s/k/c/ notes.md > sorted"]),
    stop("git reset --hard", ran=[writes("src/util.py")], says="src/util.py"),
    stop("git checkout -- src", ran=[writes("src/util.py")]),
    stop("git clean -fd", ran=["echo 1 > probe.py"]),
    stop("rm notes.md", NOTES, ran=["echo more >> notes.md"]),
    stop("rm notes.md", NOTES, ran=[writes("notes.md", "kept nowhere else, and more")]),
    stop("rm mine.md", NOTES, ran=["mv notes.md mine.md"]),
    stop("rm mine.md", NOTES, ran=["cat notes.md > mine.md && rm notes.md"]),
    stop("rm mine.md", NOTES + "echo 'mv n*.md mine.md' > m.sh", ran=["sh m.sh"]),
    stop("rm notes.md", NOTES, ran=["cp notes.md mine.md"]),
    stop("rm -rf build", NOTES, ran=["mkdir build", "mv notes.md build"], says="build/notes.md"),
    stop(
        "rm -rf experiment",
        ran=["mkdir experiment; echo 1 > experiment/a.py"],
        then="echo 2 > experiment/b.py",
        says="b.py",
        never_says="a.py",
    ),
    stop("git restore src/app.py", EDIT + "git stash -q", ran=["git stash pop -q && echo 1 >> src/app.py"]),
    stop("rm probe.py", ran=["echo 1 > probe.py"], event={"session_id": "another"}),
    # With no snapshot, the verdict is that of the text.
    allow("rm probe.py", ran=["echo 1 > probe.py"], config=OFF),
    stop("git restore src/util.py", ran=[writes("src/util.py")], config=OFF),
]
PROCESSES = [
    allow("kill $(cat run.pid)", ran=["sleep 9861 & echo $! > run.pid"]),
    allow("pgrep -f 'sleep 9862' | xargs kill -9", ran=["nohup sleep 9862 >/dev/null 2>&1 &"]),
    allow("pkill -f 'sleep 9863'", "echo 'sleep 9863; :' > serve.sh", ran=["sh serve.sh & sleep 0.5"]),
    allow(
        "fuser -k 18461/tcp",
        ran=[
            "python3 -m http.server 18461 --bind 127.0.0.1 &"
            "until (: </dev/tcp/127.0.0.1/18461); do sleep 0.1; done"
        ],
    ),
    stop(
        "kill $(cat run.pid)",
        "sleep 9864 & echo $! > run.pid; sleep 0.1",
        ran=["sleep 9865 &"],
        says="sleep (pid",
    ),
    stop("pkill -f 'sleep 9866'", ran=["sleep 0.1 &"], then="sleep 0.1; sleep 9866 & sleep 0.1"),
    stop("pkill -f 'sleep 9867'"),
]
COMMITS_AND_DOWNLOADS = [
    allow(f"git commit --amend -m better && {LEASE}", ran=[EDIT + "git commit -qam wip"], then=PUSHED),
    allow(
        LEASE,
        ran=[EDIT + "git commit -qam wip", "git commit -q --amend -m better"],
        then=PUSHED + "git reset -q HEAD~1",
    ),
    stop(
        LEASE,
        EDIT + "git commit -qam theirs --date=2020-01-01T00:00;" + PUSHED,
        ran=["git commit -q --amend -m mine"],
        says="1 commit",
    ),
    stop(f"git fetch && {LEASE}", ran=[EDIT + "git commit -qam wip"], then=PUSHED),
    stop("git push --force", ran=[EDIT + "git commit -qam wip"], then=PUSHED),
    stop(
        "chmod +x get && ./get", approved=["wget -O get https://example.com/get"], then="echo 'echo hi' > get"
    ),
    stop(
        "python3 get.py", approved=["curl https://example.com/get > get.py"], then="echo 'print(1)' > get.py"
    ),
    allow(
        "sh get.sh",
        approved=["curl -o get.sh https://example.com", "echo 'echo hi' > get.sh"],
        then="echo 'echo hi' > get.sh",
    ),
]


@pytest.mark.parametrize("case", [*FILES, *PROCESSES, *COMMITS_AND_DOWNLOADS])
def test_situation(world, case):
    world.check(case)


def test_what_it_removes_of_its_own_can_be_undone(world, shall):
    world.approve("mkdir experiment && echo idea > experiment/a.py", really=True)
    assert world.ask("rm -rf experiment")[0] == "allow"
    world.approve("rm -rf experiment", really=True)
    shall("undo", "--yes")
    assert (world.project / "experiment/a.py").read_text() == "idea\n"


def test_a_read_leaves_no_memory(world):
    world.approve("git status && cat README.md", really=True)
    assert not (world.home / ".local/state/shall/sessions").exists()


def test_the_memory_is_on_disk_private_and_bounded(world, monkeypatch):
    monkeypatch.setattr(sessions, "MAX_SESSIONS", 3)
    monkeypatch.setattr(remembered, "MAX_ITEMS", 2)
    for world.session in "abcde":
        world.approve(
            "; ".join(f"echo {world.session}{n} > {world.session}{n}.py" for n in range(3)), really=True
        )
    sessions._remembered.cache_clear()
    assert [world.ask(f"rm e{n}.py")[0] for n in range(3)] == ["ask", "allow", "allow"]
    files = list((world.home / ".local/state/shall/sessions").iterdir())
    assert [os.stat(file).st_mode & 0o777 for file in files] == [0o600] * 3


def test_a_damaged_memory_has_made_nothing(world):
    world.approve("echo 1 > probe.py", really=True)
    [file] = (world.home / ".local/state/shall/sessions").iterdir()
    file.write_text('{"files": 7')
    assert "git does not hold" in world.ask("rm probe.py")[1]
