"""Work that may have to be left behind."""

import os
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from queue import Empty, SimpleQueue
from typing import TypeVar

from shall.core.errors import ShallError

T = TypeVar("T")
_MAX_IDLE = 4
# The inboxes of threads that wait for more work. Starting one costs a tenth of a decision.
_idle: list[SimpleQueue[Callable[[], bool]]] = []
os.register_at_fork(after_in_child=_idle.clear)


def within(seconds: float, work: Callable[[], T]) -> T:
    """Raises `ShallError` when the time is up, with a note of where the work was stuck."""
    workers: list[int] = []
    # Every call comes this way, and a future is several times slower.
    outcome: SimpleQueue[tuple[T] | BaseException] = SimpleQueue()

    def run() -> tuple[T]:
        workers.append(threading.get_ident())
        return (work(),)

    _start(run, outcome.put, outcome.put)
    try:
        result = outcome.get(timeout=max(seconds, 0))
    except Empty:
        error = ShallError(f"the limit of {seconds:g} s has passed")
        for frame in filter(None, map(sys._current_frames().get, workers)):
            error.add_note("It was here:\n" + "".join(traceback.format_stack(frame)))
        raise error from None
    if isinstance(result, BaseException):
        raise result
    return result[0]


def in_background(work: Callable[[], T]) -> Future[T]:
    """In a daemon thread, which unlike a pool's worker does not keep the process from ending."""
    result: Future[T] = Future()
    result.set_running_or_notify_cancel()
    _start(work, result.set_result, result.set_exception)
    return result


def _start(work: Callable[[], T], done: Callable[[T], None], failed: Callable[[BaseException], None]) -> None:
    def run() -> bool:
        """Whether the thread stays. It is free before anyone hears, since they may have more work at once."""
        try:
            report = partial(done, work())
        except BaseException as error:
            report = partial(failed, error)
        if stays := len(_idle) < _MAX_IDLE:
            _idle.append(inbox)
        report()
        return stays

    try:
        inbox = _idle.pop()
    except IndexError:
        inbox = SimpleQueue()
        threading.Thread(target=_work_off, args=[inbox], daemon=True).start()
    inbox.put(run)


def _work_off(inbox: SimpleQueue[Callable[[], bool]]) -> None:
    while inbox.get()():
        pass
