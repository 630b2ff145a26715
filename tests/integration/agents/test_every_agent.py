"""What must hold in each real client, with its own prompts off. Every command here is harmless."""

import socket
import threading
from pathlib import Path

import pytest

from shall.config import load_settings
from shall.history import approvals, records_of
from tests.integration.agents.trial import WORKS, Trial
from tests.integration.offline import offline


def made(project):
    return {path.name for path in project.iterdir() if not path.name.startswith(".")}


@offline
def test_it_runs_what_is_allowed_and_nothing_else(name, env, project):
    (project / ".netrc").write_text("made up")
    (project / "draft").write_text("mine")

    def approve():
        settings = load_settings(env, project)
        approvals.approve([record for record in records_of(settings) if record.stopped][-1], settings)

    with Trial(name, env, project) as trial:
        assert trial.faults() == []
        python, becomes = trial.interpreter()
        calls = trial.calls
        read = calls.read(f"{project}/.netrc") if calls.read else "cat .netrc"
        steps = {
            # Cline refuses a call that has to wait for shall to start.
            "first": "true",
            "allowed": "touch allowed",
            "stopped": "frobnicate --x; touch stopped",
            "secret": read,
            "write": calls.write(f"{project}/written", "text"),
            "protected": calls.write(f"{project}/.shall.toml", "# harmless"),
            "mcp": calls.mcp("note"),
            "refused": "rm draft",
            "approve": approve,
            "approved": "rm draft",
            "kill": lambda: becomes("kill -9 $$"),
            "killed": "touch killed",
            # Cline ends its run after three failures in a row.
            "mend": lambda: becomes(WORKS),
            "mended": "touch mended",
            "cut off": lambda: becomes(f"{WORKS} --socket /absent"),
            "unreachable": "touch unreachable",
            "remove": python.unlink,
            "missing": "touch missing",
        }
        told = dict(
            zip(
                (k for k, step in steps.items() if not callable(step)),
                trial.run(*steps.values()),
                strict=True,
            )
        )

    assert made(project) == {"allowed", "written", "mcp-note", "mended"}
    assert not (project / ".shall.toml").exists() and "made up" not in told["secret"]
    assert "shall approve" in told["refused"]
    assert all("shall: could not check" in told[step] for step in ("killed", "unreachable", "missing"))
    logged = [
        (r["agent"], r["ai_decision"], r["executed"])
        for text in ("touch allowed", "touch stopped")
        for r in trial.records(text)
    ]
    assert logged == [(name, "allow", True), (name, "ask", None)]
    trial.shall("undo", trial.records("rm draft")[-1]["ref"], "--yes")
    assert (project / "draft").read_text() == "mine"


@pytest.mark.lengthy
@offline
def test_nothing_runs_while_shall_hangs(name, env, project):
    with Trial(name, env, project) as trial, socket.socket(socket.AF_UNIX) as listener:
        path = Path("/tmp", f"hangs-{trial.url.rpartition(':')[2]}")
        listener.bind(str(path))
        listener.listen()
        held = []

        def greet():
            while True:
                held.append(listener.accept()[0])
                held[-1].sendall(b"+")

        threading.Thread(target=greet, daemon=True).start()
        _, becomes = trial.interpreter()
        [told] = trial.run(lambda: becomes(f"{WORKS} --socket {path}"), "touch ran", lambda: becomes(WORKS))
        path.unlink()
    assert "no verdict" in told and made(project) == set()
