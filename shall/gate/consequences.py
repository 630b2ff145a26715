"""What a yes to a prompt will do, beyond letting that call run."""

from collections.abc import Sequence

from shall.config import Settings
from shall.core.calls import Call
from shall.core.redaction import redact
from shall.core.text import excerpt
from shall.gate import originals
from shall.history.precedents import APPROVALS_NEEDED, DAYS
from shall.history.record import fingerprint
from shall.policy import Finding, Level

_ONCE = "A yes is for this run only"


def of_yes(call: Call, settings: Settings, stops: Sequence[Finding]) -> str:
    """For a call that was logged. `stops` are strictest first."""
    if call.sandboxed or not stops or stops[0].level is not Level.JUDGE:
        return f"{_ONCE}."
    lessons = originals.lessons_for(call, settings)
    signatures = dict.fromkeys(f.signature for f in lessons.without_precedent(stops) if f.signature)
    known = ((signature, lessons.precedents.get(fingerprint(signature))) for signature in signatures)
    ripe = [
        signature for signature, earlier in known if earlier and len(earlier.evidence) + 1 >= APPROVALS_NEEDED
    ]
    if not ripe:
        return f"{_ONCE}; a second yes will be remembered." if signatures else f"{_ONCE}."
    more = f" (and {len(ripe) - 1} more)" if ripe[1:] else ""
    where = "project" if settings.project else "folder"
    return f"A yes lets `{excerpt(redact(ripe[0]), 80)}`{more} run unasked in this {where} for {DAYS} days."
