"""Cleaning up after `shall run`, however it ends."""

import contextlib
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

# It reads process groups until our end of the pipe closes, as it does even when we are killed.
_SCRIPT = """
trap '' HUP INT QUIT TERM
while read -r group; do groups="$groups -$group"; done
rm -rf -- "$1"
kill -s KILL -- $groups 0
"""


@dataclass(frozen=True)
class Guardian:
    # A private folder for this run.
    folder: Path
    _process: "subprocess.Popen[bytes]"

    @property
    def group(self) -> int:
        """Processes started in this group end with the run."""
        return self._process.pid

    def adopt(self, group: int) -> None:
        assert self._process.stdin
        os.write(self._process.stdin.fileno(), b"%d\n" % group)


@contextlib.contextmanager
def guarding(env: Mapping[str, str]) -> Iterator[Guardian]:
    runtime = env.get("XDG_RUNTIME_DIR", "")
    # A socket's whole path must fit in about 100 bytes.
    usable = os.path.isabs(runtime) and len(os.fsencode(runtime)) < 60 and os.access(runtime, os.W_OK)
    folder = Path(tempfile.mkdtemp(prefix="shall-run-", dir=runtime if usable else "/tmp")).resolve()
    with subprocess.Popen(
        ["/bin/sh", "-c", _SCRIPT, "shall-guardian", folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={"PATH": os.path.dirname(shutil.which("rm", path=os.defpath) or shutil.which("rm") or "")},
        cwd="/",
        process_group=0,
    ) as process:
        yield Guardian(folder, process)
