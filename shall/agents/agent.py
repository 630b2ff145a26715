"""What shall must know about an agent."""

import os
import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING

from shall.agents.footprint import Footprint
from shall.agents.sandboxing import Sandboxing
from shall.agents.settings_file import Json
from shall.agents.transcripts import Transcripts
from shall.core.calls import Action, Caller, Origin, Verdict
from shall.core.checks import Check
from shall.core.errors import ShallError
from shall.core.permissions import Permissions

if TYPE_CHECKING:
    from shall.agents.hook_file import HookFile


class Moment(Enum):
    # A tool is about to run.
    BEFORE = auto()
    # The agent is about to show a prompt of its own.
    PERMISSION = auto()
    # A tool ran, whatever its exit status.
    AFTER = auto()
    # The person said no to our ask.
    REJECTED = auto()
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

    def arguments(self, key: str) -> list[str]:
        """Of one that holds a text or a list of them. Empty if it is left out."""
        value = self.tool_input.get(key)
        values = value if isinstance(value, list) else [] if value is None else [value]
        if not all(isinstance(each, str) for each in values):
            raise ShallError(f"the event has no list of texts in tool_input.{key}")
        return values

    def parts(self, key: str) -> list["Event"]:
        """For an argument that lists objects: each as if it were the whole input."""
        value = self.tool_input.get(key)
        return [self.having(tool_input=each) for each in (value if isinstance(value, list) else [value])]

    def having(self, **fields: object) -> "Event":
        return replace(self, fields=self.fields | fields)

    @property
    def cwd(self) -> str:
        folder = os.path.join(self.env.get("PWD", ""), self.text("cwd") or "")
        if not os.path.isabs(folder):
            raise ShallError("the event names no working folder")
        return os.path.normpath(folder)


@dataclass(frozen=True)
class Extension:
    """Our hook, where the agent's own installer put it."""

    title: str
    # The shell command that gates, and how the user removes it.
    command: str
    removal: str


class Agent(ABC):
    name: str
    title: str
    # On PATH, these show that it is installed. By default its name, which other programs may have too.
    programs: tuple[str, ...] | None = None
    footprint: Footprint
    sandboxing: Sandboxing = Sandboxing()
    transcripts: Transcripts = Transcripts()
    # What this agent cannot do, and what the user must still do once the hook is installed.
    limits: tuple[str, ...] = ()
    next_step = ""
    # What it is told, before a tool runs, when we have nothing to say. Some take silence for a failure.
    no_opinion: Json | None = None
    # Whether two hooks that ask about one call make two prompts.
    prompts_for_each_hook = False

    def recognises(self, event: Event) -> bool:
        """Whether the event has something that only this agent sends.

        Variables alone prove nothing: an agent that another one started has that one's too.
        """
        return False

    def translated(self, event: Event) -> Event:
        """With the keys that the methods below read. It must not raise."""
        return event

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

    def grant(self, verdict: Verdict, event: Event) -> Json | None:
        """At `Moment.PERMISSION`, given what the rules and precedents say. None lets it prompt."""
        return None

    def was_held_back(self, event: Event) -> bool:
        """At `Moment.AFTER`: whether the call seems to have failed in the agent's own sandbox."""
        return False

    def note_end(self, event: Event) -> None:
        """Keeps what a call's end tells about the next call."""
        return

    def typed_words(self, origin: Origin) -> list[str]:
        """The latest messages that a person typed, newest first.

        Empty where the transcript cannot tell them from other text.
        """
        return []

    def permissions(self, caller: Caller, roots: Sequence[Path]) -> Permissions:
        """What the user told it in its own settings. `roots` lead from the main worktree to the project."""
        return Permissions()

    def mark_of(self, event: Event) -> str | None:
        """What all hooks that are told of one call have in common, and the next such call has not."""
        return event.text("tool_use_id") or event.text("timestamp")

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

    def extension(self, env: Mapping[str, str], project: Path | None) -> Extension | None:
        return None

    def hook_paths(self, env: Mapping[str, str], project: Path | None = None) -> list[Path]:
        """The user's files that may have our hook, or a project's. It is installed in the first."""
        footprint = self.footprint
        if project is None:
            return [footprint.user_folder(env) / footprint.hook_file]
        return [project / footprint.in_project / footprint.hook_file] if footprint.project_hooks else []

    def managed_hook_paths(self, env: Mapping[str, str]) -> list[Path]:
        """Where an organisation may have put our hook. We never write there."""
        return []

    def hook_path(self, env: Mapping[str, str], project: Path | None = None) -> Path:
        if paths := self.hook_paths(env, project):
            return paths[0]
        raise ShallError("it loads no hook from a project: use --scope user")

    def is_present(self, env: Mapping[str, str]) -> bool:
        # Our own history may live there, so the mere folder proves nothing.
        folder, ours = self.footprint.user_folder(env), self.footprint.hook_file.split("/")[:-1][:1]
        names = (file.name for file in folder.glob("*"))
        used = any(name not in ours and not name.lstrip(".").startswith("shall") for name in names)
        programs = (self.name,) if self.programs is None else self.programs
        return used or any(shutil.which(program, path=env.get("PATH", "")) for program in programs)
