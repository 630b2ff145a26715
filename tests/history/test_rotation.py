"""What a rotation keeps, and the archive of the rest."""

import gzip
import json
import os
import shutil
import subprocess
import sys

import pytest

from shall.config import load_settings
from shall.gate import deciding, events
from shall.history import archive
from shall.history.health import why_unlogged
from shall.history.store import History
from tests.sessions import Session, original_line, result_row


def fill(session, count=1500, cwd="/elsewhere", **fields):
    """Adds lines, and then a call that rotates the file."""
    decision = fields.pop("decision", "allow")
    session.history.parent.mkdir(exist_ok=True)
    with open(session.history, "a") as file:
        file.writelines(original_line(f"make {n}", cwd, decision, **fields) for n in range(count))
    session.decide("ls")


def parts(session):
    return sorted(session.history.parents[1].glob(".local/state/shall/archive/*/*"))


def test_every_line_is_in_one_of_the_two_and_the_commands_read_both(session, shall):
    stopped = session.play("frob sync", "user-rejected", ran=False)
    blocked = session.decide("git push -f origin main")
    session.age(30)
    fill(session)
    assert blocked.id not in {record["ref"] for record in shall("log", "-n", "0", "--json")}
    everything = shall("log", "--archive", "-n", "0", "--json")
    assert [record["ref"] for record in everything[:2]] == [stopped.id, blocked.id]
    assert len(everything) == 1503
    assert [r["ref"] for r in shall("log", "--archive", "--decision", "deny", "--json")] == [blocked.id]
    assert len(shall("log", "--archive", "--since", "7d", "-n", "0", "--json")) == 1501
    assert [shall("stats", "--json")[name] for name in ("commands", "prompts")] == [1503, 2]
    [part] = parts(session)
    assert (part.stat().st_mode & 0o777, part.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    assert session.peek(f"zcat {part}").level == session.peek(f"echo > {part}").level == "ask"


def test_nothing_is_learned_from_the_archive(session):
    session.approve("frob sync", "frob sync")
    lines = session.history.read_bytes()
    fill(session)
    assert session.peek("frob sync").decision == "allow"
    parts(session)[0].write_bytes(gzip.compress(lines))
    session.history.unlink()
    assert session.peek("frob sync").decision == "ask"


def test_a_no_that_comes_after_a_rotation_counts(session):
    session.approve("frob sync")
    deciding.decide(waiting := session.call("frob sync"))
    fill(session, 3000)
    session.write(result_row("user-rejected", waiting.origin.id))
    events.note_session(waiting)
    assert [r["outcome"] for r in session.records() if r["id"] == waiting.origin.id] == ["rejected"]


def test_open_asks_cannot_keep_the_file_from_shrinking(session):
    fill(session, decision="ask", executed=None)
    assert len(session.records()) == 1000


@pytest.mark.parametrize("others", [lambda n: "/busy", lambda n: f"/folder{n}"], ids=["one", "many"])
def test_other_projects_do_not_evict_a_precedent(session, others):
    session.approve(*[f"frob sync {n}" for n in range(5)] * 2)
    with open(session.history, "a") as file:
        file.writelines(original_line("frob", others(n)) for n in range(1600))
    session.decide("ls")
    assert len(session.records()) == 1300
    assert {session.peek(f"frob sync {n}").by for n in range(5)} == {"precedent"}


def test_a_busy_projects_precedents_leave_room_for_anothers(session, env, project):
    session.approve("frob sync", "frob sync")
    (project.parent / "busy").mkdir()
    Session(env, project.parent / "busy").approve("frob x", "frob x")
    *_, busy = session.records()
    with open(session.history, "a") as file:
        for n in range(1600):
            print(json.dumps(busy | {"stops": [busy["stops"][0] | {"key": str(n // 2)}]}), file=file)
    session.decide("ls")
    assert session.peek("frob sync").by == "precedent"


def test_a_rotation_revives_nothing_that_a_no_ended(session):
    session.approve("frob a; frob b", "frob a; frob b")
    session.reject("frob b; frob c")
    fill(session, 1600, cwd=session.cwd, decision="ask")
    assert [session.peek(f"frob {name}").decision for name in "ab"] == ["allow", "ask"]


def test_the_oldest_parts_go_when_the_archive_is_full(session, monkeypatch):
    fill(session)
    monkeypatch.setattr(archive, "MAX_BYTES", parts(session)[0].stat().st_size * 2.5)
    for _ in range(3):
        fill(session, 500)
    assert [part.name[:8] for part in parts(session)] == ["00000003", "00000004"]


def test_damage_is_kept_and_named(session, shall):
    session.history.parent.mkdir()
    session.history.write_text("{half a line\n")
    fill(session)
    [part] = parts(session)
    assert gzip.decompress(part.read_bytes()).startswith(b"{half a line\n")
    part.write_bytes(part.read_bytes()[:100])
    assert f"{part} is damaged" in shall("stats", status=2)


def test_without_an_archive_nothing_is_dropped(session):
    state = session.history.parents[1] / ".local/state/shall"
    state.mkdir(parents=True)
    (state / "archive").touch()
    fill(session)
    assert len(session.records()) == 1501


@pytest.mark.skipif(not shutil.which("bwrap"), reason="it needs bubblewrap for a small disk")
@pytest.mark.parametrize(
    ("filling", "status"), [("true", "ok"), ("cat /dev/zero > $HOME/.claude/big", "fault")]
)
def test_doctor_notices_a_full_disk(env, filling, status):
    os.mkdir(folder := f"{env['HOME']}/.claude")
    small = ["bwrap", "--dev-bind", "/", "/", "--size", "1000000", "--tmpfs", folder]
    script = f"{filling}; {sys.executable} -m shall doctor"
    run = subprocess.run([*small, "sh", "-c", script], env=env, capture_output=True, text=True)
    [line] = [line for line in run.stdout.splitlines() if line.split()[1:2] == ["history"]]
    assert line.startswith(status)
    assert ("No space left" in line) == (status == "fault")


def test_doctor_notices_that_only_the_hook_cannot_write(session, monkeypatch):
    def fail(*_):
        raise OSError("File too large")

    settings = load_settings(session.env, None)
    with monkeypatch.context() as patch:
        patch.setattr(History, "append", fail)
        assert session.decide("ls").decision == "allow"
    assert "nothing was logged since" in why_unlogged(settings)
    session.decide("ls")
    assert why_unlogged(settings) is None
