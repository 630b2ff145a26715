"""The build's hook: compiles the native client into the package, if there is a compiler."""

import os
import shlex
import subprocess
import sysconfig
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SOURCE, PROGRAM = "shall/service/client.c", "shall/service/shall-hook"
# A hook that an earlier build registered names the program, so something must stand there.
STAND_IN = '#!/bin/sh\n# No C compiler was found, so this runs the Python client.\nexec "$@"\n'


def compile_client(source: Path, program: Path) -> bool:
    """Linked statically where that can be done, which spares each call the loader."""
    command = [*shlex.split(os.environ.get("CC") or "cc"), "-std=c11", "-O2", "-o", str(program), str(source)]
    for flags in (["-static", "-s"], []):
        try:
            subprocess.run([*command, *flags], check=True, capture_output=True)
            # A cross-compiler's program, or one that is linked wrongly, would stop every command.
            if subprocess.check_output([program, "/bin/echo", "runs"]) == b"runs\n":
                return True
        except (OSError, subprocess.CalledProcessError):
            continue
    return False


class ClientBuild(BuildHookInterface):
    def initialize(self, version, build_data):
        editable = version == "editable"
        # Beside its place in a checkout, so that a hook in use there is replaced in one step.
        self._folder = tempfile.TemporaryDirectory(dir=Path(self.root, SOURCE).parent if editable else None)
        program = Path(self._folder.name, "shall-hook")
        if not (native := compile_client(Path(self.root, SOURCE), program)):
            self.app.display_warning("The native client was not built, so the hook will use the Python one.")
            program.write_text(STAND_IN)
        program.chmod(0o755)
        if editable:
            program.replace(Path(self.root, PROGRAM))
            return
        build_data["force_include"][str(program)] = PROGRAM
        if native:
            platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
            build_data.update(pure_python=False, tag=f"py3-none-{platform}")

    def finalize(self, version, build_data, artifact_path):
        self._folder.cleanup()
