"""The clients that can put our ask to a person, and those that run two of our hooks."""

import pytest

from tests import hooks
from tests.integration.agents.trial import Trial
from tests.integration.offline import offline

# The keys that say yes and no at each client's prompt.
ANSWERS = {"copilot": ("Enter", "Escape"), "qwen": ("Enter", "Escape"), "pi": ("Enter", "Escape")}


def install_in_project(trial, agent):
    trial.shall("install", "--agent", agent, "--scope", "project")


@pytest.mark.only(*ANSWERS)
@pytest.mark.lengthy
@offline
def test_a_person_is_asked_once_for_two_hooks_and_the_answer_counts(name, env, project):
    yes, no = ANSWERS[name]
    with Trial(name, env, project) as trial:
        install_in_project(trial, name)
        assert "remains" in trial.shall("uninstall", "--dry-run")
        steps = "touch allowed", "frobnicate; touch approved", "twiddle; touch refused"
        with trial.at_a_terminal(*steps) as terminal:
            terminal.wait_for("runs frobnicate")
            terminal.press(yes)
            terminal.wait_for("runs twiddle")
            # The further keys only leave time for a wrong report that the call ran.
            terminal.press(no, "Space", "Space")
            if name == "pi":
                hooks.wait_until(lambda: trial.records("twiddle")[0]["outcome"] == "rejected")
            hooks.wait_until(lambda: trial.records("frobnicate")[0]["executed"])
    assert {path.name for path in project.glob("[!.]*")} == {"allowed", "approved"}
    assert [record["executed"] for record in trial.records("touch")] == [True, True, None]


@pytest.mark.only("copilot")
@offline
def test_copilot_also_runs_a_projects_hook_for_claude_code(name, env, project):
    (project / "notes").write_text("plain text")
    (project / ".netrc").write_text("made up")
    with Trial(name, env, project) as trial:
        install_in_project(trial, "claude")
        trial.run("touch twice")
        trial.shall("uninstall")
        reads = (trial.calls.read(f"{project}/{file}") for file in ("notes", ".netrc"))
        notes, secret, stopped = trial.run(*reads, "frobnicate; touch stopped")
    assert "plain text" in notes and "shall:" in secret and "shall approve" in stopped
    assert [record["agent"] for record in trial.records("touch")] == ["copilot"] * 2
