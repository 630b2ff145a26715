"""Which records stay in the live file when it has grown too long."""

import itertools
import time
from collections.abc import Iterable, Iterator, Sequence

from shall.core.checkouts import checkout_at, root_of
from shall.history.precedents import APPROVALS_NEEDED, precedents
from shall.history.record import Record

KEPT_LINES = 1000
KEPT_ANSWERS = 300
# They take the place of as many recent lines.
KEPT_OPEN_ASKS = 500
OPEN_SECONDS = 86400


def staying(records: Sequence[Record]) -> set[Record]:
    """The latest, the asks that may yet be answered, and each project's share of the older answers."""
    since = time.time() - OPEN_SECONDS
    waiting = [r for r in records if r.stopped and not (r.outcome or r.executed) and r.time > since]
    recent = dict.fromkeys([*waiting[-KEPT_OPEN_ASKS:], *reversed(records)])
    kept = set(itertools.islice(recent, KEPT_LINES))
    projects = [(answers, _essential(answers, scope)) for scope, answers in _by_project(records)]
    first = ([r for r in reversed(answers) if r in needed and r not in kept] for answers, needed in projects)
    rest = (
        [r for r in reversed(answers) if r not in needed and r not in kept] for answers, needed in projects
    )
    return kept.union(itertools.islice(itertools.chain(_in_turn(first), _in_turn(rest)), KEPT_ANSWERS))


def _in_turn(queues: Iterable[list[Record]]) -> Iterator[Record]:
    return filter(None, itertools.chain.from_iterable(itertools.zip_longest(*queues)))


def _by_project(records: Iterable[Record]) -> Iterable[tuple[str, list[Record]]]:
    """The project that was answered last comes first."""
    answers: dict[str, list[Record]] = {}
    for record in records:
        if record.answer:
            root = None if "\0" in (scope := record.scope or "") or record.repository else root_of(scope)
            answers.setdefault(checkout_at(root).main if root else scope, []).append(record)
    return sorted(answers.items(), key=lambda pair: -pair[1][-1].time)


def _essential(answers: Sequence[Record], scope: str) -> set[Record]:
    """What precedents rest on, and each no: without it, the approvals that it cancels would count again."""
    active = (each for each in precedents(answers, scope).values() if each.status == "active")
    evidence = {record for each in active for record in each.evidence[-APPROVALS_NEEDED:]}
    return evidence.union(record for record in answers if record.answer == "rejected")
