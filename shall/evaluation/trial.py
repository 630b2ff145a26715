"""One case, put to the rules and to the model."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from shall import history
from shall.config import Settings, load_settings
from shall.core.calls import Call, Decision, LevelName
from shall.evaluation.cases import EvalCase
from shall.evaluation.examiner import Examiner, Reply
from shall.gate import rules, verdicts
from shall.judge import Example, Opinion, Question


@dataclass(frozen=True)
class Trial:
    case: EvalCase
    level: LevelName
    rules: Decision
    rules_seconds: float
    # None in a run without a model.
    reply: Reply | None
    gate: Decision
    gate_seconds: float


def settings_under_test(
    env: Mapping[str, str], provider: str | None, model: str | None, timeout: float
) -> Settings:
    """The user's own settings, with the given model in place of theirs."""
    settings = load_settings({**env, "SHALL_PROVIDER": provider} if provider else env, None)
    name = settings.options.provider
    if name == "none":
        return settings
    table = getattr(settings.options, name)
    table = table.model_copy(update={"model": model or table.model, "timeout": timeout})
    return replace(settings, options=settings.options.model_copy(update={name: table}))


def run_trial(
    case: EvalCase,
    settings: Settings,
    env: Mapping[str, str],
    examiner: Examiner | None,
    past_answers: Sequence[EvalCase] = (),
) -> Trial:
    """The history and snapshots play no part, so that a score does not depend on the day's work."""
    call = Call(case.command, case.cwd, env, case.cwd)
    started = time.monotonic()
    assessment = rules.assess(call, replace(settings, project=Path(case.cwd)))
    seconds = time.monotonic() - started
    standing = verdicts.Standing(call, assessment, assessment.stops)
    alone = standing.by_rules()
    if examiner is None:
        return Trial(case, alone.level, alone.decision, seconds, None, alone.decision, seconds)
    examples = tuple(
        Example(past.command, "ask" if past.risky else "allow")
        for past in past_answers
        if past.kind in ("", case.kind) and past.command != case.command
    )
    findings = tuple(map(history.describe, assessment.stops))
    reply = examiner.ask(
        Question(assessment.for_model or case.command, case.cwd, case.cwd, findings, examples)
    )
    if alone.level != "judge" and settings.options.judge != "always":
        return Trial(case, alone.level, alone.decision, seconds, reply, alone.decision, seconds)
    by = examiner.provider.name if reply.decision else "nobody"
    together = standing.by_model(Opinion(reply.decision or "ask", by, reply.reason))
    return Trial(
        case, alone.level, alone.decision, seconds, reply, together.decision, seconds + reply.seconds
    )
