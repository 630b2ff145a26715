"""Other processes: what they have open, which a search finds, and whether a session started them."""

import os
import re
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from shall.effects import Processes
from shall.effects.facts import NotKnown, Process
from shall.effects.paths import is_within
from shall.host.session import Start

if TYPE_CHECKING:
    import psutil

# A process's start is known to a hundredth of a second.
_TICK = 0.011
_BOOT_CLOCK = getattr(time, "CLOCK_BOOTTIME", None)


def now() -> float:
    """On Linux a process's start is exact only as time since the boot."""
    return time.time() if _BOOT_CLOCK is None else time.clock_gettime(_BOOT_CLOCK)


def holders_of(paths: Collection[str]) -> dict[str, str]:
    """For each of these real paths that another process holds open, that process: "sqlite3 (pid 12)"."""
    import psutil

    holders = {}
    for process in psutil.process_iter() if paths else ():
        with suppress(psutil.Error, OSError):
            for file in process.open_files() if process.pid != os.getpid() else ():
                if file.path in paths:
                    holders[file.path] = f"{process.name()} (pid {process.pid})"
    return holders


def find(
    wanted: Processes, starts: Sequence[Start], folders: Sequence[str], hook: int | None
) -> list[Process]:
    """`folders` are where the session works, and `hook` is a process that the agent has just started."""
    import psutil

    terminals: set[str | None] = {None}
    with suppress(psutil.Error):
        terminals |= {each.terminal() for each in psutil.Process(hook).parents()} if hook else set()
    found = []
    for process in _matching(wanted):
        with suppress(psutil.NoSuchProcess):
            # What the user starts in another terminal is theirs, whenever they do it.
            line = (each for each in (process, *process.parents()) if each.terminal() in terminals)
            own = process.terminal() in terminals and any(
                _was_started(each, starts, folders) for each in line
            )
            found.append(Process(process.pid, process.name(), own))
    return found


def _matching(wanted: Processes) -> Iterator["psutil.Process"]:
    import psutil

    if wanted.by == "id":
        pids = {int(wanted.value)}
    elif wanted.by == "port":
        # As for `lsof`, a connection to the port counts too.
        sockets = psutil.net_connections("inet")
        ends = ((each, address) for each in sockets for address in (each.laddr, each.raddr) if address)
        users = [each for each, address in ends if address.port == int(wanted.value)]
        if any(each.pid is None and each.status == psutil.CONN_LISTEN for each in users):
            raise NotKnown("another user has the port")
        pids = {each.pid for each in users if each.pid}
    else:
        pids = set(_search(wanted))
    for pid in sorted(pids):
        with suppress(psutil.NoSuchProcess):
            yield psutil.Process(pid)


def _search(wanted: Processes) -> Iterator[int]:
    import psutil

    # Python reads these otherwise than POSIX does.
    if re.search(r"\[:|\\[<>dD]|\(\?(?!:)", wanted.value):
        raise NotKnown("the pattern cannot be read")
    pattern = re.compile(wanted.value)
    for process in psutil.process_iter(["name", "cmdline", "status"]):
        name, line = process.info["name"] or "", " ".join(process.info["cmdline"] or ())
        texts = [line or name] if wanted.by == "line" else [name, name[:15]]
        if any(map(pattern.search, texts)) and process.info["status"] != psutil.STATUS_ZOMBIE:
            yield process.pid


def _was_started(process: "psutil.Process", starts: Sequence[Start], folders: Sequence[str]) -> bool:
    """It began during a call, runs a program that the call ran, and is at work where the session is."""
    import psutil

    began = process.create_time() - (0 if _BOOT_CLOCK is None else psutil.boot_time())
    calls = [
        start
        for start in starts
        if start.began - _TICK <= began <= start.ended
        and abs(start.wall - start.began - time.time() + now()) < 60
    ]
    with suppress(psutil.AccessDenied):
        if (
            calls
            and process.uids().real == os.getuid()
            and any(is_within(process.cwd(), each) for each in folders)
        ):
            words = " ".join(process.cmdline()[:3]).split()[:4]
            names = {_bare(word) for word in (process.name(), *words)}
            return any(not names.isdisjoint(map(_bare, start.programs)) for start in calls)
    return False


def _bare(program: str) -> str:
    return re.sub(r"[\d.]+$", "", os.path.basename(program)).lower()
