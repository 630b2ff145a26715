"""The coding agents. All that is particular to one lies in its package, and one line here lists it."""

from shall.agents import claude, codex, gemini
from shall.agents.agent import Agent, Event

# The first is the default.
_ALL: tuple[Agent, ...] = (
    claude.Claude(),
    codex.Codex(),
    gemini.GeminiCli(),
)
AGENTS = {agent.name: agent for agent in _ALL}
DEFAULT = _ALL[0]


def named(name: str | None) -> Agent:
    return AGENTS.get(name or "", DEFAULT)


def sender(registered_for: Agent, event: Event) -> Agent:
    """A hook that was copied to another agent must not answer in a format that lets the command run."""
    proven = (agent for agent in reversed(_ALL) if agent.recognises(event))
    possible = (agent for agent in (registered_for, *_ALL) if agent.would_gate(event))
    return next(proven, None) or next(possible, registered_for)
