"""Factory's Droid. It takes an ask, and then runs the command if nobody is there."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from shall.agents import tools, wording
from shall.agents.agent import Event
from shall.agents.droid.sandbox import SANDBOXING
from shall.agents.footprint import Footprint
from shall.agents.hook_file import HookFile
from shall.agents.hooked import HookedAgent, permission
from shall.agents.json_hooks import JsonHooks
from shall.agents.sandboxing import read_table
from shall.agents.settings_file import Json, SettingsFile, table_in
from shall.config.load import read_file
from shall.core.calls import Verdict
from shall.core.checks import Check

# Of these it reads the hooks in the first that exists, and no others.
_HOOK_FILES = ("hooks.json", "hooks/hooks.json", "settings.json")


class Droid(HookedAgent):
    name = "droid"
    title = "Droid"
    footprint = Footprint(
        folder=".factory",
        variable="FACTORY_HOME_OVERRIDE",
        moved_to=".factory",
        hook_file="settings.json",
        linked="settings.json hooks.json",
        settings=".factory/settings.json .factory/settings.local.json .factory/hooks.json .factory/hooks "
        ".factory/mcp.json .factory/config.json",
        internals=".factory/plugins .factory/cache/org-managed-settings.json",
        secrets=".factory/auth.* .factory/config.json .factory/mcp-oauth*",
        notes=".factory/specs",
    )
    sandboxing = SANDBOXING
    limits = (wording.cannot_ask(title),)
    tools = {
        "Execute": tools.shell(background="fireAndForget"),
        "Read": tools.reads("file_path"),
        "Grep": tools.searches("path", "glob_pattern"),
        "Create": tools.writes("file_path"),
        "Edit": tools.edits("file_path"),
        "MultiEdit": tools.edits("file_path"),
        "ApplyPatch": tools.patches("input"),
        "FetchUrl": tools.fetches(),
        "WebSearch": tools.looks_up(),
    }
    mcp_name = re.compile(r"(.+?)___(.+)")

    def recognises(self, event: Event) -> bool:
        return event.text("tool_name") == "Execute" or "/.factory/sessions/" in (
            event.text("transcript_path") or ""
        )

    def answer(self, verdict: Verdict, event: Event) -> Json | None:
        """An allow passes over the level of autonomy that the user chose."""
        if verdict.decision == "allow" and verdict.vouched:
            return permission("allow", wording.for_person(verdict))
        return super().answer(verdict, event)

    def hook_paths(self, env: Mapping[str, str], project: Path | None = None) -> list[Path]:
        folder = super().hook_paths(env, project)[0].parent
        found = [folder / name for name in _HOOK_FILES if os.path.lexists(folder / name)]
        return found or [folder / "settings.json"]

    def hook_file(self, path: Path) -> HookFile:
        return JsonHooks(self, SettingsFile.read(path), wrapped=path.name != "hooks.json")

    def obstacles(
        self, hooked: Sequence[HookFile], env: Mapping[str, str], project: Path | None
    ) -> Iterator[Check]:
        active = [self.hook_path(env), *([self.hook_path(env, project)] if project else [])]
        if not any(file.path in active for file in hooked):
            detail = f"another file of hooks takes the place of {hooked[0].path}, so nothing is gated"
            yield Check(self.title, "fault", detail, "Run `shall install --agent droid`.")
        for path in active:
            if True in (
                table.get("hooksDisabled")
                for table in (read_table(path), table_in(read_table(path), "hooks"))
            ):
                yield Check(
                    self.title, "fault", f"{path} sets hooksDisabled, so nothing is gated", "Remove it."
                )
        managed = self.footprint.user_folder(env) / "cache/org-managed-settings.json"
        if re.search(rb'"allowManagedHooksOnly"\s*:\s*true', read_file(managed)):
            detail = f"{managed} sets allowManagedHooksOnly, so nothing is gated"
            yield Check(self.title, "fault", detail, "Ask your administrator to register the hook.")
