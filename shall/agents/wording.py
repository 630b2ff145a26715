"""A verdict as the sentences that a person or the agent reads."""

from shall.core.calls import Verdict
from shall.core.text import printable_lines


def for_person(verdict: Verdict) -> str:
    return f"{_reason(verdict)} {printable_lines(verdict.of_yes)}".rstrip()


def _reason(verdict: Verdict) -> str:
    warning = "WARNING, this looks dangerous. " if verdict.decision == "deny" else ""
    return f"shall: {warning}{printable_lines(verdict.reason).removeprefix('shall ')}"


def for_agent(verdict: Verdict) -> str:
    """With what to do instead, for when the agent reads it."""
    return f"{_reason(verdict)}\n{printable_lines(verdict.advice)}".rstrip()


def refusal(verdict: Verdict) -> str:
    """For an ask that the agent cannot put to anyone."""
    if verdict.blocked or verdict.id is None:
        return for_agent(verdict)
    return (
        f"{for_agent(verdict)}\nTo let it through once, the user can run `shall approve {verdict.id}` "
        "in their own terminal. Then repeat exactly the same call within ten minutes."
    )


def for_either(verdict: Verdict) -> str:
    """For an ask that is put to a person if one is there, and is otherwise refused in the same words."""
    if verdict.blocked or verdict.id is None:
        return for_agent(verdict)
    return (
        f"{for_person(verdict)}\nIf nobody can answer here, tell the user: `shall approve {verdict.id}` "
        "in their own terminal lets it through once."
    )


def cannot_ask(title: str) -> str:
    return f"{title} cannot ask. It is refused instead, and `shall approve ID` lets the command through once."
