"""All stores together: their sizes, their one budget, and the days by which they age.

Age is counted in days on which shall was used, since a clock can jump: that adds one day at most.
"""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from shall.snapshots.database import peek
from shall.snapshots.locks import Lock
from shall.snapshots.scope import DATABASE, Scope

DAY = 24 * 3600
UNUSED_DAYS = 30
# The pins that still hold, given the time and the day before which a pin has run out.
PINNED = "SELECT snapshot FROM pins WHERE time > ? OR day >= ?"


@dataclass(frozen=True)
class Stored:
    folder: Path
    size: int
    # When it was last written.
    time: float


def stores_in(folder: Path) -> list[Stored]:
    """Least recently used first."""
    found = []
    for store in folder.glob(f"*/{DATABASE}"):
        with suppress(OSError):
            status, log = store.stat(), store.with_name(f"{DATABASE}-wal")
            size = status.st_size + (log.stat().st_size if log.exists() else 0)
            found.append(Stored(store.parent, size, status.st_mtime))
    return sorted(found, key=lambda each: (_number_in(each.folder / "day"), each.time))


def budget_of(scope: Scope) -> int:
    """The project's own budget, less what other stores take of the total and cannot give up."""
    others = [each for each in stores_in(scope.folder.parent) if each.folder != scope.folder]
    if sum(each.size for each in others) + scope.budget <= scope.total:
        return scope.budget
    staying = sum(each.size for each in others if pins_in(each.folder, scope) or _is_watched(each.folder))
    return max(0, min(scope.budget, scope.total - staying))


def make_room(scope: Scope) -> None:
    """Drops other stores: those unused for long, and the least recently used while the total is passed."""
    today = note_use(scope)
    stores = stores_in(scope.folder.parent)
    excess = sum(each.size for each in stores) - scope.total
    for each in stores:
        with suppress(OSError):
            if not (each.folder / "day").exists():
                (each.folder / "day").touch(0o600)
                (each.folder / "day").write_text(str(today))
            days = min(today - _number_in(each.folder / "day"), (time.time() - each.time) / DAY)
            unwanted = excess > 0 or days > UNUSED_DAYS
            if (
                unwanted
                and each.folder != scope.folder
                and not pins_in(each.folder, scope)
                and drop(each.folder)
            ):
                excess -= each.size


def drop(store: Path, *, watched_too: bool = False) -> bool:
    """False if it is in use. A watcher ends when its store is gone."""
    with ExitStack() as stack:
        locks = [stack.enter_context(Lock(store, name)) for name in ("use", "jail", "rollback")]
        if (_is_watched(store) and not watched_too) or not all(lock.take(wait=watched_too) for lock in locks):
            return False
        # First out of the way, so that no store is ever half there.
        doomed = store.with_name(f".dropped-{os.getpid()}")
        store.rename(doomed)
    shutil.rmtree(doomed)
    return True


def pins_in(store: Path, scope: Scope) -> set[int]:
    return {number for (number,) in peek(store, PINNED, *pin_limits(scope))}


def pin_limits(scope: Scope) -> tuple[float, int]:
    return time.time() - scope.pin_days * DAY, _number_in(scope.state / "days") - scope.pin_days


def note_use(scope: Scope) -> int:
    """Counts today as a day of use, of shall and of this store. Returns how many there have been."""
    from shall.config import replace_file

    counter, today = scope.state / "days", str(date.today())
    days = _number_in(counter)
    if not counter.exists() or not counter.read_text().endswith(today):
        days += 1
        replace_file(counter, f"{days} {today}".encode())
    if _number_in(scope.folder / "day") != days:
        replace_file(scope.folder / "day", str(days).encode())
    return days


def _is_watched(store: Path) -> bool:
    def held() -> Iterator[bool]:
        for path in store.glob("watch*.lock"):
            with suppress(OSError), Lock(store, path.stem) as lock:
                yield lock.held_elsewhere()

    return any(held())


def _number_in(file: Path) -> int:
    with suppress(OSError, ValueError, IndexError):
        return int(file.read_text().split()[0])
    return 0
