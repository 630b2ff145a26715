"""Any server that speaks OpenAI's chat completions, through httpx."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ValidationError

from shall.config.providers import OpenAISettings
from shall.judge.answer import (
    MAX_ANSWER_TOKENS,
    MAX_THINKING_TOKENS,
    Answer,
    Failure,
    Token,
    malformed,
    parse_answer,
)
from shall.judge.prompt import Prompt
from shall.judge.providers.base import CHARACTERS_PER_TOKEN, OUTAGE_SECONDS, Endpoint, Provider
from shall.judge.providers.network import KEEP_CONNECTED_SECONDS, kept_warm, proxy_for
from shall.judge.thresholds import thresholds_for

if TYPE_CHECKING:
    import httpx

# Reasoning models refuse some of these, and name the one in their error. Each comes with those that need it.
_DISPENSABLE = {
    "logprobs": ("logprobs", "top_logprobs"),
    "temperature": ("temperature",),
    "max_tokens": ("max_tokens",),
}


class _Rival(BaseModel):
    token: str
    logprob: float


class _Step(_Rival):
    top_logprobs: list[_Rival] | None = None


class _Logprobs(BaseModel):
    content: list[_Step] | None = None


class _Message(BaseModel):
    content: str | None = None
    # Servers that split off a model's thoughts have two names for them, and may put the answer there too.
    reasoning_content: str | None = None
    reasoning: str | None = None


class _Choice(BaseModel):
    message: _Message = _Message()
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None
    error: Any = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None


class _Completion(BaseModel):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: Any = None


class OpenAI(Provider):
    name = "openai"
    title = "The OpenAI-compatible server"

    def __init__(self, options: OpenAISettings, env: Mapping[str, str]) -> None:
        self.endpoint = Endpoint(options.url, options.model, options.key, options.timeout, options.context)
        self.thresholds = thresholds_for(options, options.model)
        self._proxy = proxy_for(options.url, env)

    @property
    def is_set_up(self) -> bool:
        return bool(self.endpoint.url and self.endpoint.model)

    def prepare(self) -> None:
        if not self.is_set_up:
            raise Failure(
                "needs SHALL_OPENAI_URL and SHALL_OPENAI_MODEL",
                "Set both. The URL usually ends in /v1, as in http://localhost:8000/v1.",
            )
        self._client, self._refused = _connect(self.endpoint, self._proxy)

    def request(self, prompt: Prompt) -> Answer:
        response = self._post(prompt)
        if not response.is_success:
            raise self._explain(response.status_code, response.text, response.headers)
        try:
            completion = _Completion.model_validate_json(response.content)
        except ValidationError:
            raise malformed() from None
        choice = (completion.choices or [_Choice()])[0]
        # A gateway has sent its status by the time that the model fails.
        if error := completion.error or choice.error:
            details = error if isinstance(error, dict) else {}
            status = int(code) if (code := str(details.get("code"))).isdecimal() and len(code) == 3 else 200
            raise self._explain(status, details.get("message", error), response.headers)
        self.check_fit(completion.usage.prompt_tokens if completion.usage else None)
        if choice.finish_reason in ("length", "content_filter", "error"):
            remedy = "Turn the model's thinking off, or raise openai.context." * (
                choice.finish_reason == "length"
            )
            raise Failure(f"broke off its answer ({choice.finish_reason})", remedy)
        return parse_answer(_said(choice.message), prompt.topic, _tokens(choice))

    def _post(self, prompt: Prompt) -> "httpx.Response":
        # vLLM refuses a limit that would not fit beside the prompt.
        room = self.endpoint.context - len(prompt.text) // CHARACTERS_PER_TOKEN - MAX_ANSWER_TOKENS
        wanted = {
            "model": self.endpoint.model,
            "messages": prompt.messages,
            "temperature": 0,
            "max_tokens": max(MAX_ANSWER_TOKENS, min(room, MAX_THINKING_TOKENS)),
            "logprobs": True,
            "top_logprobs": 5,
        }
        while True:
            body = {name: value for name, value in wanted.items() if name not in self._refused}
            response = self._client.post("chat/completions", json=body)
            complaint = response.text.lower() if response.status_code in (400, 403, 422) else ""
            named = next((name for name in _DISPENSABLE if name in body and name in complaint), None)
            if named is None:
                return response
            self._refused.update(_DISPENSABLE[named])

    def _explain(self, status: int, message: object, headers: Mapping[str, str]) -> Failure:
        if status != 429:
            return self.refusal(status, message)
        wait = headers.get("retry-after", "")
        rest = min(int(wait) + 1, 3600) if wait.isdecimal() else OUTAGE_SECONDS
        return Failure("is over its quota for now", "Wait, or raise the limit.", rest=rest, limited=True)


def _said(message: _Message) -> str:
    if message.content and message.content.strip():
        return message.content
    thoughts = (message.reasoning_content or message.reasoning or "").strip()
    # Only their conclusion counts.
    return thoughts if thoughts.startswith(("{", "```")) else thoughts.rpartition("\n")[2]


def _tokens(choice: _Choice) -> list[Token]:
    return [
        Token(step.token, step.logprob, {rival.token: rival.logprob for rival in step.top_logprobs or ()})
        for step in (choice.logprobs and choice.logprobs.content) or ()
    ]


@kept_warm
def _connect(endpoint: Endpoint, proxy: str | None) -> tuple["httpx.Client", set[str]]:
    """The client, and the parameters that its server has refused."""
    import httpx

    client = httpx.Client(
        base_url=endpoint.url,
        headers={"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {},
        timeout=endpoint.timeout,
        # Naming the transport turns off the process's proxy variables, but not SSL_CERT_FILE.
        transport=httpx.HTTPTransport(
            proxy=proxy, limits=httpx.Limits(keepalive_expiry=KEEP_CONNECTED_SECONDS)
        ),
    )
    return client, set()
