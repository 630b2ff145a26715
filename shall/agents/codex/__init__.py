"""Codex. It has no ask, and takes an ask or a plain allow for a failed hook."""

import os
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from shall.agents import wording
from shall.agents.agent import Event, Moment
from shall.agents.codex.patches import is_patch_by_shell, patched_files
from shall.agents.codex.sandbox import SANDBOXING
from shall.agents.files import one_file
from shall.agents.footprint import Footprint
from shall.agents.hook_file import HookFile, is_ours
from shall.agents.hooked import HookedAgent, permission
from shall.agents.json_hooks import entries
from shall.agents.settings_file import Json, SettingsFile, table_in
from shall.config.folders import find_project, home_of
from shall.config.load import read_file
from shall.core.calls import Action, Caller, Files, Verdict
from shall.core.checks import Check
from shall.core.errors import ShallError


class Codex(HookedAgent):
    name = "codex"
    title = "Codex"
    footprint = Footprint(
        folder=".codex",
        variable="CODEX_HOME",
        hook_file="hooks.json",
        linked="config.toml hooks.json",
        settings=".codex/config.toml .codex/hooks.json .codex/rules",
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
    shell_tools = ("Bash",)
    file_tools = {"apply_patch": patched_files, "view_image": one_file("read", "path")}
    writing_tools = ("apply_patch",)
    hook_keys = {"timeout": 30}
    gate_keys = {"onFailure": "block"}

    def recognises(self, event: Event) -> bool:
        return "turn_id" in event.fields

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
        if (
            event.text("tool_name")
            and self.moment_of(event) is not Moment.PERMISSION
            and is_patch_by_shell(event)
        ):
            return Files("apply_patch", tuple(patched_files(event)))
        return super().action_of(event)

    def answer(self, verdict: Verdict, event: Event) -> Json | None:
        return None if verdict.decision == "allow" else permission("deny", wording.refusal(verdict))

    def grant(self, event: Event) -> Json:
        return {
            "hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}
        }

    def obstacles(
        self, hooked: Sequence[HookFile], env: Mapping[str, str], project: Path | None
    ) -> Iterator[Check]:
        path = self.footprint.user_folder(env) / "config.toml"
        try:
            config = tomllib.loads(read_file(path).decode("utf-8-sig"))
        except ValueError as error:
            raise ShallError(f"{path} is not valid TOML: {error}") from None
        if table_in(config, "features").get("hooks") is False:
            yield Check(self.title, "fault", f"{path} sets features.hooks to false", "Remove that line.")
        states = table_in(table_in(config, "hooks"), "state")
        if not any(self._is_trusted(SettingsFile.read(file.path), states) for file in hooked):
            remedy = "Start `codex` and trust shall's hooks when it asks, or in /hooks."
            yield Check(self.title, "fault", "the hook is not trusted yet, so Codex skips it", remedy)

    def _is_trusted(self, file: SettingsFile, states: Json) -> bool:
        """Whether Codex has a record of trust. The hash in it is Codex's own, so a stale one passes."""
        for event, group, entry in entries(file.settings, is_ours):
            position = (
                f":pre_tool_use:{file.settings['hooks'][event].index(group)}:{group['hooks'].index(entry)}"
            )
            for key in states if event == self.gate_event else ():
                if os.path.realpath(key.removesuffix(position)) == os.path.realpath(file.path):
                    state = table_in(states, key)
                    return "trusted_hash" in state and state.get("enabled") is not False
        return False
