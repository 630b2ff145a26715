"""The background process of one worktree: its baseline, and snapshots after quiet or after many changes.

The system's notifications only say when to look. Watches can run out, and miss changes on network mounts.
"""

import os
import sys
import time
from contextlib import ExitStack, suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from shall.core.errors import ShallError
from shall.snapshots import timeline
from shall.snapshots.database import connected
from shall.snapshots.entries import Gap
from shall.snapshots.locks import Lock
from shall.snapshots.saving.capture import capture
from shall.snapshots.saving.scan import Scanner
from shall.snapshots.scope import DATABASE, Scope
from shall.snapshots.store import Store, opened
from shall.snapshots.trees import Trees
from shall.snapshots.upkeep.notices import Notices
from shall.snapshots.upkeep.retention import tidy

_TICK_SECONDS = 0.25
# It waits for a silent agent as long as that agent had been at work, within these bounds.
_LEAST_PATIENCE, _RESUMED_PATIENCE, _MOST_PATIENCE = 20, 120, 600
# Polling and pruning each take at most a twentieth of one core, however large the project.
_REST_PER_WORK = 20
# With no notice of a change it still looks now and then, and more often where it can get no notices.
_REST_WHEN_TOLD, _REST_WHEN_UNTOLD = 1000, 150
_MAX_POLLED_FILES = 300_000
# A log that is written all the time would never let the project be quiet.
_BUSY_PERIODS = 20


class Poll(NamedTuple):
    """The project as polling sees it."""

    # Changes when anything does.
    signature: int
    # A stamp for each file outside `.git`, by the hash of its path.
    stamps: dict[int, int]
    folders: frozenset[str]

    def files_changed_since(self, earlier: "Poll") -> int:
        return len({path for path, _ in self.stamps.items() ^ earlier.stamps.items()})


def main() -> None:
    heartbeat, owner, started = sys.argv[2:]
    os.nice(5)
    Watcher(Path(heartbeat), int(owner)).run(float(started))


