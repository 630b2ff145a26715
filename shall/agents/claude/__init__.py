"""Claude Code."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from shall.agents import wording
from shall.agents.agent import Event, Moment
from shall.agents.claude.footprint import FOOTPRINT, SHELL_TOOLS
from shall.agents.claude.sandbox import ATTENDED, SANDBOXING
from shall.agents.claude.transcripts import ClaudeTranscripts
from shall.agents.files import one_file, search
from shall.agents.hook_file import HookFile
from shall.agents.hooked import HookedAgent, permission
from shall.agents.settings_file import Json, SettingsFile, table_in
from shall.agents.steering import steering
from shall.core.calls import Action, Verdict
from shall.core.checks import Check

MANAGED_SETTINGS = (
    Path("/etc/claude-code/managed-settings.json"),
    Path("/Library/Application Support/ClaudeCode/managed-settings.json"),
)


class Claude(HookedAgent):
    name = "claude"
    title = "Claude Code"
    footprint = FOOTPRINT
    sandboxing = SANDBOXING
    transcripts = ClaudeTranscripts()
    limits = ("Claude Code runs no hooks with --bare, nor for commands that you type after `!`.",)
    events = {
        "PreToolUse": Moment.BEFORE,
        "PostToolUse": Moment.AFTER,
        "PostToolUseFailure": Moment.AFTER,
        "SessionStart": Moment.SESSION,
        "Stop": Moment.SESSION,
        "SessionEnd": Moment.SESSION,
    }
    shell_tools = SHELL_TOOLS
    file_tools = {
        "Read": one_file("read", "file_path"),
        "Write": one_file("write", "file_path"),
        "Edit": one_file("edit", "file_path"),
        "MultiEdit": one_file("edit", "file_path"),
        "NotebookEdit": one_file("edit", "notebook_path"),
        "Grep": search("path", "glob"),
    }
    writing_tools = ("Write", "Edit", "MultiEdit", "NotebookEdit")
    hook_keys = {"timeout": 30}
    gate_keys = {"onFailure": "block"}

    def action_of(self, event: Event) -> Action | None:
        if event.text("tool_name") == "Monitor" and event.tool_input.keys() & {"ws", "command"} == {"ws"}:
            return None  # It listens to a WebSocket and runs nothing.
        return super().action_of(event)

    def runs_in_background(self, event: Event) -> bool:
        return event.text("tool_name") == "Monitor" or bool(event.tool_input.get("run_in_background"))

    def answer(self, verdict: Verdict, event: Event) -> Json | None:
        if verdict.decision == "allow":
            if _has_own_check(event) and not verdict.vouched:
                return None
            return permission("allow", wording.for_person(verdict))
        if verdict.blocked:
            return permission("deny", wording.for_agent(verdict))
        # Still an ask when unattended: a program that hosts the session may answer it. If none does, the
        # call is refused and the agent reads the reason.
        unattended = event.env.get(ATTENDED) == "0"
        return permission("ask", wording.for_agent(verdict) if unattended else wording.for_person(verdict))

    def obstacles(
        self, hooked: Sequence[HookFile], env: Mapping[str, str], project: Path | None
    ) -> Iterator[Check]:
        of_project = (
            [self.hook_path(env, project), project / ".claude/settings.local.json"] if project else []
        )
        files = [SettingsFile.read(path) for path in (self.hook_path(env), *of_project, *MANAGED_SETTINGS)]
        for key in ("disableAllHooks", "allowManagedHooksOnly"):
            # Of the files that have the key, the last decides.
            last = next((file for file in reversed(files) if key in file.settings), None)
            if last and last.settings[key] is True:
                yield Check(self.title, "fault", f"{last.path} sets {key}, so nothing is gated", "Remove it.")
        for file in files:
            if file.path in of_project:
                yield from steering(self.title, file.path, table_in(file.settings, "env"))


def _has_own_check(event: Event) -> bool:
    """Whether an allow would skip more than a routine prompt."""
    leaves_sandbox = bool(event.tool_input.get("dangerouslyDisableSandbox"))
    return leaves_sandbox or event.text("permission_mode") in ("auto", "plan")
