"""Snapshots beside a shadow git repository (`git add -A` and `git write-tree`) on the same tree.

python -m benchmarks.snapshots [--files 2000 50000] [--watched 120000]
"""

import argparse
import multiprocessing
import os
import random
import resource
import secrets
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import psutil

from shall.config import load_settings
from shall.core import threads
from shall.snapshots import Risk, keep_watch, protect, take_baseline, timeline
from shall.snapshots.database import connected
from shall.snapshots.scope import MEGABYTE, Scope
from shall.snapshots.store import opened

FILES_PER_FOLDER = 20
ROUNDS = 15
LARGE = 50_000


class Cost(NamedTuple):
    wall: float
    cpu: float


def make_tree(project: Path, count: int) -> list[Path]:
    """Distinct files of about 6 KB that compress as source does: they are cut from the standard library."""
    source = b"".join(path.read_bytes() for path in sorted(Path(os.__file__).parent.glob("*.py")))
    chance = random.Random(0)
    files = []
    for number in range(count):
        folder = number // FILES_PER_FOLDER
        path = project / f"package{folder // 25}" / f"module{folder}" / f"file{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        size = min(int(chance.lognormvariate(8.2, 1)), 200_000)
        start = chance.randrange(len(source) - size)
        path.write_bytes(b"# %d\n" % number + source[start : start + size])
        files.append(path)
    return files


def timed(work: Callable[[], object]) -> Cost:
    def cpu() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    wall_before, cpu_before = time.perf_counter(), cpu()
    work()
    wall = time.perf_counter() - wall_before
    # `protect` answers first and closes the store afterwards. No command waits for that, but it takes CPU.
    # Threads that have done their work stay for more, so they cannot be joined.
    while threading.active_count() - 1 > len(threads._idle):
        time.sleep(0.001)
    return Cost(wall, cpu() - cpu_before)


def check(whole: bool) -> None:
    if not whole:
        raise RuntimeError("a partial snapshot would make the comparison unfair")


def content_bytes(scope: Scope) -> int:
    with opened(scope) as store:
        return store.connection.execute("SELECT sum(length(data)) FROM objects").fetchone()[0]


def measure(count: int, scratch: Path) -> list[str]:
    project = scratch / "project"
    files = make_tree(project, count)
    env = {"PATH": os.environ["PATH"], "HOME": str(scratch / "home"), "GIT_CONFIG_NOSYSTEM": "1"}
    subprocess.run(["git", "init", "-q", "--template=", project], env=env, check=True)
    settings = load_settings(env, project)
    scope = Scope.of(settings, project)

    def git(*arguments: str) -> None:
        shadow = {"GIT_DIR": str(scratch / "shadow"), "GIT_WORK_TREE": str(project)}
        subprocess.run(["git", *arguments], cwd=project, env=env | shadow, check=True, capture_output=True)

    def theirs() -> None:
        git("add", "-A")
        git("write-tree")

    def baseline() -> None:
        check(take_baseline(settings))

    def ours() -> None:
        name = secrets.token_hex(4)
        check(protect(settings, Risk("frobnicate", "frobnicate", sweeping=True, ref=name, key=name)).whole)

    git("init")
    # Both read a file again if it is as new as their record of it. Neither should pay for making the tree.
    os.sync()
    time.sleep(1.1)
    first_ours, first_theirs = timed(baseline), timed(theirs)
    os.sync()
    first_size = scope.database.stat().st_size
    rounds = []
    # While an agent is at work, the watcher keeps an idle connection like this one.
    with connected(scope):
        for number in range(ROUNDS):
            with open(files[number * count // ROUNDS], "ab") as file:
                file.write(b"# edited\n")
            rounds.append((timed(ours), timed(theirs)))
    one_ours, one_theirs = (
        Cost(*map(statistics.median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)
    )
    edited_size = scope.database.stat().st_size
    content = content_bytes(scope)
    for path in files:
        path.touch()
    baseline()
    growth = content_bytes(scope) - content
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)

    def ratio(label: str, own: float, other: float, target: float | None) -> str:
        text = f"{label}: {own * 1000:,.1f} ms, git {other * 1000:,.1f} ms, ratio {own / other:.2f}"
        return text + (verdict(f"at most {target:g}", own / other <= target) if target else "")

    large = count >= LARGE
    tree_size = sum(path.stat().st_size for path in files)
    return [
        f"{count:,} files, {tree_size / MEGABYTE:.0f} MB; the store takes {first_size / MEGABYTE:.0f} MB",
        ratio("first snapshot", first_ours.wall, first_theirs.wall, 1),
        ratio("first snapshot, CPU time", first_ours.cpu, first_theirs.cpu, None),
        ratio("one file changed", one_ours.wall, one_theirs.wall, None if large else 1),
        ratio("one file changed, CPU time", one_ours.cpu, one_theirs.cpu, 2 if large else None),
        f"peak memory: {peak / MEGABYTE:.0f} MB" + verdict("under 200", peak < 200 * MEGABYTE),
        f"space for a snapshot with one file changed: {(edited_size - first_size) / ROUNDS / 1024:.1f} KB",
        f"content stored after touching every file: {growth} bytes" + verdict("0", growth == 0),
    ]


def measure_watcher(count: int, scratch: Path) -> list[str]:
    """The share of a core that it takes while an agent sends events and nothing changes."""
    project = scratch / "project"
    for number in range(count):
        path = project / f"package{number // 500}/module{number // FILES_PER_FOLDER}/file{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(str(number))
    (project / ".git").mkdir()
    settings = load_settings({"HOME": str(scratch / "home")}, project)
    take_baseline(settings)

    def work_for(seconds: float, until: Callable[[], bool] = lambda: False) -> float:
        started = time.monotonic()
        while time.monotonic() - started < seconds and not until():
            keep_watch(settings)
            time.sleep(0.5)
        return time.monotonic() - started

    def snapshots() -> int:
        with opened(Scope.of(settings, project)) as store:
            return len(timeline.snapshots(store))

    work_for(30)
    [watcher] = [child for child in psutil.Process().children() if "watcher" in " ".join(child.cmdline())]
    before = sum(watcher.cpu_times()[:2])
    seconds = work_for(60)
    share = (sum(watcher.cpu_times()[:2]) - before) / seconds
    taken = snapshots()
    (project / "package0/module0/file0.py").write_text("edited")
    delay = work_for(300, lambda: snapshots() > taken)
    return [
        f"{count:,} files, watched",
        f"idle: {share:.2%} of a core" + verdict("under 1%", share < 0.01),
        f"an edit is saved after {delay:.0f} s, with the default quiet period",
    ]


def verdict(target: str, met: bool) -> str:
    return f" (target {target}: {'met' if met else 'MISSED'})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, nargs="*", default=[2000, LARGE], help="the sizes of the trees")
    parser.add_argument("--watched", type=int, nargs="*", default=[120_000], help="the same, for the watcher")
    given = parser.parse_args()
    for work, count in [*((measure, n) for n in given.files), *((measure_watcher, n) for n in given.watched)]:
        # A process for each size, so that the peak of memory is its own.
        context = multiprocessing.get_context("spawn")
        with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1, context) as pool:
            print("\n  ".join(pool.submit(work, count, Path(scratch).resolve()).result()), flush=True)


if __name__ == "__main__":
    main()
