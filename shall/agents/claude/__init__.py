"""Claude Code."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from shall.agents import tools, wording
from shall.agents.agent import Event, Extension, Moment
from shall.agents.claude import plugin, settings, typed
from shall.agents.claude.footprint import FOOTPRINT
from shall.agents.claude.permissions import permissions_of
from shall.agents.claude.sandbox import ATTENDED, SANDBOXING
from shall.agents.claude.transcripts import ClaudeTranscripts
from shall.agents.hook_file import HookFile
from shall.agents.hooked import HookedAgent, permission
from shall.agents.settings_file import Json, table_in
from shall.agents.steering import steering, switched_off
from shall.core.calls import Caller, Dialect, DiscardWorktree, Origin, Shell, Verdict
from shall.core.checks import Check
from shall.core.permissions import Permissions

# Before a !`command` in a skill or a slash command, which is no tool call.
_SKILL = "PreSkillShellCommand"
_DIALECTS: dict[str, Dialect] = {"bash": "bash", "zsh": "zsh"}


def _command(event: Event) -> Shell | None:
    monitor = event.text("tool_name") == "Monitor"
    if monitor and event.tool_input.keys() & {"ws", "command"} == {"ws"}:
        return None  # It listens to a WebSocket and runs nothing.
    shells = (os.path.basename(event.env.get(name, "")) for name in ("CLAUDE_CODE_SHELL", "SHELL"))
    dialect = next(filter(None, map(_DIALECTS.get, shells)), None)
    return Shell(
        event.argument("command"), monitor or bool(event.tool_input.get("run_in_background")), dialect
    )


def _leaving_worktree(event: Event) -> DiscardWorktree | None:
    """Without `discard_changes`, the tool itself refuses to lose work."""
    discards = event.tool_input.get("discard_changes") and event.tool_input.get("action") != "keep"
    return DiscardWorktree(event.cwd) if discards else None


class Claude(HookedAgent):
    name = "claude"
    title = "Claude Code"
    footprint = FOOTPRINT
    sandboxing = SANDBOXING
    transcripts = ClaudeTranscripts()
    limits = ("Claude Code runs no hooks with --bare, nor for commands that you type after `!`.",)
    events = {
        "PreToolUse": Moment.BEFORE,
        _SKILL: Moment.BEFORE,
        "PostToolUse": Moment.AFTER,
        "PostToolUseFailure": Moment.AFTER,
        "SessionStart": Moment.SESSION,
        "Stop": Moment.SESSION,
        "SessionEnd": Moment.SESSION,
    }
    tools = {
        "Bash": tools.Tool(_command),
        "Monitor": tools.Tool(_command),
        "PowerShell": tools.powershell(),
        "Read": tools.reads("file_path"),
        "Write": tools.writes("file_path"),
        "Edit": tools.edits("file_path"),
        "MultiEdit": tools.edits("file_path"),
        "NotebookEdit": tools.edits("notebook_path"),
        "Grep": tools.searches("path", "glob"),
        "WebFetch": tools.fetches(),
        "WebSearch": tools.looks_up(),
        "ExitWorktree": tools.Tool(_leaving_worktree),
    }
    hook_keys = {"type": "command", "timeout": 30}
    gate_keys = {"onFailure": "block"}

    def matchers(self, event: str) -> list[str | None]:
        """A plain list of names matches exactly. With a pattern in it, `Read` would match within a name."""
        moment = self.events[event]
        return (
            [None]
            if moment is Moment.SESSION or event == _SKILL
            else ["|".join(self.tools_at(moment)), "mcp__.*"]
        )

    def caller_of(self, event: Event) -> Caller:
        caller = super().caller_of(event)
        return replace(caller, origin=replace(caller.origin, mode=event.text("permission_mode")))

    def permissions(self, caller: Caller, roots: Sequence[Path]) -> Permissions:
        return permissions_of(caller, roots)

    def answer(self, verdict: Verdict, event: Event) -> Json | None:
        if event.text("hook_event_name") == _SKILL:
            # Nobody is asked here, and an allow adds nothing.
            return (
                None if verdict.decision == "allow" else permission("deny", wording.refusal(verdict), _SKILL)
            )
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

    def hook_paths(self, env: Mapping[str, str], project: Path | None = None) -> list[Path]:
        return list(settings.of_project(project)) if project else super().hook_paths(env)

    def managed_hook_paths(self, env: Mapping[str, str]) -> list[Path]:
        return settings.managed_paths(env)

    def extension(self, env: Mapping[str, str], project: Path | None) -> Extension | None:
        return plugin.installed(env, project)

    def typed_words(self, origin: Origin) -> list[str]:
        return typed.typed_in(origin.transcript)

    def obstacles(
        self, hooked: Sequence[HookFile], env: Mapping[str, str], project: Path | None
    ) -> Iterator[Check]:
        files, managed = settings.layers(env, project), settings.managed(env)
        if any(file.path in self.managed_hook_paths(env) for file in hooked):
            yield from switched_off(self.title, managed, "disableAllHooks")
        else:
            yield from switched_off(self.title, [*files, *managed], "disableAllHooks")
            yield from switched_off(self.title, managed, "allowManagedHooksOnly")
        for file in files[1:]:
            yield from steering(self.title, file.path, table_in(file.settings, "env"))


def _has_own_check(event: Event) -> bool:
    """Whether an allow would skip more than a routine prompt."""
    leaves_sandbox = bool(event.tool_input.get("dangerouslyDisableSandbox"))
    return leaves_sandbox or event.text("permission_mode") in ("auto", "plan")
