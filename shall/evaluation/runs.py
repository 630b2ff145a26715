"""One model with one prompt, on all the cases."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from shall.config import Settings
from shall.evaluation.cases import EvalCase
from shall.evaluation.examiner import Examiner, Halted, Reply
from shall.evaluation.trial import Trial, run_trial


@dataclass(frozen=True)
class Candidate:
    settings: Settings
    # None scores the rules alone.
    examiner: Examiner | None
    # The file in place of the usual prompt.
    prompt: Path | None = None

    @property
    def title(self) -> str:
        if self.examiner is None:
            return "none"
        provider = self.examiner.provider
        return f"{provider.endpoint.model} ({provider.name}{f', {self.prompt.name}' if self.prompt else ''})"


@dataclass(frozen=True)
class EvalRun:
    candidate: Candidate
    trials: Sequence[Trial]
    # Why it ended early.
    halt: Halted | None = None

    @property
    def replies(self) -> list[Reply]:
        return [reply for trial in self.trials for reply in trial.replies.values()]

    @property
    def unanswered(self) -> Counter[str]:
        """The number of cases, by cause."""
        causes = ([reply.cause for reply in t.replies.values() if not reply.answer] for t in self.trials)
        return Counter(each[0] for each in causes if each)

    @property
    def answered(self) -> bool:
        return any(reply.answer for reply in self.replies)


def run_cases(
    candidate: Candidate,
    cases: Iterable[EvalCase],
    env: Mapping[str, str],
    past_answers: Sequence[EvalCase] = (),
    *,
    gate_only: bool = False,
) -> EvalRun:
    trials = []
    try:
        for case in cases:
            trials.append(
                run_trial(
                    case, candidate.settings, env, candidate.examiner, past_answers, gate_only=gate_only
                )
            )
    except Halted as halt:
        return EvalRun(candidate, trials, halt)
    return EvalRun(candidate, trials)
