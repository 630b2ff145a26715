"""Whether a person is at Gemini CLI's prompt. Its events do not say, so we look at its process."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from psutil import Process

# Between the hook and Gemini CLI lie a shell and perhaps a wrapper or two.
_MAX_ANCESTORS = 6
_HEADLESS_FLAG = re.compile(r"-[a-z]*p|-p.*|--prompt(=.*)?|--(experimental-)?acp", re.DOTALL)


def is_attended(env: Mapping[str, str]) -> bool:
    """In doubt, no: a refusal can be lifted, while a hung run is lost."""
    if (stated := env.get("SHALL_ATTENDED")) in ("0", "1"):
        return stated == "1"
    if "true" in (env.get("CI"), env.get("GITHUB_ACTIONS")):
        return False
    if "SHALL_HOOK_PID" not in env:
        return False
    import psutil

    with suppress(OSError, ValueError, psutil.Error):
        for process in psutil.Process(int(env.get("SHALL_HOOK_PID", ""))).parents()[:_MAX_ANCESTORS]:
            if _is_gemini(arguments := process.cmdline()):
                return _is_on_terminal(process) and not any(map(_HEADLESS_FLAG.fullmatch, arguments))
    return False


def _is_on_terminal(process: "Process") -> bool:
    """On macOS only the controlling terminal can be seen, not where the streams lead."""
    if not os.path.exists("/proc/self/fd"):
        return process.terminal() is not None
    return all(os.readlink(f"/proc/{process.pid}/fd/{n}").startswith(("/dev/pts/", "/dev/tty")) for n in "01")


def _is_gemini(arguments: list[str]) -> bool:
    """`gemini`, or `node [options] .../gemini.js`. The shell that runs the hook names it too, later on."""
    words = [word for word in arguments if not word.startswith("-")][:2]
    return any(re.search(r"(^|/)gemini(\.m?js)?$|/gemini-cli/", word) and "||" not in word for word in words)
