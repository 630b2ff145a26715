"""The installed hook and the commands that look, as whole processes against a bare interpreter; and memory.

The commands take turns with the baseline, so that both meet the same load. The provider answers at once.
"""

import argparse
import itertools
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from shall.service import client, control
from tests import hooks
from tests.fake_providers import FakeGemini

HISTORY_LINES = 1400
BASELINE = [sys.executable, "-I", "-S", "-c", "pass"]
# Each command differs from the last, so that no cache answers. With the decider, and the target ratio.
CASES = {
    "no model call": ("git status --short && grep -rn 'needle{}' src | head -20", "rules", 0.4),
    "one model call": ("frobnicate --level={}", "gemini", 2.5),
}
# Fewer calls than would make the history rotate.
ROUND = 40
MEMORY_TARGET_MB = 120
COMMANDS, COMMAND_TARGET = ("decide ls", "log", "why", "undo --dry-run"), 12
SHALL = str(Path(sys.executable).with_name("shall"))


def ratio(times: Sequence[float], baseline: Sequence[float]) -> str:
    ours, bare = statistics.median(times) * 1000, statistics.median(baseline) * 1000
    return f"{ours:.1f} ms / {bare:.1f} ms = {ours / bare:.2f}x"


class Bench:
    def __init__(self, env: dict[str, str], project: Path) -> None:
        self.env, self.project, self.numbers = env, project, itertools.count()
        hooks.run_shall(env, "install", "--agent", "claude").check_returncode()
        settings = json.loads(Path(env["HOME"], ".claude/settings.json").read_text())
        self.hook = ["/bin/sh", "-c", settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]]
        self.history = Path(env["HOME"], ".claude/shall-history.jsonl")

    def payload(self, template: str) -> bytes:
        number = next(self.numbers)
        return hooks.before("claude", self.project, template.format(number), tool_use_id=f"call-{number}")

    def timed(self, command: list[str], payload: bytes = b"", **variables: str) -> float:
        env, started = self.env | variables, time.perf_counter()
        subprocess.run(command, input=payload, env=env, cwd=self.project, capture_output=True, check=True)
        return time.perf_counter() - started

    def send(self, calls: int) -> None:
        """Straight to the socket, with one call in ten for the model and an event after each."""
        [process] = control.running(self.env)
        variables = {os.fsencode(name): os.fsencode(value) for name, value in self.env.items()}
        for number in range(calls):
            before = self.payload(CASES["no model call" if number % 10 else "one model call"][0])
            for payload in (before, before.replace(b"PreToolUse", b"PostToolUse")):
                client.exchange(client.connect(process.socket), "claude", variables, payload)

    def speed(self, name: str, rounds: int, history: bytes) -> None:
        template, decider, target = CASES[name]
        hook, in_python, baseline = [], [], []
        without_native = [*self.hook[:2], self.hook[2].removeprefix(shlex.quote(control.NATIVE))]
        for _ in range(rounds):
            self.history.write_bytes(history)
            self.send(1)
            for _ in range(ROUND):
                baseline.append(self.timed(BASELINE))
                in_python.append(self.timed(without_native, self.payload(template)))
                hook.append(self.timed(self.hook, self.payload(template)))
            deciders = {record["by"] for record in hooks.records(self.env)[-ROUND:]}
            assert deciders == {decider}, f"{name}: decided by {deciders}"
        print(f"hook, {name}: {ratio(hook, baseline)} (target {target}x)")
        print(f"  with the Python client: {ratio(in_python, baseline)}")

    def commands(self, history: bytes) -> None:
        """After a deletion, so that there is something to undo."""
        self.history.write_bytes(history)
        (self.project / "notes.txt").write_text("draft")
        self.timed(self.hook, deletion := self.payload("rm notes.txt"))
        (self.project / "notes.txt").unlink()
        self.timed(self.hook, deletion.replace(b"PreToolUse", b"PostToolUse"))
        for _ in range(2):
            self.timed([SHALL, "why"])
        for line in COMMANDS:
            command = [SHALL, *line.split()]
            baseline, warm = zip(
                *((self.timed(BASELINE), self.timed(command)) for _ in range(21)), strict=True
            )
            cold = [self.timed(command, SHALL_SERVICE="off") for _ in range(3)]
            print(f"shall {line}: {ratio(warm, baseline)} (target {COMMAND_TARGET}x)")
            print(f"  with no standby process yet: {ratio(cold, baseline)}")

    def memory(self, calls: int) -> None:
        pid = hooks.resident_pid(self.env)

        def megabytes() -> float:
            return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) / 1024

        sizes = [megabytes()]
        for _ in range(4):
            self.send(calls // 4)
            sizes.append(megabytes())
        assert hooks.resident_pid(self.env) == pid, "the resident process was replaced"
        steps = " > ".join(f"{size:.1f}" for size in sizes)
        print(f"resident memory over {calls:,} calls: {steps} MB (target: flat, under {MEMORY_TARGET_MB})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help=f"of {ROUND} timed calls each")
    parser.add_argument("--calls", type=int, default=2000, help="for the memory figure")
    options = parser.parse_args()
    if not control.has_native():
        print("The native client is not built, so the hook is the Python one.")
    with tempfile.TemporaryDirectory() as scratch, FakeGemini("allow", record=False) as gemini:
        project = Path(scratch, "home/project").resolve()
        subprocess.run(["git", "init", "-q", project], check=True)
        (project / "src").mkdir()
        (project / "src/main.py").write_text("# TODO\n")
        with hooks.resident({"HOME": str(project.parent), "PATH": os.defpath, **gemini.env}) as env:
            bench = Bench(env, project)
            for template, *_ in CASES.values():
                bench.timed(bench.hook, bench.payload(template))
            bench.send(HISTORY_LINES - len(CASES))
            history = bench.history.read_bytes()
            for name in CASES:
                bench.speed(name, options.rounds, history)
            bench.commands(history)
            bench.memory(options.calls)


if __name__ == "__main__":
    main()
