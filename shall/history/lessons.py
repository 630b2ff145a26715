"""All that a person's answers in one project teach, and forgetting it."""

import functools
import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from shall.config import Settings
from shall.core.errors import ShallError
from shall.history.examples import LearnedExample, examples, likest
from shall.history.precedents import Precedent, precedents
from shall.history.record import Record, fingerprint, scope_of
from shall.history.store import history_of
from shall.judge import Example
from shall.policy import Finding, Level


class Lessons:
    def __init__(self, scope: str, records: Iterable[Record] = ()) -> None:
        self.scope = scope
        self.answers = [record for record in records if record.answer and belongs_to(scope, record)]

    @cached_property
    def precedents(self) -> Mapping[str, Precedent]:
        return precedents(self.answers)

    @cached_property
    def examples(self) -> Sequence[LearnedExample]:
        return examples(self.answers)

    def without_precedent(self, findings: Iterable[Finding]) -> tuple[Finding, ...]:
        return tuple(finding for finding in findings if not self._passes(finding))

    def for_prompt(self, command: str, findings: Iterable[Finding]) -> tuple[Example, ...]:
        keys = {fingerprint(finding.signature) for finding in findings if finding.signature}
        return tuple(Example(each.command, each.decision) for each in likest(self.examples, command, keys))

    def _passes(self, finding: Finding) -> bool:
        if finding.level is not Level.JUDGE or not finding.signature:
            return False
        precedent = self.precedents.get(fingerprint(finding.signature))
        return precedent is not None and precedent.status == "active"


def lessons_for(cwd: str, settings: Settings) -> Lessons:
    """Worked out again only when an answer changes. A history that cannot be read has taught nothing."""
    history = history_of(settings)
    try:
        answers = history.answers() if history else ()
    except (OSError, ShallError):
        answers = ()
    return _remembered(scope_of(cwd, settings), answers)


_remembered = functools.lru_cache(maxsize=4)(Lessons)


def belongs_to(scope: str, record: Record) -> bool:
    """The original logged no project, so its records go by their folder."""
    return record.scope == scope if record.v else _lies_in(record.cwd or "", scope)


def mark_forgotten(settings: Settings, lessons: Mapping[Record, Sequence[str]]) -> None:
    """Mark which lessons each record no longer teaches. A rejection still cancels earlier approvals."""
    by_name = {record.name: ids for record, ids in lessons.items()}
    if history := history_of(settings):
        history.amend(
            lambda records: {
                record: {"forgotten": sorted({*record.forgotten, *by_name[record.name]})}
                for record in records
                if record.name in by_name
            }
        )


@functools.lru_cache(maxsize=1024)
def _lies_in(cwd: str, project: str) -> bool:
    """A repository nested in the project is another project."""
    if not os.path.isabs(cwd) or "\0" in cwd:
        return False
    folder = os.path.realpath(cwd)
    while folder.startswith(project + "/") and not os.path.lexists(folder + "/.git"):
        folder = os.path.dirname(folder)
    return folder == project
