import json
import re

import pytest

from shall import history
from shall.core.calls import Caller
from shall.gate import rules
from shall.history import approvals
from shall.service.dispatch import respond
from tests.fake_providers import FakeGemini
from tests.hooks import before, event, read_answer, records

PATCH = "*** Begin Patch\n*** Add File: notes.txt\n+x\n*** End Patch"


def ask(env, project, command, **fields):
    return read_answer(respond(before("codex", project, command, **fields), env, agent="codex"))


def grants(env, project, command):
    answer = respond(event("codex-PermissionRequest", project, command), env, agent="codex")
    return json.loads(answer)["hookSpecificOutput"]["decision"] if answer else None


def test_an_allow_is_silence(env, project):
    assert ask(env, project, "ls")[0] is None
    assert records(env)[0]["agent"] == "codex"


def test_a_refusal_has_no_key_that_codex_does_not_know(env, project):
    answer = json.loads(respond(before("codex", project, "frobnicate --x"), env, agent="codex"))
    assert answer["hookSpecificOutput"].pop("permissionDecisionReason")
    assert answer == {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny"}}


def test_the_refusal_names_an_approval_that_works_once(env, project):
    name = re.search(r"`shall approve (\w+)`", ask(env, project, "gh pr merge 1")[1])[1]
    settings = rules.settings_for(Caller(cwd=str(project), env=env))
    [record] = [record for record in history.records_of(settings) if record.name == name]
    approvals.approve(record, settings)
    assert ask(env, project, "gh pr merge 2")[0] == "deny"
    assert [ask(env, project, "gh pr merge 1", tool_use_id=id)[0] for id in "ab"] == [None, "deny"]


def test_with_no_history_no_approval_is_promised(env, project):
    decision, reason = ask(env | {"SHALL_HISTORY": "/dev/null"}, project, "gh pr merge 1")
    assert decision == "deny" and "shall approve" not in reason


@pytest.mark.parametrize("command", ["sh", "bash -i", "shall approve 1234abcd"])
def test_no_model_can_allow_a_bare_shell_or_an_approval(env, project, command):
    with FakeGemini("allow") as gemini:
        assert ask(env | gemini.env, project, command)[0] == "deny"


def test_no_model_grants_leaving_the_sandbox(env, project):
    with FakeGemini("allow") as gemini:
        env |= gemini.env
        assert ask(env, project, "frobnicate --x")[0] is None
        assert grants(env, project, "frobnicate --x") is None
        assert grants(env, project, "make test") is None
        assert grants(env, project, "ls") == {"behavior": "allow"}
        assert gemini.calls == len(records(env)) == 1


def test_the_folder_that_the_model_picks_does_not_become_the_project(env, project):
    other = project.with_name("other")
    (other / ".git").mkdir(parents=True)
    transcript = project.with_name("rollout.jsonl")
    transcript.touch()
    ask(env | {"PWD": str(project)}, other, "ls", transcript_path=str(transcript))
    assert [(r["cwd"], r["project"]) for r in records(env)] == [(str(other), str(project))]


def test_a_patch_sent_through_the_shell_is_a_patch(env, project):
    assert ask(env, project, f"apply_patch <<'EOF'\n{PATCH}\nEOF\n")[0] is None
    assert (
        ask(env, project, f"apply_patch <<'EOF'\n{PATCH.replace('notes.txt', '~/.bashrc')}\nEOF")[0] == "deny"
    )


@pytest.mark.parametrize(
    "command",
    [
        f"apply_patch <<'EOF'\n{PATCH}\nEOF\ngh pr merge 1",
        f"apply_patch <<'EOF'\n{PATCH}\nEOF\ngh pr merge 1\nEOF",
        f"apply_patch <<'EOF'; gh pr merge 1\n{PATCH}\nEOF",
        f"apply_patch <<EOF\n{PATCH}$(gh pr merge 1)\nEOF",
    ],
)
def test_nothing_rides_along_with_a_patch(env, project, command):
    assert ask(env, project, command)[0] == "deny"


@pytest.mark.parametrize(
    ("output", "retry"), [("error connecting to api.github.com", None), ("done", "deny")]
)
def test_an_approval_outlasts_a_run_that_its_sandbox_held_back(env, project, output, retry):
    ask(env, project, "gh pr merge 1")
    settings = rules.settings_for(Caller(cwd=str(project), env=env))
    approvals.approve(history.records_of(settings)[-1], settings)
    assert ask(env, project, "gh pr merge 1", tool_use_id="a")[0] is None
    ask(env, project, "gh pr merge 1", tool_use_id="a", hook_event_name="PostToolUse", tool_response=output)
    assert ask(env, project, "gh pr merge 1", tool_use_id="b")[0] == retry
