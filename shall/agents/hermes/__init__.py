"""Hermes. In yolo mode it runs what a plugin wants asked about, and it skips a command hook unless trusted.

The shim speaks the format of its command hooks, so `shall hook` can serve as one of those too.
"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from shall.agents import tools, wording
from shall.agents.agent import Event, Moment
from shall.agents.files import accesses
from shall.agents.footprint import Footprint
from shall.agents.hermes import config
from shall.agents.hermes.sandbox import SANDBOXING
from shall.agents.hook_file import FileEdit, HookFile
from shall.agents.hooked import moved
from shall.agents.patches import patched_files
from shall.agents.plugins import PluginAgent
from shall.agents.settings_file import Json, table_in
from shall.agents.steering import switched_off_by
from shall.core.calls import Caller, FileAccess, Verdict
from shall.core.checks import Check


def _patched(event: Event) -> list[FileAccess]:
    if event.tool_input.get("mode") == "patch":
        return patched_files(event.argument("patch"), event)
    return accesses("edit", event.argument("path"), event)


class Hermes(PluginAgent):
    name = "hermes"
    title = "Hermes"
    # A JavaScript engine has the shorter name too.
    programs = ("hermes-agent",)
    footprint = Footprint(
        folder=".hermes",
        variable="HERMES_HOME",
        hook_file="plugins/shall/__init__.py",
        project_hooks=False,
        linked="plugins plugins/shall/__init__.py config.yaml",
        settings=".hermes/plugins .hermes/config.yaml .hermes/hooks .hermes/shell-hooks-allowlist.json "
        ".hermes/profiles/*/plugins .hermes/profiles/*/config.yaml",
        secrets=".hermes/.env .hermes/auth.json .hermes/.anthropic_oauth.json .hermes/mcp-tokens "
        ".hermes/profiles/*/auth.json",
        notes=".hermes/memories .hermes/plans",
    )
    sandboxing = SANDBOXING
    limits = (
        wording.cannot_ask(title),
        "Hermes loads no plugins with --safe-mode.",
        "Each Hermes profile needs the hook: install again with HERMES_HOME set to its folder.",
    )
    sources = ("hermes/plugin.py.in",)
    manifests = {"plugin.yaml": "name: shall\nversion: 1.0.0\ndescription: shall's approval gate\n"}
    events = {"pre_tool_call": Moment.BEFORE, "post_tool_call": Moment.AFTER}
    no_opinion = {"action": "pass"}
    tools = {
        "terminal": tools.shell(folder="workdir", background="background", dialect="bash"),
        "execute_code": tools.python("code"),
        "process": tools.typing("data"),
        "read_file": tools.reads("path"),
        "search_files": tools.searches("path", "file_glob"),
        "write_file": tools.writes("path"),
        "patch": tools.on_files(_patched),
        "web_extract": tools.fetches("urls"),
        "browser_navigate": tools.fetches(),
        "web_search": tools.looks_up(),
    }

    def translated(self, event: Event) -> Event:
        """`cwd` is where it started, and `terminal` where a `cd` has taken its tools since."""
        id, start = table_in(event.fields, "extra").get("tool_call_id"), event.fields.get("cwd")
        return event.having(tool_use_id=id, start=start, cwd=event.text("terminal") or start)

    def caller_of(self, event: Event) -> Caller:
        start = super().caller_of(event.having(cwd=event.text("start"), tool_name=None))
        caller = super().caller_of(event)
        return caller if caller.cwd == start.cwd else moved(start, caller.cwd)

    def moment_of(self, event: Event) -> Moment | None:
        return (
            None if table_in(event.fields, "extra").get("status") == "blocked" else super().moment_of(event)
        )

    def answer(self, verdict: Verdict, event: Event) -> Json | None:
        return (
            None if verdict.decision == "allow" else {"action": "block", "message": wording.refusal(verdict)}
        )

    def listing(self, folder: Path, *, listed: bool) -> list[FileEdit]:
        return [config.enabling(folder / "config.yaml", enabled=listed)]

    def obstacles(
        self, hooked: Sequence[HookFile], env: Mapping[str, str], project: Path | None
    ) -> Iterator[Check]:
        yield from switched_off_by(self.title, env, "HERMES_SAFE_MODE")
        path = self.footprint.user_folder(env) / "config.yaml"
        if "shall" in config.plugins_in(path, "disabled") or "shall" not in config.plugins_in(
            path, "enabled"
        ):
            yield Check(
                self.title,
                "fault",
                f"{path} does not enable the plugin",
                "Run `hermes plugins enable shall`.",
            )
