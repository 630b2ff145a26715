"""Codex. It has no ask, and takes an ask or a plain allow for a failed hook."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from shall.agents import tools
from shall.agents.agent import Event, Moment
from shall.agents.codex import typed
from shall.agents.codex.sandbox import SANDBOXING
from shall.agents.codex.trust import is_trusted
from shall.agents.footprint import Footprint
from shall.agents.hook_file import HookFile
from shall.agents.hooked import HookedAgent, granted
from shall.agents.json_hooks import JsonHooks
from shall.agents.patches import patched_files
from shall.agents.settings_file import Json, SettingsFile, table_in
from shall.agents.toml_hooks import toml_of
from shall.config.folders import find_project, home_of
from shall.config.load import read_file
from shall.core.calls import Action, Caller, Files, Origin, Verdict
from shall.core.checks import Check

# These need no trust.
MANAGED_HOOKS = Path("/etc/codex/hooks.json")
_PATCH_HEREDOC = re.compile(r"apply_patch +<< *(['\"])(\w+)\1", re.ASCII)
# The event has no exit status, so these are all that shows its sandbox at work.
_HELD_BACK = re.compile(
    r"read-only file system|operation not permitted|permission denied|could(?: not|n't) (?:resolve|connect)"
    r"|failure in name resolution|network is unreachable|error connecting to|no such host"
    r"|\bE(?:PERM|ROFS|NOTFOUND|AI_AGAIN|NETUNREACH)\b",
    re.IGNORECASE,
)


class Codex(HookedAgent):
    name = "codex"
    title = "Codex"
    footprint = Footprint(
        folder=".codex",
        variable="CODEX_HOME",
        hook_file="hooks.json",
        linked="config.toml hooks.json",
        settings=".codex/config.toml .codex/hooks.json .codex/rules",
        internals=".codex/sessions",
        secrets=".codex/auth.json",
        notes=".codex/memories",
    )
    sandboxing = SANDBOXING
    limits = (
        "Codex cannot ask. It is refused instead, and `shall approve ID` lets the command through once.",
        "Codex shows no hook the text that it types into a running process.",
    )
    next_step = "Codex skips hooks until you trust them: start `codex` and trust shall's when it asks."
    events = {
        "PreToolUse": Moment.BEFORE,
        "PermissionRequest": Moment.PERMISSION,
        "PostToolUse": Moment.AFTER,
        "SessionStart": Moment.SESSION,
        "Stop": Moment.SESSION,
    }
    tools = {
        "Bash": tools.shell(),
        "apply_patch": tools.patches("command"),
        "view_image": tools.reads("path"),
    }
    hook_keys = {"type": "command", "timeout": 30}
    gate_keys = {"onFailure": "block"}

    def matchers(self, event: str) -> list[str | None]:
        """MCP has hooks of its own, so that those which the user has trusted before stay as they are."""
        match self.events[event]:
            case Moment.SESSION:
                return [None]
            case Moment.PERMISSION:
                return [self.shell_tool]
            case moment:
                return ["|".join(self.tools_at(moment)), "mcp__.*"]

    def recognises(self, event: Event) -> bool:
        return "turn_id" in event.fields and "client_type" not in event.fields

    def caller_of(self, event: Event) -> Caller:
        """The model picks `cwd`, so that must not pick the project. The hook starts in the session's folder.

        An event that is fed by hand has no transcript, and its hook may start anywhere.
        """
        caller, session = super().caller_of(event), event.env.get("PWD")
        if caller.sandboxed or not session or not os.path.exists(caller.origin.transcript or ""):
            return caller
        return replace(
            caller, project_root=str(find_project(session, {"HOME": home_of(event.env)}) or session)
        )

    def action_of(self, event: Event) -> Action | None:
        # Leave to run outside its sandbox is for the shell text, whatever that holds.
        is_shell = event.text("tool_name") == self.shell_tool
        if (
            is_shell
            and self.moment_of(event) is not Moment.PERMISSION
            and _is_patch(event.argument("command"))
        ):
            return Files("apply_patch", tuple(patched_files(event.argument("command"), event)))
        return super().action_of(event)

    def grant(self, verdict: Verdict, event: Event) -> Json | None:
        """It asks for leave to run a command outside its sandbox."""
        is_shell = event.text("tool_name") == self.shell_tool
        return granted() if is_shell and verdict.decision == "allow" and verdict.vouched else None

    def was_held_back(self, event: Event) -> bool:
        return _HELD_BACK.search((event.text("tool_response") or "")[-4000:]) is not None

    def typed_words(self, origin: Origin) -> list[str]:
        return typed.typed_in(origin.transcript)

    def managed_hook_paths(self, env: Mapping[str, str]) -> list[Path]:
        return [MANAGED_HOOKS]

    def obstacles(
        self, hooked: Sequence[HookFile], env: Mapping[str, str], project: Path | None
    ) -> Iterator[Check]:
        path = self.footprint.user_folder(env) / "config.toml"
        config = toml_of(path, read_file(path))
        if table_in(config, "features").get("hooks") is False:
            yield Check(self.title, "fault", f"{path} sets features.hooks to false", "Remove that line.")
        if any(file.path == MANAGED_HOOKS for file in hooked):
            return
        states = table_in(table_in(config, "hooks"), "state")
        if not any(is_trusted(JsonHooks(self, SettingsFile.read(file.path)), states) for file in hooked):
            remedy = "Start `codex` and trust shall's hooks when it asks, or in /hooks."
            yield Check(
                self.title, "fault", "the hook is not trusted as it is now, so Codex skips it", remedy
            )


def _is_patch(command: str) -> bool:
    """Models with no patch tool send `apply_patch <<'EOF'` to the shell. Only that, whole, counts."""
    first, *lines = command.rstrip("\n").split("\n")
    heredoc = _PATCH_HEREDOC.fullmatch(first)
    return heredoc is not None and lines[-1:] == [heredoc[2]] and heredoc[2] not in lines[:-1]
