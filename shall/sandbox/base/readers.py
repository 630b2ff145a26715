"""Whether anything in the sandbox waits for a line from its terminal. Only Linux tells."""

import contextlib
import os
import re
from collections.abc import Iterable
from pathlib import Path

# The kernel's names for waits that no key would end. "0" is a thread that is running.
_ELSEWHERE = re.compile(
    r"0|do_wait|.*(nanosleep|futex|pipe_(read|write|wait)|sigsuspend|sigtimedwait|pause).*"
)
_EPOLL = re.compile(r".*(ep_poll|epoll_wait).*")


def awaits_input(processes: Iterable[int]) -> bool:
    """On any doubt it does: a line that is held back from its reader hangs the command."""
    for process in (Path("/proc", str(pid)) for pid in processes):
        try:
            for thread in (process / "task").iterdir():
                wait = _wait_of(thread)
                if _polls_terminal(thread) if _EPOLL.fullmatch(wait) else not _ELSEWHERE.fullmatch(wait):
                    return True
        except (FileNotFoundError, ProcessLookupError):
            continue
        except OSError:
            return True
    return False


def _wait_of(thread: Path) -> str:
    state = (thread / "stat").read_bytes().rpartition(b")")[2].split()[0]
    if state != b"S":
        return "0"
    # Some kernels hide the name, and show "0" for a sleeping thread too.
    return (thread / "wchan").read_text().lstrip("0") or "hidden"


def _polls_terminal(thread: Path) -> bool:
    """Node.js keeps a second thread in a poll of its own while the first is busy with the last line."""
    targets = {}
    for descriptor in (thread / "fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            targets[descriptor.name] = os.readlink(descriptor)
    names = [name for name in targets if "eventpoll" in targets[name]]
    # Only who may trace it can see the call's first argument.
    with contextlib.suppress(PermissionError, FileNotFoundError):
        arguments = (thread / "syscall").read_text().split()[1:2]
        names = [name for name in names if [hex(int(name))] == arguments]
    polls = ((thread / "fdinfo" / name).read_text() for name in names)
    watched = (name for listing in polls for name in re.findall(r"^tfd: *(\d+)", listing, re.MULTILINE))
    return any(
        targets.get(name, "").startswith(("/dev/pts/", "/dev/tty", "/dev/console")) for name in watched
    )
