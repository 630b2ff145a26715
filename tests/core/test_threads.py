import threading

import pytest

from shall.core.errors import ShallError
from shall.core.threads import in_background, within


def test_work_that_hangs_is_left_behind_and_holds_up_no_other():
    release = threading.Event()
    for _ in range(8):
        with pytest.raises(ShallError, match="limit"):
            within(0.01, release.wait)
    assert within(30, lambda: within(30, lambda: 42)) == 42
    release.set()


def test_an_error_is_raised_and_one_that_is_returned_is_not():
    error = SystemExit(3)
    assert within(30, lambda: error) is error
    with pytest.raises(ZeroDivisionError):
        within(30, lambda: 1 / 0)
    assert isinstance(in_background(lambda: 1 / 0).exception(30), ZeroDivisionError)


def test_work_in_turn_needs_few_threads():
    assert len({within(30, threading.get_native_id) for _ in range(50)}) < 20
