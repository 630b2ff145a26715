"""What the gate is asked, and what it answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Decision = Literal["allow", "ask", "deny"]
LevelName = Literal["allow", "judge", "ask", "deny"]
Decider = Literal["rules", "precedent", "gemini", "ollama", "openai", "nobody"]


@dataclass(frozen=True)
class Call:
    """One tool call of an agent."""

    command: str
    cwd: str
    # The caller's variables. The resident process serves many callers, so `os.environ` is never used.
    env: Mapping[str, str] = field(repr=False)
    project_root: str | None = None
    id: str | None = None
    agent: str | None = None
    session: str | None = None
    transcript: str | None = None
    subagent: str | None = None
    # Made inside `shall run`: what the sandbox confines may pass, and nothing is learned.
    sandboxed: bool = False
    # The agent runs it in the background, so the report of its end comes before its work is done.
    background: bool = False
    # From `--preset`, in place of the configured one.
    preset: str | None = None


@dataclass(frozen=True)
class FileAccess:
    """A path that one of the agent's file tools is about to use."""

    # An edit changes part of a file, and a write replaces all of it.
    action: Literal["read", "edit", "write", "delete"]
    path: str


@dataclass(frozen=True)
class Verdict:
    """The gate's answer. The first six fields are public; the rest serve the agents' adapters."""

    command: str
    decision: Decision
    level: LevelName
    by: Decider
    reason: str
    capabilities: tuple[str, ...] = ()
    # The history record, which `shall why` and `shall approve` take.
    id: str | None = None
    # What the agent can do instead, for when no person is there to answer.
    advice: str = ""
    # An allow strong enough to skip the client's own check: read-only, a precedent or the user's rule.
    vouched: bool = False
    # Refuse outright instead of asking (`on_deny = "block"`).
    blocked: bool = False

    def as_json(self) -> dict[str, object]:
        return {
            "command": self.command,
            "decision": self.decision,
            "level": self.level,
            "by": self.by,
            "reason": self.reason,
            "capabilities": list(self.capabilities),
        }
