"""The JSONL log of verdicts, what people answered, and what is learned from that."""

from shall.history.approvals import end_approval, is_approved, use_approval
from shall.history.journal import describe, log
from shall.history.lessons import lessons_for
from shall.history.outcomes import mark_ran, mark_rejected, settle
from shall.history.record import call_key, new_ref
from shall.history.store import records_of

__all__ = [
    "call_key",
    "describe",
    "end_approval",
    "is_approved",
    "lessons_for",
    "log",
    "mark_ran",
    "mark_rejected",
    "new_ref",
    "records_of",
    "settle",
    "use_approval",
]
