"""Examples: past answers, of which the ten likest to the command at hand go into the model's prompt."""

import heapq
import re
from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

from shall.config.providers import MAX_EXAMPLE_LENGTH
from shall.core.redaction import HIDDEN, UNCLEAR
from shall.history.record import Record, fingerprint
from shall.judge.prompt import MAX_EXAMPLES


@dataclass(frozen=True)
class LearnedExample:
    # The answers that agree on it, oldest first.
    evidence: tuple[Record, ...]

    @property
    def id(self) -> str:
        return example_id(self.evidence[-1])

    @property
    def command(self) -> str:
        return self.evidence[-1].redacted(_text(self.evidence[-1]))

    @property
    def decision(self) -> Literal["allow", "ask"]:
        return "allow" if self.evidence[-1].answer == "approved" else "ask"

    @cached_property
    def traits(self) -> tuple[frozenset[str | None], frozenset[str]]:
        """The keys of its signatures, and its words."""
        return frozenset(stop.key for stop in self.evidence[-1].stops), _words_in(_text(self.evidence[-1]))


def examples(answers: Sequence[Record]) -> list[LearnedExample]:
    """All that one project's answers teach, newest first."""
    return [LearnedExample(tuple(reversed(evidence))) for evidence in _evidence(answers)]


def likest(known: Sequence[LearnedExample], command: str, keys: Set[str]) -> list[LearnedExample]:
    """Chosen by a shared signature, then by shared words, then by recency. They keep their order."""
    words = _words_in(command[:MAX_EXAMPLE_LENGTH])

    def likeness(index: int) -> tuple[bool, float]:
        their_keys, their_words = known[index].traits
        shared = len(words & their_words)
        return not keys.isdisjoint(their_keys), shared / (len(words) + len(their_words) - shared)

    # Among equals, `nlargest` keeps the first.
    return [known[index] for index in sorted(heapq.nlargest(MAX_EXAMPLES, range(len(known)), key=likeness))]


def example_id(record: Record) -> str:
    return "e" + fingerprint("example", _text(record))[:7]


def _evidence(answers: Sequence[Record]) -> list[list[Record]]:
    """For each distinct command, the answers that still stand. Both levels are newest first."""
    found: dict[str, list[Record]] = {}
    # The commands and the signatures that were rejected later than the record at hand.
    rejected: set[str] = set()
    for record in reversed(answers):
        text = _text(record)
        if record.answer == "rejected":
            rejected.update((text, *(stop.key for stop in record.stops if stop.key)))
        elif (
            not _can_teach(record)
            or text in rejected
            or (rejected and any(stop.key in rejected for stop in record.stops))
        ):
            continue
        # The prompt would leave these out, so they must not take a place.
        if record.file_tool or len(text) > MAX_EXAMPLE_LENGTH or UNCLEAR in text:
            continue
        if record.forgotten and record.forgot(example_id(record)):
            continue
        evidence = found.setdefault(text, [])
        if not evidence or evidence[0].answer == record.answer:
            evidence.append(record)
        elif HIDDEN in text and all(record.digest != approval.digest for approval in evidence):
            # Two commands that redaction made look alike: approving one does not undo the other's rejection.
            found[text] = [record]
    return list(found.values())


def _can_teach(approval: Record) -> bool:
    """`SHALL_JUDGE=always` lets a model ask about what the rules allow."""
    return approval.ai_decision.lower() == "ask" and approval.level in ("judge", "allow")


def _text(record: Record) -> str:
    return record.for_model or record.command


@lru_cache(maxsize=2048)
def _words_in(command: str) -> frozenset[str]:
    """Numbers merely vary, so they are left out. The program counts twice."""
    words = re.findall(r"[^\W\d]\w*", command)
    return frozenset([*words, "^" + "".join(words[:1])])
