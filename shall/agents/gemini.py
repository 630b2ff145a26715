"""Gemini CLI. It ignores an answer in Claude Code's format, and hangs on an ask that nobody sees."""

import os
from dataclasses import replace

from shall.agents import wording
from shall.agents.agent import Agent, Event, Json, Moment
from shall.agents.files import accesses, named_by, one_file, search
from shall.agents.presence import is_gemini_attended
from shall.core.calls import Call, FileAccess, Verdict
from shall.core.errors import ShallError


def _answer(verdict: Verdict, event: Event) -> Json:
    if verdict.decision == "allow":
        return {"decision": "allow"}
    # The agent reads `reason`, and the person `systemMessage`.
    if not verdict.blocked and is_gemini_attended(event.env):
        decision, reason = "ask", wording.for_person(verdict)
    else:
        decision, reason = "deny", wording.refusal(verdict)
    return {"decision": decision, "reason": reason, "systemMessage": reason}


def _place(call: Call, event: Event) -> Call:
    """The event's `cwd` is the session's folder, whatever folder the command asks for."""
    if event.text("tool_name") != "run_shell_command":
        return call
    folder = os.path.normpath(os.path.join(call.cwd, event.argument("dir_path", "")))
    return replace(call, cwd=folder, project_root=call.env.get("CLAUDE_PROJECT_DIR") or call.cwd)


def _many_files(event: Event) -> list[FileAccess]:
    globs = event.tool_input.get("include")
    if not isinstance(globs, list) or not all(isinstance(glob, str) for glob in globs):
        raise ShallError("the event has no list of paths in tool_input.include")
    return [access for path in named_by(globs) for access in accesses("read", path, event)]


GEMINI = Agent(
    name="gemini",
    title="Gemini CLI",
    events={
        "BeforeTool": Moment.BEFORE,
        "AfterTool": Moment.AFTER,
        "SessionStart": Moment.SESSION,
        "AfterAgent": Moment.SESSION,
        "SessionEnd": Moment.SESSION,
    },
    shell_tools=("run_shell_command",),
    file_tools={
        "read_file": one_file("read", "file_path"),
        "read_many_files": _many_files,
        "grep_search": search("dir_path", "include_pattern"),
        "write_file": one_file("write", "file_path"),
        "replace": one_file("edit", "file_path"),
    },
    writing_tools=("write_file", "replace"),
    answer=_answer,
    settings_file=".gemini/settings.json",
    moved_settings=("GEMINI_CLI_HOME", ".gemini/settings.json"),
    # It shows a hook's name while the hook runs, and else the whole command.
    hook_keys={"name": "shall", "timeout": 30_000},
    gate_keys={},
    limits=(
        "Gemini CLI prompts even when a hook allows. With `--approval-mode yolo`, only shall's asks remain.",
        "Gemini CLI cannot ask under -p. It is refused instead, and `shall approve ID` lets it through once.",
    ),
    place=_place,
    matcher="^({})$",
)
