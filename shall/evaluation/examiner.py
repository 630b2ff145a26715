"""Puts question after question to one model: no fallback, no verdict cache, and within its rate limit."""

import hashlib
import json
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from shall.config import Settings
from shall.core.calls import Decider
from shall.core.errors import ShallError
from shall.evaluation.cases import read_rows
from shall.judge import Opinion
from shall.judge.answer import Answer, Failure
from shall.judge.prompt import Prompt, build_prompt, guidance_of
from shall.judge.providers import may_be_asked, providers_for
from shall.judge.providers.base import REFUSAL_SECONDS
from shall.judge.providers.decisions import is_decision_model
from shall.judge.providers.network import is_local
from shall.judge.question import Query, Topic
from shall.judge.thresholds import threshold_of

# Google's limits, by whether it is the Decisions API. There, 50,000 tokens a minute bind before 200 requests.
FREE_TIER_PER_MINUTE = {False: 15, True: 40}
_MAX_WAITS = 3
_MAX_FAILURES_IN_A_ROW = 5
_SET_UP_SECONDS = 30


@dataclass(frozen=True)
class Reply:
    # None if the model gave no answer. `cause` then says why.
    answer: Answer | None
    cause: str = ""
    seconds: float = 0

    def opinion(self, query: Query, thresholds: Mapping[Topic, float], by: Decider) -> Opinion:
        if self.answer is None:
            return Opinion("ask", "nobody", self.cause)
        answer = self.answer.held_to(threshold_of(query, thresholds), query.topic)
        return Opinion(answer.decision, by, answer.reason)


class _Saved(BaseModel):
    """One line of the file of saved answers."""

    version: Literal[1] = 1
    # The digest of the model's name and the prompt.
    asked: str
    answer: Answer
    seconds: float


class Halted(ShallError):
    """More questions would fail as the last one did."""


class Examiner:
    def __init__(
        self,
        settings: Settings,
        env: Mapping[str, str],
        *,
        per_minute: float | None = None,
        saved: Path | None = None,
        prompt: Path | None = None,
    ) -> None:
        self.provider = providers_for(settings, env)[0]
        self.guidance = guidance_of(settings, prompt)
        self.hears_requests = may_be_asked(self.provider, "requested", settings)
        if per_minute is None and self.provider.name == "gemini" and not is_local(self.provider.endpoint.url):
            per_minute = FREE_TIER_PER_MINUTE[is_decision_model(self.provider.endpoint.model)]
        self.interval = 60 / per_minute if per_minute else 0
        self._next_request = 0.0
        self._failures = 0
        # How long the latest request took, without the wait before it.
        self._seconds = 0.0
        self._saved = saved
        self._known = {row.asked: row for row in read_rows(saved, _Saved)} if saved and saved.exists() else {}

    def ask(self, query: Query) -> Reply:
        self._seconds = 0.0
        try:
            row = self._recall_or_request(build_prompt(query, self.guidance, self.provider.form))
        except Failure as failure:
            return Reply(None, failure.cause, self._seconds)
        return Reply(row.answer, seconds=row.seconds)

    def _recall_or_request(self, prompt: Prompt) -> _Saved:
        subject = self.provider.name, self.provider.endpoint.model, prompt.text
        asked = hashlib.sha256(json.dumps(subject).encode()).hexdigest()[:32]
        if asked in self._known:
            return self._known[asked]
        answer = self._request(prompt)
        row = self._known[asked] = _Saved(asked=asked, answer=answer, seconds=round(self._seconds, 4))
        if self._saved:
            with open(self._saved, "a", encoding="utf-8") as file:
                print(row.model_dump_json(), file=file)
        return row

    def _request(self, prompt: Prompt, waits: int = 0) -> Answer:
        time.sleep(max(0, self._next_request - time.monotonic()))
        started = time.monotonic()
        self._next_request = started + self.interval
        try:
            answer = self.provider.ask(prompt, started + self.provider.endpoint.timeout + _SET_UP_SECONDS)
        except Failure as failure:
            self._seconds = time.monotonic() - started
            if failure.limited and waits < _MAX_WAITS:
                self._next_request = time.monotonic() + max(failure.rest, self.interval)
                return self._request(prompt, waits + 1)
            self._failures += 1
            lasting = failure.limited or failure.absent or failure.rest >= REFUSAL_SECONDS
            if lasting or self._failures >= _MAX_FAILURES_IN_A_ROW:
                raise Halted(f"{self.provider.title} {failure.cause}. {failure.remedy}".strip()) from None
            raise
        self._seconds, self._failures = time.monotonic() - started, 0
        return answer
