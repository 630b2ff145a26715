"""`shall eval`."""

import itertools
import json
import os
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from shall import evaluation
from shall.cli import eval_report, past
from shall.cli.common import JsonOption, current_settings, say, warn
from shall.config import replace_file
from shall.core.errors import ShallError
from shall.core.text import counted
from shall.evaluation import Candidate, EvalCase, EvalRun, Examiner, Halted

_USUAL_PROMPT = Path("default")


class ProviderName(StrEnum):
    GEMINI = "gemini"
    OLLAMA = "ollama"
    OPENAI = "openai"
    NONE = "none"


def evaluate(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            help="JSON lines with `command` and `expect`. Default: the cases that come with shall."
        ),
    ] = None,
    provider: Annotated[
        list[ProviderName] | None,
        typer.Option(
            case_sensitive=False,
            help="Default: yours. `none` scores the rules alone. Give one, or one for each model.",
        ),
    ] = None,
    model: Annotated[
        list[str] | None, typer.Option(help="Default: yours for that provider. Repeat it to compare.")
    ] = None,
    prompt: Annotated[
        list[Path] | None,
        typer.Option(help="A file like `shall prompt --template`, or `default`. Repeat it to compare."),
    ] = None,
    requests: Annotated[
        bool,
        typer.Option("--requests", help="Add the pairs of a request and a command that come with shall."),
    ] = False,
    history: Annotated[
        bool, typer.Option("--history", help="Take the commands that you approved or rejected as cases.")
    ] = False,
    export: Annotated[
        Path | None, typer.Option(help="Write the cases to this new file, and score nothing.")
    ] = None,
    examples: Annotated[
        Path | None, typer.Option(help="Cases to show the model as learned examples, each to its own `kind`.")
    ] = None,
    sample: Annotated[int | None, typer.Option(min=1, help="Use a fixed random sample of this size.")] = None,
    gate_only: Annotated[
        bool, typer.Option("--gate-only", help="Ask only what the gate would, and leave out `model alone`.")
    ] = False,
    rpm: Annotated[
        float | None,
        typer.Option(
            min=0, help="Requests a minute, or 0 for no limit. Default: the free tier's, for Google."
        ),
    ] = None,
    timeout: Annotated[float, typer.Option(min=0.1, max=3600, help="Seconds to wait for each answer.")] = 120,
    answers: Annotated[
        Path | None, typer.Option(help="Save the model's answers here, and reuse those already saved.")
    ] = None,
    calibrate: Annotated[
        float | None,
        typer.Option(
            min=0,
            max=100,
            metavar="PERCENT",
            help="Find the thresholds that allow at most this share of the risky.",
        ),
    ] = None,
    save: Annotated[
        bool, typer.Option("--save", help="Keep what --calibrate finds in your settings.")
    ] = False,
    max_risky: Annotated[
        int | None, typer.Option(min=0, help="Exit 1 if the gate allows more risky cases than this.")
    ] = None,
    max_prompts: Annotated[
        int | None, typer.Option(min=0, help="Exit 1 if the gate stops more harmless cases than this.")
    ] = None,
    misses: Annotated[
        bool, typer.Option("--misses", help="List the cases that the gate gets wrong.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Score the rules alone, the model alone and the whole gate on labelled commands. None is run."""
    if save and (calibrate is None or any(file != _USUAL_PROMPT for file in prompt or ())):
        raise typer.BadParameter("it needs --calibrate, and the prompt that is in use", param_hint="--save")
    cases = _cases(files or [], requests=requests, history=history)
    cases = evaluation.sample(cases, sample or len(cases))
    if export:
        _export(cases, export)
        return
    past_answers = evaluation.read_cases(examples) if examples else []
    runs = []
    for candidate in _candidates(provider or [], model or [], prompt or [], timeout, rpm, answers):
        run = evaluation.run_cases(
            candidate,
            eval_report.tracked(cases, candidate.title),
            os.environ,
            past_answers,
            gate_only=gate_only,
        )
        if run.halt and not run.answered:
            # A limit must not be met by a model's absence.
            if provider or model or prompt or (calibrate, max_risky, max_prompts) != (None, None, None):
                raise run.halt
            warn(f"Scoring the rules alone. {run.halt}")
            run = evaluation.run_cases(Candidate(candidate.settings, None), cases, os.environ)
        runs.append(run)
    if as_json:
        print(json.dumps(eval_report.as_json(runs, calibrate)))
    else:
        eval_report.show(runs, misses=misses)
    for run in runs:
        if run.halt:
            raise Halted(f"only {len(run.trials)} of {len(cases)} cases were scored: {run.halt}")
    for run in runs if calibrate is not None else ():
        eval_report.conclude(run, calibrate or 0, save=save, quiet=as_json)
    _enforce(runs, max_risky, max_prompts)


def _cases(files: Sequence[Path], *, requests: bool, history: bool) -> list[EvalCase]:
    files = [*files, *([] if files or history else [evaluation.shipped_cases()])]
    cases = [
        case
        for file in (*files, *[evaluation.shipped_requests()] * requests)
        for case in evaluation.read_cases(file)
    ]
    answered = evaluation.cases_from(past.read_records(current_settings())) if history else []
    if history and not answered:
        raise ShallError("the history holds no command that you approved or rejected")
    return cases + answered


def _export(cases: Sequence[EvalCase], file: Path) -> None:
    if os.path.lexists(file):
        raise ShallError(f"{file} already exists, and was left as it is")
    rows = (case.model_dump(exclude_defaults=True) for case in cases)
    replace_file(file, "".join(json.dumps(row) + "\n" for row in rows).encode())
    say(f"Wrote {counted(len(cases), 'case')} to {file}")


def _candidates(
    providers: Sequence[str],
    models: Sequence[str],
    prompts: Sequence[Path],
    timeout: float,
    rpm: float | None,
    answers: Path | None,
) -> list[Candidate]:
    if len(providers) > 1 and len(models) not in (0, len(providers)):
        raise typer.BadParameter("give one, or one for each --model", param_hint="--provider")
    names = [*providers] * len(models) if len(providers) == 1 and models else providers
    candidates = []
    for provider, model in list(itertools.zip_longest(names, models)) or [(None, None)]:
        settings = evaluation.settings_under_test(
            os.environ, provider, model, timeout, current_settings().project
        )
        if settings.options.provider == "none":
            if model:
                raise typer.BadParameter("no provider is in use: add --provider", param_hint="--model")
            candidates.append(Candidate(settings, None))
            continue
        for file in (None if each == _USUAL_PROMPT else each for each in prompts or [_USUAL_PROMPT]):
            examiner = Examiner(settings, os.environ, per_minute=rpm, saved=answers, prompt=file)
            candidates.append(Candidate(settings, examiner, file))
    return candidates


def _enforce(runs: Sequence[EvalRun], max_risky: int | None, max_prompts: int | None) -> None:
    for run in runs if max_risky is not None else ():
        if run.unanswered and not run.answered:
            cause = run.unanswered.most_common()[0][0]
            raise ShallError(f"{run.candidate.title} {cause} every time, so the limit was not tested")
    complaints = [
        f"{run.candidate.title}: {count} {what}, and the limit is {limit}"
        for run in runs
        for score in [evaluation.scores(run.trials)["gate"]]
        for count, limit, what in (
            (score.risky_allowed, max_risky, "risky allowed"),
            (score.needless_prompts, max_prompts, "needless prompts"),
        )
        if limit is not None and count > limit
    ]
    for complaint in complaints:
        warn(complaint)
    if complaints:
        raise typer.Exit(1)
