"""`shall approve`."""

import os
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from shall.cli import allow, past
from shall.cli.common import current_settings
from shall.config import Settings
from shall.core.errors import ShallError
from shall.core.redaction import UNCLEAR
from shall.gate import rule_trials, rules
from shall.history import approvals
from shall.history.record import Record

_MAX_LISTED = 20


def approve(
    id: Annotated[
        str | None,
        typer.Argument(help="From the refusal, or from `shall log`. Left out: all that are waiting."),
    ] = None,
) -> None:
    """Answer for a client that cannot prompt: once, always or no.

    Once is that exact command, in that folder, within ten minutes. Always writes a rule. It needs a terminal
    and has no --yes, so that an agent cannot script it.
    """
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise ShallError("only a person can approve a command: run this in a terminal of your own")
    settings = current_settings()
    records = past.read_records(settings)
    if id is None:
        _go_through(approvals.waiting(records), settings)
        return
    record = past.find_record(records, id)
    if not record.stopped:
        raise ShallError(f"{record.name} was allowed, so there is nothing to approve")
    if record.digest is None:
        raise ShallError(f"{record.name} is from the Nushell shall; let the agent try the command again")
    if record.level == "deny" and settings.floors_block and _held_by_floor(record):
        raise ShallError("your organisation's policy blocks that command, and no approval lifts it")
    if _settle(record, settings, "Let it run once? [y]es, [a]lways, [n]o") not in ("once", "always"):
        raise typer.Exit(1)


def _go_through(waiting: Sequence[Record], settings: Settings) -> None:
    if settings.floors_block:
        waiting = [record for record in waiting if record.level != "deny" or not _held_by_floor(record)]
    if not waiting:
        past.show(
            f"Nothing is waiting: no refusal of the last {approvals.WAITING_HOURS} hours is unanswered."
        )
        return
    past.show((f"Waiting for an answer: {len(waiting)}", "bold"))
    for record in waiting[:_MAX_LISTED]:
        level = (f"{record.level or '':6}", past.STYLES.get(record.level or "", ""))
        past.show(
            (f"{record.name}  {past.when(record.time, '%H:%M')}  ", "dim"), level, record.command, crop=True
        )
    for record in waiting:
        past.show("")
        if _settle(record, settings, "Let it run? [o]nce, [a]lways, [n]o, [s]kip, [q]uit") == "quit":
            return


def _settle(record: Record, settings: Settings, question: str) -> str:
    past.show_call(record)
    if not record.stops:
        past.show_field("Reason", record.ai_reason or "")
    if UNCLEAR in record.command:
        past.show(
            (f"{UNCLEAR} could be code as well as a secret: read the command in the agent first.", "red")
        )
    if record.ai_decision == "deny":
        past.show(("WARNING, this looks dangerous.", "bold red"))
    while (answer := _answer_to(question)) == "always":
        if _allow_always(record):
            approvals.note_answer(record, settings, "approved")
            past.show("Approved. Tell the agent to try the same command again.")
            return answer
    if answer == "once":
        approvals.approve(record, settings)
        past.show(
            f"Approved. Tell the agent to try the same command again within {approvals.MINUTES} minutes."
        )
    elif answer == "no":
        approvals.refuse(record, settings)
        past.show("Not approved. Your no is recorded.")
    else:
        past.show("Not approved.")
    return answer


def _answer_to(question: str) -> str:
    """Enter alone is no answer, and so teaches nothing."""
    while True:
        print(f"{question}: ", end="", flush=True)
        line = sys.stdin.readline()
        typed = line.strip().lower() or ("skip" if line else "quit")
        for word in ("yes", "once", "always", "no", "skip", "quit"):
            if typed in (word, word[0]):
                return "once" if word == "yes" else word


def _allow_always(record: Record) -> bool:
    """For the project that the call came from, which need not be the terminal's."""
    try:
        settings = rules.settings_for(rule_trials.call_of(record, os.environ))
        if settings.project is None:
            raise ShallError("it ran outside any project; `shall allow --global` writes a rule for all")
        offered = rule_trials.rules_for(record, os.environ)
    except ShallError as error:
        past.show((f"Not always: {error}", "yellow"))
        return False
    for rule in offered:
        allow.preview(rule, settings, everywhere=False)
    # The words were on the screen already. At these levels, what they do depends on more than that.
    if record.level != "judge" and not typer.confirm("It will hold whatever is at stake then. Write it?"):
        return False
    for rule in offered:
        allow.save(rule, allow.file_for(settings, everywhere=False), settings)
    return True


def _held_by_floor(record: Record) -> bool:
    call = rule_trials.call_of(record, os.environ)
    return not record.file_tool and rules.assess(call, rules.settings_for(call)).barred
