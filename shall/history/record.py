"""One line of the history. The first seven fields are the Nushell shall's, whose files open as they are."""

import contextlib
import hashlib
import io
import json
import secrets
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, Literal

import jsonlines
from pydantic import TypeAdapter

from shall.config import Settings
from shall.core.calls import Call, Outcome
from shall.core.redaction import redact

VERSION = 1
# In `Record.forgotten`, the id that stands for every lesson.
EVERYTHING = "all"

Answer = Literal["approved", "rejected"]


@dataclass(frozen=True)
class Stop:
    """A finding that kept the command from running at once."""

    kind: str
    level: str
    text: str
    signature: str | None = None
    # The digest of the signature before redaction, which is what precedents compare.
    key: str | None = None


# Compared by identity: two calls may well leave the same line.
@dataclass(frozen=True, eq=False, kw_only=True)
class Record:
    ts: str = ""
    id: str | None = None
    command: str
    cwd: str | None = None
    ai_decision: str
    ai_reason: str | None = None
    executed: bool | None = None

    # 0 marks a line of the original, which has nothing below.
    v: int = 0
    # Short enough to type, and unique, which a client's own id need not be.
    ref: str | None = None
    level: str | None = None
    by: str | None = None
    ms: float | None = None
    project: str | None = None
    # The repository's main worktree, where that is not `project`.
    repository: str | None = None
    agent: str | None = None
    session: str | None = None
    sandboxed: bool = False
    # A call of a file tool, which `command` describes.
    file_tool: bool = False
    # What it put at stake was saved, so `shall undo` takes its `ref`.
    saved: bool = False
    digest: str | None = None
    # How many characters of a very long command were not kept.
    omitted: int = 0
    # The command as a model may see it, where that differs.
    for_model: str | None = None
    stops: tuple[Stop, ...] = ()
    # What the machine showed about its parts.
    facts: tuple[str, ...] = ()
    # The name under which the model's prompt is kept.
    prompt: str | None = None
    # What the user typed, where that is what let it through.
    words: tuple[str, ...] = ()
    # The file in which the outcome will appear, and its size at the time of the ask.
    transcript: str | None = None
    transcript_size: int = 0
    outcome: Outcome | None = None
    # The ids of the lessons that this record no longer teaches.
    forgotten: tuple[str, ...] = ()

    @cached_property
    def stopped(self) -> bool:
        return self.ai_decision.lower() != "allow"

    @cached_property
    def answer(self) -> Answer | None:
        """What a person said. An ask that then ran was approved, unless the transcript shows otherwise."""
        if self.sandboxed:
            # Code in the sandbox can claim whatever it likes.
            return None
        if self.outcome == "approved" or self.outcome == "rejected":
            return self.outcome
        return "approved" if self.stopped and self.executed and self.outcome in (None, "unknown") else None

    @cached_property
    def time(self) -> float:
        """Seconds since the epoch, or 0 if `ts` cannot be read."""
        try:
            return datetime.fromisoformat(self.ts).timestamp()
        except (ValueError, OverflowError):
            return 0

    @cached_property
    def scope(self) -> str | None:
        """Where its answer holds: in the project or, outside any, in that one folder."""
        return self.repository or self.project or self.cwd

    @cached_property
    def name(self) -> str:
        """The ID that people see."""
        return self.ref or fingerprint(self.ts, self.id, self.command)[:8]

    def forgot(self, lesson: str) -> bool:
        return lesson in self.forgotten or EVERYTHING in self.forgotten

    def redacted(self, text: str) -> str:
        """One of this record's texts, fit to show or send: the original logged secrets as they were."""
        return text if self.v else redact(text)


_RECORD = TypeAdapter(Record)
_ANYTHING = json.JSONEncoder(default=str)
_ASCII = json.JSONEncoder(separators=(",", ":"))


def parse(line: bytes) -> Record | None:
    """None for a damaged line."""
    # Several times quicker, but it takes no byte-order mark or lone surrogate.
    with contextlib.suppress(ValueError):
        return _RECORD.validate_json(line)
    try:
        return _RECORD.validate_python(fields_of(line))
    except (ValueError, RecursionError):
        return None


def fields_of(line: bytes) -> dict[str, Any]:
    """Raises `ValueError` for a damaged line."""
    return jsonlines.Reader([line], loads=json.loads).read(type=dict)


def encode(fields: dict[str, object]) -> bytes:
    """One line of ASCII, so that `tail` on the file cannot drive a terminal either."""
    line = io.BytesIO()
    jsonlines.Writer(line, dumps=_ASCII.encode).write(fields)
    return line.getvalue().rstrip()


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(_ANYTHING.encode(parts).encode()).hexdigest()[:32]


def digest_of(call: Call, project: object) -> str:
    """Stands for one exact command in one place, secrets included."""
    return fingerprint(call.action.text, call.cwd, project, call.sandboxed)


def call_key(call: Call) -> str:
    """The same for the events before and after one call."""
    return fingerprint(call.origin.session, call.sandboxed, call.origin.id or (call.action.text, call.cwd))


def new_ref() -> str:
    return secrets.token_hex(4)


def scope_of(cwd: str, settings: Settings) -> str:
    """What `Record.scope` is for a call made in `cwd`."""
    return str(settings.shared or cwd)
