"""The Nushell shall logged no levels or findings. Its answers get them here, to teach as ours do."""

import functools
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace

from shall import history
from shall.config import Settings
from shall.core.calls import Call, Caller, Shell
from shall.core.errors import ShallError
from shall.core.redaction import redact
from shall.gate import rules
from shall.history.journal import MAX_COMMAND, stop_of
from shall.history.lessons import Lessons
from shall.history.record import Record, Stop
from shall.policy import Finding
from shall.policy.kinds import Kind

# Of a project's latest answers. Older ones teach nothing, which bounds the time that this takes.
MAX_ASSESSED = 300

_Variables = tuple[tuple[str, str], ...]


def lessons_for(caller: Caller, settings: Settings) -> Lessons:
    return _completed(history.lessons_for(caller.cwd, settings), _variables(caller.env))


def lessons_in(scope: str, records: Iterable[Record], env: Mapping[str, str]) -> Lessons:
    return _completed(Lessons(scope, records), _variables(env))


def _variables(env: Mapping[str, str]) -> _Variables:
    return tuple((name, env[name]) for name in ("HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME") if name in env)


@functools.lru_cache(maxsize=4)
def _completed(lessons: Lessons, variables: _Variables) -> Lessons:
    theirs = {*[record for record in lessons.answers if record.level is None][-MAX_ASSESSED:]}
    if not theirs:
        return lessons
    answers = (
        _assessed(each, lessons.scope, variables) if each in theirs else each for each in lessons.answers
    )
    return Lessons(lessons.scope, answers)


def _assessed(record: Record, scope: str, variables: _Variables) -> Record:
    if len(record.command) <= MAX_COMMAND:
        with suppress(ShallError):
            level, stops, for_model = _assess(record.command, record.cwd or scope, scope, variables)
            return replace(record, level=level, stops=stops, for_model=for_model)
    return record


@functools.lru_cache(maxsize=4 * MAX_ASSESSED)
def _assess(command: str, cwd: str, scope: str, variables: _Variables) -> tuple[str, tuple[Stop, ...], str]:
    call = Call(Shell(command), cwd=cwd, env=dict(variables), project_root=scope)
    # With no time for facts: the machine's state today is not the one in which the user answered.
    assessment = rules.assess(call, rules.settings_for(call), seconds=0)
    stops = (replace(each, signature=None) if _rests_on_state(each) else each for each in assessment.stops)
    kept = tuple(Stop(**stop_of(each)) for each in stops)
    return assessment.level.name.lower(), kept, redact(assessment.for_model)


def _rests_on_state(finding: Finding) -> bool:
    """Nobody knows which cluster was selected at the time, or which branch a bare `git push` sent."""
    pushes = finding.kind in (Kind.GIT_PUSH_PROTECTED, Kind.GIT_PUSH_LEASE)
    return bool(finding.target) or (pushes and finding.subject not in finding.words)
