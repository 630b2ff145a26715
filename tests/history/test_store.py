import fcntl
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from shall.core.errors import ShallError
from shall.gate import deciding, events
from shall.history import store
from shall.history.store import History
from tests.sessions import original_line

# Forks after the imports, so that 32 processes start quickly and together.
PARALLEL = """
import os, sys
from pathlib import Path
from shall.history.store import History

for worker in range(32):
    if os.fork() == 0:
        history = History(Path(sys.argv[1]))
        for call in range(2):
            name = f"{worker}-{call}"
            history.append({"id": name, "command": "x", "ai_decision": "allow", "executed": None})
            history.amend(lambda records: {r: {"executed": True} for r in records if r.id == name})
        os._exit(0)
sys.exit(any([os.wait()[1] for _ in range(32)]))
"""


@pytest.fixture
def file(tmp_path):
    return tmp_path / "history.jsonl"


def entry(command, **more):
    return {"command": command, "ai_decision": "ask", "outcome": None, "executed": None} | more


def commands(file):
    return [record.command for record in History(file).read()]


def allowed(count):
    return "".join(original_line(f"ls {n}", "/p", "allow") for n in range(count))


def test_32_processes_lose_nothing_across_a_rotation(file):
    file.write_text(allowed(1470))
    subprocess.run([sys.executable, "-c", PARALLEL, file], check=True)
    records = [json.loads(line) for line in file.read_text().splitlines()]
    assert len(records) == 1000 + (1470 + 64 - 1501)
    ours = {record["id"]: record["executed"] for record in records if record["command"] == "x"}
    assert ours == {f"{worker}-{call}": True for worker in range(32) for call in range(2)}


def test_32_threads_lose_nothing(session):
    def call(number):
        deciding.decide(call := session.call(f"echo {number}"))
        events.note_ran(call)

    with ThreadPoolExecutor(32) as pool:
        list(pool.map(call, range(128)))
    assert {r["command"]: r["executed"] for r in session.records()} == {f"echo {n}": True for n in range(128)}


def test_rotation_keeps_the_last_1000_and_300_older_answers(file):
    answered = "".join(original_line(f"yes {n}", "/p") for n in range(320))
    refused = original_line("no", "/p", executed=None, outcome="rejected", theirs=[1])
    unanswered = original_line("nobody", "/p", executed=None, outcome="unanswered")
    file.write_text(answered + refused + unanswered + allowed(1177))
    history = History(file)
    history.append(entry("the 1500th"))
    assert len(commands(file)) == 1500
    history.append(entry("the 1501st"))
    older = [f"yes {n}" for n in range(21, 320)] + ["no"]
    assert commands(file) == older + [f"ls {n}" for n in range(179, 1177)] + ["the 1500th", "the 1501st"]
    assert refused in file.read_text()
    assert [record.command for record in history.read()] == commands(file)


def test_a_line_cut_anywhere_costs_no_other(file):
    first, second = original_line("first", "/p"), original_line("second", "/p")
    for length in range(len(second) - 1):
        file.write_text(first + second[:length])
        History(file).append(entry("third"))
        assert commands(file) == ["first", "third"]


@pytest.mark.parametrize(
    "damage",
    [b"\0\0\0", b"\xff\xfe{", b"[]", b"7", b"{}", b'{"command": 1, "ai_decision": "ask"}', b"[" * 100_000],
    ids=range(7),
)
def test_a_damaged_line_is_skipped_and_counted(file, damage):
    file.write_bytes(original_line("a", "/p").encode() + damage + b"\n" + original_line("b", "/p").encode())
    history = History(file)
    assert ([record.command for record in history.read()], history.damaged) == (["a", "b"], 1)


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_a_file_as_an_editor_saves_it(file, ending):
    lines = original_line("é", "/p", executed=None) + "\n  \n" + original_line("b", "/p", executed=None)
    file.write_bytes(lines.replace("\n", ending).replace("\\u00e9", "é").rstrip().encode("utf-8-sig"))
    history = History(file)
    history.append(entry("c"))
    history.amend(lambda records: {record: {"executed": True} for record in records})
    assert [(r.command, r.executed) for r in History(file).read()] == [("é", True), ("b", True), ("c", True)]
    assert history.damaged == 0


def test_an_outcome_is_written_in_place(file):
    history = History(file)
    for command in "abc":
        history.append(entry(command))
    before = file.stat()
    history.amend(lambda records: {records[1]: {"executed": True, "outcome": "unanswered"}})
    assert (file.stat().st_ino, file.stat().st_size) == (before.st_ino, before.st_size)
    for view in history, History(file):
        assert [record.outcome for record in view.read()] == [None, "unanswered", None]


@pytest.mark.parametrize("change", [{"executed": True}, {"forgotten": ["x" * 500]}], ids=["fits", "grows"])
def test_unknown_fields_are_kept(file, change):
    file.write_text(original_line("a", "/p", executed=None, theirs={"x": 1}) + "damaged\n")
    History(file).amend(lambda records: {records[0]: change})
    first, second = file.read_text().splitlines()
    assert json.loads(first).items() >= ({"theirs": {"x": 1}} | change).items() and second == "damaged"


def test_what_another_process_does_is_seen_at_once(file):
    ours, theirs = History(file), History(file)
    for number in range(50):
        theirs.append(entry(str(number)))
        assert len(ours.read()) == number + 1
        theirs.amend(lambda records: {records[-1]: {"outcome": "rejected"}})
        assert ours.read()[-1].answer == "rejected"
    file.unlink()
    assert ours.read() == ()
    ours.append(entry("anew"))
    assert commands(file) == ["anew"]


def test_lines_that_did_not_change_are_not_parsed_again(file):
    file.write_text(allowed(5))
    ours = History(file)
    before = ours.read()
    History(file).append(entry("theirs"))
    assert all(a is b for a, b in zip(before, ours.read()[:-1], strict=True))


def test_the_file_is_private_and_a_link_to_it_stays(file, tmp_path):
    file.write_text(allowed(1500))
    file.chmod(0o644)
    (link := tmp_path / "link").symlink_to(file)
    History(link).amend(lambda records: {})
    assert file.stat().st_mode & 0o777 == 0o600
    History(link).append(entry("rotates"))
    assert link.is_symlink() and len(commands(file)) == 1000 and file.stat().st_mode & 0o777 == 0o600
    History(new := tmp_path / "new/history").append(entry("a"))
    assert (new.stat().st_mode & 0o777, new.parent.stat().st_mode & 0o777) == (0o600, 0o700)


def test_a_lock_that_is_never_released_is_given_up(file, monkeypatch):
    monkeypatch.setattr(store, "LOCK_SECONDS", 0.05)
    file.write_text(allowed(1))
    with open(file) as holder:
        fcntl.flock(holder, fcntl.LOCK_EX)
        with pytest.raises(ShallError, match="locked"):
            History(file).append(entry("a"))
        assert commands(file) == ["ls 0"]


def test_a_write_that_fails_halfway_leaves_the_view_true(file, monkeypatch):
    def fail(*_, **__):
        raise OSError("No space left on device")

    history = History(file)
    history.append(entry("a"))
    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr(os, "utime", fail)
        history.append(entry("b"))
    history.append(entry("c"))
    assert [record.command for record in history.read()] == commands(file)
