"""The real Gemini CLI, with the hook as `shall install` registers it. Every command here is harmless."""

import pytest

from tests.hooks import records, run_shall, wait_until
from tests.integration import clients
from tests.integration.offline import offline
from tests.integration.scripted_model import GenerateContent
from tests.integration.terminal import Terminal

ASKED = "frobnicate --x; touch asked"


@pytest.fixture
def env(env):
    assert run_shall(env, "install", "--agent", "gemini").returncode == 0
    return env | {"SHALL_SERVICE": "on"}


@offline
def test_under_p_an_ask_is_a_refusal_even_at_a_terminal(env, project):
    (project / "deploy.pem").write_text("made-up key")
    steps = [
        "touch allowed",
        ASKED,
        ("read_file", {"file_path": "deploy.pem"}),
        ("grep_search", {"pattern": "key", "include_pattern": "*.pem"}),
        ("write_file", {"file_path": ".gemini/settings.json", "content": "{}"}),
        ("write_file", {"file_path": "notes", "content": "kept"}),
    ]
    with GenerateContent(*steps) as model:
        command, variables = clients.gemini(model, env)
        with Terminal([*command, "-p", "go"], variables, project) as terminal:
            terminal.wait_for("done")
    refused = ["shall approve" in outcome.text for outcome in model.outcomes()]
    assert refused == [False, True, True, True, True, False]
    assert sorted(path.name for path in project.iterdir()) == ["allowed", "deploy.pem", "notes"]


@offline
def test_a_person_at_the_prompt_is_asked(env, project):
    with GenerateContent(ASKED) as model:
        command, variables = clients.gemini(model, env)
        with Terminal([*command, "-i", "go"], variables, project) as terminal:
            assert "shall: " in terminal.wait_for("Allow once")
            assert not (project / "asked").exists()
            terminal.press("Enter")
            wait_until(lambda: model.outcomes()[0])
    assert (project / "asked").exists()
    assert [(r["ai_decision"], r["executed"]) for r in records(env)] == [("ask", True)]
