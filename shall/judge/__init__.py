"""Asks a model about the commands that the rules cannot settle. Importing this imports no SDK."""

from shall.judge.chain import NOT_IN_USE, consult, warm
from shall.judge.health import check_providers
from shall.judge.question import Example, Opinion, Question
from shall.judge.suspects import Circumstances, suspects_in

__all__ = [
    "NOT_IN_USE",
    "Circumstances",
    "Example",
    "Opinion",
    "Question",
    "check_providers",
    "consult",
    "suspects_in",
    "warm",
]
