"""Saving what a call puts at stake, before it runs and after, and what can honestly be promised of that."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING

from shall.core.text import excerpt
from shall.snapshots import calls, timeline
from shall.snapshots.database import transaction
from shall.snapshots.entries import HARMLESS, PARTIAL, Gap
from shall.snapshots.paths import child, outermost, parent, unit_of
from shall.snapshots.saving.capture import capture
from shall.snapshots.saving.scan import Scanner, Skipped
from shall.snapshots.saving.stakes import Stakes, locate_stakes
from shall.snapshots.scope import Scope
from shall.snapshots.store import Store, opened
from shall.snapshots.timeline import TimelineStep
from shall.snapshots.trees import Trees, gaps

if TYPE_CHECKING:
    from shall.config import Settings

# Reading stops early enough for what was read to be stored before the wait is over.
READ_SECONDS = 1.4
WAIT_SECONDS = 1.8
_MAX_GAPS = 2000


@dataclass(frozen=True)
class Risk:
    """What a call may do to files."""

    command: str
    # A short label, such as `rm`. None for an edit, which is saved without a numbered snapshot.
    trigger: str | None
    # Absolute paths that it deletes or overwrites.
    paths: Sequence[str] = ()
    destructive: bool = True
    # Whether it may also touch what it does not name.
    sweeping: bool = False
    # In the sandbox the whole folder is saved, even if it is in no repository.
    sandboxed: bool = False
    # Its name in the history.
    ref: str = ""
    # What `note_end` will be told. Empty if the call's end says nothing, since its work goes on.
    key: str = ""


@dataclass(frozen=True)
class Cover:
    """What a snapshot can make up for."""

    # Whether the snapshot holds all that it set out to.
    whole: bool = False
    # Why nothing was saved.
    failure: str = ""
    error: Exception | None = field(default=None, compare=False, kw_only=True)
    # What is at stake and not saved, each with the reason. A very long list is cut short.
    lost: tuple[str, ...] = ()
    # The same for folders such as `node_modules`, which the rules let an agent delete anyway.
    rebuildable: tuple[str, ...] = ()

    @property
    def keeps_work(self) -> bool:
        return not self.failure and not self.lost


_Answer = Callable[[Cover], None]


def protect(settings: "Settings", risk: Risk) -> Cover:
    """Save the project, what the call names first. Never raises."""

    def save(scope: Scope, deadline: float, answer: _Answer) -> None:
        stakes = locate_stakes(scope, risk.paths)
        tops = _tops(scope, risk, stakes)
        if not tops:
            return answer(_cover(scope, False, (), stakes))
        scope.prepare()
        with opened(scope, create=True) as store:
            trees = capture(store, tops, first=stakes.inside, deadline=deadline)
            _record(store, trees, risk, stakes)
            # Closing the store syncs it to the disk, for which the command need not wait.
            return answer(_cover(scope, trees.whole, gaps(store, trees, stakes.inside), stakes))

    return _in_project(settings, save)


def would_cover(settings: "Settings", paths: Sequence[str]) -> Cover:
    """What `protect` is likely to answer, from names and sizes alone. Writes nothing, and never raises."""

    def foretell(scope: Scope, deadline: float, answer: _Answer) -> None:
        stakes = locate_stakes(scope, paths)
        found = list(_likely_gaps(scope, stakes, deadline))
        answer(_cover(scope, not any(gap & PARTIAL for _, gap in found), found, stakes))

    return _in_project(settings, foretell)


def note_end(state: Path, key: str) -> None:
    """Saves the state that a call has left, if `protect` saved the one before it. Never raises."""
    marker = running_folder(state) / key
    try:
        ref, _, scope = marker.read_bytes().partition(b" ")
        marker.unlink()
    except OSError:
        return

    def save(scope: Scope, deadline: float, answer: _Answer) -> None:
        with opened(scope) as store:
            if call := calls.find(store, ref.decode()):
                tops = tuple(call.before.tops)
                calls.end(store, call, capture(store, tops, first=tops, deadline=deadline))
            answer(Cover())

    # The store is the one that the call began in: it may have deleted what made its folder a project.
    _in_time(Scope.from_json(scope), save)


def running_folder(state: Path) -> Path:
    """Has a file for each saved call whose end has not been reported."""
    return state / "running"


def _tops(scope: Scope, risk: Risk, stakes: Stakes) -> tuple[str, ...]:
    """Outside a repository a folder may hold anything, such as a person's documents."""
    takes_all = risk.trigger is not None and (scope.git is not None or risk.sandboxed)
    return outermost((*scope.everything, *stakes.inside) if takes_all else stakes.inside)


