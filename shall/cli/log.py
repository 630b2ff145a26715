"""`shall log`."""

import json
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from enum import StrEnum
from typing import Annotated, get_args

import typer

from shall.cli import past
from shall.cli.common import JsonOption, ProjectRootOption, current_settings
from shall.core.calls import Decider, Decision, Outcome
from shall.history.lessons import belongs_to
from shall.history.record import Record
from shall.history.store import History

_Decision = StrEnum("_Decision", get_args(Decision))  # type: ignore[misc]
_Decider = StrEnum("_Decider", get_args(Decider))  # type: ignore[misc]
_Outcome = StrEnum("_Outcome", get_args(Outcome))  # type: ignore[misc]
_POLL_SECONDS = 0.2


def log(
    text: Annotated[str, typer.Argument(help="Only commands that contain this.", show_default=False)] = "",
    limit: Annotated[int, typer.Option("--limit", "-n", min=0, help="Show the last N; 0 shows all.")] = 20,
    decision: Annotated[_Decision | None, typer.Option(case_sensitive=False, help="The verdict.")] = None,
    by: Annotated[_Decider | None, typer.Option(case_sensitive=False, help="Who gave it.")] = None,
    outcome: Annotated[_Outcome | None, typer.Option(case_sensitive=False, help="The ask's answer.")] = None,
    agent: Annotated[str | None, typer.Option(help="As `shall install` names it.")] = None,
    since: past.SinceOption = None,
    here: past.HereOption = False,
    project_root: ProjectRootOption = None,
    archive: Annotated[bool, typer.Option("--archive", help="Also what rotation has moved away.")] = False,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Keep printing new verdicts.")] = False,
    as_json: JsonOption = False,
) -> None:
    """List past verdicts, oldest first. With --json, a list; with --follow as well, one object a line."""
    settings = current_settings(project_root)
    start = past.start_time(since)
    scope = past.this_scope(settings) if here or project_root else None

    def wanted(record: Record) -> bool:
        return (
            decision in (None, record.ai_decision)
            and by in (None, record.by)
            and outcome in (None, past.outcome_of(record))
            and (agent is None or agent.lower() == record.agent)
            and (since is None or record.time >= start)
            and (scope is None or belongs_to(scope, record))
            and (not text or text.lower() in record.redacted(record.command).lower())
        )

    records = past.with_archive(settings, start) if archive else past.read_records(settings)
    shown = list(filter(wanted, records))[-limit:]
    if as_json and not follow:
        past.print_json([past.as_json(record) for record in shown])
        return
    if not shown and not follow:
        past.note(
            "No verdict matches." if records else "No verdicts yet. Is the hook in place? Try `shall doctor`."
        )
        return
    if not as_json:
        past.show((f"{'ID':<10}{'TIME':<14}{'VERDICT':<9}{'BY':<11}{'OUTCOME':<12}COMMAND", "bold"))
    emit = _print_json_line if as_json else _print_row
    for record in shown:
        emit(record)
    if not as_json and not follow and any(record.saved for record in shown):
        past.note("To take back what one command destroyed: shall undo ID")
    if follow:
        with suppress(KeyboardInterrupt):
            _follow(past.open_history(settings), records, wanted, emit)


def _follow(
    history: History,
    records: Sequence[Record],
    wanted: Callable[[Record], bool],
    emit: Callable[[Record], None],
) -> None:
    # A record is printed when it first matches, which with --outcome is some time after it was written.
    printed = {record.name for record in records if wanted(record)}
    while True:
        time.sleep(_POLL_SECONDS)
        if (latest := history.read()) != records:
            records = latest
            matching = list(filter(wanted, records))
            for record in matching:
                if record.name not in printed:
                    emit(record)
            printed = {record.name for record in matching}


def _print_json_line(record: Record) -> None:
    print(json.dumps(past.as_json(record)), flush=True)


def _print_row(record: Record) -> None:
    outcome = past.outcome_of(record) or ("ran" if record.executed else "-")
    past.show(
        (f"{record.name:<10}{past.when(record.time):<14}", "dim"),
        (f"{record.ai_decision:<9}", past.STYLES.get(record.ai_decision, "")),
        f"{record.by or '-':<11}",
        (f"{outcome:<12}", past.STYLES.get(outcome, "")),
        record.redacted(record.command),
        crop=True,
    )
