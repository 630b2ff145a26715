"""The figures behind `shall stats` and `shall replay`."""

import math
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from shall.history.record import Record
from shall.history.rotation import KEPT_ANSWERS, KEPT_LINES

MAX_PERIODS = 21
# A whole history may well begin with this many answers in a row.
_BY_CHANCE = 10


@dataclass(frozen=True)
class Period:
    start: str
    commands: int
    prompts: int
    per_100: float


@dataclass(frozen=True)
class Share:
    """What one decider decided, and how long it took. The original logged no times."""

    by: str
    commands: int
    median_ms: float | None
    p95_ms: float | None


@dataclass(frozen=True)
class Cause:
    kind: str
    prompts: int
    example: str


@dataclass
class Causes:
    """Counts prompts by the kind of their strictest finding, and keeps the latest example of each."""

    counts: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)

    def add(self, kind: str, example: str) -> None:
        self.counts[kind] += 1
        self.examples[kind] = example

    def commonest(self) -> list[Cause]:
        return [Cause(kind, count, self.examples[kind]) for kind, count in self.counts.most_common()]


def per_100(prompts: int, commands: int) -> float:
    return round(100 * prompts / commands, 1) if commands else 0


def unbroken(records: Sequence[Record]) -> Sequence[Record]:
    """The shell calls, without old answers whose neighbours are gone: those would read as all prompts."""
    kept = list(takewhile(lambda record: record.answer, records[:-KEPT_LINES][:KEPT_ANSWERS]))
    start = len(kept) if len(kept) > _BY_CHANCE else 0
    return [record for record in records[start:] if not record.file_tool]


def periods(records: Sequence[Record]) -> list[Period]:
    """By hour, day, week or month, in local time: the finest that fits a screen."""
    dated = sorted((record for record in records if record.time), key=lambda record: record.time)
    for layout in ("%Y-%m-%d %H:00", "%Y-%m-%d", "%G-W%V", "%Y-%m"):
        starts = [time.strftime(layout, time.localtime(record.time)) for record in dated]
        within_a_day = not dated or dated[-1].time - dated[0].time < 86400
        if len(set(starts)) <= MAX_PERIODS and ("%H" not in layout or within_a_day):
            break
    prompts = Counter(start for start, record in zip(starts, dated, strict=True) if record.stopped)
    return [
        Period(start, n, prompts[start], per_100(prompts[start], n)) for start, n in Counter(starts).items()
    ]


def shares(records: Sequence[Record]) -> list[Share]:
    def share(by: str, count: int) -> Share:
        times = sorted(r.ms for r in records if r.by == by and r.ms is not None)
        median, p95 = (times[math.ceil(len(times) * part) - 1] if times else None for part in (0.5, 0.95))
        return Share(by, count, median, p95)

    return [share(*entry) for entry in Counter(record.by or "unknown" for record in records).most_common()]


def causes(records: Sequence[Record]) -> list[Cause]:
    found = Causes()
    for record in records:
        if record.stopped and record.stops:
            found.add(record.stops[0].kind, record.stops[0].text)
        elif record.stopped:
            kind = "failure" if record.by == "nobody" and record.level == "ask" else "model"
            found.add(kind, record.redacted(record.ai_reason or record.command))
    return found.commonest()
