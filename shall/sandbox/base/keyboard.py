"""The user's keyboard, which a pager in the same pipeline and the shell after us have claims on too.

So it is left as it is, and a line is taken only when something inside waits for one. It is taken whole, key
by key, once a program inside changes its terminal's mode, as agents, editors and password prompts do.
"""

import contextlib
import os
import stat
import termios
import threading
import tty
from typing import Any


def has_keyboard() -> bool:
    """Whether standard input is a terminal that we may read, which a background job may not."""
    try:
        return os.tcgetpgrp(0) == os.getpgrp()
    except OSError:
        return False


def reads_lines() -> bool:
    """Whether the keyboard is ours and in its usual mode, which it is not while a pager has it."""
    with contextlib.suppress(termios.error):
        return has_keyboard() and bool(termios.tcgetattr(0)[tty.LFLAG] & termios.ICANON)
    return False


class Keyboard:
    def __init__(self) -> None:
        self._piped = any(map(_is_pipe, (1, 2)))
        self._lock = threading.Lock()
        self._saved: list[Any] | None = None
        self._set: list[Any] = []
        self._released = False

    @property
    def is_taken(self) -> bool:
        return self._saved is not None

    def take(self) -> bool:
        """False if it is not ours to take."""
        with self._lock, contextlib.suppress(termios.error):
            free = reads_lines() if self._piped else has_keyboard()
            if free and not self.is_taken and not self._released:
                self._saved = termios.tcgetattr(0)
                tty.setraw(0, termios.TCSANOW)
                self._set = termios.tcgetattr(0)
                if not os.isatty(1) or self._piped:
                    # Another program may write to this terminal, and expects newlines to work.
                    self._set[tty.OFLAG] = self._saved[tty.OFLAG]
                    termios.tcsetattr(0, termios.TCSANOW, self._set)
        return self.is_taken

    def release(self, *, discard: bool) -> None:
        """`discard` drops what is waiting to be read."""
        with self._lock, contextlib.suppress(termios.error):
            self._released = True
            # A pager that has set a mode since will put its own saved one back.
            if self._saved and (not self._piped or termios.tcgetattr(0) == self._set):
                termios.tcsetattr(0, termios.TCSADRAIN, self._saved)
            if discard and has_keyboard():
                termios.tcflush(0, termios.TCIFLUSH)


def _is_pipe(descriptor: int) -> bool:
    with contextlib.suppress(OSError):
        return stat.S_IFMT(os.fstat(descriptor).st_mode) in (stat.S_IFIFO, stat.S_IFSOCK)
    return False
