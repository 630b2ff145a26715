"""Holds the rulings on a command's text against what is really there.

A fact can show a ruling to be harmless, name what it would lose, or add a ruling. Where one is not known, the
ruling on the text stands.
"""

import itertools
import posixpath
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from shall.effects import Act, Deed, Delete, Git, Mirror, Push, Read, ShowRemotes, Stage, Target, Write
from shall.effects.facts import NotKnown
from shall.effects.steps import Command, Step
from shall.policy import names
from shall.policy.findings import Ruling
from shall.policy.kinds import Kind, Level, Reach
from shall.policy.place import Place
from shall.policy.situation import deletes, discards, overwrites, pushes, secrets, signals, targets
from shall.policy.situation.ledger import Ledger, covers
from shall.policy.situation.loss import Instant

Ruled = tuple[Step, Sequence[Ruling]]

_DISCARDS = (Kind.GIT_RESTORE, Kind.GIT_DISCARD, Kind.GIT_CLEAN)


class Situation:
    def __init__(self, ruled: Sequence[Ruled], place: Place, *, edits_are_free: bool = False) -> None:
        """`edits_are_free` is for the agent's file tools, whose writes are its ordinary work."""
        self._ruled = ruled
        self.place = place
        self._edits_are_free = edits_are_free
        self._said: set[tuple[Kind, str, str]] = set()

    @cached_property
    def whole(self) -> Ledger:
        ledger = Ledger()
        for step, rulings in self._ruled:
            ledger.add(step, rulings)
        return ledger

    def weighed(self) -> Iterator[Ruled]:
        before = Ledger()
        for step, rulings in self._ruled:
            if step.context.remote or not (
                rulings or isinstance(step.effect, Stage | ShowRemotes | Target | Mirror | Read)
            ):
                yield step, rulings
            else:
                now = Instant(step, self.place, self.whole if step.context.unordered else before, self)
                found = [each for ruling in rulings for each in self._weigh(ruling, now)]
                with suppress(NotKnown):
                    found += filter(self._is_news, _further(now))
                yield step, found
            before.add(step, rulings)

    def is_doomed(self, path: str) -> bool:
        patterns = self.whole.deleted if names.IN_GIT.search(path) else self._doomed
        return any(covers(pattern, path) for pattern in patterns)

    def writes_of(self, command: Command) -> list[Write]:
        return [write for write, writer in self.whole.writes if writer is command]

    def has_inner_target(self, command: Command) -> bool:
        return command in self._around_targets

    @cached_property
    def _around_targets(self) -> set[Command]:
        found = set()
        for step, _ in self._ruled:
            caller = (
                step.command.caller
                if isinstance(step.effect, Target) and step.effect.sort == "test database"
                else None
            )
            while caller:
                found.add(caller)
                caller = caller.caller
        return found

    @cached_property
    def _doomed(self) -> list[str]:
        whole, facts = self.whole, self.place.facts
        replaced = (write.path for write, _ in whole.writes if write.how in ("replace", "unpack"))
        discarded = (
            ruling.paths for _, rulings in self._ruled for ruling in rulings if ruling.kind in _DISCARDS
        )
        return [
            *whole.deleted,
            *(path for path in replaced if facts.kind_of(path) != "folder"),
            *itertools.chain(*discarded),
        ]

    def _weigh(self, ruling: Ruling, now: Instant) -> list[Ruling]:
        if self._edits_are_free and _is_an_edit(ruling, now):
            return [ruling]
        if ruling.kind is Kind.PROCESS_SIGNAL:
            ruling = signals.by_port(ruling, now)
        if now.step.command.targets and ruling.kind.reach is Reach.WORLD and ruling.kind.level > Level.ALLOW:
            ruling = targets.aimed(ruling, now)
        with suppress(NotKnown):
            return list(_weighed(ruling, now))
        return [ruling]

    def _is_news(self, ruling: Ruling) -> bool:
        """`git add` and the commit after it see the same files, as a task and its program one database."""
        key = ruling.kind, ruling.subject, ruling.signature
        is_new = key not in self._said
        self._said.add(key)
        return is_new


def _is_an_edit(ruling: Ruling, now: Instant) -> bool:
    """Deleting a tracked file is one too, which is how a patch moves it."""
    with suppress(NotKnown):
        if ruling.kind is Kind.FILE_DELETE and now.place.facts.kind_of(path := ruling.paths[0]) == "file":
            return now.place.facts.git(posixpath.dirname(path)).is_tracked(path)
    return ruling.kind is Kind.FILE_WRITE


def _weighed(ruling: Ruling, now: Instant) -> Iterator[Ruling]:
    match effect := now.step.effect:
        case Delete():
            yield from deletes.weigh(effect, ruling, now)
        case Mirror(path):
            yield from deletes.weigh(Delete(path, recursive=True), ruling, now)
        case Write():
            yield from overwrites.weigh(effect, ruling, now)
        case Git():
            yield from discards.weigh(effect, ruling, now)
        case Push() if ruling.kind is Kind.GIT_PUSH_LEASE:
            yield pushes.weigh_lease(effect, ruling, now)
        case Read() if ruling.kind is Kind.SECRET_READ:
            yield secrets.weigh_copy(effect, ruling, now)
        case Deed() | Act() if ruling.kind in (Kind.PROCESS_SIGNAL, Kind.MACHINE_DISRUPT):
            yield signals.weigh(ruling, now)
        case _:
            yield ruling


def _further(now: Instant) -> Iterator[Ruling]:
    match effect := now.step.effect:
        case Push():
            yield from pushes.further(effect, now)
        case Stage(path) if not now.place.is_secret(path):
            yield from secrets.in_stage(effect, now)
        case ShowRemotes():
            yield from secrets.in_remotes(now)
        case Read(path) if path.endswith("/.git/config"):
            yield from secrets.in_remotes(now, path)
        # A task carries one by its name, but the program that it runs knows better.
        case Target("test database") if not now.whole.has_inner_target(now.step.command):
            yield from targets.remote_database("test database", now)
        case Deed.MIGRATE | Deed.WORK:
            yield from targets.remote_database("database", now)
        case Deed.COLLABORATE:
            yield from targets.publication(now)
