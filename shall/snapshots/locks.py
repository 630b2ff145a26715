"""Locks between processes. The kernel frees them when their holder dies, so none is ever stale."""

import fcntl
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from shall.core.errors import ShallError
from shall.snapshots.scope import Scope

_PAUSE_SECONDS = 10


class Lock:
    """An open lock file, which holds nothing until `take` succeeds."""

    def __init__(self, store: Path, name: str) -> None:
        self.descriptor = os.open(store / f"{name}.lock", os.O_RDWR | os.O_CREAT, 0o600)

    def __enter__(self) -> "Lock":
        return self

    def __exit__(self, *error: object) -> None:
        os.close(self.descriptor)

    def take(self, *, shared: bool = False, wait: float | None = None) -> bool:
        """Waits for at most `wait` seconds, or without end if that is None."""
        mode = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
        deadline = time.monotonic() + (wait or 0)
        while True:
            try:
                fcntl.flock(self.descriptor, mode if wait is None else mode | fcntl.LOCK_NB)
                return True
            except BlockingIOError:
                if time.monotonic() >= deadline:
                    return False
                time.sleep(0.02)

    def release(self) -> None:
        fcntl.flock(self.descriptor, fcntl.LOCK_UN)

    def held_elsewhere(self) -> bool:
        free = self.take(shared=True, wait=0)
        self.release()
        return not free


@contextmanager
def rolling_back(scope: Scope) -> Iterator[None]:
    """Shuts out other rollbacks, and waits until every sandbox in the project has paused."""
    with Lock(scope.folder, "rollback") as rollback, Lock(scope.folder, "jail") as jails:
        if not rollback.take(wait=1):
            raise ShallError("another rollback of this project is under way: wait for it to end")
        if not jails.take(wait=_PAUSE_SECONDS):
            raise ShallError("the sandbox in this project did not pause: end `shall run` and try again")
        yield


@contextmanager
def jail_running(scope: Scope, pause: Callable[[], None], resume: Callable[[], None]) -> Iterator[None]:
    """The other half of `rolling_back`: the jail's lock is given up only while the jail is paused."""
    ended = threading.Event()

    def make_way() -> None:
        while not ended.wait(0.1):
            if rollback.held_elsewhere():
                pause()
                jail.release()
                while rollback.held_elsewhere():
                    time.sleep(0.05)
                jail.take(shared=True)
                resume()

    with Lock(scope.folder, "rollback") as rollback, Lock(scope.folder, "jail") as jail:
        jail.take(shared=True)
        thread = threading.Thread(target=make_way, daemon=True)
        thread.start()
        try:
            yield
        finally:
            ended.set()
            thread.join()
