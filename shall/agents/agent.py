"""What shall must know about an agent. Each has a module that fills in one `Agent`."""

import os
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any

from shall.config.folders import home_of
from shall.core.calls import Call, FileAccess, Verdict
from shall.core.errors import ShallError

Json = dict[str, Any]


class Moment(Enum):
    # A tool is about to run.
    BEFORE = auto()
    # The agent is about to prompt for leave to run a command outside its own sandbox.
    PERMISSION = auto()
    # A tool ran, whatever its exit status.
    AFTER = auto()
    # A session started, paused or ended.
    SESSION = auto()


@dataclass(frozen=True)
class Event:
    """One payload, with the variables of the hook that received it."""

    fields: Json
    env: Mapping[str, str] = field(repr=False)

    def text(self, key: str) -> str | None:
        value = self.fields.get(key)
        return value if isinstance(value, str) and value else None

    @property
    def tool_input(self) -> Json:
        value = self.fields.get("tool_input")
        if not isinstance(value, dict):
            raise ShallError("the event has no tool_input object")
        return value

    def argument(self, key: str, default: str | None = None) -> str:
        value = self.tool_input.get(key)
        if value is None:
            value = default
        if not isinstance(value, str):
            raise ShallError(f"the event has no text in tool_input.{key}")
        return value

    @property
    def cwd(self) -> str:
        folder = os.path.join(self.env.get("PWD", ""), self.text("cwd") or "")
        if not os.path.isabs(folder):
            raise ShallError("the event names no working folder")
        return os.path.normpath(folder)


@dataclass(frozen=True)
class Agent:
    name: str
    title: str
    # Its events, by name.
    events: Mapping[str, Moment]
    # Tools whose `command` is shell text.
    shell_tools: tuple[str, ...]
    file_tools: Mapping[str, Callable[[Event], list[FileAccess]]]
    # The file tools whose end must be reported too, so that what they overwrote can be taken back.
    writing_tools: tuple[str, ...]
    # The answer at `Moment.BEFORE`. None is silence, which leaves the call to the agent's own rules.
    answer: Callable[[Verdict, Event], Json | None]
    # Its settings file, from the home folder or a project.
    settings_file: str
    # The variable that moves its folder, and the settings file from there.
    moved_settings: tuple[str, str]
    # Further keys of every hook entry, and of the entry that gates.
    hook_keys: Json
    gate_keys: Json
    # What this agent cannot do, and what the user must still do once the hook is installed.
    limits: tuple[str, ...]
    next_step: str = ""
    # Corrects the folders of a call where the event's `cwd` is not the whole story.
    place: Callable[[Call, Event], Call] = lambda call, event: call
    # How its matchers spell "exactly one of these tools".
    matcher: str = "{}"

    @property
    def gate_event(self) -> str:
        return next(name for name, moment in self.events.items() if moment is Moment.BEFORE)

    def user_settings(self, env: Mapping[str, str]) -> Path:
        variable, file = self.moved_settings
        if moved := env.get(variable):
            return Path(os.path.abspath(moved), file)
        return Path(home_of(env), self.settings_file)

    def is_present(self, env: Mapping[str, str]) -> bool:
        # Our own history lives in ~/.claude, so the mere folder proves nothing.
        files = self.user_settings(env).parent.glob("*")
        used = any(not file.name.lstrip(".").startswith("shall") for file in files)
        return used or shutil.which(self.name, path=env.get("PATH", "")) is not None
