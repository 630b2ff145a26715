"""Whether this machine can make a sandbox, and if not, how to mend that."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from shall.config import Settings
from shall.core.checks import Check
from shall.core.errors import ShallError

SANDBOX_EXEC = "/usr/bin/sandbox-exec"
INSTALL = "Install it: `sudo apt install bubblewrap`, `sudo dnf install bubblewrap`, or from conda-forge."
_SWITCHES = {
    "kernel/apparmor_restrict_unprivileged_userns": (
        "1",
        "AppArmor restricts user namespaces here. Give bwrap a profile that has the rule `userns,` "
        "(the package apparmor-profiles has one, bwrap-userns-restrict), or run "
        "`sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`.",
    ),
    "kernel/unprivileged_userns_clone": ("0", "Run `sudo sysctl kernel.unprivileged_userns_clone=1`."),
    "user/max_user_namespaces": ("0", "Run `sudo sysctl user.max_user_namespaces=15000`."),
}


class NoSandbox(ShallError):
    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(f"no sandbox can be made, so nothing was run: {cause}\n{remedy}")
        self.cause, self.remedy = cause, remedy


def find_launcher(env: Mapping[str, str]) -> str:
    """The path of bwrap, or on macOS of sandbox-exec."""
    if sys.platform == "darwin":
        if not os.path.exists(SANDBOX_EXEC):
            raise NoSandbox(f"{SANDBOX_EXEC} is missing", "Run shall in a Linux virtual machine.")
        return SANDBOX_EXEC
    if sys.platform != "linux":
        raise NoSandbox(f"{sys.platform} is not supported", "Use Linux, WSL 2 or macOS.")
    if bwrap := shutil.which("bwrap", path=env.get("PATH", os.defpath)):
        return bwrap
    raise NoSandbox("bubblewrap (bwrap) is not on PATH", INSTALL)


def probe(launcher: str) -> None:
    """Make the smallest sandbox there is. Raises `NoSandbox` if even that fails."""
    if launcher == SANDBOX_EXEC:
        trial = ["-p", "(version 1)(allow default)", "/usr/bin/true"]
    else:
        trial = ["--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "/bin/sh", "-c", ":"]
    result = subprocess.run(
        [launcher, *trial], stdin=subprocess.DEVNULL, capture_output=True, env={}, cwd="/"
    )
    if result.returncode:
        said = result.stderr.decode(errors="replace").strip()
        raise NoSandbox(said or f"{launcher} exited with {result.returncode}", _remedy(launcher))


def _remedy(launcher: str) -> str:
    if launcher == SANDBOX_EXEC:
        return "macOS sandboxes do not nest: start shall from an ordinary terminal."
    for name, (blocking, remedy) in _SWITCHES.items():
        switch = Path("/proc/sys", name)
        if switch.exists() and switch.read_text().strip() == blocking:
            return remedy
    return "bwrap needs user namespaces. In a container, allow them in its seccomp and AppArmor profiles."


def check_sandbox(settings: Settings, env: Mapping[str, str] = os.environ) -> list[Check]:
    """The gate works without a sandbox, so a missing one is a note and not a fault."""
    try:
        launcher = find_launcher(env)
        probe(launcher)
    except NoSandbox as error:
        return [Check("sandbox", "note", f"`shall run` cannot work: {error.cause}", error.remedy)]
    if launcher == SANDBOX_EXEC:
        return [Check("sandbox", "note", "sandbox-exec works; `shall run` is experimental on macOS")]
    return [Check("sandbox", "ok", f"{launcher} can make a sandbox")]
