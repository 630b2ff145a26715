"""The history's lines in memory, indexed so that an ordinary call need not walk them."""

from collections.abc import Iterator
from typing import NamedTuple

from shall.history.record import Record, parse


class Position(NamedTuple):
    offset: int
    line: bytes


class View:
    def __init__(self, content: bytes = b"", earlier: "View | None" = None) -> None:
        """Only the lines that `earlier` does not have are parsed."""
        self.records: list[Record] = []
        self.places: dict[Record, Position] = {}
        # Those with a person's answer.
        self.answers: list[Record] = []
        # A hook that is registered twice logs one call twice. Only the later line waits for the one answer.
        self.open_asks: dict[tuple[str | None, str | None], Record] = {}
        self.damaged = 0
        known = {place.line: record for record, place in earlier.places.items()} if earlier else {}
        for place in split(content):
            if record := known.pop(place.line, None) or parse(place.line):
                self.add(record, place)
            else:
                self.damaged += 1

    def add(self, record: Record, place: Position) -> None:
        self.records.append(record)
        self.places[record] = place
        if record.answer:
            self.answers.append(record)
        if record.transcript:
            self.open_asks.pop((record.transcript, record.id), None)
            if not record.outcome:
                self.open_asks[record.transcript, record.id] = record

    def swap(self, old: Record, new: Record, line: bytes) -> None:
        self.records[self.records.index(old)] = new
        self.places[new] = Position(self.places.pop(old).offset, line)
        if old.answer or new.answer:
            self.answers = [record for record in self.records if record.answer]
        if self.open_asks.get(key := (old.transcript, old.id)) is old:
            self.open_asks[key] = new
            if new.outcome:
                del self.open_asks[key]


def split(content: bytes) -> Iterator[Position]:
    """The lines that are not blank."""
    offset = 0
    for line in content.splitlines(keepends=True):
        if not line.isspace():
            yield Position(offset, line.rstrip(b"\r\n"))
        offset += len(line)
