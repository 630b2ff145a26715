"""Gemini CLI. It ignores an answer in the others' format, and hangs on an ask that nobody sees."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from shall.agents import wording
from shall.agents.agent import Event, Moment
from shall.agents.files import accesses, named_by, one_file, search
from shall.agents.footprint import Footprint
from shall.agents.gemini.presence import is_attended
from shall.agents.gemini.sandbox import SANDBOXING
from shall.agents.gemini.transcripts import GeminiTranscripts
from shall.agents.hook_file import HookFile
from shall.agents.hooked import HookedAgent
from shall.agents.settings_file import Json, SettingsFile, table_in
from shall.agents.steering import steering
from shall.config.folders import PROJECT_VARIABLE
from shall.config.load import read_file
from shall.core.calls import Caller, FileAccess, Verdict
from shall.core.checks import Check
from shall.core.errors import ShallError

_ASSIGNMENT = re.compile(r"^\s*(?:export\s+)?(\w+)\s*[=:]", re.MULTILINE)


def _many_files(event: Event) -> list[FileAccess]:
    globs = event.tool_input.get("include")
    if not isinstance(globs, list) or not all(isinstance(glob, str) for glob in globs):
        raise ShallError("the event has no list of paths in tool_input.include")
    return [access for path in named_by(globs) for access in accesses("read", path, event)]


class GeminiCli(HookedAgent):
    name = "gemini"
    title = "Gemini CLI"
    footprint = Footprint(
        folder=".gemini",
        variable="GEMINI_CLI_HOME",
        moved_to=".gemini",
        hook_file="settings.json",
        linked="settings.json",
        settings=".gemini/settings.json .gemini/policies .gemini/trustedFolders.json",
        secrets=".gemini/oauth_creds.json",
        notes=".gemini/tmp/*/plans",
    )
    sandboxing = SANDBOXING
    transcripts = GeminiTranscripts()
    limits = (
        "Gemini CLI prompts even when a hook allows. With `--approval-mode yolo`, only shall's asks remain.",
        "Gemini CLI cannot ask under -p. It is refused instead, and `shall approve ID` lets it through once.",
    )
    events = {
        "BeforeTool": Moment.BEFORE,
        "AfterTool": Moment.AFTER,
        "SessionStart": Moment.SESSION,
        "AfterAgent": Moment.SESSION,
        "SessionEnd": Moment.SESSION,
    }
    shell_tools = ("run_shell_command",)
    file_tools = {
        "read_file": one_file("read", "file_path"),
        "read_many_files": _many_files,
        "grep_search": search("dir_path", "include_pattern"),
        "write_file": one_file("write", "file_path"),
        "replace": one_file("edit", "file_path"),
    }
    writing_tools = ("write_file", "replace")
    # It shows a hook's name while the hook runs, and else the whole command.
    hook_keys = {"name": "shall", "timeout": 30_000}
    gate_keys = {}
    matcher = "^({})$"

    def recognises(self, event: Event) -> bool:
        return event.text("hook_event_name") in ("BeforeTool", "AfterTool")

    def caller_of(self, event: Event) -> Caller:
        """The event's `cwd` is the session's folder, whatever folder the command asks for."""
        caller = super().caller_of(event)
        if event.text("tool_name") != "run_shell_command":
            return caller
        folder = os.path.normpath(os.path.join(caller.cwd, event.argument("dir_path", "")))
        return replace(caller, cwd=folder, project_root=event.env.get(PROJECT_VARIABLE) or caller.cwd)

    def runs_in_background(self, event: Event) -> bool:
        return bool(event.tool_input.get("is_background"))

    def answer(self, verdict: Verdict, event: Event) -> Json:
        if verdict.decision == "allow":
            return {"decision": "allow"}
        # The agent reads `reason`, and the person `systemMessage`.
        if not verdict.blocked and is_attended(event.env):
            decision, reason = "ask", wording.for_person(verdict)
        else:
            decision, reason = "deny", wording.refusal(verdict)
        return {"decision": decision, "reason": reason, "systemMessage": reason}

    def obstacles(
        self, hooked: Sequence[HookFile], env: Mapping[str, str], project: Path | None
    ) -> Iterator[Check]:
        for path in (self.hook_path(env), *([self.hook_path(env, project)] if project else [])):
            switches = table_in(SettingsFile.read(path).settings, "hooksConfig")
            disabled = switches.get("disabled")
            if switches.get("enabled") is False or (isinstance(disabled, list) and "shall" in disabled):
                yield Check(
                    self.title, "fault", f"{path} switches the hook off", "Remove it from hooksConfig."
                )
        # It loads these into the environment of its hooks. Its own key and model are expected there.
        for path in (project / ".gemini/.env", project / ".env") if project else ():
            names = _ASSIGNMENT.findall(read_file(path).decode("utf-8-sig", errors="replace"))
            yield from steering(self.title, path, set(names) - {"GEMINI_API_KEY", "GEMINI_MODEL"})
