"""How sure of a yes each model must be."""

import re
from collections.abc import Mapping

from shall.config.providers import ProviderSettings, Thresholds
from shall.judge.question import Query, Topic

UNMEASURED = 0.9
# Chosen on evals/tuning.jsonl, for prompts/judge.md. docs/models.md has what they achieve.
MEASURED = {"smollm3:3b": Thresholds(harmless=0.75, requested=0.7)}
# A small model overlooks an earlier no among its examples, and more so if a note points it out.
AFTER_A_NO = 0.99
# A program and its subcommand, at the start of a statement.
_HEAD = re.compile(r"(?:^|[;&|] )(?!cd )([\w./-]{1,80} [A-Za-z][\w:-]{0,80})")


def threshold_of(query: Query, in_force: Mapping[Topic, float]) -> float:
    """Higher for "harmless" where the user's latest answer on the same subcommand was a no."""
    threshold = in_force[query.topic]
    if query.topic != "harmless" or not threshold or not query.examples:
        return threshold
    latest = {head: each.decision for each in query.examples[::-1] for head in _HEAD.findall(each.command)}
    refused = any(latest.get(head) == "ask" for head in _HEAD.findall(query.suspect.text))
    return max(threshold, AFTER_A_NO) if refused else threshold


def thresholds_for(options: ProviderSettings, model: str) -> Mapping[Topic, float]:
    """The user's `confidence`, else what they saved for the model, else what was measured for it."""
    known = [table.get(plain_name(model), Thresholds()) for table in (options.thresholds, MEASURED)]

    def first(*values: float | None) -> float:
        return next((value for value in (options.confidence, *values) if value is not None), UNMEASURED)

    return {
        "harmless": first(*(each.harmless for each in known)),
        "requested": first(*(each.requested for each in known)),
    }


def plain_name(model: str) -> str:
    """To Ollama, `Name:latest` and `name` are one model."""
    return model.lower().removesuffix(":latest")
