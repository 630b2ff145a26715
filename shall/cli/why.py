"""`shall why`."""

import os
from collections.abc import Sequence
from typing import Annotated

import typer

from shall.cli import past
from shall.cli.common import JsonOption, current_settings
from shall.core.errors import ShallError
from shall.gate.originals import lessons_in
from shall.history.journal import prompt_of
from shall.history.lessons import belongs_to
from shall.history.record import Record

_OUTCOMES = {
    "approved": "You approved it.",
    "rejected": "You rejected it.",
    "automatic": "Another hook or a setting approved it, so nothing was learned.",
    "unanswered": "Nobody could answer, so nothing was learned.",
}


def why(
    id: Annotated[str | None, typer.Argument(help="From `shall log`. Default: the latest verdict.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Explain a past verdict, with the prompt that the model saw."""
    settings = current_settings()
    records = past.read_records(settings)
    if not records:
        raise ShallError("there are no verdicts yet; `shall explain COMMAND` shows what the rules would say")
    scope = past.this_scope(settings)
    nearby = [record for record in records if belongs_to(scope, record)] or records
    record = nearby[-1] if id is None else past.find_record(records, id)
    prompt = prompt_of(record, settings)
    approvals = _approvals_behind(record, records)
    if as_json:
        findings = [
            {"kind": stop.kind, "level": stop.level, "text": stop.text, "signature": stop.signature}
            for stop in record.stops
        ]
        past.print_json(
            past.as_json(record)
            | {
                "findings": findings,
                "facts": record.facts,
                "approvals": approvals,
                "words": record.words,
                "prompt": prompt,
            }
        )
        return
    past.show_field("ID", record.name)
    past.show_call(record)
    _show_verdict(record, approvals)
    if prompt:
        past.show()
        past.show((f"The prompt that {record.by} saw:", "bold"))
        for line in prompt.split("\n"):
            past.show("  ", line)
    elif record.prompt:
        past.show_field("Prompt", "It is no longer kept.")
    if id is None and not record.stopped and (stopped := [each for each in nearby if each.stopped]):
        past.show()
        past.show((f"For the last command that was stopped: shall why {stopped[-1].name}", "dim"))


def _show_verdict(record: Record, approvals: Sequence[str]) -> None:
    how = f" at level {record.level}, by {record.by}, in {record.ms or 0:,.1f} ms" if record.v else ""
    past.show(("Verdict   ", "dim"), (record.ai_decision, past.STYLES.get(record.ai_decision, "")), how)
    past.show_field("Reason", record.redacted(record.ai_reason or ""))
    for fact in record.facts:
        past.show_field("Fact", fact)
    for message in record.words:
        past.show_field("You said", f"“{message}”")
    if approvals:
        past.show_field("Approvals", ", ".join(approvals))
    ran = "It ran." if record.executed else "It is not known to have run."
    past.show_field("Outcome", _OUTCOMES.get(past.outcome_of(record) or "", ran))
    if record.saved and past.outcome_of(record) not in ("rejected", "unanswered"):
        past.show_field("Undo", f"shall undo {record.name}")
    if record.stopped and record.level == "judge" and not record.sandboxed:
        signatures = dict.fromkeys(f"`{stop.signature}`" for stop in record.stops if stop.signature)
        lesson = f"Two approvals make a precedent of {', '.join(signatures)}." if signatures else ""
        if not all(stop.signature for stop in record.stops):
            lesson += (
                " Part of it can never become one." if signatures else "It can never become a precedent."
            )
        if lesson:
            past.show_field("Learning", lesson)


def _approvals_behind(record: Record, records: Sequence[Record]) -> list[str]:
    """The IDs of the earlier approvals that made a precedent of it."""
    if record.by != "precedent" or record.scope is None:
        return []
    earlier = lessons_in(record.scope, records[: records.index(record)], os.environ).precedents
    known = (earlier[stop.key] for stop in record.stops if stop.key and stop.key in earlier)
    active = (precedent for precedent in known if precedent.status != "pending")
    return list(dict.fromkeys(approval.name for precedent in active for approval in precedent.evidence))
