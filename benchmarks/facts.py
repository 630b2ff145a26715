"""A warm verdict that needs git's state, beside `git status` on the same tree. The snapshot is not included.

python -m benchmarks.facts [--files 2000 50000]
"""

import argparse
import functools
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.snapshots import make_tree, timed
from shall.core.calls import Call, Shell
from shall.gate.deciding import decide
from shall.gate.modes import Mode

ROUNDS = 11
RULES_ALONE = Mode(record=False, learn=False, judge="nobody")
# With the file that each must name, if it is to stop.
COMMANDS = {"git reset --hard": "file0.py", "git clean -fd": "notes.txt", "git checkout -- package1": None}


def measure(count: int) -> None:
    with tempfile.TemporaryDirectory() as home:
        project = Path(home, "project").resolve()
        env = {"HOME": home, "PATH": os.defpath}
        files = make_tree(project, count)
        run = functools.partial(subprocess.run, cwd=project, env=env, check=True, capture_output=True)
        # git reads again any file that is as new as its index.
        time.sleep(1)
        identity = "-c user.name=a -c user.email=a@example.org -c gc.auto=0"
        run(f"git init -q && git add -A && git {identity} commit -qm all", shell=True)
        files[0].write_text("edited")
        (project / "notes.txt").write_text("untracked")
        for command, named in COMMANDS.items():
            ask = functools.partial(decide, Call(Shell(command), cwd=str(project), env=env), RULES_ALONE)
            cold = timed(ask).wall
            verdict = ask().verdict
            assert named in verdict.reason if named else verdict.decision == "allow", verdict.reason
            pairs = [(timed(ask).wall, timed(lambda: run(["git", "status"])).wall) for _ in range(ROUNDS)]
            ours, gits = (statistics.median(each) * 1000 for each in zip(*pairs, strict=True))
            print(
                f"{count:,} files, {command}: {ours:.1f} ms / {gits:.1f} ms = {ours / gits:.2f}x"
                f" (target 3x); the first took {cold * 1000:.0f} ms"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, nargs="+", default=[2000, 50_000])
    for count in parser.parse_args().files:
        measure(count)


if __name__ == "__main__":
    main()
