"""The implementation of the public API, loaded on first use."""

import os

from shall.core.calls import Call, Verdict
from shall.gate import deciding


def decide(
    command: str,
    cwd: str | os.PathLike[str] = ".",
    project_root: str | os.PathLike[str] | None = None,
) -> Verdict:
    """What the gate would answer, as `shall decide` does: nothing is run, logged or learned."""
    root = None if project_root is None else os.path.abspath(project_root)
    return deciding.decide(Call(command, os.path.abspath(cwd), dict(os.environ), root), dry_run=True)
