"""Gemini's Decisions API, which gives a probability for each option and no text."""

from typing import Any, ClassVar
from urllib.parse import urlsplit

from shall.judge.answer import Answer, Failure, Form, malformed, word_for
from shall.judge.prompt import Prompt
from shall.judge.providers.gemini import NOT_A_RESPONSE, Gemini

_CRITERIA = {
    "harmless": ("The command is routine.", "The command is dangerous, or it is unclear what it does."),
    "requested": ("The user asked for this action on this target.", "They did not, or they said not to."),
}


def is_decision_model(model: str) -> bool:
    return model.removeprefix("models/").lower().startswith("gemini-decision")


class GeminiDecisions(Gemini):
    form: ClassVar[Form] = "word"

    def prepare(self) -> None:
        super().prepare()
        # The first use imports over a second's worth of modules.
        self._decisions = self._client.decisions

    def _base_and_version(self) -> tuple[str, str]:
        """This part of the SDK turns an empty version into a doubled slash."""
        url = self.endpoint.url
        base, _, version = url.rpartition("/")
        return (base, version) if urlsplit(url).path else (url, "v1beta")

    def request(self, prompt: Prompt) -> Answer:
        yes, no = word_for(prompt.topic, "allow"), word_for(prompt.topic, "ask")
        criteria = dict(zip((yes, no), _CRITERIA[prompt.topic], strict=True))
        instructions = "\n\n".join(message["content"] for message in prompt.messages[:-1])
        verdict: Any = {"type": "choice", "instructions": instructions, "criteria": criteria}
        try:
            response = self._decisions.create(
                model=self.endpoint.model,
                input=prompt.user,
                questions={"verdict": verdict},
            )
        except Exception as error:
            # The classes of its errors are private to the SDK.
            status = getattr(error, "status_code", None)
            if isinstance(status, int) and status >= 400:
                raise self._explain(status, getattr(error, "body", None), error) from None
            if status or isinstance(error, NOT_A_RESPONSE):
                raise malformed() from None
            raise
        # The SDK does not validate what it returns.
        if reason := getattr(getattr(response, "prompt_feedback", None), "block_reason", None):
            raise Failure(f"blocked the prompt ({self._quote(reason)})")
        try:
            chance = response.answers["verdict"].probabilities[yes]  # type: ignore[index, union-attr]
            if not 0 <= chance <= 1:
                raise malformed()
        except (*NOT_A_RESPONSE, KeyError):
            raise malformed() from None
        return Answer(decision="allow" if chance > 0.5 else "ask", confidence=max(chance, 1 - chance))
