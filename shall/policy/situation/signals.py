"""Whose processes a signal would reach."""

import posixpath
from collections.abc import Iterator

from shall.effects import Processes, marks
from shall.effects.facts import NotKnown
from shall.policy.findings import Ruling
from shall.policy.situation.loss import Instant, listed


def by_port(ruling: Ruling, now: Instant) -> Ruling:
    """A precedent can cover what has a certain port, though the ids differ each time."""
    wanted = list(_wanted(now))
    if ruling.signature or not wanted or any(each.by not in ("port", "pidfile") for each, _ in wanted):
        return ruling
    signature = "kill by " + ", ".join(f"{each.by} {each.value}" for each, _ in wanted)
    return ruling._replace(signature=signature)


def weigh(ruling: Ruling, now: Instant) -> Ruling:
    facts = now.place.facts
    found = {
        process for each, folder in _wanted(now) for process in facts.processes(_by_id(each, folder, now))
    }
    if others := sorted(process for process in found if not process.made_by_session):
        shown = [f"{process.name} (pid {process.pid})" for process in others]
        return ruling._replace(fact=listed(shown, "process", "processes"))
    # With no match now, what it is meant for may lie where we cannot see.
    return ruling._replace(fact="this session started them all", harmless=True) if found else ruling


def _wanted(now: Instant) -> Iterator[tuple[Processes, str]]:
    for each in now.step.command.processes:
        if each.by == "found":
            yield from now.before.found
        elif not each.prints:
            yield each, now.step.folder


def _by_id(wanted: Processes, folder: str, now: Instant) -> Processes:
    if wanted.by != "pidfile":
        return wanted
    path = posixpath.normpath(posixpath.join(folder, wanted.value))
    now.require_settled(path)
    text = (now.place.facts.text_of(path) or "").strip() if marks.is_known(path) else ""
    if not text.isdecimal():
        raise NotKnown("the file holds no process id")
    return Processes("id", text)
