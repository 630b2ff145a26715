"""`shall suggest`."""

import os
from typing import Annotated

import tomlkit
import typer

from shall.cli import past
from shall.cli.common import JsonOption, ProjectRootOption, YesOption, current_settings, project_of
from shall.config.edit import add_rule
from shall.core.errors import ShallError
from shall.core.text import counted
from shall.gate.originals import lessons_in
from shall.gate.suggestions import Suggestion, suggestions


def suggest(
    apply: Annotated[bool, typer.Option("--apply", help="Add each rule, once you confirm it.")] = False,
    yes: YesOption = False,
    project_root: ProjectRootOption = None,
    as_json: JsonOption = False,
) -> None:
    """Propose the narrowest rule for each ask that you keep approving in this project."""
    if apply and as_json and not yes:
        raise ShallError("--json cannot ask for confirmation: add --yes, or leave out --apply")
    settings = current_settings(project_root)
    project = project_of(settings)
    file = settings.folders.project_config_file(project)
    answers = lessons_in(str(project), past.read_records(settings), os.environ).answers
    found = suggestions(answers, settings, os.environ)
    if not found and not as_json:
        past.show(
            "Nothing to suggest: no ask that a rule could safely cover was approved twice in this project."
        )
    for suggestion in found:
        if not as_json:
            _show(suggestion)
        if apply and (yes or typer.confirm("Add this rule?")):
            add_rule(file, suggestion.rule)
            past.note(f"Added to {file}")
    if as_json:
        past.print_json(
            [
                {"rule": each.rule, "file": str(file), "evidence": [past.as_json(r) for r in each.evidence]}
                for each in found
            ]
        )
    elif found and not apply:
        past.show((f"# `shall suggest --apply` offers to add these to {file}", "dim"))


def _show(suggestion: Suggestion) -> None:
    last = suggestion.evidence[-1]
    times = counted(len(suggestion.evidence), "time")
    past.show(
        (f"# Approved {times}, last on {past.when(last.time, '%b %d')}: {last.command}", "dim"), crop=True
    )
    for line in tomlkit.dumps({"rules": [suggestion.rule]}).split("\n"):
        past.show(line)
