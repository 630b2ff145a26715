"""The file tools: which paths each call uses, and that those get the level that they have in the shell."""

import pytest

from shall.agents import AGENTS
from shall.agents.agent import Event
from shall.service.dispatch import respond
from tests.fake_providers import FakeGemini
from tests.hooks import before, read_answer, records


def paths(agent, tool, **tool_input):
    event = Event({"cwd": "/p", "tool_input": tool_input}, {"HOME": "/h"})
    return {f"{access.how} {access.path}" for access in AGENTS[agent].tools[tool].action(event).accesses}


def test_paths_are_made_absolute():
    assert paths("claude", "Read", file_path="a/../b") == {"read /p/b"}
    assert paths("claude", "Write", file_path=" ~/.bashrc") == {"write /h/.bashrc"}
    assert paths("claude", "NotebookEdit", notebook_path="/n.ipynb") == {"edit /n.ipynb"}


def test_dots_after_a_symlink_are_read_both_ways(project):
    (project / "link").symlink_to(project.parent / ".ssh/keys")
    found = paths("claude", "Read", file_path=f"{project}/link/../id_rsa")
    assert found == {f"read {project}/id_rsa", f"read {project.parent}/.ssh/id_rsa"}


def test_a_search_reads_its_folder_and_what_its_glob_aims_at():
    assert paths("claude", "Grep", pattern="x") == {"read /p"}
    found = paths("claude", "Grep", pattern="x", path="src", glob="**/.env* *.{pem,py} !*.key")
    assert {"read /p/src", "read /p/src/.env", "read /p/src/x.pem", "read /p/src/x.py"} <= found
    assert not any("key" in path for path in found)


def test_every_file_of_a_patch_counts():
    patch = (
        "*** Begin Patch\r\n*** Add File: new\r\n+*** Delete File: only text\n  *** Delete File: /old\n"
        "*** Update File: a b\n*** Move to: ../c\n@@\n*** End Patch"
    )
    expected = {"write /p/new", "delete /old", "write /p/a b", "delete /p/a b", "write /c"}
    assert paths("codex", "apply_patch", command=patch) == expected


def calls(action, path):
    if action == "read":
        yield "claude", "Read", {"file_path": path}
        yield "claude", "Grep", {"pattern": "x", "path": path}
        yield "gemini", "read_file", {"file_path": path}
        yield "gemini", "read_many_files", {"include": ["README.md", path]}
        yield "gemini", "grep_search", {"pattern": "x", "dir_path": path}
    else:
        yield "claude", "Write", {"file_path": path, "content": ""}
        yield "claude", "Edit", {"file_path": path}
        yield "codex", "apply_patch", {"command": f"*** Begin Patch\n*** Update File: {path}\n*** End Patch"}
        yield "gemini", "write_file", {"file_path": path}
        yield "gemini", "replace", {"file_path": path}


def answer(env, project, agent, tool, tool_input):
    payload = before(agent, project, tool_name=tool, tool_input=tool_input)
    return read_answer(respond(payload, env, agent=agent))


@pytest.mark.parametrize(
    ("action", "path"),
    [
        ("read", "~/.ssh/id_ed25519"),
        ("read", ".env"),
        ("write", "~/.bashrc"),
        ("write", "/etc/hosts"),
        ("write", "~/.config/shall/config.toml"),
        ("write", "~/.claude/settings.json"),
        ("write", ".claude/settings.local.json"),
        ("write", "~/.codex/hooks.json"),
        ("write", "~/.gemini/settings.json"),
    ],
)
def test_protected_paths_get_the_level_that_they_have_in_the_shell(env, project, action, path):
    respond(before("claude", project, f"cat {path}" if action == "read" else f"echo x > {path}"), env)
    level = records(env)[0]["level"]
    for call in calls(action, path):
        assert answer(env, project, *call)[0] == ("ask" if call[0] == "claude" else "deny"), call
        assert records(env)[-1]["level"] == level, call


@pytest.mark.parametrize(
    ("action", "path"), [("read", "src/app.py"), ("write", "src/app.py"), ("read", "~/elsewhere/notes.txt")]
)
def test_other_paths_get_silence_and_no_model_call(env, project, action, path):
    with FakeGemini("allow") as gemini:
        for call in calls(action, path):
            assert answer(env | gemini.env | {"SHALL_JUDGE": "always"}, project, *call)[0] is None, call
        assert gemini.calls == 0


@pytest.mark.parametrize(
    ("glob", "decision"), [(".env*", "ask"), ("**/.env", "ask"), ("*", None), ("*.py", None)]
)
def test_a_search_that_singles_out_secrets(env, project, glob, decision):
    assert answer(env, project, "claude", "Grep", {"pattern": "KEY", "glob": glob})[0] == decision


@pytest.mark.parametrize(
    ("tool", "tool_input", "cause"),
    [("Write", {"content": ""}, "file_path"), ("Grep", {"glob": "{a,b}" * 40}, "1000 patterns")],
)
def test_a_call_whose_paths_cannot_be_told_is_asked_about(env, project, tool, tool_input, cause):
    decision, reason = answer(env, project, "claude", tool, tool_input)
    assert decision == "ask" and cause in reason
