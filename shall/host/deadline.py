"""The time that one call's facts may take, and what becomes of a fact that fails."""

import functools
import time
from collections.abc import Callable
from typing import Concatenate, ParamSpec, Protocol, TypeVar

from shall.core.threads import in_background
from shall.effects.facts import NotKnown

SECONDS = 4.0

P = ParamSpec("P")
T = TypeVar("T")


class Deadline:
    """It starts with the first fact that is asked for."""

    def __init__(self, seconds: float = SECONDS) -> None:
        self._seconds = seconds
        self._end: float | None = None

    def left(self) -> float:
        """Raises `NotKnown` if that is nothing."""
        self._end = self._end or time.monotonic() + self._seconds
        if (left := self._end - time.monotonic()) <= 0:
            raise NotKnown("it took too long")
        return left


class _Timed(Protocol):
    deadline: Deadline


Owner = TypeVar("Owner", bound=_Timed)


def fact(gather: Callable[Concatenate[Owner, P], T]) -> Callable[Concatenate[Owner, P], T]:
    """In a thread that is left behind if it hangs, as on a pipe that stands in for a file."""

    @functools.wraps(gather)
    def in_time(owner: Owner, /, *arguments: P.args, **options: P.kwargs) -> T:
        seconds = owner.deadline.left()
        try:
            return in_background(lambda: gather(owner, *arguments, **options)).result(seconds)
        except Exception as error:
            # A damaged repository fails in many ways, and none of them may decide a verdict.
            raise NotKnown(str(error)) from error

    return in_time
