"""What goes into the judge's prompt, and the `[gemini]`, `[ollama]` and `[openai]` tables."""

from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, PositiveInt

from shall.config.section import AnyCase, Section, Text


def _web_address(url: str) -> str:
    parts = urlsplit(url)
    if url and not (parts.scheme in ("http", "https") and parts.hostname and parts.port != 0):
        raise ValueError("must be an address that starts with http:// or https://")
    return url.rstrip("/")


def _ollama_address(url: str) -> str:
    """As in Ollama's own settings, a bare host means plain HTTP on its usual port."""
    if "://" not in url:
        bare = urlsplit(f"http://{url}")
        url = (bare if bare.port else bare._replace(netloc=f"{bare.netloc}:11434")).geturl()
    return _web_address(url)


Url = Annotated[Text, AfterValidator(_web_address)]
Seconds = Annotated[float, Field(gt=0, le=3600)]
# How many tokens a prompt and its answer may take. A command that does not fit is never cut.
Tokens = Annotated[int, Field(ge=1024)]
Probability = Annotated[float, Field(ge=0, le=1)]

MAX_EXAMPLE_LENGTH = 500


class Thresholds(Section):
    """How sure of a yes a model must be, for each of the two questions."""

    harmless: Probability | None = None
    requested: Probability | None = None


class ProviderSettings(Section):
    # One threshold for every model and both questions, in place of `thresholds`.
    confidence: Probability | None = None
    # By model, as `shall eval --save` writes them.
    thresholds: dict[str, Thresholds] = Field(default_factory=dict)


class GeminiSettings(ProviderSettings):
    key: Text = Field(default="", repr=False)
    model: Text = "gemini-3.5-flash-lite"
    url: Url = "https://generativelanguage.googleapis.com/v1beta"
    timeout: Seconds = 4
    context: Tokens = 32768


class OllamaSettings(ProviderSettings):
    model: Text = "qwen2.5-coder:7b"
    url: Annotated[Text, AfterValidator(_ollama_address)] = "http://localhost:11434"
    # None: 20 s as the only model, 8 s as the fallback.
    timeout: Seconds | None = None
    context: Tokens = 8192
    # None: Ollama chooses.
    threads: PositiveInt | None = None


class OpenAISettings(ProviderSettings):
    key: Text = Field(default="", repr=False)
    model: Text = ""
    url: Url = ""
    timeout: Seconds = 12
    context: Tokens = 4096


class ExampleSettings(Section):
    command: Text = Field(min_length=1, max_length=MAX_EXAMPLE_LENGTH)
    decision: Annotated[Literal["allow", "ask"], AnyCase]


class JudgeSettings(Section):
    # Which models may be shown what the user typed to the agent.
    requests: Annotated[Literal["local", "anywhere", "off"], AnyCase] = "local"
    instructions: Text = Field(default="", max_length=4000)
    examples: tuple[ExampleSettings, ...] = Field(default=(), max_length=40)
