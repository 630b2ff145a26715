"""What the commands that show the history share: reading it, finding a record, and showing one."""

import json
import os
import re
import time
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated

import typer
from rich.text import Text

from shall.cli.common import LEVEL_STYLES, console
from shall.config import Settings
from shall.core.errors import ShallError
from shall.core.text import counted, printable
from shall.history.record import Record, scope_of
from shall.history.store import History, history_of

HereOption = Annotated[bool, typer.Option("--here", help="Only this project.")]
SinceOption = Annotated[
    str | None, typer.Option("--since", metavar="WHEN", help="Such as 30m, 2h, 7d or 2026-01-31.")
]
STYLES = LEVEL_STYLES | {"approved": "green", "rejected": "red"}
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}


def open_history(settings: Settings) -> History:
    history = history_of(settings)
    if history is None:
        raise ShallError(f"logging and learning are off: {settings.sources['history']} names {os.devnull}")
    return history


def read_records(settings: Settings) -> Sequence[Record]:
    history = open_history(settings)
    records = history.read()
    if history.damaged:
        note(f"shall: skipped {counted(history.damaged, 'damaged line')} in {history.path}")
    return records


def with_archive(settings: Settings, since: float) -> Sequence[Record]:
    return open_history(settings).archive.with_live(read_records(settings), since)


def this_scope(settings: Settings) -> str:
    return scope_of(os.getcwd(), settings)


def find_record(records: Sequence[Record], wanted: str) -> Record:
    """By its ID, the start of that, or the client's own id for the call."""
    start = wanted.strip().lower()
    found = [record for record in records if record.name == start or record.id == wanted.strip()][-1:]
    found = found or [record for record in records if start and record.name.startswith(start)]
    if not found:
        raise ShallError(f"no verdict has the ID {wanted!r}; `shall log` lists them")
    if len(found) > 1:
        raise ShallError(f"{len(found)} IDs start with {wanted!r}; give more of it")
    return found[0]


def start_time(since: str | None) -> float:
    if since is None:
        return 0
    if match := re.fullmatch(r"(\d{1,9}) ?([smhdw])", since.strip().lower()):
        return time.time() - int(match[1]) * _SECONDS[match[2]]
    try:
        return datetime.fromisoformat(since.strip()).timestamp()
    except ValueError:
        raise ShallError(f"--since takes a span such as 2h or 7d, or a date, not {since!r}") from None


def outcome_of(record: Record) -> str | None:
    return record.answer or record.outcome


def as_json(record: Record) -> dict[str, object]:
    return {
        "ts": record.ts,
        "id": record.id,
        "ref": record.name,
        "command": record.redacted(record.command),
        "cwd": record.cwd,
        "project": record.project,
        "agent": record.agent,
        "sandboxed": record.sandboxed,
        "ai_decision": record.ai_decision,
        "ai_reason": record.redacted(record.ai_reason or ""),
        "level": record.level,
        "by": record.by,
        "ms": record.ms,
        "executed": record.executed,
        "outcome": outcome_of(record),
        "saved": record.saved,
    }


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def when(moment: float, layout: str = "%b %d %H:%M") -> str:
    return time.strftime(layout, time.localtime(moment)) if moment else "?"


def show(*parts: str | tuple[str, str], crop: bool = False) -> None:
    """Print one line of texts, each plain or with a style. No control character in them gets through."""
    line = Text.assemble(
        *((printable(p), "") if isinstance(p, str) else (printable(p[0]), p[1]) for p in parts)
    )
    out = console()
    if crop and out.is_terminal:
        line.truncate(out.width, overflow="ellipsis")
    out.print(line, soft_wrap=True)


def show_field(label: str, text: str, style: str = "") -> None:
    """A labelled value, whose own lines are kept and indented."""
    for line in text.split("\n"):
        show((f"{label:<10}", "dim"), (line, style))
        label = ""


def show_call(record: Record) -> None:
    show_field("File tool" if record.file_tool else "Command", record.redacted(record.command), "bold")
    if record.omitted:
        show_field("", f"… and about {record.omitted:,} more characters, which were not logged", "red")
    show_field("Folder", printable(record.cwd or "?") + (" (in the sandbox)" if record.sandboxed else ""))
    show_field(
        "Time", when(record.time, "%Y-%m-%d %H:%M:%S") + (f", from {record.agent}" if record.agent else "")
    )
    for index, stop in enumerate(record.stops):
        label = "" if index else "Findings"
        show(
            (f"{label:<10}", "dim"),
            (stop.level, STYLES.get(stop.level, "cyan")),
            f" {stop.kind}: {stop.text}",
        )


def note(text: str) -> None:
    console(stderr=True).print(printable(text), soft_wrap=True)
