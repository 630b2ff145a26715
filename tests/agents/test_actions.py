"""From a tool's name and input to its action."""

import pytest

from shall import agents
from shall.agents import AGENTS
from shall.agents.agent import Event, Moment
from shall.core.calls import DiscardWorktree, FileAccess, Files, Mcp, PowerShell, Shell, Web

URL = "https://example.com/a"


def read(name, tool, given, env=(), **fields):
    fields = {"hook_event_name": "pre_tool_call" if name == "hermes" else None, "cwd": "/p", **fields}
    event = Event({"tool_name": tool, "tool_input": given, **fields}, {"HOME": "/h", **dict(env)})
    return agents.read(AGENTS[name], event)


def action(name, tool, given, env=(), **fields):
    agent, event = read(name, tool, given, env, **fields)
    return agent.action_of(event) if agent.moment_of(event) is Moment.BEFORE else None


@pytest.mark.parametrize(
    ("name", "tool", "fields"),
    [
        *((name, "mcp__my-db__run_sql", {}) for name in ("claude", "codex", "qwen", "kimi", "pi", "hermes")),
        *((name, "my-db__run_sql", {}) for name in ("goose", "cline", "openclaw")),
        ("gemini", "mcp_my-db_run_sql", {}),
        ("gemini", "mcp_my_db_run_sql", {"mcp_context": {"server_name": "my-db", "tool_name": "run_sql"}}),
        ("copilot", "mcp_my-db_run_sql", {}),
        ("droid", "my-db___run_sql", {}),
        ("vibe", "mcp_my-db.run_sql", {}),
        ("opencode", "my-db_run_sql", {"mcp_servers": ["my", "my-db"]}),
        ("cursor", "run_sql", {"hook_event_name": "beforeMCPExecution", "mcp_server_name": "my-db"}),
    ],
)
def test_mcp_calls(name, tool, fields):
    given = '{"q": "x"}' if name == "cursor" else {"q": "x"}
    assert action(name, tool, given, **fields) == Mcp("my-db", "run_sql", {"q": "x"})


def test_copilots_servers_are_told_from_their_tools_by_its_settings(tmp_path):
    (tmp_path / "mcp-config.json").write_text('{"mcpServers": {"my-db": {}}}')
    calls = [
        action("copilot", tool, {}, {"COPILOT_HOME": str(tmp_path)})
        for tool in ("my-db-drop-all", "a-drop-all")
    ]
    assert calls == [Mcp("my-db", "drop-all", {}), Mcp("a", "drop-all", {})]


def files(tool, *accesses):
    return Files(tool, tuple(FileAccess(*access) for access in accesses))


