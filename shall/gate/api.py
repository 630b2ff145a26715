"""The implementation of the public API, loaded on first use."""

import os

from shall.core.calls import Call, Shell, Verdict
from shall.gate import deciding
from shall.gate.modes import DRY_RUN


def decide(
    command: str,
    cwd: str | os.PathLike[str] = ".",
    project_root: str | os.PathLike[str] | None = None,
) -> Verdict:
    """What the gate would answer, as `shall decide` does: nothing is run, logged or learned."""
    root = None if project_root is None else os.path.abspath(project_root)
    call = Call(Shell(command), cwd=os.path.abspath(cwd), env=dict(os.environ), project_root=root)
    return deciding.decide(call, DRY_RUN).verdict
