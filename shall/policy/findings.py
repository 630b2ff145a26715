"""What the policy says about a command."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from shall.core.text import excerpt
from shall.policy.kinds import Kind, Level, Reach

if TYPE_CHECKING:
    from shall.policy.situation.ledger import Ledger


class Ruling(NamedTuple):
    """The kind of one effect, before the user's settings are applied."""

    kind: Kind
    subject: str = ""
    # What a precedent would cover, where the command's own words would say it badly.
    signature: str = ""
    paths: tuple[str, ...] = ()
    # In place of the kind's own.
    reach: Reach | None = None
    # Beside the kind's own.
    capabilities: frozenset[str] = frozenset()
    # What the machine shows, and whether that is no harm, or the loss of the session's own work alone.
    fact: str = ""
    harmless: bool = False
    own: bool = False
    # The remote system that it acts on, for which alone a precedent then holds.
    target: str = ""
    # The signature that an earlier release gave it.
    formerly: str = ""


@dataclass(frozen=True)
class Finding:
    kind: Kind
    level: Level
    # What the part would do, as the rest of a sentence: "deletes ~/Documents, outside the project".
    sentence: str
    reach: Reach
    capabilities: frozenset[str] = frozenset()
    # The simple command that caused it, as written.
    part: str = ""
    # That command's words, on which a user's rule would match. Empty if no rule could cover it.
    words: tuple[str, ...] = ()
    # What a precedent would cover. None if it cannot be learned.
    signature: str | None = None
    # The absolute files or folders whose content is at stake.
    paths: tuple[str, ...] = ()
    # The message of the user's rule, for the agent.
    message: str = ""
    # Whether the user's configuration set the level.
    by_user: bool = False
    # What the machine shows about it. The sentence ends with this.
    fact: str = ""
    # What it acts on, and the remote system where that is.
    subject: str = ""
    target: str = ""
    # The simple command of the agent's own text that led to it: the `ssh` or `bash -c` around `part`.
    typed: str = ""
    # It takes away only what the session made, so a snapshot makes up for it.
    own: bool = False
    # Signatures that earlier releases gave it, whose precedents still count.
    formerly: tuple[str, ...] = ()
    # The level below which an organisation's policy does not let it go.
    floor: Level = Level.ALLOW
    # The rule in the agent's own settings that settled it.
    permitted: str = ""

    @property
    def factual(self) -> bool:
        """Whether it stops for something that the command's text does not show."""
        return bool(self.fact) and self.level > Level.ALLOW and not self.own

    @property
    def open_to_agent(self) -> bool:
        """Whether the agent's allow rules or reviewer may settle it. They see no facts, nor our settings."""
        wanted = self.floor > Level.ALLOW or (self.by_user and self.kind.level <= Level.JUDGE)
        return self.level is Level.JUDGE and not (self.factual or self.target or wanted)

    def __str__(self) -> str:
        return f"`{excerpt(self.part)}` {self.sentence}" if self.part else self.sentence


@dataclass(frozen=True)
class Assessment:
    findings: tuple[Finding, ...]
    # The command as a model may see it: no comments, and long data heredocs elided.
    for_model: str = ""
    # Why a snapshot should come first, as a short label (`rm`, `git`). None if none is needed.
    snapshot_trigger: str | None = None
    # Whether it may change files that no finding names.
    touches_unnamed: bool = False
    # It is another tool than the shell, so the lack of a finding is no reason to allow it.
    partial: bool = False
    # The agent whose own reviewer decides what nobody here settles.
    reviewer: str = ""
    # The call's text without the secrets that only the machine shows to be such, if it was searched for them.
    shown: str = ""
    # For the session's memory: what all its steps do, and the files and worktrees that it adds.
    downloads: Sequence[str] = ()
    new_worktrees: Sequence[str] = ()
    ledger: "Ledger | None" = field(default=None, compare=False)

    @property
    def level(self) -> Level:
        """Adding a finding never loosens a verdict."""
        return max((finding.level for finding in self.findings), default=Level.ALLOW)

    @property
    def capabilities(self) -> tuple[str, ...]:
        return tuple(sorted({name for finding in self.findings for name in finding.capabilities}))

    @property
    def stops(self) -> tuple[Finding, ...]:
        """The findings that keep the command from running at once, strictest first."""
        return tuple(sorted((f for f in self.findings if f.level > Level.ALLOW), key=lambda f: -f.level))

    @property
    def barred(self) -> bool:
        """Whether an organisation's policy holds it at level `deny`."""
        return any(finding.floor is Level.DENY for finding in self.findings)

    @property
    def vouched(self) -> bool:
        """Whether every part only reads, or is allowed by the user's own configuration."""
        return not self.stops and all(f.reach is Reach.NOTHING or f.by_user for f in self.findings)

    @property
    def reason(self) -> str:
        stops = list(dict.fromkeys(map(str, self.stops)))
        if not stops:
            if lifted := [
                f for f in self.findings if f.fact and f.kind.level > Level.ALLOW and not f.by_user
            ]:
                return f"The rules allow it: {lifted[0].fact}."
            reads = all(finding.reach is Reach.NOTHING for finding in self.findings)
            return "It only reads." if reads else "The rules allow every part of it."
        return stops[0] + (f" (and {len(stops) - 1} more)." if len(stops) > 1 else ".")
