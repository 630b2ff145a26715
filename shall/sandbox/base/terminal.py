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
from shall.sandbox.base.keyboard import Keyboard, has_keyboard, reads_lines

ANSWER_SECONDS = 120
# Ends any escape sequence that the program left open, and resets colours and the character set.
RESET = b"\x18\x1b\\\x1b[0m\x1b(B\x0f"
_CTRL_Z = re.compile(rb"\x1a|\x1b\[(122;5u|27;5;122~)")
# Any control sequence but those for colours, erasing and the cursor may be one that a terminal answers.
_MAY_ASK = re.compile(rb"\x05|\xc2[\x90-\x9f]|\x1b(?!\[[\d;]*[A-HJKm]|\[\?25[hl]|\(B)")
# With both, a terminal adds the carriage returns itself.
_NEWLINES = termios.OPOST | termios.ONLCR
_TICK = 0.05
_REPORTS = re.compile(rb"\x1b\[[0-?]*[ -/]*[@-~]")


def write_all(descriptor: int, data: bytes) -> None:
    while data:
        try:
            data = data[os.write(descriptor, data) :]
        except BlockingIOError:
            select.select([], [descriptor], [])


class Terminal:
    """Stands in for those standard streams that are terminals. The others are passed on as they are."""

    def __init__(self) -> None:
        self._real = [stream for stream in (1, 2, 0) if os.isatty(stream)]
        self._has_keys, self._keyboard = has_keyboard(), Keyboard()
        self._may_have_asked = False
        self._echo = b""
        self._group = 0
        self._screen = threading.Lock()
        self._answer: queue.Queue[bytes] | None = None
        self._near = self._far = -1
        if self._real:
            self._near, self._far = os.openpty()
            # A pager, or the shell's line editor, may have set a mode of its own.
            if (mode := termios.tcgetattr(self._real[0]))[tty.LFLAG] & termios.ICANON:
                termios.tcsetattr(self._far, termios.TCSANOW, mode)
            self._mode = termios.tcgetattr(self._far)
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
    def relaying(self, wake: Callable[[], None], awaits_input: Callable[[], bool]) -> Iterator[None]:
        """To be entered once the sandbox has its streams, and left once it has ended."""
        if not self._real:
            yield
            return
        os.close(self._far)
        stopped, stop = os.pipe()
        output = threading.Thread(target=self._copy_output, args=[stopped], daemon=True)
        with contextlib.suppress(OSError):
            self._group = os.tcgetpgrp(self._near)
        output.start()
        if self._has_keys:
            threading.Thread(target=self._copy_keys, args=[stopped, wake, awaits_input], daemon=True).start()
        try:
            yield
        finally:
            os.close(stop)
            if answer := self._answer:
                answer.put(b"\x03")
            output.join()
            # Replies that the program drew from the terminal must not reach the shell as typed text.
            self._keyboard.release(discard=self._may_have_asked)

    def confirm(self, question: str) -> bool | None:
        """Ask the person, while the sandbox's output waits. None if nobody is there."""
        if not self._has_keys or not self._keyboard.take():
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

    def _show(self, data: bytes) -> None:
        with contextlib.suppress(OSError):
            write_all(self._real[0], data)

    def _follow_mode(self) -> None:
        """A program that changes the mode wants single keys, and a shell with jobs wants Ctrl-C itself."""
        if self._has_keys and not self._keyboard.is_taken:
            with contextlib.suppress(termios.error, OSError):
                changed = termios.tcgetattr(self._near) != self._mode or not reads_lines()
                if changed or os.tcgetpgrp(self._near) not in (0, self._group):
                    self._keyboard.take()

    def _copy_output(self, stopped: int) -> None:
        with contextlib.suppress(OSError):
            while self._near in select.select([self._near, stopped], [], [])[0]:
                if not (data := os.read(self._near, 65536)):
                    return
                # Before a prompt for a password is shown.
                self._follow_mode()
                self._may_have_asked = self._may_have_asked or bool(_MAY_ASK.search(data))
                if echo := self._echo:
                    data, self._echo = data.replace(echo, b"", 1), b""
                with contextlib.suppress(termios.error):
                    if termios.tcgetattr(self._real[0])[tty.OFLAG] & _NEWLINES == _NEWLINES:
                        data = data.replace(b"\r\n", b"\n")
                with self._screen:
                    self._show(data)

    def _copy_keys(self, stopped: int, wake: Callable[[], None], awaits_input: Callable[[], bool]) -> None:
        with contextlib.suppress(OSError):
            while stopped not in (ready := select.select([0, stopped], [], [], _TICK)[0]):
                self._follow_mode()
                if ready and self._keyboard.is_taken:
                    if not (keys := os.read(0, 4096)):
                        return
                    self._pass_keys(keys, wake)
                elif ready:
                    if reads_lines() and awaits_input():
                        self._pass_line(os.read(0, 4096))
                    # Time for the reader to take it, before the next is weighed.
                    select.select([stopped], [], [], _TICK / 2)

    def _pass_line(self, line: bytes) -> None:
        # The user's terminal has echoed it, and the one inside will again.
        self._echo = line.replace(b"\n", b"\r\n")
        write_all(self._near, line if line.endswith(b"\n") else line + self._mode[tty.CC][termios.VEOF])

    def _pass_keys(self, keys: bytes, wake: Callable[[], None]) -> None:
        if (answer := self._answer) is not None:
            answer.put(keys)
            return
        write_all(self._near, keys)
        # An agent that stops itself on Ctrl-Z has no shell in there to bring it back.
        if _CTRL_Z.search(keys):
            threading.Timer(0.5, wake).start()
