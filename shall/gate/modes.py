"""How much of the gate takes part in a decision."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from shall.config import Settings
from shall.judge import Example, Opinion, Question


@dataclass(frozen=True)
class Mode:
    # Whether anything is written: the history, snapshots, the models' answers and the diagnostic log.
    record: bool = True
    # Whether what the user has said and saved counts: precedents, approvals, and what a snapshot excuses.
    learn: bool = True
    # Who is asked about what the rules leave open.
    judge: Literal["configured", "nobody"] | Callable[[Question], Opinion] = "configured"
    # In place of the caller's own settings, and of the examples that the history gives.
    settings: Settings | None = None
    examples: tuple[Example, ...] = ()
    # In place of what the user typed to the agent, oldest first.
    words: tuple[str, ...] = ()
    # Whether a failure is an ask, and slowness a failure. Otherwise errors reach the caller.
    guarded: bool = True


LIVE = Mode()
DRY_RUN = Mode(record=False)
WITHOUT_MODEL = replace(DRY_RUN, judge="nobody")
