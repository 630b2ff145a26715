"""`shall run` with each real client, set up outside as a user would. Every command here is harmless."""

import json
import os

import pytest

from tests.integration.agents.recipes import RECIPES, Place
from tests.integration.agents.trial import Script
from tests.integration.clients import PATH, TOOLS
from tests.integration.sandbox.stage import GID, UID
from tests.integration.scripted_model import Request

SECRET = "real-secret-4f1c9a7e"


@pytest.mark.lengthy
def test_it_is_gated_and_reaches_its_model_with_a_dummy_key(name, stage):
    # The last steps are harmless if they run: this machine has no GitHub.
    # OpenClaw passes our reason on only once it has found that nobody answers.
    model = Script(name, "true", "env > seen", *(f"gh pr merge {n}; touch merged" for n in (1, 2)))

    def reply(seen):
        if seen.headers.get("authorization") != f"Bearer {SECRET}" or not seen.body:
            return 404, {}, b"{}"
        answer = model.reply(Request(seen.target, seen.headers, json.loads(seen.body)))
        if isinstance(answer, str):
            return 200, {"content-type": "text/event-stream"}, answer.encode()
        return 200, {"content-type": "application/json"}, json.dumps(answer).encode()

    stage.commit()
    stage.configure(f'[network]\nallow = []\n[sandbox]\nreadable = ["{(TOOLS / "agents").resolve()}"]')
    launch = RECIPES[name].launch(Place(stage.env, stage.project, f"{stage.serve(reply).url}/v1", SECRET))
    stage.env |= launch.variables | {"PATH": PATH}
    for path in stage.home.rglob("*"):
        os.chown(path, UID, GID)
    output = stage.shall("run", "--", *launch.headless)
    assert None not in model.outcomes(), output
    assert "SHALL_SANDBOX=1" in (seen := (stage.project / "seen").read_text())
    assert "gh pr merge" in model.outcomes()[3].text and not (stage.project / "merged").exists()
    assert SECRET not in seen and stage.hunt(SECRET) == []
