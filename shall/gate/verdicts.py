"""The verdict that each decider gives, in words for a person and advice for the agent."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

from shall.core.calls import Call, Decider, Decision, LevelName, Verdict
from shall.core.errors import cause_of
from shall.core.redaction import redact
from shall.core.text import excerpt
from shall.history import describe
from shall.judge import Opinion
from shall.policy import Assessment, Finding, Level, Reach

_ADVICE = {
    "allow": "If the task needs it, ask the user to run it or to approve it.",
    "judge": "Do it with a plainer command if you can. Otherwise ask the user to run it or to approve it.",
    "ask": "Do not seek another way to the same effect. Tell the user what you need, and let them decide.",
    "deny": "Do not retry it or work around it. Tell the user what you wanted to do, and why.",
}


@dataclass(frozen=True)
class Standing:
    """A call, and the findings that still stand in its way, strictest first."""

    call: Call
    assessment: Assessment
    stops: tuple[Finding, ...]

    @property
    def level(self) -> Level:
        return self.stops[0].level if self.stops else Level.ALLOW

    def by_rules(self) -> Verdict:
        if self.stops:
            decision: Decision = "deny" if self.level is Level.DENY else "ask"
            return self._verdict(decision, "rules", _named(self.stops))
        if covered := self.assessment.stops:
            why = "The sandbox and a snapshot cover it." if self.call.sandboxed else "A snapshot covers it."
            return self._verdict("allow", "rules", f"{_named(covered)} {why}")
        verdict = self._verdict("allow", "rules", self.assessment.reason)
        if permits := list(dict.fromkeys(f.permitted for f in self.assessment.findings if f.permitted)):
            verdict = self._verdict(
                "allow", "agent", f"{_plain(permits[0])}{_more(len(permits) - 1)} allows it."
            )
        return replace(verdict, vouched=self.assessment.vouched, silent=self.assessment.partial)

    def by_precedent(self) -> Verdict:
        # A precedent speaks for its own part of the command, not for whatever else is chained to it.
        parts = {finding.part for finding in self.stops}
        others = tuple(finding for finding in self.assessment.findings if finding.part not in parts)
        first, *rest = dict.fromkeys(finding.signature or "" for finding in self.stops)
        names = f"`{_plain(first, 80)}`{_more(len(rest))}"
        verdict = self._verdict("allow", "precedent", f"You have approved {names} in this project before.")
        return replace(verdict, vouched=Assessment(others).vouched)

    def by_model(self, opinion: Opinion) -> Verdict:
        """A model settles level `judge`. At any other level it can only tighten."""
        if self.level > Level.JUDGE:
            return self.by_rules()
        # With no model to be had, what only reads or what the user allowed by name still runs.
        if not self.stops and (
            opinion.decision == "allow" or (opinion.by == "nobody" and self.assessment.vouched)
        ):
            verdict = self.by_rules()
            return verdict if opinion.by == "nobody" else replace(verdict, by=opinion.by)
        cause = _named(self.stops) if self.stops else "The rules allow it, but `judge` is set to `always`."
        reviewer = self.assessment.reviewer
        if opinion.decision == "ask" and reviewer and self.stops and all(f.open_to_agent for f in self.stops):
            verdict = self._verdict("allow", "agent", f"{cause} It is left to {reviewer}'s own reviewer.")
            return replace(verdict, silent=True)
        return self._verdict(opinion.decision, opinion.by, f"{cause} {_plain(opinion.reason)}")

    def with_note(self, verdict: Verdict, note: str) -> Verdict:
        """Says whether a snapshot can bring back the work at stake, if there is any."""
        if verdict.decision == "allow" or not any(f.reach is Reach.PROJECT for f in self.stops):
            return verdict
        return replace(verdict, reason=f"{verdict.reason} {_plain(note, 600)}".rstrip())

    def _verdict(self, decision: Decision, by: Decider, reason: str) -> Verdict:
        level = cast(LevelName, self.level.name.lower())
        messages = " ".join(dict.fromkeys(finding.message for finding in self.stops if finding.message))
        advice = "" if decision == "allow" else _plain(messages, 1000) or _ADVICE[level]
        capabilities = self.assessment.capabilities
        return Verdict(self.call.action.text, decision, level, by, reason, capabilities, advice=advice)


def approved(verdict: Verdict) -> Verdict:
    reason = "You let this command through, once, with `shall approve`."
    return replace(verdict, decision="allow", by="user", reason=reason, advice="", vouched=True)


def failed(command: str, error: BaseException) -> Verdict:
    reason = f"shall could not decide: {_plain(cause_of(error)).rstrip('.')}."
    advice = "Tell the user, who can run `shall doctor`."
    return Verdict(command, "ask", "ask", "nobody", reason, advice=advice)


def _named(findings: Sequence[Finding]) -> str:
    distinct = {(finding.part, finding.sentence) for finding in findings}
    return f"{describe(findings[0])}{_more(len(distinct) - 1)}."


def _more(count: int) -> str:
    return f" (and {count} more)" if count else ""


def _plain(text: str, limit: int = 300) -> str:
    return excerpt(redact(" ".join(text[: limit * 10].split())), limit)
