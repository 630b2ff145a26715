"""What `shall doctor` says about the models."""

import os
import time
from collections.abc import Mapping

from shall.config import Settings
from shall.core.checks import Check
from shall.core.redaction import redact
from shall.judge.answer import Failure
from shall.judge.chain import outages_of
from shall.judge.memory import Memory
from shall.judge.prompt import build_prompt
from shall.judge.providers import Provider, providers_for
from shall.judge.providers.base import Timeout
from shall.judge.providers.network import is_local
from shall.judge.question import Question

_PROBE = Question("make test", "/home/user/project", "/home/user/project")
_SET_UP_SECONDS = 15
_WITHOUT_A_MODEL = (
    "No model is in use. The rules, your own rules and precedents all work without one; "
    "the few commands that they cannot settle come to you."
)


def check_providers(settings: Settings, env: Mapping[str, str] = os.environ) -> list[Check]:
    """Puts a real question to each provider, whatever is remembered about it."""
    providers = providers_for(settings, env)
    checks = [_check(provider, settings, outages_of(settings)) for provider in providers]
    if any(check.status == "ok" for check in checks):
        return checks
    remedy = "" if providers else "To use one, set SHALL_PROVIDER to gemini, ollama or openai."
    return [*checks, Check("models", "note", _WITHOUT_A_MODEL, remedy)]


def _check(provider: Provider, settings: Settings, outages: Memory) -> Check:
    endpoint, started = provider.endpoint, time.monotonic()
    try:
        provider.ask(build_prompt(_PROBE), started + endpoint.timeout + _SET_UP_SECONDS)
    except Failure as failure:
        remedy = failure.remedy
        if isinstance(failure, Timeout) and provider.name == "ollama":
            provider.recover(outages)
            remedy = "It may still be loading the model: try again in a minute, or choose a smaller one."
        # Gemini is the default and Ollama the default fallback, so having neither is no fault.
        optional = failure.absent and not (provider.name == settings.options.provider == "ollama")
        return Check(
            provider.name, "note" if optional else "fault", f"{provider.title} {failure.cause}.", remedy
        )
    outages.forget(provider.identity)
    where = "on this machine" if is_local(endpoint.url) else f"at {redact(endpoint.url)}"
    return Check(provider.name, "ok", f"{endpoint.model} answers {where}.")
