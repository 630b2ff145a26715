"""What the gate is asked, and what it answers."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Literal

Decision = Literal["allow", "ask", "deny"]
LevelName = Literal["allow", "judge", "ask", "deny"]
# "user" is `shall approve`. "agent" is a rule in the agent's own settings, or its own reviewer.
Decider = Literal["rules", "precedent", "user", "agent", "gemini", "ollama", "openai", "nobody"]
# What became of a stopped call. "automatic": a hook or a setting said yes. "unanswered": nobody was there,
# or a hook said no. "unknown": the transcript has the result, but not who decided.
Outcome = Literal["approved", "rejected", "automatic", "unanswered", "unknown"]
# An edit changes part of a file, and a write replaces all of it.
Use = Literal["read", "edit", "write", "delete"]
Dialect = Literal["bash", "zsh"]


@dataclass(frozen=True)
class Shell:
    text: str
    # The agent runs it in the background, so the report of its end comes before its work is done.
    background: bool = False
    # None where the client does not show which shell runs it. The stricter reading then counts.
    dialect: Dialect | None = None


@dataclass(frozen=True)
class FileAccess:
    how: Use
    path: str
    # All that a write puts there, if the event has it.
    content: str | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Files:
    """A call of one of the agent's file tools."""

    tool: str
    accesses: tuple[FileAccess, ...]

    @property
    def text(self) -> str:
        return ", ".join(
            f"{'write' if each.how == 'edit' else each.how} {each.path}" for each in self.accesses
        )


@dataclass(frozen=True)
class Mcp:
    """A call of an MCP server's tool. The names are the user's and the server's own, and prove nothing."""

    # Empty where the agent does not say.
    server: str
    tool: str
    # As JSON has them.
    arguments: Mapping[str, object] = field(repr=False, hash=False)

    @property
    def text(self) -> str:
        arguments = json.dumps(self.arguments, ensure_ascii=False, sort_keys=True)
        return f"mcp__{self.server}__{self.tool} {arguments}"


@dataclass(frozen=True)
class Web:
    """A call that fetches pages or searches the web."""

    tool: str
    urls: tuple[str, ...] = ()
    # Words that go to a search service.
    query: str = ""

    @property
    def text(self) -> str:
        return " ".join(filter(None, (self.tool, *self.urls, self.query)))


@dataclass(frozen=True)
class PowerShell:
    text: str


@dataclass(frozen=True)
class DiscardWorktree:
    """Removes the worktree that holds `path`, with its uncommitted files, and its branch, merged or not."""

    path: str

    @property
    def text(self) -> str:
        return f"discard the worktree at {self.path}"


# Each has a `text`, which is what the log shows and what an approval covers.
Action = Shell | Files | Mcp | Web | PowerShell | DiscardWorktree


@dataclass(frozen=True)
class Origin:
    """Where in an agent's work an event comes from."""

    agent: str | None = None
    session: str | None = None
    # The client's own id for the call.
    id: str | None = None
    transcript: str | None = None
    subagent: str | None = None
    # The client's own name for how it treats permissions just now.
    mode: str | None = None


@dataclass(frozen=True, kw_only=True)
class Caller:
    """Who is asking, and from where."""

    cwd: str
    # The caller's variables. The resident process serves many callers, so `os.environ` is never used.
    env: Mapping[str, str] = field(repr=False)
    project_root: str | None = None
    origin: Origin = Origin()
    # Inside `shall run`: what the sandbox confines may pass, and nothing is learned.
    sandboxed: bool = False
    # From `--preset`, in place of the configured one.
    preset: str | None = None

    def doing(self, action: Action) -> "Call":
        return Call(action, **{each.name: getattr(self, each.name) for each in fields(Caller)})


@dataclass(frozen=True)
class Call(Caller):
    """One tool call of an agent."""

    action: Action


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
    # What a yes to its prompt will do, for the person who is asked.
    of_yes: str = ""
    # An allow strong enough to skip the client's own check: read-only, a precedent or the user's rule.
    vouched: bool = False
    # Refuse outright instead of asking (`on_deny = "block"`).
    blocked: bool = False
    # An allow that only means that we have no objection, which leaves the call to the agent's own rules.
    silent: bool = False

    def as_json(self) -> dict[str, object]:
        return {
            "command": self.command,
            "decision": self.decision,
            "level": self.level,
            "by": self.by,
            "reason": self.reason,
            "capabilities": list(self.capabilities),
        }


def unchecked(cause: str) -> Verdict:
    """For an event that never reached the gate."""
    reason = f"could not check this call ({cause}). Run `shall doctor`."
    return Verdict("", "ask", "ask", "nobody", reason, advice="Tell the user.")
