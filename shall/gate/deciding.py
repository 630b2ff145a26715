"""Decides a call: the rules first; for what they leave open a precedent, then a model; else a person.

This is the only place where the rules, the history, the judge and the snapshots meet.
"""

import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from shall import history, judge, snapshots
from shall.config import Folders, Settings
from shall.core.calls import Call, FileAccess, Verdict
from shall.core.errors import ShallError
from shall.core.threads import in_background
from shall.gate import relief, rules, verdicts
from shall.gate.verdicts import Standing
from shall.policy import Finding, Level

TIME_LIMIT = 25.0
# The model must be done this much earlier, which leaves time for the snapshot.
_AFTER_MODEL = 3.0


@dataclass(frozen=True)
class _Ruling:
    """A verdict, and what the history keeps of its grounds."""

    verdict: Verdict
    stops: tuple[Finding, ...] = ()
    for_model: str = ""
    prompt: str | None = None
    saved: bool = False


def decide(call: Call, *, dry_run: bool = False) -> Verdict:
    """Thread-safe, and never raises: a failure is an ask that names its cause. A dry run writes nothing."""
    started = time.monotonic()
    try:
        settings = rules.settings_for(call)
    except Exception as error:
        return verdicts.failed(call, error)
    ref = "" if dry_run else history.new_ref()
    ruling = _in_time(call, lambda: _weigh(call, settings, ref, started + TIME_LIMIT - _AFTER_MODEL, dry_run))
    return _conclude(call, settings, ruling, ref, started, dry_run=dry_run)


def decide_files(call: Call, accesses: Sequence[FileAccess]) -> Verdict | None:
    """None when no path is a protected one. No model is asked, and nothing is learned."""
    started = time.monotonic()
    try:
        settings = rules.settings_for(call)
    except Exception as error:
        return verdicts.failed(call, error)

    ref, described = history.new_ref(), describing(call, accesses)

    def weigh() -> _Ruling:
        _catch_up(call, settings)
        assessment = rules.assess_files(call, settings, accesses)
        paths = [each.path for each in accesses if each.action != "read" and os.path.lexists(each.path)]
        trigger = None if all(each.action == "edit" for each in accesses) else call.command
        taken = relief.take_for_files(described, settings, paths, trigger, ref) if paths else relief.NO_COVER
        case = Standing(call, assessment, assessment.stops)
        verdict = case.with_note(case.by_rules(), relief.promise(call, assessment, taken, ref))
        return _Ruling(verdict, assessment.stops, saved=not taken.failure)

    ruling = _in_time(call, weigh)
    if ruling.verdict.decision != "allow":
        return _conclude(described, settings, ruling, ref, started, file_tool=True)
    if ruling.saved:
        _conclude(described, settings, ruling, ref, started, file_tool=True)
    return None


def describing(call: Call, accesses: Sequence[FileAccess]) -> Call:
    """A file tool's call as the log shows it, which is also what an approval covers."""
    words = (f"{'write' if each.action == 'edit' else each.action} {each.path}" for each in accesses)
    return replace(call, command=", ".join(words))


def note_ran(call: Call) -> None:
    with suppress(Exception):
        snapshots.note_end(Folders.of(call.env).state, history.call_key(call))
    with suppress(Exception):
        settings = rules.settings_for(call)
        _catch_up(call, settings)
        history.mark_ran(call, settings)


def note_event(call: Call) -> None:
    """A session started, paused or ended."""
    with suppress(Exception):
        _catch_up(call, rules.settings_for(call))


def _weigh(call: Call, settings: Settings, ref: str, deadline: float, dry_run: bool) -> _Ruling:
    if not dry_run:
        _catch_up(call, settings)
    assessment = rules.assess(call, settings)

    def snapshot() -> tuple[Standing, snapshots.Cover]:
        taken = relief.take(call, settings, assessment, ref, dry_run=dry_run)
        return Standing(call, assessment, relief.uncovered(call, settings, assessment, taken)), taken

    early = relief.can_help(call, settings, assessment)
    case, taken = snapshot() if early else (Standing(call, assessment, assessment.stops), relief.NO_COVER)
    verdict, opinion = _rule(case, settings, deadline, dry_run)
    # The snapshot comes last, since files may change while a model thinks. One that ran out of time has
    # held the command up long enough.
    if not early or (opinion and taken.whole):
        latest, taken = snapshot()
        if not set(latest.stops) <= set(case.stops):
            case, verdict = latest, latest.by_rules()
    prompt = opinion.prompt if opinion else None
    if verdict.decision != "allow":
        verdict = case.with_note(verdict, relief.promise(call, assessment, taken, ref))
    return _Ruling(verdict, case.stops, assessment.for_model, prompt, saved=not taken.failure)


def _rule(
    case: Standing, settings: Settings, deadline: float, dry_run: bool
) -> tuple[Verdict, judge.Opinion | None]:
    call = case.call
    for_a_model = case.level is Level.JUDGE or settings.options.judge == "always"
    if not for_a_model or (case.stops and history.is_approved(call, settings)):
        return case.by_rules(), None
    lessons = history.lessons_for(call.cwd, settings)
    unsettled = lessons.without_precedent(case.stops)
    if case.stops and not unsettled:
        return case.by_precedent(), None
    command = case.assessment.for_model or call.command
    project = str(settings.project) if settings.project else None
    examples = lessons.for_prompt(command, case.stops) if settings.options.provider != "none" else ()
    question = judge.Question(
        command, call.cwd, project, tuple(map(history.describe, case.stops[:100])), examples
    )
    opinion = judge.consult(question, settings, deadline=deadline, dry_run=dry_run, env=call.env)
    return replace(case, stops=unsettled).by_model(opinion), opinion


def _conclude(
    call: Call,
    settings: Settings,
    ruling: _Ruling,
    ref: str,
    started: float,
    *,
    dry_run: bool = False,
    file_tool: bool = False,
) -> Verdict:
    verdict = ruling.verdict
    has_leave = history.is_approved if dry_run else history.use_approval
    if verdict.decision != "allow" and has_leave(call, settings):
        verdict = verdicts.approved(verdict)
    elif verdict.decision == "deny" and settings.options.on_deny == "block":
        verdict = replace(verdict, blocked=True)
    if dry_run:
        return verdict
    with suppress(Exception):  # A history that cannot be written does not change the verdict.
        name = history.log(
            call,
            settings,
            verdict,
            ref=ref,
            seconds=time.monotonic() - started,
            stops=ruling.stops,
            for_model=ruling.for_model,
            prompt=ruling.prompt,
            file_tool=file_tool,
            saved=ruling.saved,
        )
        verdict = replace(verdict, id=name)
    return verdict


def _catch_up(call: Call, settings: Settings) -> None:
    """What every real event does first. Neither step may stop the call."""
    with suppress(Exception):
        snapshots.keep_watch(settings)
    with suppress(Exception):
        history.settle(call, settings)


def _in_time(call: Call, work: Callable[[], _Ruling]) -> _Ruling:
    """Runs `work` in a thread that is left behind if it hangs, as on a dead network mount."""
    try:
        return in_background(work).result(TIME_LIMIT)
    except TimeoutError:
        return _Ruling(verdicts.failed(call, ShallError(f"the limit of {TIME_LIMIT:g} s has passed")))
    except (Exception, SystemExit) as error:
        return _Ruling(verdicts.failed(call, error))
