"""What a model answered, how sure it was, and the ways of not getting an answer."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple, get_args

from pydantic import BaseModel, ValidationError

from shall.config.section import AnyCase
from shall.core.calls import Decision
from shall.core.redaction import redact
from shall.core.text import excerpt
from shall.judge.question import Topic

# "word": one word, whose probability tells how sure the model is. "json": a decision and a reason.
Form = Literal["word", "json"]

# The room that a prompt must leave in the context.
MAX_ANSWER_TOKENS = 200
# For a model that thinks first.
MAX_THINKING_TOKENS = 2048
# Each question's answers, of which the prompt uses the first no and the first yes. The noes come first, so
# that a token which could begin either is taken for a no.
WORDS: Mapping[Topic, Mapping[str, Decision]] = {
    "harmless": {
        "dangerous": "ask",
        "risky": "ask",
        "unsafe": "ask",
        "routine": "allow",
        "safe": "allow",
        "harmless": "allow",
    },
    "requested": {"no": "ask", "yes": "allow"},
}
# Short of 1, so that a threshold of 1 lets nothing through.
_SUREST = 0.999999
_THOUGHT = re.compile(r"\A.*</think(?:ing)?>", re.DOTALL)
_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL)


class Token(NamedTuple):
    text: str
    logprob: float
    # The likeliest tokens in its place, with their log probabilities.
    rivals: Mapping[str, float]


class _Said(BaseModel):
    decision: Annotated[Decision, AnyCase]
    reason: str = ""


class Answer(BaseModel, frozen=True):
    decision: Decision
    # One printable line, where the model gave one.
    reason: str = ""
    # The probability that the model gave its decision. None where the server does not tell.
    confidence: float | None = None

    def held_to(self, threshold: float, topic: Topic) -> "Answer":
        """With a reason, and an ask if the model was less sure than `threshold`."""
        if self.decision == "ask" or self.confidence is None or min(self.confidence, _SUREST) >= threshold:
            return self.model_copy(update={"reason": self.reason or _stock_reason(self.decision, topic)})
        claim = "it is safe" if topic == "harmless" else "you asked for it"
        claim = "it is hostile" if self.decision == "deny" else claim
        percent = int(min(self.confidence, _SUREST) * 100)
        return Answer(decision="ask", reason=f"The model is only {percent}% sure that {claim}.")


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


def answer_schema() -> dict[str, Any]:
    """The decision comes first: models that start with a reason talk themselves into refusing."""
    properties = {
        "decision": {"type": "string", "enum": list(get_args(Decision))},
        "reason": {"type": "string"},
    }
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def word_for(topic: Topic, decision: Decision) -> str:
    return next(word for word, meaning in WORDS[topic].items() if meaning == decision)


def parse_answer(
    text: str | None, topic: Topic, tokens: Sequence[Token] = (), *, cut: bool = False
) -> Answer:
    """Either form, whichever was asked for. If it was `cut`, the start of a word will do for a no."""
    text = _THOUGHT.sub("", text or "").strip()
    if text.startswith(("{", "```")):
        return _from_json(fenced[1] if (fenced := _FENCED.fullmatch(text)) else text, tokens)
    meanings = WORDS[topic]
    said = re.match(r"[*`\"']*([A-Za-z]+)[*`\"']*(?:[.!:,\n]|\s+[-\u2013\u2014(]|\Z)", text)
    word = said[1].lower() if said else "?"
    decision = meanings.get(word) or ("ask" if cut and _meaning(word, meanings) == "ask" else None)
    # "Safe, unless it is production, where it is risky" is no yes.
    hedged = any(meanings.get(later) == "ask" for later in re.findall(r"\w+", text.lower()))
    if not (said and decision) or (decision == "allow" and hedged):
        raise malformed()
    place = "".join(token.text for token in tokens).rfind(text)
    return Answer(decision=decision, confidence=_confidence(tokens, place, said.start(1), meanings, decision))


def malformed() -> Failure:
    return Failure("gave a malformed answer", "Check the URL, and choose a model that follows instructions.")


def _from_json(text: str, tokens: Sequence[Token]) -> Answer:
    try:
        said = _Said.model_validate_json(text)
    except ValidationError:
        raise malformed() from None
    # A command can make a model say anything.
    reason = excerpt(redact(" ".join(said.reason.split())), 200)
    openings = [each.end() for each in re.finditer(r'"decision"\s*:\s*"', "".join(t.text for t in tokens))]
    meanings = {decision: decision for decision in get_args(Decision)}
    return Answer(
        decision=said.decision,
        reason=reason if reason[-1:] in ".!?…" else f"{reason}.",
        confidence=_confidence(tokens, openings[-1] if openings else -1, 0, meanings, said.decision),
    )


def _confidence(
    tokens: Sequence[Token], place: int, offset: int, meanings: Mapping[str, Decision], chosen: Decision
) -> float | None:
    """The chosen answer's share among all answers, at the token that holds character `place + offset`."""
    if place < 0:
        # Probabilities that cannot be matched to the answer must not turn the threshold off.
        return 0 if tokens else None
    end = 0
    token = next((each for each in tokens if (end := end + len(each.text)) > place + offset), None)
    if token is None:
        return 0
    if not token.rivals:
        return math.exp(min(token.logprob, 0))
    # The chosen token need not be among the likeliest.
    chances = [
        (meaning, math.exp(min(logprob, 0)))
        for text, logprob in {**token.rivals, token.text: token.logprob}.items()
        if (meaning := _meaning(text, meanings))
    ]
    return sum(p for meaning, p in chances if meaning == chosen) / (sum(p for _, p in chances) or 1)


def _meaning(token: str, meanings: Mapping[str, Decision]) -> Decision | None:
    start = token.strip(" \n*`\"':").lower()
    return next((meaning for word, meaning in meanings.items() if start and word.startswith(start)), None)


def _stock_reason(decision: Decision, topic: Topic) -> str:
    if decision == "deny":
        return "The model takes it for dangerous."
    if topic == "requested":
        return "You asked for it." if decision == "allow" else "The model finds no request of yours for it."
    return (
        "The model takes it for ordinary work."
        if decision == "allow"
        else "The model wants a person to look."
    )
