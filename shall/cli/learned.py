"""`shall learned` and `shall forget`."""

import os
import sys
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from shall.cli import past
from shall.cli.common import JsonOption, ProjectRootOption, YesOption, current_settings
from shall.config import Settings
from shall.core.errors import ShallError
from shall.core.text import counted
from shall.gate.originals import lessons_in
from shall.history.examples import LearnedExample, example_id
from shall.history.lessons import Lessons, mark_forgotten
from shall.history.precedents import APPROVALS_NEEDED, Precedent
from shall.history.record import EVERYTHING, Record

AllProjectsOption = Annotated[bool, typer.Option("--all-projects", help="Every project, not only this one.")]
_STATUSES = ("active", "pending", "expired")
_SHOWN_EVIDENCE = 3


def learned(
    all_projects: AllProjectsOption = False,
    project_root: ProjectRootOption = None,
    as_json: JsonOption = False,
) -> None:
    """List this project's precedents and examples, with the answers that they rest on."""
    projects = _lessons(current_settings(project_root), all_projects)
    lessons = {each.scope: (_ranked(each.precedents.values()), each.examples) for each in projects}
    if as_json:
        past.print_json(
            {
                "precedents": [_precedent_json(p, s) for s, (known, _) in lessons.items() for p in known],
                "examples": [_example_json(e, s) for s, (_, taught) in lessons.items() for e in taught],
            }
        )
        return
    for scope, (known, taught) in lessons.items():
        if known:
            past.show((f"Precedents in {scope}", "bold"))
            for precedent in known:
                _show_precedent(precedent)
            past.show()
        if taught:
            past.show((f"Examples for the model in {scope}", "bold"))
            for example in taught:
                decision = f"{example.decision:<9}", past.STYLES[example.decision]
                past.show((f"  {example.id}  ", "dim"), decision, example.command, crop=True)
                _show_evidence(example.evidence)
            past.show()
    if any(known or taught for known, taught in lessons.values()):
        past.show(
            ("`shall why ID` shows an answer. `shall forget ID` drops a precedent or an example.", "dim")
        )
    else:
        where = "yet" if all_projects else f"in {projects[0].scope} yet"
        past.show(f"Nothing has been learned {where}. shall learns from your answers to its prompts.")


def forget(
    lesson: Annotated[
        str | None, typer.Argument(metavar="ID", help="From `shall learned`, or the signature or command.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Forget all that this project taught.")] = False,
    all_projects: AllProjectsOption = False,
    project_root: ProjectRootOption = None,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Forget one precedent or example, or all. The log keeps its lines."""
    if everything == (lesson is not None):
        raise ShallError("give either an ID from `shall learned`, or --all")
    settings = current_settings(project_root)
    marks: dict[Record, list[str]] = {}
    gone: list[Precedent | LearnedExample] = []
    for project in _lessons(settings, all_projects):
        known: list[Precedent | LearnedExample] = [*project.precedents.values(), *project.examples]
        chosen = [each for each in known if lesson is None or lesson.strip() in (each.id, _title(each))]
        gone += chosen
        marks |= {record: [EVERYTHING] for record in project.answers} if everything else _marks(chosen)
    if lesson is not None and not gone:
        hint = "" if all_projects else ", and --all-projects looks further"
        raise ShallError(f"nothing learned here is called {lesson!r}; `shall learned` lists the IDs{hint}")
    if everything and gone and not yes and not as_json and sys.stdin.isatty():
        typer.confirm(f"Forget {counted(len(gone), 'thing')} learned?", abort=True)
    mark_forgotten(settings, marks)
    if as_json:
        past.print_json({"forgotten": [each.id for each in gone]})
    elif everything:
        past.show(f"Forgot {counted(len(gone), 'thing')} learned.")
    else:
        for each in gone:
            past.show(
                f"Forgot the {'precedent' if isinstance(each, Precedent) else 'example'} `{_title(each)}`."
            )


def _lessons(settings: Settings, all_projects: bool) -> list[Lessons]:
    records = past.read_records(settings)
    everywhere = sorted({record.scope for record in records if record.answer and record.scope})
    roots = (settings.folders.roots_of(Path(scope)) for scope in everywhere)
    everywhere = list(dict.fromkeys(str(shared) for shared, _, _ in roots))
    return [
        lessons_in(scope, records, os.environ)
        for scope in (everywhere if all_projects else [past.this_scope(settings)])
    ]


def _marks(lessons: Sequence[Precedent | LearnedExample]) -> dict[Record, list[str]]:
    marks: dict[Record, list[str]] = {}
    for lesson in lessons:
        for record in lesson.evidence:
            # A precedent takes its examples along, or a model would go on allowing what was to be forgotten.
            marks.setdefault(record, []).extend((lesson.id, example_id(record)))
    return marks


def _title(lesson: Precedent | LearnedExample) -> str:
    return lesson.signature if isinstance(lesson, Precedent) else lesson.command


def _ranked(known: Iterable[Precedent]) -> list[Precedent]:
    return sorted(known, key=lambda precedent: (_STATUSES.index(precedent.status), -precedent.expires))


def _show_precedent(precedent: Precedent) -> None:
    style, remark = {
        "active": ("green", f"; passes until {past.when(precedent.expires, '%b %d')}"),
        "pending": ("yellow", f"; needs {APPROVALS_NEEDED - len(precedent.evidence)} more"),
        "expired": ("dim", "; one more approval renews it"),
    }[precedent.status]
    past.show(
        (f"  {precedent.id}  ", "dim"), (f"{precedent.status:<9}", style), precedent.signature, crop=True
    )
    _show_evidence(precedent.evidence, remark)


def _show_evidence(records: Sequence[Record], remark: str = "") -> None:
    latest = [f"{past.when(record.time, '%b %d')} ({record.name})" for record in records[-_SHOWN_EVIDENCE:]]
    count = f" {len(records)} times, lately" if len(records) > _SHOWN_EVIDENCE else ""
    past.show((f"{'':<21}{records[-1].answer}{count} {', '.join(latest)}{remark}", "dim"))


def _precedent_json(precedent: Precedent, scope: str) -> dict[str, object]:
    expires = datetime.fromtimestamp(precedent.expires, UTC) if precedent.status == "active" else None
    return {
        "id": precedent.id,
        "project": scope,
        "signature": precedent.signature,
        "status": precedent.status,
        "expires": expires and expires.isoformat(timespec="seconds"),
        "evidence": [past.as_json(record) for record in precedent.evidence],
    }


def _example_json(example: LearnedExample, scope: str) -> dict[str, object]:
    return {
        "id": example.id,
        "project": scope,
        "command": example.command,
        "decision": example.decision,
        "evidence": [past.as_json(record) for record in example.evidence],
    }
