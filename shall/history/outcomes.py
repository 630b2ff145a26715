"""What became of a call: whether it ran, and who answered the ask."""

import contextlib
import weakref
from collections.abc import Sequence
from itertools import islice

from shall import agents
from shall.agents import transcripts
from shall.config import Settings
from shall.core.calls import Call, Caller, Outcome
from shall.history.record import Record, digest_of, scope_of
from shall.history.store import Changes, history_of

# Asks of sessions that were killed stay open for ever, and must not slow every later call.
MAX_OPEN_ASKS = 32
MAX_BYTES_PER_EVENT = 256 * 1024 * 1024

# How far each open ask's transcript has been searched.
_searched: weakref.WeakKeyDictionary[Record, int] = weakref.WeakKeyDictionary()


def mark_ran(call: Call, settings: Settings) -> None:
    digest = digest_of(call, settings.project)

    def is_this_call(record: Record) -> bool:
        if record.sandboxed != call.sandboxed or record.session not in (None, call.origin.session):
            return False
        return record.id == call.origin.id if call.origin.id else record.digest == digest

    def choose(records: Sequence[Record]) -> Changes:
        matches = (record for record in reversed(records) if is_this_call(record))
        record = next(matches, None)
        # Without ids, equal commands that run side by side look alike. An older ask, though, may
        # be one that was refused, so only allowed calls are matched further back.
        if record and record.executed and not call.origin.id:
            record = next((other for other in matches if not other.executed and not other.stopped), None)
        return {record: {"executed": True}} if record and not record.executed else {}

    if history := history_of(settings):
        history.amend(choose)


def settle(call: Caller, settings: Settings) -> None:
    """Close the open asks of this session and this project whose results have reached a transcript."""
    history = history_of(settings)
    if history is None or call.sandboxed:
        return
    scope = scope_of(call.cwd, settings)
    waiting = (
        ask
        for ask in reversed(history.open_asks())
        if (ask.scope == scope or ask.session == call.origin.session) and _known_as(ask)
    )
    by_file: dict[str, list[Record]] = {}
    for ask in islice(waiting, MAX_OPEN_ASKS):
        by_file.setdefault(str(ask.transcript), []).append(ask)
    found: dict[str, Outcome] = {}
    for path, group in by_file.items():
        with contextlib.suppress(OSError):
            found |= _search(path, group)
    if found:
        history.amend(
            lambda records: {
                record: {"outcome": found[record.name]}
                for record in records
                if record.name in found and not record.outcome
            }
        )


def _known_as(ask: Record) -> str | None:
    return agents.named(ask.agent).transcripts.known_as(ask.id, ask.command, ran=bool(ask.executed))


def _search(path: str, asks: Sequence[Record]) -> dict[str, Outcome]:
    """The outcomes in the part of one transcript that is new, by name. `asks` are newest first."""
    size = transcripts.size_of(path)
    starts = {ask: _searched.get(ask, ask.transcript_size) for ask in asks}
    # A file that shrank was written anew.
    starts = {ask: start if start <= size else 0 for ask, start in starts.items()}
    first = position = min(starts.values())
    found: dict[str, Outcome] = {}
    if position == size:
        return found
    known = {_known_as(ask): ask for ask in reversed(asks)}
    with open(path, "rb") as file:
        file.seek(position)
        for line in transcripts.lines(file):
            for key, outcome in agents.named(asks[0].agent).transcripts.outcomes(line):
                if (ask := known.get(key)) and position >= starts[ask]:
                    found.setdefault(ask.name, outcome)
            # A last row that is still being written is read again next time.
            if line.endswith(b"\n") or len(line) == transcripts.MAX_ROW_BYTES:
                position += len(line)
            if len(found) == len(asks) or position - first > MAX_BYTES_PER_EVENT:
                break
    # An ask whose outcome was found keeps its place, in case the history cannot be written just now.
    _searched.update({ask: max(position, starts[ask]) for ask in asks if ask.name not in found})
    return found


def mark_rejected(call: Call, settings: Settings) -> None:
    """For a client that reports the person's no by itself."""

    def choose(records: Sequence[Record]) -> Changes:
        asks = (r for r in reversed(records) if (r.id, r.session) == (call.origin.id, call.origin.session))
        ask = next(asks, None)
        return {ask: {"outcome": "rejected"}} if ask and ask.stopped and not ask.outcome else {}

    if not call.sandboxed and (history := history_of(settings)):
        history.amend(choose)
