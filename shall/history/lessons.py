"""All that a person's answers in one project teach, and forgetting it."""

import functools
import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from shall.config import Settings
from shall.core.checkouts import checkout_at, root_of
from shall.core.errors import ShallError
from shall.effects.paths import is_within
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
        return precedents(self.answers, self.scope)

    @cached_property
    def examples(self) -> Sequence[LearnedExample]:
        return examples(self.answers)

    @cached_property
    def _rejected(self) -> set[str | None]:
        return {stop.key for record in self.answers if record.answer == "rejected" for stop in record.stops}

    def without_precedent(self, findings: Iterable[Finding]) -> tuple[Finding, ...]:
        return tuple(finding for finding in findings if not self._passes(finding))

    def for_prompt(self, command: str, findings: Iterable[Finding]) -> tuple[Example, ...]:
        keys = {fingerprint(finding.signature) for finding in findings if finding.signature}
        return tuple(Example(each.command, each.decision) for each in likest(self.examples, command, keys))

    def _passes(self, finding: Finding) -> bool:
        if finding.level is not Level.JUDGE or not finding.signature:
            return False
        # A no under today's signature also ends what was learned under an older one.
        older = () if fingerprint(finding.signature) in self._rejected else finding.formerly
        known = (self.precedents.get(fingerprint(each)) for each in (finding.signature, *older))
        return any(precedent and precedent.status == "active" for precedent in known)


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
    """The original logged no project, and release 0.1 took each subfolder and worktree for one."""
    if record.v and record.scope == scope:
        return True
    folder = record.project if record.v else record.cwd
    return not record.repository and _lies_in(folder or "", scope, only_in_git=bool(record.v))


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
def _lies_in(cwd: str, project: str, *, only_in_git: bool) -> bool:
    """A repository nested in the project is another project."""
    if not os.path.isabs(cwd) or "\0" in cwd:
        return False
    folder = os.path.realpath(cwd)
    root = root_of(folder)
    if root and checkout_at(root).main == project:
        return True
    return not only_in_git and is_within(folder, project) and not is_within(root or "/", project)
