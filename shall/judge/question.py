"""What a model is asked, and what comes of it."""

from dataclasses import dataclass, replace
from typing import Literal

from shall.core.calls import Decider, Decision

# The two questions: is it harmless, and did the user ask for it?
Topic = Literal["harmless", "requested"]


@dataclass(frozen=True)
class Example:
    """A command that the user approved (`allow`) or rejected (`ask`) in this project."""

    command: str
    decision: Literal["allow", "ask"]


@dataclass(frozen=True)
class Suspect:
    """The piece of a command that the rules could not settle."""

    # Without comments, which steer models.
    text: str
    # What the rules found that the text does not show.
    notes: tuple[str, ...] = ()
    # The rules know what it does, so only a request can settle it.
    known: bool = False
    # The user may have said not to, so again only a request can.
    forbidden: bool = False
    # Its targets. Of each, the user must have mentioned one of the names.
    targets: tuple[frozenset[str], ...] = ()


@dataclass(frozen=True)
class Question:
    """Secrets may be left in every field: they are redacted as the prompt is built."""

    suspects: tuple[Suspect, ...]
    examples: tuple[Example, ...] = ()
    # The user's latest messages, oldest first.
    words: tuple[str, ...] = ()

    def unheard(self) -> "Question":
        """For when no model may be shown the user's words."""
        return replace(self, words=())

    @classmethod
    def about(cls, command: str) -> "Question":
        return cls((Suspect(command),))


@dataclass(frozen=True)
class Query:
    """One question about one suspect, which is one request to a model."""

    topic: Topic
    suspect: Suspect
    examples: tuple[Example, ...] = ()
    words: tuple[str, ...] = ()


@dataclass(frozen=True)
class Opinion:
    decision: Decision
    # "nobody" if no model answered. The decision is then "ask", and the reason names the cause.
    by: Decider
    # One printable line of whole sentences.
    reason: str
    # All that the model saw. None if no model answered.
    prompt: str | None = None
    # The user's words, where they are what let the command through.
    words: tuple[str, ...] = ()
