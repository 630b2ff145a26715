"""What was written beside the project. It lands in a folder that stands in for the real one, and stays."""

import contextlib
import itertools
import os
from collections.abc import Iterator
from pathlib import Path

from shall.sandbox.base.outside import within
from shall.sandbox.jail.bubblewrap import mount_points
from shall.sandbox.jail.launch import SHARED_HOST
from shall.sandbox.plan import RunPlan

# Of what was kept from earlier runs, only so much is searched for a change.
_MAX_ENTRIES = 20_000


def written_beside(plan: RunPlan, since: float) -> dict[Path, Path]:
    """Where each is kept, by its path inside."""
    jail, project = plan.launch.jail, plan.outside.project
    if SHARED_HOST:
        return {}
    with contextlib.suppress(OSError):
        # Its name differs in each run.
        if stale := jail.kept_at(plan.launch.kit):
            stale.rmdir()
    pairs = itertools.product(jail.stand_ins.items(), mount_points(jail))
    mounted = {kept / path.relative_to(top) for (top, kept), path in pairs if within(path, [top])}
    scaffold = {folder for path in mounted for folder in path.parents}
    between = [folder for folder in project.parent.parents if within(folder.parent, [jail.home])]
    found = {}
    for folder in (project.parent, *between):
        for kept in _listing(jail.kept_at(folder)):
            # Programs keep their settings and caches in the home.
            is_setting = folder == jail.home and (kept.name.startswith(".") or kept.name == "go")
            if not is_setting and not within(project, [folder / kept.name]):
                entries = itertools.islice(_walk(kept, mounted), _MAX_ENTRIES)
                if any(path not in scaffold and _changed(path) >= since for path in entries):
                    found[folder / kept.name] = kept
    return found


def _listing(folder: Path | None) -> list[Path]:
    with contextlib.suppress(OSError):
        if folder and not folder.is_symlink():
            return sorted(folder.iterdir())
    return []


def _walk(top: Path, mounted: set[Path]) -> Iterator[Path]:
    pending = [top]
    for path in pending:
        if path not in mounted:
            yield path
            pending += _listing(path) if path.name != "node_modules" else ()


def _changed(path: Path) -> float:
    try:
        return os.lstat(path).st_ctime
    except OSError:
        return 0
