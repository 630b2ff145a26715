"""Qwen Code. Its own prompt comes before the hook that gates."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from shall.agents import tools, wording
from shall.agents.agent import Event, Moment
from shall.agents.footprint import Footprint
from shall.agents.hook_file import HookFile
from shall.agents.hooked import USUAL_EVENTS, HookedAgent, granted, permission
from shall.agents.qwen.sandbox import SANDBOXING
from shall.agents.sandboxing import read_table
from shall.agents.settings_file import Json, SettingsFile
from shall.agents.steering import steering_by_dotenv, switched_off
from shall.config.folders import find_project
from shall.core.calls import DiscardWorktree, Verdict
from shall.core.checks import Check

_SYSTEM_SETTINGS = (
    Path("/etc/qwen-code/settings.json"),
    Path("/Library/Application Support/QwenCode/settings.json"),
)


def _leaving_worktree(event: Event) -> DiscardWorktree | None:
    if not event.tool_input.get("discard_changes") or event.tool_input.get("action") == "keep":
        return None
    root = find_project(event.cwd, event.env) or event.cwd
    return DiscardWorktree(os.path.join(root, ".qwen/worktrees", event.argument("name")))


class Qwen(HookedAgent):
    name = "qwen"
    title = "Qwen Code"
    footprint = Footprint(
        folder=".qwen",
        variable="QWEN_HOME",
        hook_file="settings.json",
        linked="settings.json",
        settings=".qwen/settings.json .qwen/trustedFolders.json",
        internals=".qwen/extensions",
        secrets=".qwen/oauth_creds.json .qwen/mcp-oauth-tokens*.json",
        notes=".qwen/plans .qwen/memories .qwen/projects/*/memory",
    )
    sandboxing = SANDBOXING
    limits = ("Qwen Code runs no hooks with --bare or --safe-mode.",)
    events = USUAL_EVENTS | {"PermissionRequest": Moment.PERMISSION, "PostToolUseFailure": Moment.AFTER}
    tools = {
        "run_shell_command": tools.shell(folder="directory", background="is_background", dialect="bash"),
        "monitor": tools.process(folder="directory"),
        "read_file": tools.reads("file_path"),
        "grep_search": tools.searches("path", "glob"),
        "write_file": tools.writes("file_path"),
        "edit": tools.edits("file_path"),
        "notebook_edit": tools.edits("notebook_path"),
        "web_fetch": tools.fetches(),
        "web_search": tools.looks_up(),
        "exit_worktree": tools.Tool(_leaving_worktree),
    }

    def recognises(self, event: Event) -> bool:
        return {"timestamp", "permission_mode"} <= event.fields.keys()

    def answer(self, verdict: Verdict, event: Event) -> Json | None:
        if verdict.decision == "allow":
            return None
        return permission("deny" if verdict.blocked else "ask", wording.for_either(verdict))

    def grant(self, verdict: Verdict, event: Event) -> Json | None:
        """Skips its routine prompt for a command. The gate comes next, and shows its own if it must."""
        if verdict.silent or event.text("tool_name") != self.shell_tool:
            return None
        has_own_check = event.text("permission_mode") in ("auto", "plan")
        return None if has_own_check and not verdict.vouched else granted()

    def obstacles(
        self, hooked: Sequence[HookFile], env: Mapping[str, str], project: Path | None
    ) -> Iterator[Check]:
        paths = [self.hook_path(env), *(self.hook_paths(env, project) if project else ()), *_SYSTEM_SETTINGS]
        files = [SettingsFile(path, b"", read_table(path)) for path in paths]
        yield from switched_off(self.title, files, "disableAllHooks")
        for path in (project / ".qwen/.env", project / ".env") if project else ():
            yield from steering_by_dotenv(self.title, path)
