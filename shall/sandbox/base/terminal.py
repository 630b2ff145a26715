"""A pseudo-terminal between the user and the sandbox.

Given the user's own terminal, a program could type into it (TIOCSTI). With one in between it cannot, and
shall can ask a question whose answer the program can neither see nor give.
"""

import contextlib
import fcntl
import os
import queue
import re
import select
import termios
import threading
import time
import tty
from collections.abc import Callable, Iterator

from shall.core.text import printable

ANSWER_SECONDS = 120
# Ends any escape sequence that the program left open, and resets colours and the character set.
RESET = b"\x18\x1b\\\x1b[0m\x1b(B\x0f"
_CTRL_Z = re.compile(rb"\x1a|\x1b\[(122;5u|27;5;122~)")
_REPORTS = re.compile(rb"\x1b\[[0-?]*[ -/]*[@-~]")


def write_all(descriptor: int, data: bytes) -> None:
    while data:
        try:
            data = data[os.write(descriptor, data) :]
        except BlockingIOError:
            select.select([], [descriptor], [])


def has_keyboard() -> bool:
    """Whether standard input is a terminal that we may read, which a background job may not."""
    try:
        return os.tcgetpgrp(0) == os.getpgrp()
    except OSError:
        return False


class Terminal:
    """Stands in for those standard streams that are terminals. The others are passed on as they are."""

    def __init__(self) -> None:
        self._real = [stream for stream in (1, 2, 0) if os.isatty(stream)]
        self._keyboard = has_keyboard()
        self._screen = threading.Lock()
        self._answer: queue.Queue[bytes] | None = None
        self._near = self._far = -1
        if self._real:
            self._near, self._far = os.openpty()
            termios.tcsetattr(self._far, termios.TCSANOW, termios.tcgetattr(self._real[0]))
            self.resize()

    @property
    def streams(self) -> list[int]:
        return [self._far if stream in self._real else stream for stream in (0, 1, 2)]

    def resize(self) -> None:
        if self._real:
            with contextlib.suppress(OSError):
                size = fcntl.ioctl(self._real[0], termios.TIOCGWINSZ, bytes(8))
                fcntl.ioctl(self._near, termios.TIOCSWINSZ, size)

    @contextlib.contextmanager
    def relaying(self, wake: Callable[[], None]) -> Iterator[None]:
        """To be entered once the sandbox has its streams, and left once it has ended."""
        if not self._real:
            yield
            return
        os.close(self._far)
        stopped, stop = os.pipe()
        output = threading.Thread(target=self._copy_output, args=[stopped], daemon=True)
        with self._raw():
            output.start()
            if self._keyboard:
                threading.Thread(target=self._copy_keys, args=[stopped, wake], daemon=True).start()
            try:
                yield
            finally:
                os.close(stop)
                if answer := self._answer:
                    answer.put(b"\x03")
                output.join()

    def confirm(self, question: str) -> bool | None:
        """Ask the person, while the sandbox's output waits. None if nobody is there."""
        if not self._keyboard:
            return None
        with self._screen:
            self._answer = queue.Queue()
            try:
                self._show(RESET + f"\r\n\x1b[Jshall: {printable(question)}\r\n".encode())
                # Keys already on their way, and the terminal's replies to the program, are no answer.
                time.sleep(0.5)
                self._answer = queue.Queue()
                self._show(b"Allow it? [y/N] ")
                return self._read_line(self._answer).strip().lower() in (b"y", b"yes")
            finally:
                self._answer = None
                self._show(b"\r\n")

    def _read_line(self, keys: queue.Queue[bytes]) -> bytes:
        line = b""
        with contextlib.suppress(queue.Empty):
            while True:
                for key in _REPORTS.sub(b"", keys.get(timeout=ANSWER_SECONDS)):
                    if key in b"\r\n":
                        return line
                    if key == 0x7F:
                        self._show(b"\b \b" if line else b"")
                        line = line[:-1]
                    elif key < 0x20:
                        return b""
                    elif key < 0x7F:
                        line += bytes([key])
                        self._show(line[-1:])
        return b""

    @contextlib.contextmanager
    def _raw(self) -> Iterator[None]:
        if not self._keyboard:
            yield
            return
        saved = termios.tcgetattr(0)
        tty.setraw(0, termios.TCSADRAIN)
        if 1 not in self._real:
            # Another program in the pipeline writes to this terminal, and expects newlines to work.
            mode = termios.tcgetattr(0)
            mode[tty.OFLAG] = saved[tty.OFLAG]
            termios.tcsetattr(0, termios.TCSADRAIN, mode)
        try:
            yield
        finally:
            # Flushed, so that replies which the program drew from the terminal do not reach the shell.
            with contextlib.suppress(termios.error):
                termios.tcsetattr(0, termios.TCSAFLUSH, saved)

    def _show(self, data: bytes) -> None:
        with contextlib.suppress(OSError):
            write_all(self._real[0], data)

    def _copy_output(self, stopped: int) -> None:
        with contextlib.suppress(OSError):
            while self._near in select.select([self._near, stopped], [], [])[0]:
                if not (data := os.read(self._near, 65536)):
                    return
                with self._screen:
                    self._show(data)

    def _copy_keys(self, stopped: int, wake: Callable[[], None]) -> None:
        with contextlib.suppress(OSError):
            while stopped not in select.select([0, stopped], [], [])[0] and (keys := os.read(0, 4096)):
                if (answer := self._answer) is None:
                    write_all(self._near, keys)
                    # An agent that stops itself on Ctrl-Z has no shell in there to bring it back.
                    if _CTRL_Z.search(keys):
                        threading.Timer(0.5, wake).start()
                else:
                    answer.put(keys)
