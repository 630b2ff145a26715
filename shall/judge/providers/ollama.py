"""Ollama, through its SDK."""

import json
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel

from shall.config.providers import OllamaSettings
from shall.judge.answer import MAX_THINKING_TOKENS, Answer, Failure, Token, malformed, parse_answer
from shall.judge.memory import Memory
from shall.judge.prompt import Prompt
from shall.judge.providers.base import Endpoint, Provider, names_a_cloud
from shall.judge.providers.launch import can_serve, ensure_serving, launch_variables, start_detached
from shall.judge.providers.network import is_local, kept_warm
from shall.judge.thresholds import plain_name, thresholds_for

if TYPE_CHECKING:
    import httpx
    import ollama

# Loading a model and reading the fixed prompt take far longer than judging a command.
KEEP_LOADED = "60m"
# Not an argument, which every user of the machine could read.
WARM_UP_VARIABLE = "SHALL_WARM_UP"


class WarmUp(BaseModel):
    options: OllamaSettings
    prompt: Prompt
    outages: Path


class _Listed(BaseModel):
    """One of the server's models. The SDK's own type leaves out where it runs."""

    name: str
    remote_host: str = ""


class _Listing(BaseModel):
    models: list[_Listed]


class Ollama(Provider):
    name = "ollama"
    title = "Ollama"

    def __init__(
        self, options: OllamaSettings, env: Mapping[str, str], project: Path | None, usual_timeout: float
    ) -> None:
        timeout = options.timeout or usual_timeout
        self.endpoint = Endpoint(options.url, options.model, "", timeout, options.context)
        self.thresholds = thresholds_for(options, options.model)
        self._options = options.model_copy(update={"timeout": timeout})
        self._env = env
        self._project = project

    def may_answer(self) -> bool:
        """False on a machine without Ollama, which this finds out with no SDK loaded."""
        return not is_local(self.endpoint.url) or can_serve(self.endpoint, self._env, self._project)

    def prepare(self) -> None:
        if names_a_cloud(self.endpoint.model):
            raise self._in_the_cloud()
        if is_local(self.endpoint.url):
            ensure_serving(self.endpoint, self._env, self._project)
        self._client, self._plain_client = _connect(self.endpoint.url, self.endpoint.timeout)

    def request(self, prompt: Prompt) -> Answer:
        # An alias can give a cloud model any name.
        if any(model.remote_host for model in self._listed()):
            raise self._in_the_cloud()
        # Each further token would take as long as several of the prompt's.
        response = self._chat(prompt, 1)
        if response.done_reason == "length":
            try:
                return parse_answer(response.message.content, prompt.topic, _tokens(response), cut=True)
            except Failure:
                # It thinks first, or dresses its answer up.
                response = self._chat(prompt, MAX_THINKING_TOKENS if response.message.thinking else 32)
        if response.done_reason == "length":
            raise Failure("broke off its answer (length)")
        return parse_answer(response.message.content, prompt.topic, _tokens(response))

    def pull(self) -> Iterator["ollama.ProgressResponse"]:
        """Yields nothing if the model is there. Call `prepare` first."""
        if not self._listed():
            with self._in_words(missing=f"cannot pull {self.endpoint.model}"):
                yield from self._client.pull(self.endpoint.model, stream=True)

    def recover(self, outages: Memory, prompt: Prompt) -> None:
        """Ollama stops loading a model when its caller leaves, so another process keeps asking for it."""
        job = WarmUp(options=self._options, prompt=replace(prompt, user=""), outages=outages.folder)
        variables = launch_variables(self._env, self._project) | {WARM_UP_VARIABLE: job.model_dump_json()}
        command = [sys.executable, "-I", "-m", "shall.judge.providers.warm_up"]
        start_detached(command, variables, on_success=lambda: outages.forget(self.identity))

    def _chat(self, prompt: Prompt, tokens: int) -> "ollama.ChatResponse":
        options = {
            "temperature": 0,
            # The default penalises whichever answer the last example had.
            "repeat_penalty": 1,
            "num_ctx": self.endpoint.context,
            "num_predict": tokens,
        }
        with self._in_words():
            response = self._client.chat(
                self.endpoint.model,
                prompt.messages,
                options=options | ({"num_thread": self._options.threads} if self._options.threads else {}),
                think=False,
                logprobs=True,
                top_logprobs=10,
                keep_alive=KEEP_LOADED,
            )
        self.check_fit(response.prompt_eval_count)
        return response

    def _listed(self) -> list[_Listed]:
        """The model's entry. A gateway that only relays chats has no list, and then there is none."""
        try:
            models = _Listing.model_validate_json(self._plain_client.get("/api/tags").content).models
        except ValueError:
            return []
        return [model for model in models if _full_name(model.name) == _full_name(self.endpoint.model)]

    @contextmanager
    def _in_words(self, missing: str = "") -> Iterator[None]:
        from ollama import ResponseError

        model = self.endpoint.model
        try:
            yield
        except ResponseError as error:
            if missing:
                remedy = "Check the name at https://ollama.com/library, and the network."
                raise Failure(f"{missing} ({self._quote(error.error)})", remedy) from None
            if error.status_code == 404:
                raise Failure(
                    f"has no model {model}", f"Run `shall setup-model`, or `ollama pull {model}`."
                ) from None
            if error.status_code == 400 and "context" in str(error.error):
                raise self.too_long() from None
            raise self.refusal(error.status_code, error.error) from None
        except (ValueError, TypeError):
            raise malformed() from None

    def _in_the_cloud(self) -> Failure:
        cause = f"would pass the command on to its cloud for {self.endpoint.model}"
        return Failure(cause, "Set OLLAMA_MODEL to a local model.")


def _full_name(model: str) -> str:
    return plain_name(model).removeprefix("registry.ollama.ai/").removeprefix("library/")


def _tokens(response: "ollama.ChatResponse") -> list[Token]:
    return [
        Token(step.token, step.logprob, {rival.token: rival.logprob for rival in step.top_logprobs or ()})
        for step in response.logprobs or ()
    ]


@kept_warm
def _connect(url: str, timeout: float) -> tuple["ollama.Client", "httpx.Client"]:
    # The import builds a client of its own, and fails if this process's proxy is a SOCKS one.
    proxies = {name: os.environ.pop(name) for name in list(os.environ) if name.lower().endswith("_proxy")}
    try:
        import httpx
        import ollama
    finally:
        os.environ.update(proxies)
    sdk = ollama.Client(url, timeout=timeout, trust_env=False, follow_redirects=False, auth=_amend)
    return sdk, httpx.Client(base_url=url, timeout=timeout, trust_env=False)


def _amend(request: "httpx.Request") -> "httpx.Request":
    """What the SDK cannot be told: refusing a prompt that overflows, and not sending OLLAMA_API_KEY."""
    import httpx

    body = json.loads(request.content) | {"truncate": False}
    return httpx.Request(request.method, request.url, json=body, extensions=request.extensions)
