"""The structured answer that a model must give, and the ways of not getting one."""

from typing import Annotated, Any, get_args

from pydantic import BaseModel, ValidationError

from shall.config.section import AnyCase
from shall.core.calls import Decision
from shall.core.redaction import redact
from shall.core.text import excerpt

MAX_ANSWER_TOKENS = 200
_STOCK_REASONS = {
    "allow": "The model takes it for ordinary work.",
    "ask": "The model wants a person to look.",
    "deny": "The model takes it for dangerous.",
}


class _Said(BaseModel):
    decision: Annotated[Decision, AnyCase]
    reason: str = ""


class Answer(BaseModel, frozen=True):
    decision: Decision
    # One printable line.
    reason: str
    # The probability that the model gave its decision, where the server tells.
    confidence: float = 1

    def held_to(self, confidence: float) -> "Answer":
        """An ask, if the model was less sure than this."""
        if self.decision == "ask" or self.confidence >= confidence:
            return self
        claim = "safe" if self.decision == "allow" else "hostile"
        reason = f"The model is only {int(self.confidence * 100)}% sure that it is {claim}."
        return Answer(decision="ask", reason=reason)


class Failure(Exception):
    """A provider gave no usable answer."""

    def __init__(
        self, cause: str, remedy: str = "", *, rest: float = 0, limited: bool = False, absent: bool = False
    ) -> None:
        super().__init__(cause)
        # The rest of a sentence that starts with the provider's name.
        self.cause = cause
        self.remedy = remedy
        # For how many seconds the provider should be left alone.
        self.rest = rest
        # Whether a rate limit is the cause, so that waiting mends it.
        self.limited = limited
        # Whether the user never set the provider up, which is a choice and not a fault.
        self.absent = absent


def answer_schema(*, with_reason: bool) -> dict[str, Any]:
    """The decision comes first: small models that start with a reason talk themselves into refusing."""
    properties: dict[str, Any] = {"decision": {"type": "string", "enum": list(get_args(Decision))}}
    if with_reason:
        properties["reason"] = {"type": "string"}
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def parse_answer(text: str | None) -> Answer:
    try:
        said = _Said.model_validate_json(text or "")
    except ValidationError:
        raise malformed() from None
    # A command can make a model say anything.
    reason = excerpt(redact(" ".join(said.reason.split())), 200) or _STOCK_REASONS[said.decision]
    return Answer(decision=said.decision, reason=reason if reason[-1] in ".!?…" else f"{reason}.")


def malformed() -> Failure:
    return Failure("gave a malformed answer", "Check the URL, and choose a model with structured output.")
