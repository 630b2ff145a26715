"""Reading the agents' transcripts: who answered an ask, and which commands Claude Code ran.

The formats are the clients' own and may change, so a row of any other shape is passed over.
"""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO

from shall.core.calls import Call
from shall.core.redaction import redact
from shall.history.record import Outcome, Record

# A longer row holds an image or a document. Skipping it keeps memory flat.
MAX_ROW_BYTES = 16 * 1024 * 1024
_SHELL_TOOLS = ("Bash", "Monitor")
_GEMINI_NO = "User denied execution"

Row = dict[str, Any]


@dataclass(frozen=True)
class PastCall:
    id: str
    command: str
    cwd: str
    # The folder in which the session started, which Claude Code takes as the project.
    start: str


def transcript_of(call: Call) -> str | None:
    """The file that will hold the call's result. A path named inside the sandbox is never opened."""
    if call.sandboxed or not call.transcript or call.agent == "codex":
        return None
    if call.subagent:
        return f"{call.transcript.removesuffix('.jsonl')}/subagents/agent-{call.subagent}.jsonl"
    return call.transcript


def size_of(path: str) -> int:
    """0 for anything but a regular file, so that a pipe or a device is never opened."""
    return os.path.getsize(path) if os.path.isfile(path) else 0


def lines(file: BinaryIO) -> Iterator[bytes]:
    return iter(lambda: file.readline(MAX_ROW_BYTES), b"")


def outcomes(line: bytes) -> Iterator[tuple[str, Outcome]]:
    """The outcome of each call whose result is in this row, under the call's `known_as`."""
    if b'"tool_result"' in line and (row := _row(line)).get("type") == "user":
        for block in _blocks(row, "tool_result"):
            yield str(block.get("tool_use_id")), _outcome(row)
    elif _GEMINI_NO.encode() in line and isinstance(calls := _row(line).get("toolCalls"), list):
        for call in calls:
            match call:
                case {"status": "cancelled", "args": {"command": str(command)}} if _GEMINI_NO in str(call):
                    yield redact(command), "rejected"


def known_as(ask: Record) -> str | None:
    """Gemini CLI tells a hook no id, so its calls go by their command, and one that ran was not rejected."""
    if ask.agent == "gemini":
        return None if ask.executed else ask.command
    return ask.id


def past_calls(file: BinaryIO) -> Iterator[PastCall]:
    start = None
    for line in lines(file):
        if start and b'"tool_use"' not in line:
            continue
        row = _row(line)
        if not isinstance(cwd := row.get("cwd"), str):
            continue
        start = start or cwd
        for block in _blocks(row, "tool_use"):
            match block:
                case {"id": str(id), "name": name, "input": {"command": str(command)}} if (
                    name in _SHELL_TOOLS
                ):
                    yield PastCall(id, command, cwd, start)


def _outcome(row: Row) -> Outcome:
    match row:
        case {"permissionDecision": {"decision": "accept", "source": str(source)}}:
            return "approved" if source.startswith("user") else "automatic"
        case {"permissionDecision": {"decision": "reject", "source": str(source)}}:
            # A headless run marks its refusals `user-rejected` too; only the source tells them apart.
            return "rejected" if source.startswith("user") else "unanswered"
        case {"toolDenialByPerson": True} | {"toolUseResult": "User rejected tool use"}:
            return "rejected"
    return "unknown"


def _row(line: bytes) -> Row:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return row if isinstance(row, dict) else {}


def _blocks(row: Row, kind: str) -> list[Row]:
    match row:
        case {"message": {"content": list(blocks)}}:
            return [block for block in blocks if isinstance(block, dict) and block.get("type") == kind]
    return []
