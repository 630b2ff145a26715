"""What other processes have open."""

import os
from collections.abc import Collection
from contextlib import suppress

import psutil


def holders_of(paths: Collection[str]) -> dict[str, str]:
    """For each of these real paths that another process holds open, that process: "sqlite3 (pid 12)"."""
    holders = {}
    for process in psutil.process_iter() if paths else ():
        with suppress(psutil.Error, OSError):
            for file in process.open_files() if process.pid != os.getpid() else ():
                if file.path in paths:
                    holders[file.path] = f"{process.name()} (pid {process.pid})"
    return holders
