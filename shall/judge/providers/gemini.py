"""Gemini, through google-genai."""

import json
import re
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar

from shall.config.providers import GeminiSettings
from shall.judge.answer import (
    MAX_THINKING_TOKENS,
    Answer,
    Failure,
    Form,
    answer_schema,
    malformed,
    parse_answer,
)
from shall.judge.prompt import Prompt
from shall.judge.providers.base import OUTAGE_SECONDS, REFUSAL_SECONDS, Endpoint, Provider
from shall.judge.providers.network import KEEP_CONNECTED_SECONDS, kept_warm, proxy_for
from shall.judge.thresholds import thresholds_for

if TYPE_CHECKING:
    from google.genai import Client, types

# A spent day's quota is tried again hourly: Google's own hint for it ranges from seconds to a day.
DAILY_QUOTA_SECONDS = 3600
_RETRY_SECONDS = 0.1
# What the SDK raises when a 200 holds something else.
NOT_A_RESPONSE = ValueError, TypeError, AttributeError
_KEY_REMEDY = "Set GEMINI_API_KEY to a key from https://aistudio.google.com/apikey."


class Gemini(Provider):
    name = "gemini"
    title = "Gemini"
    # It gives no probabilities, and its reasons are worth reading.
    form: ClassVar[Form] = "json"

    def __init__(self, options: GeminiSettings, env: Mapping[str, str]) -> None:
        self.endpoint = Endpoint(options.url, options.model, options.key, options.timeout, options.context)
        self.thresholds = thresholds_for(options, options.model)
        self._proxy = proxy_for(options.url, env)

    @property
    def is_set_up(self) -> bool:
        return bool(self.endpoint.key)

    @property
    def on_this_machine(self) -> bool:
        """A local address can only be a relay to Google."""
        return False

    def prepare(self) -> None:
        if not self.endpoint.key:
            raise Failure("has no key", _KEY_REMEDY, absent=True)
        self._client = _connect(self.endpoint, self._proxy, *self._base_and_version())

    def _base_and_version(self) -> tuple[str, str]:
        """The URL already ends in the version, to which the SDK would add its own."""
        return self.endpoint.url, ""

    def request(self, prompt: Prompt) -> Answer:
        from google.genai import errors

        try:
            response = self._generate_or_retry(prompt)
        except errors.APIError as error:
            raise self._explain(error.code, error.details, error.message or error.status) from None
        except NOT_A_RESPONSE:
            raise malformed() from None
        if response.prompt_feedback and response.prompt_feedback.block_reason:
            raise Failure(f"blocked the prompt ({response.prompt_feedback.block_reason.value})")
        finish = response.candidates[0].finish_reason if response.candidates else None
        if finish and finish != "STOP":
            raise Failure(f"broke off its answer ({finish.value})")
        return parse_answer(response.text, prompt.topic)

    def _generate_or_retry(self, prompt: Prompt) -> "types.GenerateContentResponse":
        """One retry, for a 5xx or a lost connection. The SDK's would go on after we have stopped waiting."""
        from google.genai import errors

        too_late = time.monotonic() + self.endpoint.timeout / 2
        try:
            return self._generate(prompt)
        except Exception as error:
            answered = isinstance(error, (errors.APIError, *NOT_A_RESPONSE))
            if (answered and not isinstance(error, errors.ServerError)) or time.monotonic() > too_late:
                raise
        time.sleep(_RETRY_SECONDS)
        return self._generate(prompt)

    def _generate(self, prompt: Prompt) -> "types.GenerateContentResponse":
        turns: list[types.ContentUnionDict] = [
            {"role": "user" if role == "user" else "model", "parts": [{"text": text}]}
            for role, text in (*prompt.worked, ("user", prompt.user))
        ]
        return self._client.models.generate_content(
            model=self.endpoint.model,
            contents=turns,
            config={
                "system_instruction": prompt.system,
                "response_mime_type": "application/json",
                "response_json_schema": answer_schema(),
                # Gemini 3.5 ignores this, so its answers can vary.
                "temperature": 0,
                # No one setting turns thinking off on every model.
                "max_output_tokens": MAX_THINKING_TOKENS,
                "automatic_function_calling": {"disable": True},
            },
        )

    def _explain(self, status: int, body: object, message: object) -> Failure:
        details = json.dumps(body, default=str)
        if status == 429:
            remedy = "Wait, or turn on billing for the key's project."
            if "PerDay" in details:
                return Failure("has used up today's quota", remedy, rest=DAILY_QUOTA_SECONDS)
            delay = re.search(r'"retryDelay": "(\d+)', details)
            rest = min(int(delay[1]) + 1, DAILY_QUOTA_SECONDS) if delay else OUTAGE_SECONDS
            return Failure("is over its quota for now", remedy, rest=rest, limited=True)
        if "API_KEY_INVALID" in details:
            return Failure("refused the key", _KEY_REMEDY, rest=REFUSAL_SECONDS)
        return self.refusal(status, message)


@kept_warm
def _connect(endpoint: Endpoint, proxy: str | None, base: str, version: str) -> "Client":
    from google.genai.client import Client, DebugConfig
    from httpx import Limits

    limits = Limits(keepalive_expiry=KEEP_CONNECTED_SECONDS)
    # Every choice is spelt out, because the SDK fills each gap from stray variables.
    return Client(
        api_key=endpoint.key,
        vertexai=False,
        debug_config=DebugConfig(client_mode=None),
        http_options={
            "base_url": base,
            "api_version": version,
            # The Decisions API would try five times.
            "retry_options": {"attempts": 1},
            "timeout": round(endpoint.timeout * 1000),
            # The SDK would copy our timeout here, and the service refuses one below 10 s.
            "headers": {"X-Server-Timeout": str(max(10, round(endpoint.timeout)))},
            "client_args": {"trust_env": False, "proxy": proxy, "follow_redirects": False, "limits": limits},
            "async_client_args": {"trust_env": False},
        },
    )
