"""Codex. It has no ask, and takes an ask or a plain allow for a failed hook."""

import os
import re
from dataclasses import replace

from shall.agents import wording
from shall.agents.agent import Agent, Event, Json, Moment
from shall.agents.claude import permission
from shall.agents.files import Action, accesses, one_file
from shall.config.folders import find_project, home_of
from shall.core.calls import Call, FileAccess, Verdict

GRANT = {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}}
_HEADER = re.compile(r"\*\*\* (Add File|Update File|Delete File|Move to):(.*)")
_PATCH_HEREDOC = re.compile(r"apply_patch +<< *(['\"])(\w+)\1", re.ASCII)


def is_patch_by_shell(event: Event) -> bool:
    """Models with no patch tool send `apply_patch <<'EOF'` to the shell. Only that, whole, counts."""
    first, *lines = event.argument("command", "").rstrip("\n").split("\n")
    heredoc = _PATCH_HEREDOC.fullmatch(first)
    return heredoc is not None and lines[-1:] == [heredoc[2]] and heredoc[2] not in lines[:-1]


def _place(call: Call, event: Event) -> Call:
    """The model picks `cwd`, so that must not pick the project. The hook starts in the session's folder.

    An event that is fed by hand has no transcript, and its hook may start anywhere.
    """
    session = event.env.get("PWD")
    if call.sandboxed or not session or not os.path.exists(call.transcript or ""):
        return call
    return replace(call, project_root=str(find_project(session, {"HOME": home_of(call.env)}) or session))


def _answer(verdict: Verdict, event: Event) -> Json | None:
    return None if verdict.decision == "allow" else permission("deny", wording.refusal(verdict))


def _patched_files(event: Event) -> list[FileAccess]:
    touched: list[tuple[Action, str]] = []
    for line in event.argument("command").split("\n"):
        # Codex trims a header's line, so an indented one counts.
        if header := _HEADER.match(line.strip()):
            if header[1] == "Move to" and touched:
                touched.append(("delete", touched[-1][1]))
            touched.append(("delete" if header[1] == "Delete File" else "write", header[2]))
    return [access for action, path in touched for access in accesses(action, path, event)]


CODEX = Agent(
    name="codex",
    title="Codex",
    events={
        "PreToolUse": Moment.BEFORE,
        "PermissionRequest": Moment.PERMISSION,
        "PostToolUse": Moment.AFTER,
        "SessionStart": Moment.SESSION,
        "Stop": Moment.SESSION,
    },
    shell_tools=("Bash",),
    file_tools={"apply_patch": _patched_files, "view_image": one_file("read", "path")},
    writing_tools=("apply_patch",),
    answer=_answer,
    settings_file=".codex/hooks.json",
    moved_settings=("CODEX_HOME", "hooks.json"),
    hook_keys={"timeout": 30},
    gate_keys={"onFailure": "block"},
    limits=(
        "Codex cannot ask. It is refused instead, and `shall approve ID` lets the command through once.",
        "Codex shows no hook the text that it types into a running process.",
    ),
    next_step="Codex skips hooks until you trust them: start `codex` and trust shall's when it asks.",
    place=_place,
)
