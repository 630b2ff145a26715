"""Decides a call: the rules first; for what they leave open a precedent, then a model; else a person."""

import time
from dataclasses import dataclass, field, replace

from shall import history, judge, snapshots
from shall.config.load import floors_block
from shall.core.calls import Call, Verdict
from shall.core.diagnostics import Diagnostics
from shall.core.threads import within
from shall.gate import consequences, memory, originals, relief, rules, tools, verdicts
from shall.gate.events import catch_up, diagnostics_of
from shall.gate.modes import LIVE, Mode
from shall.gate.questions import question_about
from shall.gate.verdicts import Standing
from shall.history.lessons import Lessons
from shall.policy import Assessment, Finding, Level

TIME_LIMIT = 25.0
# The model must be done this much earlier, which leaves time for the snapshot.
_AFTER_MODEL = 3.0


@dataclass(frozen=True)
class Judgement:
    """A verdict, and its grounds."""

    verdict: Verdict
    assessment: Assessment = field(default_factory=lambda: Assessment(()))
    # The findings that nothing made up for, strictest first.
    stops: tuple[Finding, ...] = ()
    # What a model said, if one was asked.
    opinion: judge.Opinion | None = None
    # Whether what the call puts at stake was saved.
    saved: bool = False


def decide(call: Call, mode: Mode = LIVE) -> Judgement:
    """Thread-safe. In a guarded mode it never raises: a failure is an ask that names its cause."""
    if not mode.guarded:
        decision = _Decision(call, mode)
        return decision.conclude(decision.weigh())
    try:
        decision = _Decision(call, mode)
    except Exception as error:
        return _failure(call, mode, error)
    try:
        # In a thread that is left behind if it hangs, as on a dead network mount.
        judgement = within(TIME_LIMIT, decision.weigh)
    except (Exception, SystemExit) as error:
        judgement = _failure(call, mode, error)
    return decision.conclude(judgement)


class _Decision:
    def __init__(self, call: Call, mode: Mode) -> None:
        self._started = time.monotonic()
        self._call = call
        self._mode = mode
        self._settings = mode.settings or rules.settings_for(call)
        self._diagnostics = _diagnostics(call, mode)
        # Its name in the history, which its prompt and its snapshot need beforehand.
        self._ref = history.new_ref() if mode.record else ""

    def weigh(self) -> Judgement:
        call, settings = self._call, self._settings
        if self._mode.record:
            catch_up(call, settings, self._diagnostics)
        assessment = rules.assess(call, settings)
        early = self._mode.learn and relief.can_help(call, settings, assessment)
        standing, cover = (
            self._save(assessment) if early else (Standing(call, assessment, assessment.stops), None)
        )
        verdict, opinion = self._rule(standing)
        # The snapshot comes last, since files may change while a model thinks. One that ran out of time has
        # held the command up long enough.
        if self._mode.learn and (cover is None or (opinion and cover.whole)):
            latest, cover = self._save(assessment)
            if not set(latest.stops) <= set(standing.stops):
                standing, verdict = latest, latest.by_rules()
        if self._mode.record:
            with self._diagnostics.passing_over("noting what a call will make"):
                memory.expect(call, settings, assessment)
        if cover and verdict.decision != "allow":
            verdict = standing.with_note(verdict, relief.promise(call, assessment, cover, self._ref))
        verdict = tools.answer(call, assessment, verdict)
        return Judgement(
            verdict, assessment, standing.stops, opinion, saved=bool(cover and not cover.failure)
        )

    def conclude(self, judgement: Judgement) -> Judgement:
        call, settings, verdict = self._call, self._settings, judgement.verdict
        has_leave = history.use_approval if self._mode.record else history.is_approved
        barred = verdict.blocked or (settings.floors_block and judgement.assessment.barred)
        if verdict.decision != "allow" and self._mode.learn and not barred and has_leave(call, settings):
            verdict = verdicts.approved(verdict)
        elif verdict.decision == "deny" and settings.options.on_deny == "block":
            verdict = replace(verdict, blocked=True)
        if self._mode.record and (
            judgement.saved or not verdict.silent or tools.is_logged(call, judgement.assessment)
        ):
            with self._diagnostics.passing_over("writing the history"):
                name = history.log(
                    call,
                    settings,
                    verdict,
                    ref=self._ref,
                    seconds=time.monotonic() - self._started,
                    stops=judgement.stops,
                    facts=[finding for finding in judgement.assessment.findings if finding.fact],
                    for_model=judgement.assessment.for_model,
                    prompt=judgement.opinion.prompt if judgement.opinion else None,
                    words=judgement.opinion.words if judgement.opinion else (),
                    saved=judgement.saved,
                )
                verdict = replace(verdict, id=name)
                if name and verdict.decision != "allow" and not verdict.blocked:
                    verdict = replace(verdict, of_yes=consequences.of_yes(call, settings, judgement.stops))
        return replace(judgement, verdict=verdict)

    def _save(self, assessment: Assessment) -> tuple[Standing, snapshots.Cover]:
        """A snapshot that fails covers nothing, and changes nothing else about the verdict."""
        call, settings = self._call, self._settings
        cover = snapshots.Cover(failure="saving failed, and `shall doctor` shows where to read why")
        with self._diagnostics.passing_over("taking a snapshot"):
            cover = relief.take(call, settings, assessment, self._ref, dry_run=not self._mode.record)
        if cover.error:
            self._diagnostics.note("taking a snapshot", cover.error)
        return Standing(call, assessment, relief.uncovered(call, settings, assessment, cover)), cover

    def _rule(self, standing: Standing) -> tuple[Verdict, judge.Opinion | None]:
        call, settings, mode = self._call, self._settings, self._mode
        always = settings.options.judge == "always" and mode.judge != "nobody"
        for_a_model = standing.level is Level.JUDGE or (always and not standing.assessment.partial)
        if not for_a_model or (standing.stops and mode.learn and history.is_approved(call, settings)):
            return standing.by_rules(), None
        lessons = originals.lessons_for(call, settings) if mode.learn else Lessons("")
        unsettled = lessons.without_precedent(standing.stops)
        if standing.stops and not unsettled:
            return standing.by_precedent(), None
        opinion = self._consult(replace(standing.assessment, findings=unsettled))
        return replace(standing, stops=unsettled).by_model(opinion), opinion

    def _consult(self, standing: Assessment) -> judge.Opinion:
        call, settings, mode = self._call, self._settings, self._mode
        if mode.judge == "nobody":
            return judge.NOT_IN_USE
        question = question_about(call, settings, standing, mode)
        if mode.judge != "configured":
            return mode.judge(question)
        deadline = self._started + TIME_LIMIT - _AFTER_MODEL
        return judge.consult(question, settings, deadline=deadline, dry_run=not mode.record, env=call.env)


def _failure(call: Call, mode: Mode, error: BaseException) -> Judgement:
    _diagnostics(call, mode).note("deciding a call", error)
    verdict = verdicts.failed(call.action.text, error)
    return Judgement(replace(verdict, decision="deny", blocked=True) if floors_block() else verdict)


def _diagnostics(call: Call, mode: Mode) -> Diagnostics:
    return diagnostics_of(call.env) if mode.record else Diagnostics(None)
