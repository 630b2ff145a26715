"""What all providers share: the size limit, the time limit, and putting every error into words."""

import re
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import ClassVar, TypeVar

from shall.core.calls import Decider
from shall.core.redaction import HIDDEN, redact
from shall.core.text import excerpt
from shall.core.threads import in_background
from shall.judge.answer import MAX_ANSWER_TOKENS, Answer, Failure, Form
from shall.judge.memory import Memory
from shall.judge.prompt import Prompt
from shall.judge.providers.network import is_local
from shall.judge.question import Topic

# How long a provider is left alone after it failed.
OUTAGE_SECONDS = 60
REFUSAL_SECONDS = 300
# Generous, so that only what cannot fit is refused unsent. The server's own count settles the rest.
CHARACTERS_PER_TOKEN = 3

T = TypeVar("T")


class Timeout(Failure):
    pass


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    key: str
    timeout: float
    context: int


class Provider(ABC):
    name: ClassVar[Decider]
    title: ClassVar[str]
    form: ClassVar[Form] = "word"
    endpoint: Endpoint
    thresholds: Mapping[Topic, float]

    @property
    def is_set_up(self) -> bool:
        """Whether the settings name all that it needs."""
        return True

    @property
    def on_this_machine(self) -> bool:
        return is_local(self.endpoint.url) and not names_a_cloud(self.endpoint.model)

    @property
    def identity(self) -> tuple[str, ...]:
        """What notes are filed under, so that mending a setting takes effect at once."""
        return self.name, self.endpoint.url, self.endpoint.model, self.endpoint.key

    def ask(self, prompt: Prompt, deadline: float) -> Answer:
        """Raises `Failure`, and nothing else."""
        if len(prompt.text) > self.endpoint.context * CHARACTERS_PER_TOKEN:
            raise self.too_long()
        try:
            # Importing an SDK is our delay, so it does not count against the provider's time.
            _within(deadline - time.monotonic(), self.prepare)
            seconds = min(self.endpoint.timeout, deadline - time.monotonic())
        except TimeoutError:
            raise Failure("was not ready in time") from None
        except Exception as error:
            raise self._as_failure(error) from error
        try:
            return _within(seconds, lambda: self.request(prompt))
        except Exception as error:
            # Each SDK has its own HTTP library, and each library its own class for a timeout.
            if "Timeout" not in type(error).__name__:
                raise self._as_failure(error) from error
            raise Timeout(
                f"did not answer within {max(seconds, 0):.3g} s",
                f"Check the server and the network, or raise {self.name}.timeout.",
                # One that had only the scraps of our time may be perfectly well.
                rest=OUTAGE_SECONDS if seconds > self.endpoint.timeout / 2 else 0,
            ) from None

    @abstractmethod
    def prepare(self) -> None:
        """Make the client ready, or raise `Failure` if the provider is not set up."""

    @abstractmethod
    def request(self, prompt: Prompt) -> Answer: ...

    def recover(self, outages: Memory, prompt: Prompt) -> None:  # noqa: B027
        """Called after a timeout, to do what may help the next call."""

    def too_long(self) -> Failure:
        return Failure("cannot be shown a command this long", f"Raise {self.name}.context.")

    def check_fit(self, prompt_tokens: int | None) -> None:
        """Servers drop the start of a prompt that overflows, and answer as if nothing had happened."""
        if (prompt_tokens or 0) + MAX_ANSWER_TOKENS > self.endpoint.context:
            raise self.too_long()

    def refusal(self, status: int, message: object) -> Failure:
        """The failure that an HTTP error stands for."""
        cause = f"answered {status} ({self._quote(message)})"
        if status in (401, 403):
            return Failure(cause, f"Check {self.name}.key.", rest=REFUSAL_SECONDS)
        if status == 404:
            return Failure(cause, f"Check {self.name}.model and {self.name}.url.", rest=REFUSAL_SECONDS)
        if status >= 500:
            return Failure(cause, "Try again later.", rest=OUTAGE_SECONDS)
        # Any other may be about this one command.
        return Failure(cause, f"Check the [{self.name}] settings.")

    def _as_failure(self, error: Exception) -> Failure:
        if isinstance(error, Failure):
            return error
        return Failure(
            f"cannot be reached ({self._quote(str(error) or type(error).__name__)})",
            f"Check the network and {self.name}.url.",
            rest=OUTAGE_SECONDS,
        )

    def _quote(self, message: object) -> str:
        """Servers and libraries repeat the key in their errors."""
        text = " ".join(str(message)[:2000].split())
        return excerpt(redact(text.replace(self.endpoint.key, HIDDEN) if self.endpoint.key else text), 120)


def names_a_cloud(model: str) -> bool:
    """A local Ollama passes such a model's requests on."""
    return bool(re.search(r"[:-]cloud$", model, re.IGNORECASE))


def _within(seconds: float, work: Callable[[], T]) -> T:
    """The SDKs' timeouts apply to each read, so a trickling server could hold them for ever."""
    if seconds <= 0:
        raise TimeoutError
    return in_background(work).result(seconds)
