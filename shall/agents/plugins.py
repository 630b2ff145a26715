"""Agents that take a plugin in place of a command. Ours is a shim that relays each call to the hook."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

from shall.agents import wording
from shall.agents.agent import Event, Moment
from shall.agents.hook_file import FileEdit, Hook, HookFile, own_file
from shall.agents.hooked import HookedAgent
from shall.agents.settings_file import Json, text_of
from shall.config.load import read_file
from shall.core.calls import Verdict

_HOOK = re.compile(r'^((?:const )?HOOK = )("(?:[^"\\]|\\.)*")', re.MULTILINE)


class PluginAgent(HookedAgent):
    """A shim sends events in the usual keys, with `can_ask` if it can put a question to a person.

    The answer's `decision` is `deny`, `ask`, `pass`, or `allow` if the agent's own prompt may be skipped too.
    """

    events = {
        "PreToolUse": Moment.BEFORE,
        "PostToolUse": Moment.AFTER,
        "Rejected": Moment.REJECTED,
        "SessionStart": Moment.SESSION,
    }
    hook_keys = {}
    guarded = False
    no_opinion = {"decision": "pass"}
    # The parts of the shim, from this folder.
    sources: tuple[str, ...]
    # What else the plugin's folder needs, by name.
    manifests: Mapping[str, str] = {}

    def answer(self, verdict: Verdict, event: Event) -> Json | None:
        if verdict.decision == "allow":
            # The prompt may come from a rule of the user's, so a model's word does not skip it.
            return {"decision": "allow"} if verdict.vouched else None
        if event.fields.get("can_ask") is True and not verdict.blocked:
            return {"decision": "ask", "reason": wording.for_person(verdict)}
        return self.refusal(wording.refusal(verdict))

    def refusal(self, reason: str) -> Json:
        return {"decision": "deny", "reason": reason}

    def hook_file(self, path: Path) -> HookFile:
        return Shim(self, path, read_file(path))

    def listing(self, folder: Path, *, listed: bool) -> list[FileEdit]:
        """The changes to the settings in its folder, if it loads only the plugins that those name."""
        return []


@dataclass(frozen=True)
class Shim(HookFile):
    agent: PluginAgent
    file: Path
    content: bytes

    @property
    def path(self) -> Path:
        return self.file

    def hooks(self) -> list[Hook]:
        try:
            found = _HOOK.search(text_of(self.path, self.content))
            return [Hook(self.agent.gate_event, None, {"command": json.loads(found[2])})] if found else []
        except ValueError:
            return []

    def rewritten(self, unwanted: Callable[[str], bool], hooks: list[Hook]) -> FileEdit:
        along = [
            own_file(self.path.with_name(name), text if hooks else "")
            for name, text in self.agent.manifests.items()
        ]
        along += self.agent.listing(self.folder, listed=bool(hooks))
        untouched = not self.additions() and self.content == self._code(self.hooks())
        return FileEdit(self.path, self.content, self._code(hooks), not untouched, tuple(along))

    def _code(self, hooks: list[Hook]) -> bytes:
        if not hooks:
            return b""
        parts = (resources.files("shall.agents").joinpath(name).read_text() for name in self.agent.sources)
        return _HOOK.sub(lambda line: line[1] + json.dumps(hooks[0].command), "\n".join(parts), 1).encode()
