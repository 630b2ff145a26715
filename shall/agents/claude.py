"""Claude Code."""

from shall.agents import wording
from shall.agents.agent import Agent, Event, Json, Moment
from shall.agents.files import one_file, search
from shall.core.calls import Verdict


def permission(decision: str, reason: str) -> Json:
    """Codex takes this format too, and counts any further key as a failure of the hook."""
    answer = {"hookEventName": "PreToolUse", "permissionDecision": decision}
    return {"hookSpecificOutput": answer | {"permissionDecisionReason": reason}}


def _answer(verdict: Verdict, event: Event) -> Json | None:
    if verdict.decision == "allow":
        if _has_own_check(event) and not verdict.vouched:
            return None
        return permission("allow", wording.for_person(verdict))
    if verdict.blocked:
        return permission("deny", wording.for_agent(verdict))
    # Still an ask when unattended: a program that hosts the session may answer it. If none does, the
    # call is refused and the agent reads the reason.
    unattended = event.env.get("CLAUDE_CODE_SESSION_ATTENDED") == "0"
    return permission("ask", wording.for_agent(verdict) if unattended else wording.for_person(verdict))


def _has_own_check(event: Event) -> bool:
    """Whether an allow would skip more than a routine prompt."""
    leaves_sandbox = bool(event.tool_input.get("dangerouslyDisableSandbox"))
    return leaves_sandbox or event.text("permission_mode") in ("auto", "plan")


CLAUDE = Agent(
    name="claude",
    title="Claude Code",
    events={
        "PreToolUse": Moment.BEFORE,
        "PostToolUse": Moment.AFTER,
        "PostToolUseFailure": Moment.AFTER,
        "SessionStart": Moment.SESSION,
        "Stop": Moment.SESSION,
        "SessionEnd": Moment.SESSION,
    },
    shell_tools=("Bash", "Monitor"),
    file_tools={
        "Read": one_file("read", "file_path"),
        "Write": one_file("write", "file_path"),
        "Edit": one_file("edit", "file_path"),
        "MultiEdit": one_file("edit", "file_path"),
        "NotebookEdit": one_file("edit", "notebook_path"),
        "Grep": search("path", "glob"),
    },
    writing_tools=("Write", "Edit", "MultiEdit", "NotebookEdit"),
    answer=_answer,
    settings_file=".claude/settings.json",
    moved_settings=("CLAUDE_CONFIG_DIR", "settings.json"),
    hook_keys={"timeout": 30},
    gate_keys={"onFailure": "block"},
    limits=("Claude Code runs no hooks with --bare, nor for commands that you type after `!`.",),
)
