"""Builds what a model sees: the fixed part first, learned examples next, the command last.

The order lets a server reuse its work on the fixed part, which is most of a local model's time.
"""

import functools
import json
import re
from dataclasses import dataclass
from pathlib import Path

from shall.core.redaction import UNCLEAR, redact
from shall.core.text import excerpt
from shall.judge.answer import Failure
from shall.judge.question import Question

MAX_EXAMPLES = 10
MAX_EXAMPLE_LENGTH = 500
MAX_FINDINGS = 6
# The openings of `<|im_end|>`, `<end_of_turn>`, `[INST]` and the like. Local servers read these as the
# end of our message wherever they stand.
_CONTROL_TOKEN = re.compile(r"<(?=\||\\uff5c|/?\w{1,30}\|?>)|\[(?!REDACTED)(?=/?[A-Z_]{4,30}\])")
_QUOTED_PART = re.compile(r"`.{1,80}` ")


@dataclass(frozen=True)
class Prompt:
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


def shipped_file(name: str) -> Path:
    """A data file, which lies inside the package in a wheel and beside it in a checkout."""
    package = Path(__file__).parent.parent
    return package / name if (package / name).exists() else package.parent / name


def build_prompt(question: Question) -> Prompt:
    """Raises `Failure` if no model may be trusted with the question."""
    subject = redact(question.command)
    if UNCLEAR in subject:
        raise Failure("the command holds a secret that cannot be told from code, so it was not sent")
    # An example is shown whole or not at all: half of an approved command would teach the wrong thing.
    examples = [
        _as_data({"command": command, "decision": example.decision})
        for example in question.examples
        if len(example.command) <= MAX_EXAMPLE_LENGTH and UNCLEAR not in (command := redact(example.command))
    ][:MAX_EXAMPLES]
    findings = [_note(finding, subject) for finding in dict.fromkeys(question.findings[:100])]
    if len(findings) > MAX_FINDINGS:
        findings[MAX_FINDINGS:] = ["and more"]
    facts = {
        "project": question.project and redact(question.project),
        "cwd": redact(question.cwd),
        "findings": findings,
        "command": subject,
    }
    learned = ["The developer's earlier answers in this project:", *examples, "", "Now judge:"]
    return Prompt(*_fixed_part(), "\n".join([*(learned if examples else ()), _as_data(facts)]))


def _note(finding: str, command: str) -> str:
    """The finding, without the part that it quotes if that may hold a comment or is the whole command."""
    finding = redact(finding).removeprefix(f"`{excerpt(command)}` ")
    quote = _QUOTED_PART.match(finding)
    return excerpt(finding[quote.end() :] if quote and "#" in quote[0] else finding, 240)


@functools.cache
def _fixed_part() -> tuple[str, tuple[tuple[str, str], ...]]:
    text = shipped_file("prompts/judge.md").read_text(encoding="utf-8")
    instructions, _, examples = text.partition("## Worked examples")
    turns = []
    for decision, command in re.findall(r"^- (\w+): (.+)", examples, re.MULTILINE):
        turns += [("user", _as_data({"command": command})), ("assistant", _as_data({"decision": decision}))]
    return instructions.strip(), tuple(turns)


def _as_data(value: object) -> str:
    """One line of ASCII JSON, which nothing inside it can end."""
    return _CONTROL_TOKEN.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value))
