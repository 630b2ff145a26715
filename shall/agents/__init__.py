"""The coding agents. All that is particular to one lies in its package, and one line here lists it."""

import os
from collections.abc import Iterator, Mapping

from shall.agents import (
    claude,
    cline,
    codex,
    copilot,
    cursor,
    droid,
    gemini,
    goose,
    hermes,
    kilo,
    kimi,
    openclaw,
    opencode,
    openhands,
    pi,
    qwen,
    vibe,
)
from shall.agents.agent import Agent, Event, Moment
from shall.config.folders import home_of

# The first is the default.
_ALL: tuple[Agent, ...] = (
    claude.Claude(),
    codex.Codex(),
    gemini.GeminiCli(),
    copilot.Copilot(),
    cursor.CursorAgent(),
    qwen.Qwen(),
    goose.Goose(),
    droid.Droid(),
    kimi.Kimi(),
    vibe.Vibe(),
    openhands.OpenHands(),
    opencode.OpenCode(),
    kilo.Kilo(),
    pi.Pi(),
    cline.Cline(),
    hermes.Hermes(),
    openclaw.OpenClaw(),
)
AGENTS = {agent.name: agent for agent in _ALL}
DEFAULT = _ALL[0]


def named(name: str | None) -> Agent:
    return AGENTS.get(name or "", DEFAULT)


def sender(registered_for: Agent, event: Event) -> Agent:
    """A hook that another agent runs, or that was copied to one, must answer in that one's format."""
    candidates = (registered_for, *_ALL)
    proven = next((agent for agent in candidates if agent.recognises(event)), registered_for)
    if proven is not registered_for and _gates(registered_for, event) and not _gates(proven, event):
        # Agents gain keys over time, and no likeness may turn a call that we would check into silence.
        return registered_for
    if proven.recognises(event):
        return proven
    return next((agent for agent in candidates if agent.would_gate(event)), registered_for)


def _gates(agent: Agent, event: Event) -> bool:
    return agent.would_gate(event) and agent.moment_of(agent.translated(event)) is Moment.BEFORE


def read(registered_for: Agent, event: Event) -> tuple[Agent, Event]:
    """Who sent an event, and the event as that agent's methods take it."""
    agent = sender(registered_for, event)
    return agent, agent.translated(event)


def moved_folders(env: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """The agents' folders that are not in their usual place, each with that place from the home folder."""
    home = home_of(env)
    return (pair for agent in _ALL for pair in agent.footprint.moved(env, home))


def linked_paths(env: Mapping[str, str]) -> Iterator[str]:
    """The agents' settings that a variable or a symlink may have moved from under their usual names."""
    home = home_of(env)
    for footprint in (agent.footprint for agent in _ALL):
        if env.get(footprint.variable) or os.path.lexists(f"{home}/{footprint.folder}"):
            folder = footprint.user_folder(env)
            yield from (f"{folder}/{name}" for name in footprint.linked.split())
