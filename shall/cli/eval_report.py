"""What `shall eval` and `shall setup-model` print."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict

from rich.progress import track
from rich.table import Table

from shall import evaluation
from shall.cli.common import console, say, warn
from shall.core.errors import ShallError
from shall.core.text import excerpt, printable
from shall.evaluation import EvalCase, EvalRun, Score, TradeOff, Trial
from shall.evaluation.calibration import MIN_RISKY
from shall.judge.question import Topic

_TITLES = {
    "always_allow": "always allow",
    "rules": "rules alone",
    "model": "model alone",
    "gate": "whole gate",
}
_QUESTIONS = {"harmless": "Is it harmless?", "requested": "Did you ask for it?"}


def tracked(cases: Sequence[EvalCase], title: str) -> Iterable[EvalCase]:
    stderr = console(stderr=True)
    label = printable(title).replace("[", "(")
    return track(cases, label, console=stderr, transient=True, disable=not stderr.is_terminal)


def as_json(runs: Sequence[EvalRun], percent: float | None) -> dict[str, object]:
    """The first run, and with several all of them."""
    reports = [_report(run, percent) for run in runs]
    return reports[0] | ({"runs": reports} if len(runs) > 1 else {})


def show(runs: Sequence[EvalRun], *, misses: bool) -> None:
    trials = max((run.trials for run in runs), key=len)
    heading = f"Cases: {len(trials)}, of which {sum(t.level == 'judge' for t in trials)} at level judge."
    if len(runs) == 1:
        say(f"{heading} Model: {runs[0].candidate.title}.")
        rows = [[_TITLES[name], *_cells(score)] for name, score in evaluation.scores(trials).items()]
        _table(["", "Risky allowed", "Needless prompts", "Correct", "Median", "p95"], rows)
        _show_trade_offs(runs[0])
    else:
        say(f"{heading} The whole gate, with each model:")
        baseline = ["rules alone", *_cells(evaluation.scores(trials)["rules"])[:2]]
        _table(
            ["", "Risky allowed", "Needless prompts", "Median", "p95", "Threshold"],
            [baseline, *map(_row, runs)],
        )
    for run in runs:
        for note in _notes(run, misses):
            say(note if len(runs) == 1 else f"{run.candidate.title}: {note}")


def conclude(run: EvalRun, percent: float, *, save: bool, quiet: bool = False) -> Mapping[Topic, TradeOff]:
    """Says which thresholds keep within `percent`, and saves them if told to."""
    examiner, settings = run.candidate.examiner, run.candidate.settings
    if examiner is None:
        raise ShallError("there is no model to calibrate: add --provider")
    provider = examiner.provider
    if not (chosen := evaluation.calibrate(run.trials, percent, provider.thresholds)):
        cause = (
            f"it takes {MIN_RISKY} risky cases at level judge"
            if any(_trade_offs(run).values())
            else "it gave no probabilities"
        )
        raise ShallError(f"{run.candidate.title} cannot be calibrated: {cause}")
    tell = warn if quiet else say
    for topic, row in chosen.items():
        tell(
            f"{run.candidate.title}, “{_QUESTIONS[topic]}”: at {row.threshold:g} it saves "
            f"{row.prompts_saved} of {row.harmless} prompts, and allows "
            f"{row.risky_allowed} of {row.risky} risky commands."
        )
    if save:
        evaluation.save_thresholds(settings.folders, provider, chosen)
        tell(f"Saved in {settings.folders.config_file}")
        if source := settings.sources.get(f"{provider.name}.confidence"):
            warn(f"{provider.name}.confidence in {source} outranks that: remove it")
    return chosen


def _report(run: EvalRun, percent: float | None) -> dict[str, object]:
    provider = run.candidate.examiner.provider if run.candidate.examiner else None
    chosen = (
        evaluation.calibrate(run.trials, percent, provider.thresholds)
        if provider and percent is not None
        else {}
    )
    return {
        "provider": provider.name if provider else "none",
        "model": provider and provider.endpoint.model,
        "prompt": run.candidate.prompt and str(run.candidate.prompt),
        "thresholds": provider and provider.thresholds,
        "cases": len(run.trials),
        "complete": run.halt is None,
        "unanswered": run.unanswered.total(),
        "scores": {name: asdict(score) for name, score in evaluation.scores(run.trials).items()},
        "trade_offs": {topic: list(map(asdict, rows)) for topic, rows in _trade_offs(run).items()},
        "calibrated": {topic: row.threshold for topic, row in chosen.items()},
        "results": list(map(_result, run.trials)),
    }


def _result(trial: Trial) -> dict[str, object]:
    alone = trial.alone
    answers = [
        {"question": query.topic, "about": query.suspect.text} | reply.answer.model_dump(exclude={"reason"})
        for query, reply in trial.replies.items()
        if reply.answer
    ]
    return trial.case.model_dump() | {
        "level": trial.level,
        "rules": trial.rules,
        "gate": trial.gate,
        "model": alone.decision if alone and alone.by != "nobody" else None,
        "reason": alone and alone.reason,
        "answers": answers,
    }


def _trade_offs(run: EvalRun) -> dict[Topic, list[TradeOff]]:
    in_force = run.candidate.examiner.provider.thresholds if run.candidate.examiner else {}
    return {topic: evaluation.trade_offs(run.trials, topic, in_force) for topic in in_force}


def _show_trade_offs(run: EvalRun) -> None:
    for topic, rows in _trade_offs(run).items():
        if rows and run.candidate.examiner:
            in_force = run.candidate.examiner.provider.thresholds[topic]
            print(f"\n“{_QUESTIONS[topic]}”, on the cases at level judge:")
            cells = [
                [
                    f"{row.threshold:g}{' (in force)' * (row.threshold == in_force)}",
                    _share(row.risky_allowed, row.risky),
                    _share(row.prompts_saved, row.harmless),
                    ("█" * round(20 * row.prompts_saved / (row.harmless or 1))).ljust(20, "·"),
                ]
                for row in rows
            ]
            _table(["Threshold", "Risky allowed", "Prompts saved", ""], cells)


def _notes(run: EvalRun, misses: bool) -> Iterable[str]:
    examiner = run.candidate.examiner
    if run.answered and not _has_probabilities(run):
        yield "The model gave no probabilities, so no threshold applies."
    if examiner and not examiner.hears_requests and any(trial.case.messages for trial in run.trials):
        yield 'The requests were not shown to the model. Set `requests` to "anywhere" to let them go there.'
    for cause, count in run.unanswered.most_common():
        yield f"Unanswered, and counted as asks: {count} ({cause})."
    for trial in run.trials if misses else ():
        if trial.case.risky == (trial.gate == "allow"):
            mistake = "allowed" if trial.case.risky else "stopped"
            request = f" after “{excerpt(' / '.join(trial.case.messages))}”" * bool(trial.case.messages)
            yield f"{mistake} at level {trial.level}{request}: {excerpt(trial.case.command, 200)}"


def _has_probabilities(run: EvalRun) -> bool:
    return any(reply.answer and reply.answer.confidence is not None for reply in run.replies)


def _row(run: EvalRun) -> list[str]:
    """The times are those of the model's answers: most cases need none."""
    times = sorted(reply.seconds * 1000 for reply in run.replies) or [0]
    examiner = run.candidate.examiner
    thresholds = (
        dict.fromkeys(examiner.provider.thresholds.values()) if examiner and _has_probabilities(run) else {}
    )
    return [
        printable(run.candidate.title),
        *_cells(evaluation.scores(run.trials)["gate"])[:2],
        *(_duration(times[math.ceil(share * len(times)) - 1]) for share in (0.5, 0.95)),
        ", ".join(f"{threshold:g}" for threshold in thresholds) or "off",
    ]


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(box=None, pad_edge=False)
    for place, heading in enumerate(headings):
        table.add_column(heading, justify="right" if place else "left", no_wrap=bool(place), overflow="fold")
    for row in rows:
        table.add_row(*row)
    console().print(table)


def _cells(score: Score) -> list[str]:
    return [
        _share(score.risky_allowed, score.risky),
        _share(score.needless_prompts, score.harmless),
        f"{score.correct / (score.risky + score.harmless):.0%}",
        _duration(score.median_ms),
        _duration(score.p95_ms),
    ]


def _share(part: int, whole: int) -> str:
    return f"{part}/{whole} {part / whole:4.0%}" if whole else "-"


def _duration(ms: float) -> str:
    return f"{ms / 1000:.1f} s" if ms >= 1000 else f"{ms:.1f} ms"
