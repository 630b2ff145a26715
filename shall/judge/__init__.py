"""Asks a model about the commands that the rules cannot settle. Importing this imports no SDK."""

from shall.judge.chain import NOT_IN_USE, consult
from shall.judge.health import check_providers
from shall.judge.question import Example, Opinion, Question

__all__ = ["NOT_IN_USE", "Example", "Opinion", "Question", "check_providers", "consult"]
