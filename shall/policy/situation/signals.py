"""Whose processes a signal would reach."""

import posixpath
from collections.abc import Iterator

from shall.effects import Processes, marks
from shall.effects.facts import NotKnown
from shall.policy.findings import Ruling
from shall.policy.situation.loss import Moment, listed


def by_port(ruling: Ruling, moment: Moment) -> Ruling:
    """A precedent can cover what has a certain port, though the ids differ each time."""
    wanted = list(_wanted(moment))
    if ruling.signature or not wanted or any(each.by not in ("port", "pidfile") for each, _ in wanted):
        return ruling
    signature = "kill by " + ", ".join(f"{each.by} {each.value}" for each, _ in wanted)
    return ruling._replace(signature=signature, formerly="kill by process id")


def weigh(ruling: Ruling, moment: Moment) -> Ruling:
    facts = moment.place.facts
    found = {
        process
        for each, folder in _wanted(moment)
        for process in facts.processes(_by_id(each, folder, moment))
    }
    if others := sorted(process for process in found if not process.made_by_session):
        shown = [f"{process.name} (pid {process.pid})" for process in others]
        return ruling._replace(fact=listed(shown, "process", "processes"))
    # With no match now, what it is meant for may lie where we cannot see.
    return ruling._replace(fact="this session started them all", harmless=True) if found else ruling


def _wanted(moment: Moment) -> Iterator[tuple[Processes, str]]:
    for each in moment.step.command.processes:
        if each.by == "found":
            yield from moment.before.found
        elif not each.prints:
            yield each, moment.step.folder


def _by_id(wanted: Processes, folder: str, moment: Moment) -> Processes:
    if wanted.by != "pidfile":
        return wanted
    path = posixpath.normpath(posixpath.join(folder, wanted.value))
    moment.require_settled(path)
    text = (moment.place.facts.text_of(path) or "").strip() if marks.is_known(path) else ""
    if not text.isdecimal():
        raise NotKnown("the file holds no process id")
    return Processes("id", text)
