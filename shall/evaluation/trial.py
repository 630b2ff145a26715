"""One case, put to the rules and to the model."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from shall.config import Settings, load_settings
from shall.config.providers import JudgeSettings
from shall.core.calls import Call, Decision, LevelName, Shell
from shall.evaluation.cases import EvalCase
from shall.evaluation.examiner import Examiner, Reply
from shall.gate.deciding import decide
from shall.gate.modes import Mode
from shall.gate.questions import question_about
from shall.judge import Example, Opinion, Question
from shall.judge.inquiry import inquire, queries_for
from shall.judge.question import Query, Topic

_JUDGE_KEYS = ("provider", "gemini", "ollama", "openai", *JudgeSettings.model_fields)


@dataclass(frozen=True)
class Trial:
    case: EvalCase
    level: LevelName
    rules: Decision
    rules_seconds: float
    gate: Decision
    gate_seconds: float
    # What the gate asked a model, with every reply that some threshold would need.
    question: Question | None = None
    replies: Mapping[Query, Reply] = field(default_factory=dict)
    # The model's view, were it trusted with everything.
    alone: Opinion | None = None
    alone_seconds: float = 0

    def passes(self, thresholds: Mapping[Topic, float]) -> bool:
        """Whether the gate would allow it."""
        if self.question is None or self.level in ("ask", "deny"):
            return self.gate == "allow"
        opinion = inquire(
            self.question, lambda query: self.replies[query].opinion(query, thresholds, "rules")
        )
        return self.gate == "allow" if opinion.by == "nobody" else opinion.decision == "allow"


def settings_under_test(
    env: Mapping[str, str],
    provider: str | None,
    model: str | None,
    timeout: float,
    project: Path | None = None,
) -> Settings:
    """The user's own settings, with the given model in place of theirs.

    Of the `project`'s settings, those of the judge count. Its rules are not meant for the cases.
    """
    env = {**env, "SHALL_PROVIDER": provider} if provider else env
    settings, here = load_settings(env, None), load_settings(env, project)
    of_judge = {key: getattr(here.options, key) for key in _JUDGE_KEYS}
    settings = replace(settings, options=settings.options.model_copy(update=of_judge), sources=here.sources)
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
    *,
    gate_only: bool = False,
) -> Trial:
    """The history and snapshots play no part, so that a score does not depend on the day's work."""
    call = Call(Shell(case.command), cwd=case.cwd, env=env, project_root=case.project or case.cwd)
    examples = tuple(
        Example(past.command, "ask" if past.risky else "allow")
        for past in past_answers
        if past.kind in ("", case.kind) and past.command != case.command
    )
    root = Path(case.project or case.cwd)
    settings = replace(settings, project=root, root=root, shared=root)
    mode = Mode(
        record=False,
        learn=False,
        judge="nobody",
        settings=settings,
        examples=examples,
        words=case.messages,
        guarded=False,
    )
    started = time.monotonic()
    by_rules = decide(call, mode)
    seconds, rules = time.monotonic() - started, by_rules.verdict
    trial = Trial(case, rules.level, rules.decision, seconds, rules.decision, seconds)
    if examiner is None:
        return trial
    hearing = _Hearing(examiner)
    gate = decide(call, replace(mode, judge=hearing.judge)).verdict.decision
    trial = replace(trial, gate=gate, gate_seconds=seconds + hearing.seconds, question=hearing.question)
    hearing.complete()
    if not gate_only:
        # The model alone is scored on every case, even those that the gate would not show it.
        question = hearing.question or question_about(call, settings, by_rules.assessment, mode)
        trusting = tuple(replace(each, known=False, forbidden=False) for each in question.suspects)
        alone = hearing.judge(replace(question, suspects=trusting))
        trial = replace(trial, alone=alone, alone_seconds=hearing.seconds)
    return replace(trial, replies=hearing.replies)


class _Hearing:
    """One case's questions, each put to the model once."""

    def __init__(self, examiner: Examiner) -> None:
        self._examiner = examiner
        self.replies: dict[Query, Reply] = {}
        # The latest, and how long its answers took.
        self.question: Question | None = None
        self.seconds = 0.0

    def judge(self, question: Question) -> Opinion:
        self.question, self.seconds = question if self._examiner.hears_requests else question.unheard(), 0
        return inquire(self.question, self._ask)

    def complete(self) -> None:
        """Asks what the threshold in force made needless."""
        routes = queries_for(self.question) if self.question else []
        for query in (query for route in routes for query in route) if all(routes) else ():
            self._ask(query)

    def _ask(self, query: Query) -> Opinion:
        if query not in self.replies:
            self.replies[query] = self._examiner.ask(query)
        reply, provider = self.replies[query], self._examiner.provider
        self.seconds += reply.seconds
        return reply.opinion(query, provider.thresholds, provider.name)
