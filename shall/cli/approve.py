"""`shall approve`."""

import sys
from typing import Annotated

import typer

from shall.cli import past
from shall.cli.common import current_settings
from shall.core.errors import ShallError
from shall.core.redaction import UNCLEAR
from shall.history import approvals


def approve(id: Annotated[str, typer.Argument(help="From the refusal, or from `shall log`.")]) -> None:
    """Let one refused command through: that exact command, in that folder, once, within ten minutes.

    It needs a terminal and your confirmation, and has no --yes, so that an agent cannot script it.
    """
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise ShallError("only a person can approve a command: run this in a terminal of your own")
    settings = current_settings()
    record = past.find_record(past.read_records(settings), id)
    if not record.stopped:
        raise ShallError(f"{record.name} was allowed, so there is nothing to approve")
    if record.digest is None:
        raise ShallError(f"{record.name} is from the Nushell shall; let the agent try the command again")
    past.show_call(record)
    if not record.stops:
        past.show_field("Reason", record.ai_reason or "")
    if UNCLEAR in record.command:
        past.show(
            (f"{UNCLEAR} could be code as well as a secret: read the command in the agent first.", "red")
        )
    if record.ai_decision == "deny":
        past.show(("WARNING, this looks dangerous.", "bold red"))
    if not typer.confirm("Let it run once?"):
        past.show("Not approved.")
        raise typer.Exit(1)
    approvals.approve(record, settings)
    past.show(f"Approved. Tell the agent to try the same command again within {approvals.MINUTES} minutes.")
