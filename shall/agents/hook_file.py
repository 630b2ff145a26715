"""The file in which an agent's hook is registered, whatever its format."""

import contextlib
import itertools
import json
import re
import shlex
import stat
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from shall.agents.agent import Event, Moment
from shall.agents.hook_line import Additions, is_nushell, is_ours
from shall.agents.settings_file import Json
from shall.config import replace_file
from shall.config.load import read_file
from shall.core.calls import unchecked
from shall.core.errors import ShallError

if TYPE_CHECKING:
    from shall.agents.hooked import HookedAgent

# With one of these in its entry, a hook stops nothing, or not every call.
_DISARMING_KEYS = ("async", "asyncRewake", "if", "once")


@dataclass(frozen=True)
class FileEdit:
    path: Path
    # Empty if there is no file, or is to be none.
    before: bytes
    after: bytes
    # Whether anything in `before` may be the user's.
    precious: bool = True
    # Further files that the agent needs in order to load this one.
    along: tuple["FileEdit", ...] = ()

    @property
    def changes(self) -> list["FileEdit"]:
        return [edit for edit in (self, *self.along) if edit.before != edit.after]

    def save(self) -> list[Path]:
        """Returns the backups."""
        backups = []
        for edit in self.changes:
            try:
                backups += [edit._back_up()] if edit.before and edit.precious else []
                edit._write()
            except OSError as error:
                raise ShallError(f"cannot write {edit.path}: {error.strerror}") from error
        return backups

    def _write(self) -> None:
        if self.after:
            mode = stat.S_IMODE(self.path.stat().st_mode) if self.path.exists() else 0o600
            replace_file(self.path, self.after, mode)
            return
        self.path.unlink()
        # A plugin's own folders go with its last file.
        with contextlib.suppress(OSError):
            for folder in itertools.takewhile(lambda up: "shall" in up.parts[-2:], self.path.parents):
                folder.rmdir()

    def _back_up(self) -> Path:
        """Never over an earlier backup that differs."""
        names = (self.path.with_name(f"{self.path.name}.shall-{n}.bak") for n in itertools.count(1))
        backup = next(b for b in names if not b.is_symlink() and read_file(b) in (b"", self.before))
        replace_file(backup, self.before)
        return backup


def own_file(path: Path, content: str) -> FileEdit:
    """For a file that holds nothing of the user's, such as a plugin's manifest."""
    return FileEdit(path, read_file(path), content.encode(), precious=False)


@dataclass(frozen=True)
class Hook:
    event: str
    matcher: str | None
    # Its command and its options.
    entry: Json

    @property
    def command(self) -> str:
        return str(self.entry["command"])

    def sees(self, event: str, tool: str) -> bool:
        if self.event != event or any(map(self.entry.get, _DISARMING_KEYS)):
            return False
        try:
            return self.matcher in (None, "", "*") or re.search(str(self.matcher), tool) is not None
        except re.error:
            return False


class HookFile(ABC):
    agent: "HookedAgent"

    @property
    @abstractmethod
    def path(self) -> Path: ...

    @property
    def folder(self) -> Path:
        """The agent's own, which holds this file."""
        return Path(str(self.path).removesuffix(self.agent.footprint.hook_file))

    @abstractmethod
    def hooks(self) -> list[Hook]:
        """All of them, whoever's they are."""

    @abstractmethod
    def rewritten(self, unwanted: Callable[[str], bool], hooks: list[Hook]) -> FileEdit:
        """With `hooks` in place of those whose command is unwanted."""

    def installing(self, command: str, *, replace_nushell: bool = False) -> FileEdit | None:
        """None if there is nothing to change."""

        def unwanted(line: str) -> bool:
            return is_ours(line) or (replace_nushell and is_nushell(line))

        edit = self.rewritten(unwanted, list(self._wanted(command)))
        return edit if edit.changes else None

    def uninstalling(self) -> FileEdit:
        return self.rewritten(is_ours, [])

    def is_current(self, command: str) -> bool:
        return self.has_ours and self.installing(command) is None

    def ours(self) -> list[Hook]:
        return [hook for hook in self.hooks() if is_ours(hook.command)]

    @property
    def has_ours(self) -> bool:
        return bool(self.ours())

    @property
    def has_nushell(self) -> bool:
        return any(is_nushell(hook.command) for hook in self.hooks())

    def gate_command(self) -> str | None:
        """The shell command of ours that the agent runs before a shell command of its own."""
        gates = (hook for hook in self.ours() if hook.sees(self.agent.gate_event, self.agent.shell_tool))
        return next((hook.command for hook in gates), None)

    def additions(self) -> list[Additions]:
        return list(filter(None, dict.fromkeys(Additions.to(hook.command) for hook in self.ours())))

    def unseen(self) -> list[str]:
        """The events and tools that this release gates and these hooks are never told of."""
        agent, ours = self.agent, self.ours()
        missing: list[str] = []
        for event in (event for event, moment in agent.events.items() if moment is Moment.BEFORE):
            wanted = [Hook(event, matcher, {}) for matcher in agent.matchers(event)]
            tools = {tool: tool for tool in agent.tools} | {"MCP tools": "mcp__server__tool"}
            lost = [
                title
                for title, tool in tools.items()
                if any(hook.sees(event, tool) for hook in wanted)
                and not any(h.sees(event, tool) for h in ours)
            ]
            missing += lost if any(hook.event == event for hook in ours) else [event]
        return list(dict.fromkeys(missing))

    def _wanted(self, command: str) -> Iterator[Hook]:
        """Each keeps what the user added to the hook that it replaces. A new one follows the gate's line."""
        agent, earlier = self.agent, {hook.event: hook for hook in reversed(self.ours())}
        for event, moment in agent.events.items():
            model = earlier.get(event) or earlier.get(agent.gate_event)
            line = Additions.to(model.command).around(command) if model else command
            options = {**agent.hook_keys, **(agent.gate_keys if moment is Moment.BEFORE else {})}
            entry = options | {"command": line + _guard(agent, event)}
            entry |= _users_options(earlier[event].entry, entry) if event in earlier else {}
            yield from (Hook(event, matcher, entry) for matcher in agent.matchers(event))


def _guard(agent: "HookedAgent", event: str) -> str:
    """An agent takes a hook that cannot start for one with no objection, so the shell objects for it."""
    if not agent.guarded:
        return ""
    if agent.events[event] is not Moment.BEFORE:
        # Here a failing hook would disturb the agent or keep it from stopping.
        return " 2>/dev/null || true"
    verdict = unchecked("the hook did not start or was killed; if shall has moved, install it again")
    answer = agent.answer(verdict, Event({"hook_event_name": event}, {}))
    # Its `echo` may read backslashes, so the answer has none.
    return " || echo " + shlex.quote(json.dumps(answer).replace("\\n", " "))


def _users_options(earlier: Json, ours: Json) -> Json:
    kept = {key: value for key, value in earlier.items() if key not in (*ours, *_DISARMING_KEYS)}
    match earlier.get("timeout"), ours.get("timeout"):
        case int(theirs) | float(theirs), int(least) if theirs > least:
            kept["timeout"] = theirs
    return kept
