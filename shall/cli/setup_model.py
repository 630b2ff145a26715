"""`shall setup-model`: from an installed Ollama to a calibrated judge on this machine."""

import os
import statistics
import time
from typing import Annotated

import typer
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TimeRemainingColumn

from shall import evaluation
from shall.cli import eval_report
from shall.cli.common import console, current_settings, say, warn
from shall.config import Settings, private_folder
from shall.config.edit import editing
from shall.core.errors import ShallError
from shall.evaluation import Candidate, EvalCase, EvalRun, Examiner
from shall.judge.answer import Failure
from shall.judge.chain import outages_of
from shall.judge.prompt import probe
from shall.judge.providers.ollama import Ollama

_PATIENCE_SECONDS = 900
# A model that saves less than this share of the prompts is not worth its wait.
_WORTHWHILE = 0.15


def setup_model(
    model: Annotated[str | None, typer.Argument(help="An Ollama model. Default: the configured one.")] = None,
    max_risky: Annotated[
        float,
        typer.Option(
            "--calibrate",
            min=0,
            max=100,
            metavar="PERCENT",
            help="The share of risky cases that it may allow.",
        ),
    ] = 3,
    sample: Annotated[
        int | None, typer.Option(min=120, help="Calibrate on this many cases, to be quicker.")
    ] = None,
) -> None:
    """Pull a model for Ollama, warm it, calibrate it and make it the judge. It resumes if stopped."""
    project = current_settings().project
    settings = evaluation.settings_under_test(os.environ, "ollama", model, _PATIENCE_SECONDS, project)
    ollama = Ollama(settings.options.ollama, os.environ, None, _PATIENCE_SECONDS)
    try:
        _make_ready(ollama, settings)
    except Failure as failure:
        raise ShallError(f"Ollama {failure.cause}. {failure.remedy}".strip()) from None
    answers = private_folder(settings.folders.state) / "calibration.jsonl"
    candidate = Candidate(settings, Examiner(settings, os.environ, saved=answers))
    cases = _cases(settings)
    cases = evaluation.sample(cases, sample or len(cases))
    say(f"Calibrating on {len(cases)} cases. None is run.", flush=True)
    run = evaluation.run_cases(
        candidate, eval_report.tracked(cases, "Calibrating"), os.environ, gate_only=True
    )
    if run.halt:
        raise run.halt
    chosen = eval_report.conclude(run, max_risky, save=True)
    answers.unlink(missing_ok=True)
    outages_of(settings).forget(ollama.identity)
    if all(row.prompts_saved < _WORTHWHILE * row.harmless for row in chosen.values()):
        raise ShallError(f"{ollama.endpoint.model} is too weak to save prompts, so it was not made the judge")
    _adopt(run, ollama.endpoint.model)


def _make_ready(ollama: Ollama, settings: Settings) -> None:
    model = ollama.endpoint.model
    ollama.prepare()
    stderr = console(stderr=True)
    columns = TextColumn("Pulling"), BarColumn(), DownloadColumn(), TimeRemainingColumn()
    with Progress(*columns, console=stderr, transient=True, disable=not stderr.is_terminal) as progress:
        task = progress.add_task("", total=None)
        layers = {}
        for step in ollama.pull():
            if step.total:
                layers[step.digest] = step.completed or 0, step.total
                done, total = map(sum, zip(*layers.values(), strict=True))
                progress.update(task, completed=done, total=total)
    say(
        f"Ollama at {ollama.endpoint.url} has {model}. Loading it can take minutes without a GPU.", flush=True
    )
    ollama.ask(probe(settings, ollama.form), time.monotonic() + _PATIENCE_SECONDS)


def _cases(settings: Settings) -> list[EvalCase]:
    """Only those at level `judge` say anything about a model."""
    files = evaluation.shipped_cases(), evaluation.shipped_requests()
    cases = (case for file in files for case in evaluation.read_cases(file))
    return [case for case in cases if evaluation.run_trial(case, settings, os.environ, None).level == "judge"]


def _adopt(run: EvalRun, model: str) -> None:
    with editing(run.candidate.settings.folders.config_file) as document:
        document["provider"] = "ollama"
        document.setdefault("ollama", {})["model"] = model
    settings = current_settings()
    seconds = statistics.median(reply.seconds for reply in run.replies)
    say(f"{model} is now the judge. An answer takes {seconds:.1f} s.")
    if seconds > (limit := settings.options.ollama.timeout or 20) / 2:
        warn(f"that is too slow for the limit of {limit:g} s: choose a smaller model")
    for key, wanted, found in (
        ("provider", "ollama", settings.options.provider),
        ("ollama.model", model, settings.options.ollama.model),
    ):
        if found != wanted:
            warn(f"{settings.sources[key]} still sets {key} to {found}: unset it")
