"""Gemini CLI. It ignores an answer in the others' format, and hangs on an ask that nobody sees."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from shall.agents import tools, wording
from shall.agents.agent import Event, Moment
from shall.agents.files import accesses, named_by
from shall.agents.footprint import Footprint
from shall.agents.gemini.presence import is_attended
from shall.agents.gemini.sandbox import SANDBOXING
from shall.agents.gemini.transcripts import GeminiTranscripts
from shall.agents.hook_file import HookFile
from shall.agents.hooked import HookedAgent
from shall.agents.settings_file import Json, SettingsFile, table_in
from shall.agents.steering import steering_by_dotenv
from shall.core.calls import FileAccess, Verdict, Web
from shall.core.checks import Check
from shall.core.errors import ShallError


def _many_files(event: Event) -> list[FileAccess]:
    if not (globs := event.arguments("include")):
        raise ShallError("the event has no list of paths in tool_input.include")
    return [access for path in named_by(globs) for access in accesses("read", path, event)]


def _fetch(event: Event) -> Web:
    """The addresses stand anywhere in a prompt, which goes to Google whole."""
    prompt = event.argument("prompt", "")
    return Web("web_fetch", (*event.arguments("url"), *re.findall(r"https?://\S+", prompt)), prompt)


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
    tools = {
        "run_shell_command": tools.shell(folder="dir_path", background="is_background", dialect="bash"),
        "read_file": tools.reads("file_path"),
        "read_many_files": tools.on_files(_many_files, changes=False),
        "grep_search": tools.searches("dir_path", "include_pattern"),
        "write_file": tools.writes("file_path"),
        "replace": tools.edits("file_path"),
        "web_fetch": tools.Tool(_fetch, changes=False),
        "google_web_search": tools.looks_up(),
    }
    mcp_name = re.compile(r"mcp_(.+?)_(.+)")
    # It shows a hook's name while the hook runs, and else the whole command.
    hook_keys = {"type": "command", "name": "shall", "timeout": 30_000}

    def matchers(self, event: str) -> list[str | None]:
        moment = self.events[event]
        return [None if moment is Moment.SESSION else f"^({'|'.join(self.tools_at(moment))}|mcp_.*)$"]

    def recognises(self, event: Event) -> bool:
        return event.text("hook_event_name") in ("BeforeTool", "AfterTool")

    def mcp_of(self, event: Event) -> tuple[str, str] | None:
        match event.fields.get("mcp_context"):
            case {"server_name": str(server), "tool_name": str(tool)}:
                return server, tool
        return super().mcp_of(event)

    def answer(self, verdict: Verdict, event: Event) -> Json:
        if verdict.decision == "allow":
            return {"decision": "allow"}
        # The agent reads `reason`, and the person `systemMessage`.
        if not verdict.blocked and is_attended(event.env):
            decision, reason = "ask", wording.for_person(verdict)
        else:
            decision, reason = "deny", wording.refusal(verdict)
        return {"decision": decision, "reason": reason, "systemMessage": reason}

    def managed_hook_paths(self, env: Mapping[str, str]) -> list[Path]:
        return [Path(env.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or "/etc/gemini-cli/settings.json")]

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
            yield from steering_by_dotenv(self.title, path, expected=("GEMINI_API_KEY", "GEMINI_MODEL"))
