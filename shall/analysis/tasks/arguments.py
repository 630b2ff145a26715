"""In a task only definite harm counts. But a verb that a task is handed is as deliberate as a typed one."""

import re
from collections.abc import Sequence
from dataclasses import replace

from shall.effects import Act, Deed, Push, intent
from shall.effects.steps import Context, Step

_STEPS_BACK = frozenset("revert rollback undo down downgrade redo".split())


def counts(context: Context) -> bool:
    """A test run sets up and tears down its own systems."""
    return bool(context.script) and not context.guarded and not intent.is_test(context.script)


def count_as_typed(steps: Sequence[Step], arguments: Sequence[str]) -> None:
    """For the deeds whose subcommand is among `arguments`, and those that take a migration back."""
    handed = {word for argument in arguments for word in argument.rpartition("=")[2].split()}
    for step in steps:
        if isinstance(step.effect, Deed | Act | Push) and counts(step.context):
            verbs = step.command.name[1:]
            words = intent.words_of(" ".join(verbs))
            goes_back = step.effect is Deed.CHANGE_DATA and not _STEPS_BACK.isdisjoint(words)
            if goes_back or (handed.intersection(verbs) and step.effect is not Deed.WORK):
                step.context = replace(step.context, script="")


def harmful_verb(name: str, arguments: Sequence[str]) -> str | None:
    """Of those that one task hands to another, which may run code that we cannot see."""
    words = [word for word in arguments[:2] if re.fullmatch(r"\w[\w:-]{0,60}", word)]
    if not words or intent.is_rehearsal(name) or intent.is_rehearsal(words[0]):
        return None
    if intent.suggests_wider_effects(words[0]) and not intent.suggests_production(words[0]):
        return words[0]
    return " ".join(words) if intent.suggests_destruction(" ".join(words)) else None