def _record(store: Store, trees: Trees, risk: Risk, stakes: Stakes) -> None:
    from shall.config import private_folder

    scope = store.scope
    at_stake = outermost((*stakes.inside, *(scope.everything if risk.sweeping else ())))
    step = None
    store.flush()
    with transaction(store.connection):
        if risk.trigger is not None:
            snapshot, _ = timeline.add(store, trees, f"pre-command:{risk.trigger}")
            kind: timeline.StepKind = "destructive" if risk.destructive else "command"
            step = timeline.add_step(store, snapshot, TimelineStep(kind, risk.command, at_stake))
        if risk.ref:
            wanted = [
                each
                for path in at_stake
                for each in ([path] if _is_folder(store, trees, path) else unit_of(path))
            ]
            wanted += [] if scope.git is None else [scope.git]
            calls.begin(store, risk.ref, step, risk.command, at_stake, trees.only(store, wanted))
    if risk.ref and risk.key:
        marker = private_folder(running_folder(scope.state)) / risk.key
        marker.write_bytes(risk.ref.encode() + b" " + scope.as_json())


def _is_folder(store: Store, trees: Trees, path: str) -> bool:
    entry = trees.at(store, path)
    return not path or (entry is not None and entry.has_listing)


def _cover(scope: Scope, whole: bool, unsaved: Iterable[tuple[str, Gap]], stakes: Stakes) -> Cover:
    lost = [f"{excerpt(path)} (outside the project)" for path in stakes.outside if os.path.lexists(path)]
    rebuildable: list[str] = []
    for path, gap in takewhile(lambda _: len(lost) < _MAX_GAPS, unsaved):
        (rebuildable if gap & HARMLESS else lost).append(f"{excerpt(scope.show(path))} ({gap.reason})")
    if (
        scope.git is not None
        and scope.git in stakes.inside
        and (scope.project / scope.git / "reftable").is_dir()
    ):
        lost.append("single branches (git keeps them in a reftable)")
    return Cover(whole, "", tuple(lost), tuple(rebuildable))


def _in_project(settings: "Settings", work: Callable[[Scope, float, _Answer], None]) -> Cover:
    scope = Scope.if_enabled(settings)
    if scope is None:
        return Cover(failure="snapshots are off" if settings.project else "this folder is not in a project")
    if not scope.root.is_dir():
        return Cover(failure="the project's folder does not exist")
    return _in_time(scope, work)


def _in_time(scope: Scope, work: Callable[[Scope, float, _Answer], None]) -> Cover:
    """The work has a thread of its own, which is left behind if a disk or a lock holds it up."""
    deadline = time.monotonic() + READ_SECONDS
    answers: SimpleQueue[Cover] = SimpleQueue()

    def run() -> None:
        try:
            work(scope, deadline, answers.put)
        except Exception as error:
            answers.put(Cover(failure=excerpt(str(error) or type(error).__name__, 300), error=error))

    with suppress(Empty, RuntimeError):
        threading.Thread(target=run, daemon=True).start()
        return answers.get(timeout=WAIT_SECONDS)
    return Cover(failure="no snapshot could be taken within 2 s")


def _likely_gaps(scope: Scope, stakes: Stakes, deadline: float) -> Iterator[tuple[str, Gap]]:
    scanner = Scanner(scope)
    size = 0
    for path, gap in _files_at(scanner, scope, stakes.inside):
        if gap is None and (time.monotonic() > deadline or size > scope.budget):
            yield path, Gap.NO_ROOM if size > scope.budget else Gap.UNSEEN
            return
        try:
            if gap is None:
                status = os.lstat(file := scope.project / path)
                scanner.check_file(parent(path), status)
                size += status.st_size
                gap = None if os.access(file, os.R_OK, follow_symlinks=False) else Gap.UNREADABLE
        except Skipped as skipped:
            gap = skipped.gap
        except OSError:
            gap = Gap.UNREADABLE
        if gap:
            yield path, gap


def _files_at(scanner: Scanner, scope: Scope, paths: Sequence[str]) -> Iterator[tuple[str, Gap | None]]:
    """Each file, and each folder that would be left out."""
    for top in paths:
        if cache := scanner.cache_above(top):
            yield cache, Gap.REBUILDABLE
        elif os.path.islink(scope.project / top) or not os.path.isdir(scope.project / top):
            yield from ((each, None) for each in unit_of(top) if os.path.lexists(scope.project / each))
        else:
            for path, folder in scanner.survey(top):
                if isinstance(folder, Gap):
                    yield path, folder
                else:
                    yield from ((child(path, name), None) for name in folder.files())
