"""Runs mutmut as pyproject.toml sets it up, and prints the mutants that survive and the score."""

import os
import shutil
import sys
import tempfile

from mutmut.__main__ import cli
from mutmut.configuration import config
from mutmut.mutation.data import SourceFileMutationData
from mutmut.mutation.diff_apply import get_diff_for_mutant
from mutmut.stats import status_by_exit_code
from mutmut.utils.file_utils import walk_mutatable_files

TARGET = 0.9
# Anything else, such as a timeout on a busy machine, says nothing about the tests.
DEAD = "killed"


def run() -> None:
    # mutmut would keep old results when only a table or another layer has changed.
    shutil.rmtree(config().mutants_dir, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        # Workers that share pytest's temp folder clean up each other's files, which could pass for a kill.
        os.register_at_fork(
            after_in_child=lambda: os.environ.update(PYTEST_DEBUG_TEMPROOT=tempfile.mkdtemp(dir=scratch))
        )
        cli(["run"], standalone_mode=False)


def report() -> bool:
    """Whether the score reaches the target."""
    dead = total = 0
    for path in sorted(walk_mutatable_files()):
        results = SourceFileMutationData(path=path)
        results.load()
        for name, exit_code in results.exit_code_by_key.items():
            status = status_by_exit_code[exit_code]
            total += 1
            dead += status == DEAD
            if status != DEAD:
                changes = get_diff_for_mutant(name, path=path).splitlines()[2:]
                print(f"{status}: {name}")
                print(*(f"  {line[0]} {line[1:].strip()}" for line in changes if line[:1] in "+-"), sep="\n")
    print(f"\n{dead:,} of {total:,} mutants were killed: {dead / total:.1%}. The target is {TARGET:.0%}.")
    return dead / total >= TARGET


if __name__ == "__main__":
    run()
    sys.exit(0 if report() else 1)