@pytest.mark.parametrize(
    ("name", "tool", "given", "expected"),
    [
        ("claude", "mcp__a__b", None, Mcp("a", "b", {})),
        ("openhands", "drop", {"kind": "MCPToolAction", "data": {"a": 1}}, Mcp("", "drop", {"a": 1})),
        ("claude", "WebFetch", {"url": URL, "prompt": "read"}, Web("WebFetch", (URL,))),
        ("claude", "WebSearch", {"query": "a b"}, Web("WebSearch", query="a b")),
        ("gemini", "web_fetch", {"prompt": f"See {URL}"}, Web("web_fetch", (URL,), f"See {URL}")),
        (
            "cline",
            "fetch_web_content",
            {"requests": [{"url": URL}] * 2},
            Web("fetch_web_content", (URL, URL)),
        ),
        ("claude", "PowerShell", {"command": "dir"}, PowerShell("dir")),
        ("claude", "ExitWorktree", {"action": "remove", "discard_changes": True}, DiscardWorktree("/p")),
        ("claude", "ExitWorktree", {"action": "keep", "discard_changes": True}, None),
        ("claude", "ExitWorktree", {"action": "remove"}, None),
        (
            "qwen",
            "exit_worktree",
            {"name": "w", "discard_changes": True},
            DiscardWorktree("/p/.qwen/worktrees/w"),
        ),
        ("claude", "Agent", {}, None),
        ("goose", "todo__todo_write", {}, None),
        ("goose", "developer__shell", {"command": "ls"}, Shell("ls")),
        ("opencode", "todowrite", {}, None),
        ("kilo", "background_process", {"action": "start", "command": "ls"}, Shell("ls", True)),
        ("kilo", "background_process", {"action": "list"}, None),
        ("openclaw", "exec", {"command": "ls", "env": {"A": "b; c"}}, Shell("export A='b; c'\nls")),
        ("openclaw", "process", {"action": "write", "data": "y\n"}, None),
        ("openhands", "terminal", {"command": "C-c", "is_input": True}, None),
        ("openhands", "terminal", {"command": "rm a", "is_input": True}, Shell("rm a", True)),
        ("vibe", "process.write", {"bytesBase64": "cm0gYQ=="}, Shell("rm a", True)),
        ("hermes", "execute_code", {"code": "a()"}, Shell("python3 -c 'a()'", dialect="bash")),
        (
            "cline",
            "run_commands",
            {"commands": ["echo '", "rm a"]},
            Shell("bash -c 'echo '\"'\"''\nbash -c 'rm a'"),
        ),
        ("cline", "run_commands", {"commands": [{"command": "rm", "args": ["a b"]}]}, Shell("rm 'a b'")),
        ("cline", "run_commands", "ls", Shell("ls")),
        (
            "cline",
            "read_files",
            {"files": ["a", {"path": "b"}]},
            files("read_files", ("read", "/p/a"), ("read", "/p/b")),
        ),
        ("pi", "read", {"path": "@~/a"}, files("read", ("read", "/p/@~/a"), ("read", "/h/a"))),
        ("pi", "read", {"path": "file:///h/a%20b"}, files("read", ("read", "/h/a b"))),
        ("kimi", "Write", {"path": "a", "content": "x", "mode": "append"}, files("Write", ("edit", "/p/a"))),
        (
            "codex",
            "apply_patch",
            {"command": "*** Add File: a\n+x\n+y\n*** End"},
            files("apply_patch", ("write", "/p/a", "x\ny\n")),
        ),
        (
            "hermes",
            "patch",
            {"mode": "patch", "patch": "***Move File: a -> b"},
            files("patch", ("delete", "/p/a"), ("write", "/p/b")),
        ),
        ("copilot", "run_in_terminal", {"command": "ls", "isBackground": True}, Shell("ls", True)),
        ("copilot", "create_and_run_task", {"task": {"command": "rm", "args": ["a"]}}, Shell("rm a", True)),
        (
            "copilot",
            "multi_replace_string_in_file",
            {"replacements": [{"filePath": "a"}]},
            files("multi_replace_string_in_file", ("edit", "/p/a")),
        ),
        ("cursor", "Delete", {"file_path": "a"}, files("Delete", ("delete", "/p/a"))),
    ],
)
def test_other_tools(name, tool, given, expected):
    assert action(name, tool, given) == expected


@pytest.mark.parametrize(
    ("variables", "dialect"),
    [
        ({"SHELL": "/bin/zsh"}, "zsh"),
        ({"SHELL": "/bin/zsh", "CLAUDE_CODE_SHELL": "/x/bash"}, "bash"),
        ({"SHELL": "/bin/dash"}, None),
    ],
)
def test_claude_codes_shell(variables, dialect):
    assert action("claude", "Bash", {"command": "ls"}, variables).dialect == dialect


@pytest.mark.parametrize(
    ("name", "tool", "given", "fields"),
    [
        ("gemini", "run_shell_command", {"dir_path": "../q"}, {}),
        ("qwen", "run_shell_command", {"directory": "/q"}, {}),
        ("kimi", "Bash", {"cwd": "/q"}, {}),
        ("opencode", "bash", {"workdir": "../q"}, {}),
        ("openclaw", "exec", {"workdir": "/q"}, {}),
        ("hermes", "terminal", {}, {"terminal": "/q"}),
        ("hermes", "terminal", {"workdir": "../../q"}, {"terminal": "/r/s"}),
        ("cursor", "Shell", {"working_directory": "/q"}, {"workspace_roots": ["/p"]}),
        (
            "cursor",
            None,
            None,
            {"hook_event_name": "beforeShellExecution", "cwd": "/q", "workspace_roots": ["/p"]},
        ),
    ],
)
def test_a_folder_that_the_model_picks_is_not_the_project(name, tool, given, fields):
    agent, event = read(name, tool, given, **fields)
    caller = agent.caller_of(event)
    assert (caller.cwd, caller.project_root) == ("/q", "/p")
