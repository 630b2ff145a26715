"""How long the rules take, against starting Python and against input ten times as long.

python -m benchmarks.analysis [COMMANDS.jsonl]
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from shall.core.calls import Call, Shell
from shall.gate import rules

OWN_COMMANDS = Path(__file__).parents[1] / "tests/policy/incidents.jsonl"
SHAPES: dict[str, Callable[[int], str]] = {
    "lines": lambda n: "".join(f"git log -1 -- src/f{i}.py | head -3 > out{i}.txt\n" for i in range(n)),
    "one chain": lambda n: " && ".join(f"v{i % 50}=dist; ls $v{i % 50}" for i in range(n)),
    "one pipeline": lambda n: "cat a" + " | grep -v x" * n,
    "arguments": lambda n: "rm " + " ".join(f"src/f{i}.py" for i in range(4 * n)),
    "heredoc": lambda n: "cat > a.md <<E\n" + "some $v text\n" * (10 * n) + "E",
    "inline Python": lambda n: "python3 - <<'E'\n" + "x = len(open('a').read()) + 1\n" * n + "E",
}
PAST_LIMITS = {
    "2 MB": "echo " + "x" * 2_000_000,
    "nested 5,000 deep": "echo " + "$(echo " * 5000 + ")" * 5000,
    "a billion words": "echo " + "{0..9}" * 9,
}


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def main() -> None:
    source = Path(sys.argv[1]) if sys.argv[1:] else OWN_COMMANDS
    commands = {json.loads(line)["command"] for line in source.read_text().splitlines()}
    with tempfile.TemporaryDirectory() as home:
        project = Path(home, "project")
        project.mkdir()

        def analyse(command: str) -> str:
            call = Call(Shell(command), cwd=str(project), env={"HOME": home})
            return rules.assess(call, rules.settings_for(call)).level.name.lower()

        def cost(command: str) -> float:
            return seconds(lambda: analyse(command))

        analyse("ls")
        bare = [sys.executable, "-I", "-S", "-c", "pass"]
        start = statistics.median(seconds(lambda: subprocess.run(bare, check=True)) for _ in range(60))
        median = statistics.median(map(cost, commands))
        print(f"python -I -S -c pass: {start * 1000:.1f} ms")
        print(f"median of {len(commands)} commands: {median / start:.3f} of that (target: under 0.1)")
        print("ten times the input takes (target: at most 12 times as long):")
        for name, make in SHAPES.items():
            small, large = (min(cost(make(size)) for _ in range(7)) for size in (200, 2000))
            print(f"  {name:20}{large / small:5.1f} times, and ends in {analyse(make(2000))}")
        print("past a limit:")
        for name, command in PAST_LIMITS.items():
            print(f"  {name:20}{analyse(command)} after {cost(command) / start:.1f} Python starts")


if __name__ == "__main__":
    main()
