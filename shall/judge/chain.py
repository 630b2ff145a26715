"""Asks each provider in turn, unless its answer or its outage is already known."""

import os
from collections.abc import Mapping

from shall.config import Settings
from shall.core.redaction import redact
from shall.core.text import excerpt
from shall.judge.answer import Answer, Failure
from shall.judge.inquiry import inquire
from shall.judge.memory import Memory
from shall.judge.prompt import Prompt, build_prompt, guidance_of, probe
from shall.judge.providers import Provider, providers_for
from shall.judge.providers.base import Timeout
from shall.judge.providers.ollama import Ollama
from shall.judge.question import Opinion, Query, Question
from shall.judge.thresholds import threshold_of

VERDICT_SECONDS = 24 * 3600
NOT_IN_USE = Opinion("ask", "nobody", "No model is in use.")
# Sessions that start together share one warm-up.
_WARMING_SECONDS = 300


def consult(
    question: Question,
    settings: Settings,
    *,
    deadline: float,
    dry_run: bool = False,
    env: Mapping[str, str] = os.environ,
) -> Opinion:
    """What the models say by `deadline`, a time on `time.monotonic()`.

    Thread-safe, and never raises. A dry run writes no file. Pass the call's own `env`: it names the
    proxy, and the PATH on which to find Ollama.
    """
    try:
        if not providers_for(settings, env):
            return NOT_IN_USE
        if not providers_for(settings, env, "requested"):
            question = question.unheard()
        return inquire(question, lambda query: _put(query, settings, deadline, dry_run, env))
    except Exception as error:
        return _unanswered(f"the judge failed ({excerpt(redact(repr(error)))})")


def warm(settings: Settings, env: Mapping[str, str], session: str | None) -> None:
    """Has Ollama load its model and read the fixed prompt, if it is the first to be asked. It does not wait.

    Only the first of a session's events in an hour does so, which is how long Ollama keeps the model.
    """
    first = next((provider for provider in providers_for(settings, env) if provider.is_set_up), None)
    outages = outages_of(settings)
    if not isinstance(first, Ollama) or outages.recall(("warm for", session)) or not first.may_answer():
        return
    outages.keep(("warm for", session), "started", 3600)
    if not outages.recall(key := ("warming", first.identity)):
        outages.keep(key, "started", _WARMING_SECONDS)
        first.recover(outages, probe(settings, first.form))


def outages_of(settings: Settings, *, writable: bool = True) -> Memory:
    return Memory(settings.folders.state / "outages", writable)


def _put(query: Query, settings: Settings, deadline: float, dry_run: bool, env: Mapping[str, str]) -> Opinion:
    outages, guidance = outages_of(settings, writable=not dry_run), guidance_of(settings)
    # A reason may quote the command, so none is saved for a user who has turned logging off.
    verdicts = Memory(settings.folders.state / "verdicts", not dry_run and settings.history_file is not None)
    causes = []
    for provider in providers_for(settings, env, query.topic):
        try:
            prompt = build_prompt(query, guidance, provider.form)
        except Failure as failure:
            return _unanswered(failure.cause)
        try:
            answer = _answer(provider, prompt, deadline, verdicts, outages)
        except Failure as failure:
            causes.append(f"{provider.title} {failure.cause}")
        else:
            answer = answer.held_to(threshold_of(query, provider.thresholds), query.topic)
            return Opinion(answer.decision, provider.name, answer.reason, prompt.text)
    return _unanswered("; ".join(causes))


def _answer(provider: Provider, prompt: Prompt, deadline: float, verdicts: Memory, outages: Memory) -> Answer:
    key = provider.identity, prompt.text
    if cached := verdicts.recall(key):
        return Answer.model_validate_json(cached)
    if cause := outages.recall(provider.identity):
        raise Failure(cause)
    try:
        answer = provider.ask(prompt, deadline)
    except Failure as failure:
        # Of several calls that fail together, the first one speaks for all.
        if failure.rest and not outages.recall(provider.identity):
            outages.keep(provider.identity, failure.cause, failure.rest)
            if isinstance(failure, Timeout):
                provider.recover(outages, prompt)
        raise
    verdicts.keep(key, answer.model_dump_json(), VERDICT_SECONDS)
    return answer


def _unanswered(cause: str) -> Opinion:
    return Opinion("ask", "nobody", f"No model answered: {cause}.")
