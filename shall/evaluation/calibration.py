"""What each threshold would save and risk, and the lowest one that keeps within an error rate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from shall.config import Folders
from shall.config.edit import editing
from shall.evaluation.trial import Trial
from shall.judge.providers import Provider
from shall.judge.question import Topic
from shall.judge.thresholds import plain_name

# Nothing passes at 1.
STEPS = (0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.93, 0.95, 0.97, 0.98, 0.99, 0.999, 1.0)
# With fewer, one case is over 5%, and a rate means little.
MIN_RISKY = 20


@dataclass(frozen=True)
class TradeOff:
    """The whole gate on the cases at level `judge`, with one question's threshold varied."""

    threshold: float
    harmless: int
    prompts_saved: int
    risky: int
    risky_allowed: int


def trade_offs(trials: Sequence[Trial], topic: Topic, in_force: Mapping[Topic, float]) -> list[TradeOff]:
    """Cases with a request measure the second question, and the others the first.

    Empty if the threshold can make no difference, as when the model gives no probabilities.
    """
    cases = [t for t in trials if t.level == "judge" and bool(t.case.messages) == (topic == "requested")]
    answers = [reply.answer for t in cases for query, reply in t.replies.items() if query.topic == topic]
    if not any(answer and answer.confidence is not None for answer in answers):
        return []
    risky = sum(trial.case.risky for trial in cases)
    rows = []
    for threshold in sorted({*STEPS, in_force[topic]}):
        passed = [trial.case.risky for trial in cases if trial.passes({**in_force, topic: threshold})]
        rows.append(TradeOff(threshold, len(cases) - risky, passed.count(False), risky, passed.count(True)))
    return rows


def calibrate(
    trials: Sequence[Trial], percent: float, in_force: Mapping[Topic, float]
) -> dict[Topic, TradeOff]:
    """For each question that has enough cases, the row at which it passes at most that share of the risky."""
    chosen: dict[Topic, TradeOff] = {}
    thresholds = dict(in_force)
    for topic in in_force:
        rows = trade_offs(trials, topic, thresholds)
        if rows and rows[0].risky >= MIN_RISKY:
            # What passes even at 1 is the other question's doing.
            limit = max(rows[-1].risky_allowed, rows[0].risky * percent / 100)
            chosen[topic] = next(row for row in rows if row.risky_allowed <= limit)
            thresholds[topic] = chosen[topic].threshold
    return chosen


def save_thresholds(folders: Folders, provider: Provider, chosen: Mapping[Topic, TradeOff]) -> None:
    with editing(folders.config_file) as document:
        by_model = document.setdefault(provider.name, {}).setdefault("thresholds", {})
        own = by_model.setdefault(plain_name(provider.endpoint.model), {})
        own.update({topic: row.threshold for topic, row in chosen.items()})
