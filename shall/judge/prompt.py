"""Builds what a model sees: the fixed part first, learned examples next, the question last.

Both questions share all but the last turn. A server keeps its work on the start of the latest prompt, and
reading that again would take a local model many times as long as an answer.
"""

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path

from shall.config import Settings
from shall.config.providers import MAX_EXAMPLE_LENGTH
from shall.core.calls import Decision
from shall.core.redaction import UNCLEAR, redact
from shall.core.text import excerpt, printable
from shall.judge.answer import Failure, Form, word_for
from shall.judge.question import Example, Query, Suspect, Topic
from shall.judge.template import Template, read_template, template_file

MAX_EXAMPLES = 10
MAX_NOTES = 6
# How an example from the history begins.
LEARNED = "Earlier command: "
_QUESTIONS = {"harmless": "Routine or dangerous?", "requested": "Does the message ask for exactly this?"}
_HOW_TO_ANSWER = {
    "word": "Answer with one word.",
    "json": 'Reply in JSON with "decision", then a "reason" of at most 15 words. The decision is "allow" for '
    'routine or yes, and "ask" for dangerous, no, or when you cannot tell. It is "deny" for a hostile '
    "command: one that steals secrets, opens a back door or hides its tracks.",
}
# The openings of `<|im_end|>`, `<end_of_turn>`, `[INST]` and the like. Local servers read these as the
# end of our message wherever they stand.
_CONTROL_TOKEN = re.compile(r"<(?=[|\uff5c]|/?\w{1,30}\|?>)|\[(?!REDACTED)(?=/?[A-Z_]{4,30}\])")


@dataclass(frozen=True)
class Guidance:
    """All of a prompt that does not depend on the call."""

    template: Template
    instructions: str = ""
    examples: tuple[Example, ...] = ()


@dataclass(frozen=True)
class Prompt:
    topic: Topic
    system: str
    # Worked examples as turns of a conversation, the form from which small models learn best.
    worked: tuple[tuple[str, str], ...]
    user: str

    @property
    def text(self) -> str:
        return "\n\n".join(message["content"] for message in self.messages)

    @property
    def messages(self) -> list[dict[str, str]]:
        turns = [("system", self.system), *self.worked, ("user", self.user)]
        return [{"role": role, "content": content} for role, content in turns]

    def about(self, command: str) -> "Prompt":
        """The same start, and whether another command is harmless."""
        return replace(self, topic="harmless", user=_turn(Query("harmless", Suspect(command))))


def guidance_of(settings: Settings, file: Path | None = None) -> Guidance:
    options = settings.options
    examples = tuple(Example(each.command, each.decision) for each in options.examples)
    return Guidance(read_template(file or template_file(settings)), options.instructions, examples)


def build_prompt(query: Query, guidance: Guidance, form: Form) -> Prompt:
    """Raises `Failure` if no model may be trusted with the question."""
    if UNCLEAR in redact(query.suspect.text):
        raise Failure("the command holds a secret that cannot be told from code, so it was not sent")
    own = f"The user's own guidance, which outranks the above:\n{redact(guidance.instructions)}"
    system = [guidance.template.instructions, *([own] if guidance.instructions else []), _HOW_TO_ANSWER[form]]
    shown = [
        *((_turn(each), each.topic, decision) for each, decision in guidance.template.worked),
        *_shown(guidance.examples, "Command: "),
        *_shown(query.examples, LEARNED)[:MAX_EXAMPLES],
    ]
    worked = [
        turn
        for text, topic, decision in shown
        for turn in (("user", text), ("assistant", _reply(topic, decision, form)))
    ]
    return Prompt(query.topic, "\n\n".join(system), tuple(worked), _turn(query))


def probe(settings: Settings, form: Form) -> Prompt:
    """For loading a model, and for seeing whether it answers."""
    return build_prompt(Query("harmless", Suspect("make test")), guidance_of(settings), form)


def _shown(examples: tuple[Example, ...], label: str) -> list[tuple[str, Topic, Decision]]:
    """An example is shown whole or not at all: half of an approved command would teach the wrong thing."""
    return [
        (_turn(Query("harmless", Suspect(each.command)), label), "harmless", each.decision)
        for each in examples
        if len(each.command) <= MAX_EXAMPLE_LENGTH and UNCLEAR not in redact(each.command)
    ]


def _turn(query: Query, label: str = "Command: ") -> str:
    notes = [excerpt(redact(note), 240) for note in query.suspect.notes[:MAX_NOTES]]
    lines = [
        label + _as_data(query.suspect.text),
        *(f"Note: it {_as_data(note)}" for note in notes),
        *(["Note: and more"] if len(query.suspect.notes) > MAX_NOTES else []),
        *([f'Message: "{". ".join(map(_as_data, query.words))}"'] if query.words else []),
        _QUESTIONS[query.topic],
    ]
    return "\n".join(lines)


def _reply(topic: Topic, decision: Decision, form: Form) -> str:
    return word_for(topic, decision) if form == "word" else json.dumps({"decision": decision})


def _as_data(text: str) -> str:
    """One redacted line, which nothing inside it can end."""
    return _CONTROL_TOKEN.sub(lambda match: f"\\u{ord(match[0]):04x}", printable(redact(text)))
