"""One case, put to the rules and to the model."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from shall.config import Settings, load_settings
from shall.core.calls import Call, Decision, LevelName, Shell
from shall.evaluation.cases import EvalCase
from shall.evaluation.examiner import Examiner, Reply
from shall.gate.deciding import decide, question_about
from shall.gate.modes import Mode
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
    call = Call(Shell(case.command), cwd=case.cwd, env=env, project_root=case.cwd)
    examples = tuple(
        Example(past.command, "ask" if past.risky else "allow")
        for past in past_answers
        if past.kind in ("", case.kind) and past.command != case.command
    )
    settings = replace(settings, project=Path(case.cwd))
    mode = Mode(
        record=False, learn=False, judge="nobody", settings=settings, examples=examples, guarded=False
    )
    started = time.monotonic()
    alone = decide(call, mode)
    seconds, rules = time.monotonic() - started, alone.verdict
    if examiner is None:
        return Trial(case, rules.level, rules.decision, seconds, None, rules.decision, seconds)
    replies: list[Reply] = []

    def ask(question: Question) -> Opinion:
        replies.append(reply := examiner.ask(question))
        return Opinion(
            reply.decision or "ask", examiner.provider.name if reply.decision else "nobody", reply.reason
        )

    together = decide(call, replace(mode, judge=ask)).verdict
    waited = sum(reply.seconds for reply in replies)
    # The model alone is scored on every case, even those that the gate would not show it.
    reply = replies[0] if replies else examiner.ask(question_about(call, settings, alone.assessment, mode))
    return Trial(case, rules.level, rules.decision, seconds, reply, together.decision, seconds + waited)
