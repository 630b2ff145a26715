"""What shall must know about an agent."""

import os
import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING

from shall.agents.footprint import Footprint
from shall.agents.settings_file import Json
from shall.agents.transcripts import Transcripts
from shall.core.calls import Action, Caller, Verdict
from shall.core.checks import Check
from shall.core.errors import ShallError

if TYPE_CHECKING:
    from shall.agents.hook_file import HookFile
    from shall.agents.sandboxing import Sandboxing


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
    sandboxed: bool = False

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


class Agent(ABC):
    name: str
    title: str
    # Its tools that run shell text, the usual one first.
    shell_tools: tuple[str, ...]
    footprint: Footprint
    sandboxing: "Sandboxing"
    transcripts: Transcripts = Transcripts()
    # What this agent cannot do, and what the user must still do once the hook is installed.
    limits: tuple[str, ...] = ()
    next_step = ""

    def recognises(self, event: Event) -> bool:
        """Whether the event has something that only this agent sends."""
        return False

    @abstractmethod
    def would_gate(self, event: Event) -> bool:
        """Whether this agent could have sent it before a tool runs."""

    @abstractmethod
    def moment_of(self, event: Event) -> Moment | None:
        """None for what is none of our business. It must not raise: a failure's answer depends on it."""

    @abstractmethod
    def caller_of(self, event: Event) -> Caller: ...

    @abstractmethod
    def action_of(self, event: Event) -> Action | None:
        """None for a call that does nothing which we could judge."""

    @abstractmethod
    def answer(self, verdict: Verdict, event: Event) -> Json | None:
        """At `Moment.BEFORE`. None is silence, which leaves the call to the agent's own rules."""

    def grant(self, event: Event) -> Json | None:
        """The yes at `Moment.PERMISSION`."""
        return None

    @abstractmethod
    def trial_event(self, command: str, cwd: str) -> Json:
        """What it would send before running a shell command."""

    @abstractmethod
    def hook_file(self, path: Path) -> "HookFile":
        """Reads the file that our hook goes in. Raises `ShallError` if it could not be kept intact."""

    def obstacles(
        self, hooked: Sequence["HookFile"], env: Mapping[str, str], project: Path | None
    ) -> Iterator[Check]:
        """Settings that keep it from running a registered hook, or that steer shall from inside a project."""
        return iter(())

    def hook_path(self, env: Mapping[str, str], project: Path | None = None) -> Path:
        """The user's own or, given a project, that project's."""
        folder = project / self.footprint.folder if project else self.footprint.user_folder(env)
        return folder / self.footprint.hook_file

    def is_present(self, env: Mapping[str, str]) -> bool:
        # Our own history may live there, so the mere folder proves nothing.
        files = self.footprint.user_folder(env).glob("*")
        used = any(not file.name.lstrip(".").startswith("shall") for file in files)
        return used or shutil.which(self.name, path=env.get("PATH", "")) is not None
