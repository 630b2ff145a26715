"""`shall prompt`."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from shall.cli.common import CwdOption, ProjectRootOption, caller_from, warn
from shall.config import Settings
from shall.core.calls import Shell
from shall.core.errors import ShallError
from shall.core.text import printable_lines
from shall.gate import rules
from shall.gate.deciding import decide
from shall.gate.modes import DRY_RUN
from shall.gate.questions import question_about
from shall.judge import NOT_IN_USE, Opinion, Question
from shall.judge.answer import Failure
from shall.judge.inquiry import PROMPT_SEPARATOR, queries_for
from shall.judge.prompt import build_prompt, guidance_of
from shall.judge.providers import providers_for
from shall.judge.question import Query
from shall.judge.template import template_file


def prompt(
    command: Annotated[
        str | None, typer.Argument(help="Shell text. It is not run, and no model is asked.")
    ] = None,
    request: Annotated[
        list[str] | None, typer.Option(help="A message of yours to the agent. Repeatable, oldest first.")
    ] = None,
    template: Annotated[
        bool, typer.Option("--template", help="Print the file of instructions and examples, to edit.")
    ] = False,
    cwd: CwdOption = Path(),
    project_root: ProjectRootOption = None,
) -> None:
    """Print what a model would be shown for a command, with your instructions and examples."""
    call = caller_from(cwd, project_root, None).doing(Shell(command or ""))
    settings = rules.settings_for(call)
    if template:
        print(printable_lines(template_file(settings).read_text("utf-8-sig", "replace")), end="")
        return
    if not command:
        raise ShallError("give a command, or --template")
    asked: list[Question] = []

    def note(question: Question) -> Opinion:
        asked.append(question)
        return NOT_IN_USE

    mode = replace(DRY_RUN, judge=note, words=tuple(request or ()), guarded=False)
    judgement = decide(call, mode)
    question = asked[0] if asked else question_about(call, settings, judgement.assessment, mode)
    routes = queries_for(question)
    if not asked:
        warn(f"no model would be asked: {judgement.verdict.reason}")
    elif not all(routes):
        warn("no model would be asked without a --request that names its target: the rules know what it does")
    queries = [query for route in routes for query in route] or [
        Query("harmless", question.suspects[0], question.examples)
    ]
    print(printable_lines(PROMPT_SEPARATOR.join(_text(query, settings) for query in queries)))


def _text(query: Query, settings: Settings) -> str:
    forms = (each.form for each in providers_for(settings, os.environ, query.topic) if each.is_set_up)
    try:
        return build_prompt(query, guidance_of(settings), next(forms, "word")).text
    except Failure as failure:
        raise ShallError(failure.cause) from None
