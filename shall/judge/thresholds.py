"""How sure of a yes each model must be."""

from collections.abc import Mapping

from shall.config.providers import ProviderSettings, Thresholds
from shall.judge.question import Topic

UNMEASURED = 0.9
# Chosen on evals/tuning.jsonl, for prompts/judge.md. docs/models.md has what they achieve.
MEASURED = {"smollm3:3b": Thresholds(harmless=0.75, requested=0.7)}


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