class Watcher:
    def __init__(self, heartbeat: Path, owner: int) -> None:
        self._heartbeat = heartbeat
        self._owner = owner
        self._next_check = self._next_prune = 0.0
        self._pruned = 0
        self._notices = Notices()
        self._polled_at = self._poll_cost = 0.0
        self._check()

    def run(self, started: float) -> None:
        """`started` is when the agent began work, or 0 if it is only going on after a pause."""
        born = self._last_beat
        follows = self._scope.git is not None or bool(self._owner)
        state = self._poll() if follows else None
        if follows:
            self._save(timeline.BASELINE if started else "resume", started)
        with ExitStack() as stack:
            stack.callback(self._notices.close)
            # While one connection stays open, no command has to set SQLite's log up and sync it away again.
            with suppress(ShallError):
                stack.enter_context(connected(self._scope))
            if state:
                self._follow(state, born, _LEAST_PATIENCE if started else _RESUMED_PATIENCE)
            else:
                self._only_tidy()

    def _only_tidy(self) -> None:
        while time.time() - self._last_beat < _LEAST_PATIENCE and self._scope.git is None:
            if time.monotonic() >= self._next_prune:
                self._prune()
            self._sleep(1)
        self._prune()

    def _follow(self, saved: Poll, born: float, least_patience: float) -> None:
        current = saved
        changed_at = saved_at = time.monotonic()
        while self._scope.git is not None or self._owner:
            # What changed before the watches were set gave no notice.
            stirred = self._notices.watch(self._scope, current.folders)
            stirred |= self._sleep(min(1, self._scope.quiet_seconds / 4))
            rest = (_REST_WHEN_TOLD if self._notices.work else _REST_WHEN_UNTOLD) * self._poll_cost
            previous = current
            unsettled = current.signature != saved.signature and not self._notices.work
            if stirred or unsettled or time.monotonic() > self._polled_at + rest:
                self._sleep(self._polled_at + _REST_PER_WORK * self._poll_cost - time.monotonic())
                current = self._poll()
            now = time.monotonic()
            if current.signature != previous.signature:
                changed_at = now
            if current.signature == saved.signature:
                saved_at = now
            elif trigger := self._trigger(current, saved, now - changed_at, now - saved_at):
                self._save(trigger)
                saved, saved_at = current, now
            silent = time.time() - self._last_beat
            patience = max(least_patience, min(self._last_beat - born, _MOST_PATIENCE))
            # A long command sends no events, but its changes show that it is still running.
            idle = silent > _MOST_PATIENCE or (saved_at == now and min(silent, now - changed_at) > patience)
            if idle or now >= self._next_prune:
                self._prune()
            if idle:
                return

    def _trigger(self, current: Poll, saved: Poll, quiet_for: float, unsaved_for: float) -> str | None:
        with Lock(self._scope.folder, "rollback") as rollback:
            if rollback.held_elsewhere():
                return None
        if current.files_changed_since(saved) >= self._scope.file_threshold:
            return "threshold"
        if quiet_for >= self._scope.quiet_seconds:
            return "quiet"
        return "busy" if unsaved_for >= _BUSY_PERIODS * self._scope.quiet_seconds else None

    def _poll(self) -> Poll:
        began, scope = time.process_time(), self._scope
        signature = 0
        stamps: dict[int, int] = {}
        folders = set()
        for path, folder in chain.from_iterable(map(Scanner(scope).survey, scope.everything)):
            self._check()
            if isinstance(folder, Gap):
                signature = hash((signature, path, folder))
                continue
            folders.add(path)
            # Not `folder.stamp`, which moves with every lock file that an editor's `git status` makes.
            files = folder.files()
            signature = hash((signature, path, folder.mode, *files.items()))
            if not scope.in_git(path):
                stamps.update((hash((path, name)), stamp) for name, stamp in files.items())
            if len(stamps) > _MAX_POLLED_FILES:
                break
        self._polled_at, self._poll_cost = time.monotonic(), time.process_time() - began
        return Poll(signature, stamps, frozenset(folders))

    def _save(self, trigger: str, started: float = 0) -> None:
        try:
            with opened(self._scope, create=True) as store:
                trees = capture(store, progress=lambda files: self._check())
                self._check(now=True)
                _record(store, trees, trigger, started)
            self._scope.problem_file.unlink(missing_ok=True)
        except (ShallError, OSError) as error:
            with suppress(OSError):
                self._scope.problem_file.touch(0o600)
                self._scope.problem_file.write_bytes(os.fsencode(str(error)))

    def _prune(self) -> None:
        """Commands add snapshots too, so the database's files tell whether there is anything to do."""
        if self._written() != self._pruned:
            began = time.process_time()
            # Whatever is wrong with the store, the next snapshot will meet it and say so.
            with suppress(ShallError, OSError):
                tidy(self._scope)
            self._pruned = self._written()
            self._next_prune = time.monotonic() + _REST_PER_WORK * (time.process_time() - began)

    def _written(self) -> int:
        with suppress(FileNotFoundError):
            return sum(path.stat().st_mtime_ns for path in self._scope.folder.glob(f"{DATABASE}*"))
        return -1

    def _sleep(self, seconds: float) -> bool:
        """Returns whether there was notice of a change meanwhile."""
        end = time.monotonic() + seconds
        stirred = False
        while time.monotonic() < end:
            stirred |= self._notices.wait(min(end - time.monotonic(), _TICK_SECONDS))
            self._check()
        return stirred

    def _check(self, *, now: bool = False) -> None:
        """Takes up new settings, and exits once the store, the project or the owning process is gone."""
        if not now and time.monotonic() < self._next_check:
            return
        self._next_check = time.monotonic() + _TICK_SECONDS / 2
        try:
            self._last_beat = self._heartbeat.stat().st_mtime
            self._scope = Scope.from_json(self._heartbeat.read_bytes())
        except OSError:
            sys.exit()
        if not self._scope.root.is_dir() or (self._owner and os.getppid() != self._owner):
            sys.exit()


def _record(store: Store, trees: Trees, trigger: str, started: float) -> None:
    """If the agent's first command overtook the baseline, that command's snapshot is the true one."""
    if started:
        overtaken = {step.snapshot for step in timeline.steps(store) if step.time >= started}
        first = next((each for each in timeline.snapshots(store) if each.number in overtaken), None)
        if first and first.whole:
            timeline.mark_baseline(store, first)
            trigger = "resume"
    timeline.record(store, trees, trigger)
