"""The summary itself. Programs often hide what a proxy told them."""

import os
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from shall.config import find_project
from shall.core.text import printable
from shall.sandbox.base.network_log import NetworkLog
from shall.sandbox.base.outside import Remedy
from shall.sandbox.plan import RunPlan
from shall.sandbox.review import say

_LISTED = 8


def tell_outcome(
    plan: RunPlan,
    log: NetworkLog,
    paths: Mapping[str, Remedy | None],
    beside: Mapping[Path, Path],
    *,
    failed: bool,
) -> None:
    logged = f", all in {log.path}"
    kept = [_kept(plan, *each) for each in beside.items()]
    _tell("written beside the project, and kept aside for the next run:", kept, "")
    _tell("the sandbox refused these requests:", [_refusal(plan, *e) for e in log.refusals.items()], logged)
    _tell("the sandbox refused these paths:", [_refusal(plan, *each) for each in paths.items()], "")
    if failed:
        _tell(
            "these could not be reached:", [[f"{host}: {why}"] for host, why in log.failures.items()], logged
        )


def _tell(heading: str, entries: Sequence[Iterable[str]], rest_in: str) -> None:
    lines = ["\n    ".join(map(printable, entry)) for entry in entries[:_LISTED]]
    if len(entries) > _LISTED:
        lines.append(f"and {len(entries) - _LISTED} more{rest_in}")
    if lines:
        say("\n  ".join([heading, *lines]))


def _refusal(plan: RunPlan, text: str, remedy: Remedy | None) -> Iterator[str]:
    yield text
    if remedy:
        yield f"to allow it: {_command(plan, remedy)}"


def _kept(plan: RunPlan, path: Path, kept: Path) -> Iterator[str]:
    yield f"{path} is in {kept}"
    if not str(path).isprintable():
        return
    if not os.path.lexists(path):
        yield f"to take it out: {shlex.join(['mv', str(kept), str(path)])}"
    else:
        yield f"to work in the real one: {_command(plan, Remedy('sandbox.writable', str(path)))}"


def _command(plan: RunPlan, remedy: Remedy) -> str:
    words = ["shall", "config", "set", *([] if remedy == Remedy(remedy.key) else ["--add"]), *remedy]
    # As it will be typed: in the folder where `shall run` was.
    if find_project(".", plan.outside.env) != plan.outside.project:
        words += ["--project-root", str(plan.outside.project)]
    return shlex.join(words)
