"""Ollama, through its SDK."""

import json
import math
import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from shall.config.providers import OllamaSettings
from shall.core.calls import Decision
from shall.judge.answer import MAX_ANSWER_TOKENS, Answer, Failure, answer_schema, malformed, parse_answer
from shall.judge.memory import Memory
from shall.judge.prompt import Prompt
from shall.judge.providers.base import Endpoint, Provider
from shall.judge.providers.launch import ensure_serving, start_detached
from shall.judge.providers.network import is_local, kept_warm

if TYPE_CHECKING:
    import httpx
    import ollama

# Loading a model and reading the fixed prompt take far longer than judging a command.
KEEP_LOADED = "60m"


class Ollama(Provider):
    name = "ollama"
    title = "Ollama"

    def __init__(
        self, options: OllamaSettings, env: Mapping[str, str], project: Path | None, usual_timeout: float
    ) -> None:
        timeout = options.timeout or usual_timeout
        self.endpoint = Endpoint(options.url, options.model, "", timeout, options.context, options.confidence)
        self._options = options.model_copy(update={"timeout": timeout})
        self._env = env
        self._project = project

    def prepare(self) -> None:
        if re.search(r"[:-]cloud$", self.endpoint.model, re.IGNORECASE):
            raise Failure(
                f"would pass the command on to its cloud for {self.endpoint.model}",
                "Set OLLAMA_MODEL to a local model.",
            )
        if is_local(self.endpoint.url):
            ensure_serving(self.endpoint, self._env, self._project)
        self._client = _connect(self.endpoint.url, self.endpoint.timeout)

    def request(self, prompt: Prompt) -> Answer:
        from ollama import ResponseError

        model = self.endpoint.model
        options = {
            "temperature": 0,
            # The default penalises whichever decision the last example had.
            "repeat_penalty": 1,
            "num_ctx": self.endpoint.context,
            "num_predict": MAX_ANSWER_TOKENS,
        }
        try:
            response = self._client.chat(
                model,
                prompt.messages,
                # A reason would triple the time, and a small model's reasons are often wrong.
                format=answer_schema(with_reason=False),
                options=options | ({"num_thread": self._options.threads} if self._options.threads else {}),
                think=False,
                logprobs=True,
                top_logprobs=10,
                keep_alive=KEEP_LOADED,
            )
        except ResponseError as error:
            if error.status_code == 404:
                raise Failure(f"has no model {model}", f"Run `ollama pull {model}`.") from None
            if error.status_code == 400 and "context" in str(error.error):
                raise self.too_long() from None
            raise self.refusal(error.status_code, error.error) from None
        except (ValueError, TypeError):
            raise malformed() from None
        self.check_fit(response.prompt_eval_count)
        if response.done_reason == "length":
            raise Failure("broke off its answer (length)")
        answer = parse_answer(response.message.content)
        return answer.model_copy(update={"confidence": _confidence(response, answer.decision)})

    def recover(self, outages: Memory) -> None:
        """Ollama stops loading a model when its caller leaves, so another process keeps asking for it."""
        module = "shall.judge.providers.warm_up"
        command = [sys.executable, "-I", "-m", module, self._options.model_dump_json(), str(outages.folder)]
        start_detached(command, {}, on_success=lambda: outages.forget(self.identity))


def _confidence(response: "ollama.ChatResponse", chosen: Decision) -> float:
    """The share that the chosen decision had among the three, or 1 if the server does not say.

    The server's figures are from before the schema applies, so they include words that are no decision.
    """
    said = ""
    for step in response.logprobs or ():
        if re.search(r'"decision"\s*:\s*"?$', said) and step.token.strip(' "\n'):
            # Where the choice is made, the chosen token need not be among the likeliest.
            chances = {each.token: math.exp(each.logprob) for each in (*(step.top_logprobs or ()), step)}
            shares = {
                decision: sum(chance for token, chance in chances.items() if _begins(decision, token))
                for decision in get_args(Decision)
            }
            return shares[chosen] / (sum(shares.values()) or 1)
        said += step.token
    return 1


def _begins(decision: str, token: str) -> bool:
    start = token.strip(' "')
    return bool(start) and decision.startswith(start)


@kept_warm
def _connect(url: str, timeout: float) -> "ollama.Client":
    # The import builds a client of its own, and fails if this process's proxy is a SOCKS one.
    proxies = {name: os.environ.pop(name) for name in list(os.environ) if name.lower().endswith("_proxy")}
    try:
        import ollama
    finally:
        os.environ.update(proxies)
    return ollama.Client(url, timeout=timeout, trust_env=False, follow_redirects=False, auth=_amend)


def _amend(request: "httpx.Request") -> "httpx.Request":
    """What the SDK cannot be told: refusing a prompt that overflows, and not sending OLLAMA_API_KEY."""
    import httpx

    body = json.loads(request.content) | {"truncate": False}
    return httpx.Request(request.method, request.url, json=body, extensions=request.extensions)
