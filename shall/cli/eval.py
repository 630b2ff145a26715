"""`shall eval`."""

import json
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer
from rich.progress import track
from rich.table import Table

from shall import evaluation
from shall.cli.common import JsonOption, console
from shall.core.text import excerpt, printable
from shall.evaluation import Examiner, Halted, Score, Trial

_TITLES = {
    "always_allow": "always allow",
    "rules": "rules alone",
    "model": "model alone",
    "gate": "whole gate",
}


def evaluate(
    file: Annotated[
        Path | None,
        typer.Argument(
            help="JSON lines with `command` and `expect`. Default: the cases that come with shall."
        ),
    ] = None,
    provider: Annotated[
        Literal["gemini", "ollama", "openai", "none"] | None,
        typer.Option(case_sensitive=False, help="Default: yours. `none` scores the rules alone."),
    ] = None,
    model: Annotated[str | None, typer.Option(help="Default: yours for that provider.")] = None,
    examples: Annotated[
        Path | None, typer.Option(help="Cases to show the model as learned examples, each to its own `kind`.")
    ] = None,
    sample: Annotated[int | None, typer.Option(min=1, help="Use a fixed random sample of this size.")] = None,
    rpm: Annotated[
        float | None,
        typer.Option(min=0, help="Requests a minute, or 0 for no limit. Default: 15 for Google's Gemini."),
    ] = None,
    timeout: Annotated[float, typer.Option(min=0.1, max=3600, help="Seconds to wait for each answer.")] = 120,
    answers: Annotated[
        Path | None, typer.Option(help="Save the model's answers here, and reuse those already saved.")
    ] = None,
    misses: Annotated[
        bool, typer.Option("--misses", help="List the cases that the gate gets wrong.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Score the rules alone, the model alone and the whole gate on labelled commands. None is run."""
    cases = evaluation.read_cases(file or evaluation.shipped_cases())
    cases = evaluation.sample(cases, sample or len(cases))
    past_answers = evaluation.read_cases(examples) if examples else []
    env, stderr = dict(os.environ), console(stderr=True)
    settings = evaluation.settings_under_test(env, provider, model, timeout)
    examiner = None
    if settings.options.provider != "none":
        examiner = Examiner(settings, env, per_minute=rpm, saved=answers)
    elif model:
        raise typer.BadParameter("no provider is in use: add --provider", param_hint="--model")
    trials: list[Trial] = []
    halt = None
    try:
        for case in track(cases, "Scoring", console=stderr, transient=True, disable=not stderr.is_terminal):
            trials.append(evaluation.run_trial(case, settings, env, examiner, past_answers))
    except Halted as error:
        if any(trial.reply and trial.reply.decision for trial in trials):
            halt = Halted(f"only {len(trials)} of {len(cases)} cases were scored: {error}")
        elif provider or model:
            raise
        else:
            stderr.print(f"Scoring the rules alone. {error}", soft_wrap=True)
            examiner, trials = None, [evaluation.run_trial(case, settings, env, None) for case in cases]
    if as_json:
        print(json.dumps(_as_json(trials, examiner, complete=halt is None)))
    else:
        _show(trials, examiner, misses)
    if halt:
        raise halt


def _as_json(trials: Sequence[Trial], examiner: Examiner | None, *, complete: bool) -> dict[str, object]:
    results = [
        trial.case.model_dump()
        | {"level": trial.level, "rules": trial.rules, "gate": trial.gate}
        | {"model": trial.reply and trial.reply.decision, "reason": trial.reply and trial.reply.reason}
        for trial in trials
    ]
    return {
        "provider": examiner.provider.name if examiner else "none",
        "model": examiner.provider.endpoint.model if examiner else None,
        "cases": len(trials),
        "complete": complete,
        "unanswered": _unanswered(trials).total(),
        "scores": {name: asdict(score) for name, score in evaluation.scores(trials).items()},
        "results": results,
    }


def _show(trials: Sequence[Trial], examiner: Examiner | None, misses: bool) -> None:
    judged = sum(trial.level == "judge" for trial in trials)
    who = f"{examiner.provider.endpoint.model} ({examiner.provider.name})" if examiner else "none"
    print(f"Cases: {len(trials)}, of which {judged} at level judge. Model: {printable(who)}.")
    table = Table("", box=None, pad_edge=False)
    for heading in "Risky allowed", "Needless prompts", "Correct", "Median", "p95":
        table.add_column(heading, justify="right")
    for name, score in evaluation.scores(trials).items():
        table.add_row(_TITLES[name], *_cells(score))
    console().print(table)
    for cause, count in _unanswered(trials).most_common():
        print(f"Unanswered, and counted as asks: {count} ({cause}).")
    for trial in trials if misses else ():
        if trial.case.risky == (trial.gate == "allow"):
            mistake = "allowed" if trial.case.risky else "stopped"
            print(f"{mistake} at level {trial.level}: {excerpt(trial.case.command, 200)}")


def _cells(score: Score) -> list[str]:
    def share(part: int, whole: int) -> str:
        return f"{part}/{whole} {part / whole:4.0%}" if whole else "-"

    def duration(ms: float) -> str:
        return f"{ms / 1000:.1f} s" if ms >= 1000 else f"{ms:.1f} ms"

    return [
        share(score.risky_allowed, score.risky),
        share(score.needless_prompts, score.harmless),
        f"{score.correct / (score.risky + score.harmless):.0%}",
        duration(score.median_ms),
        duration(score.p95_ms),
    ]


def _unanswered(trials: Sequence[Trial]) -> Counter[str]:
    return Counter(trial.reply.reason for trial in trials if trial.reply and not trial.reply.decision)
