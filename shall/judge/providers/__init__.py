"""One module for each kind of server. Each imports its SDK only when it has something to ask."""

from collections.abc import Mapping

from shall.config import Settings
from shall.judge.providers.base import Provider
from shall.judge.providers.decisions import GeminiDecisions, is_decision_model
from shall.judge.providers.gemini import Gemini
from shall.judge.providers.ollama import Ollama
from shall.judge.providers.openai import OpenAI
from shall.judge.question import Topic

__all__ = ["Provider", "may_be_asked", "providers_for"]


def providers_for(settings: Settings, env: Mapping[str, str], topic: Topic = "harmless") -> list[Provider]:
    """The providers to try, in order. Nothing follows Ollama, so choosing it keeps commands local."""
    options = settings.options
    providers: list[Provider] = []
    if options.provider == "gemini":
        providers.append(
            (GeminiDecisions if is_decision_model(options.gemini.model) else Gemini)(options.gemini, env)
        )
    elif options.provider == "openai":
        providers.append(OpenAI(options.openai, env))
    if options.provider == "ollama" or (providers and options.fallback):
        behind = any(each.is_set_up and may_be_asked(each, topic, settings) for each in providers)
        providers.append(Ollama(options.ollama, env, settings.project, usual_timeout=8 if behind else 20))
    return [provider for provider in providers if may_be_asked(provider, topic, settings)]


def may_be_asked(provider: Provider, topic: Topic, settings: Settings) -> bool:
    """Whether the user's words may go to it, for the question that holds them."""
    requests = settings.options.requests
    return (
        topic != "requested" or requests == "anywhere" or (requests == "local" and provider.on_this_machine)
    )
