"""Precedents: a signature that a person approved twice in a project passes there without a model."""

import re
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from shall.core.checkouts import root_of
from shall.history.record import Record, fingerprint

APPROVALS_NEEDED = 2
DAYS = 30
_ON_A_PATH = re.compile(r"(deletes|overwrites|restores) ([^~/].*)")


@dataclass(frozen=True)
class Precedent:
    key: str
    signature: str
    # The approvals since the last rejection, oldest first.
    evidence: tuple[Record, ...]

    @property
    def id(self) -> str:
        return _id(self.key)

    @cached_property
    def expires(self) -> float:
        return max(record.time for record in self.evidence) + DAYS * 86400

    @property
    def status(self) -> str:
        if len(self.evidence) < APPROVALS_NEEDED:
            return "pending"
        # A time far ahead, from a wrong clock, must not make a precedent last for years.
        return "active" if 0 < self.expires - time.time() < (DAYS + 1) * 86400 else "expired"


def precedents(answers: Iterable[Record], scope: str) -> dict[str, Precedent]:
    """What one project's answers amount to, by the key of the signature."""
    approved: dict[str, tuple[str, list[Record]]] = {}
    for record in answers:
        for key, signature in dict(_signatures(record, scope)).items():
            if record.answer == "rejected":
                # Nobody knows which part the person objected to, so every part starts again.
                approved.pop(key, None)
            # With an ask or a deny in the command, the person's attention was on that part.
            elif record.level == "judge" and not record.forgot(_id(key)):
                approved.setdefault(key, (signature, []))[1].append(record)
    return {key: Precedent(key, signature, tuple(found)) for key, (signature, found) in approved.items()}


def _signatures(record: Record, scope: str) -> Iterator[tuple[str, str]]:
    """Each with its key. Release 0.1 wrote paths from the folder that the agent started in."""
    root = None if record.scope == scope else root_of(record.project or "")
    inner = (record.project or "")[len(root) + 1 :] if root else ""
    for stop in record.stops:
        if inner and (on_path := _ON_A_PATH.fullmatch(stop.signature or "")):
            signature = f"{on_path[1]} {inner}/{on_path[2]}"
            yield fingerprint(signature), signature
        elif stop.key:
            yield stop.key, stop.signature or ""


def _id(key: str) -> str:
    return "p" + key[:7]
