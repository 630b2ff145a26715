"""Work that may have to be left behind."""

import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from shall.core.errors import ShallError

T = TypeVar("T")


def within(seconds: float, work: Callable[[], T]) -> T:
    """Raises `ShallError` when the time is up, with a note of where the work was stuck."""
    workers: list[int] = []

    def run() -> T:
        workers.append(threading.get_ident())
        return work()

    try:
        return in_background(run).result(seconds)
    except TimeoutError:
        error = ShallError(f"the limit of {seconds:g} s has passed")
        for frame in filter(None, map(sys._current_frames().get, workers)):
            error.add_note("It was here:\n" + "".join(traceback.format_stack(frame)))
        raise error from None


def in_background(work: Callable[[], T]) -> Future[T]:
    """In a daemon thread, which unlike a pool's worker does not keep the process from ending."""
    result: Future[T] = Future()
    result.set_running_or_notify_cancel()

    def run() -> None:
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return result
