"""What a model is asked, and what comes of it."""

from dataclasses import dataclass
from typing import Literal

from shall.core.calls import Decider, Decision


@dataclass(frozen=True)
class Example:
    """A command that the user approved (`allow`) or rejected (`ask`) in this project."""

    command: str
    decision: Literal["allow", "ask"]


@dataclass(frozen=True)
class Question:
    """Secrets may be left in every field: they are redacted as the prompt is built."""

    # Without comments, which steer models: `Assessment.for_model`.
    command: str
    cwd: str
    project: str | None
    # Why the rules could not settle it.
    findings: tuple[str, ...] = ()
    examples: tuple[Example, ...] = ()


@dataclass(frozen=True)
class Opinion:
    decision: Decision
    # "nobody" if no model answered. The decision is then "ask", and the reason names the cause.
    by: Decider
    # One printable line of whole sentences.
    reason: str
    # All that the model saw. None if no model answered.
    prompt: str | None = None
