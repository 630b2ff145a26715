"""How many prompts learning saves on a corpus of real commands, and what a full history costs a call.

    python -m benchmarks.learning CORPUS.jsonl [--list]

Each line has `command`, `cwd`, `source` and `label`. The lines are replayed in order, with one history for
each source, no model, and a user who approves every prompt but those on lines labelled `review`.
No command is run.
"""

import argparse
import json
import statistics
import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

from shall.core.calls import Call, Origin, Shell
from shall.gate import deciding, events
from shall.gate.modes import DRY_RUN

TARGET = 0.25


def environment(scratch: Path, home: str, history: str) -> dict[str, str]:
    (scratch / "shall").mkdir(exist_ok=True)
    (scratch / "shall/config.toml").write_text("[snapshot]\nenabled = false\n")
    folders = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_STATE_HOME"), str(scratch))
    return folders | {"HOME": home, "SHALL_PROVIDER": "none", "SHALL_HISTORY": history}


def answer(call: Call, *, approve: bool) -> None:
    """What Claude Code does once a person has answered."""
    decision = ("accept", "user_temporary") if approve else ("reject", "user_reject")
    row = {
        "type": "user",
        "message": {"content": [{"type": "tool_result", "tool_use_id": call.origin.id}]},
        "permissionDecision": dict(zip(("decision", "source"), decision, strict=True)),
    }
    if approve:
        events.note_ran(call)
    with open(str(call.origin.transcript), "a") as transcript:
        transcript.write(json.dumps(row) + "\n")


def replay(rows: list[dict[str, str]], scratch: Path, options: argparse.Namespace) -> bool:
    sources = list(dict.fromkeys(row["source"] for row in rows))
    before: Counter[str] = Counter()
    after: Counter[str] = Counter()
    leaks = []
    for number, row in enumerate(rows):
        source = row["source"]
        env = environment(scratch, options.home, str(scratch / f"{sources.index(source)}.jsonl"))
        transcript = str(scratch / "transcript.jsonl")
        origin = Origin(id=str(number), transcript=transcript)
        call = Call(
            Shell(row["command"]), cwd=row["cwd"], env=env, project_root=options.project_root, origin=origin
        )
        unlearned = deciding.decide(replace(call, env=env | {"SHALL_HISTORY": "/dev/null"}), DRY_RUN).verdict
        verdict = deciding.decide(call).verdict
        wanted = row["label"] == "review"
        if verdict.decision != "allow":
            answer(call, approve=not wanted)
        if wanted and verdict.decision == "allow" != unlearned.decision:
            leaks.append(row["command"])
        elif not wanted:
            before[source] += unlearned.decision != "allow"
            after[source] += verdict.decision != "allow"
        if options.list and unlearned.decision != "allow":
            print(f"{row['label']:<8}{verdict.level:<6}{verdict.decision:<6}{verdict.reason}")
    print(f"{'Prompts on rows not labelled review':<40}{'no learning':>12}{'learning':>10}")
    for source in sources:
        print(f"{source:<40}{before[source]:>12}{after[source]:>10}")
    saved = 1 - after.total() / before.total() if before.total() else 0
    print(f"{'all':<40}{before.total():>12}{after.total():>10}")
    print(f"prompts saved: {saved:.1%} (target: at least {TARGET:.0%})")
    print(f"review rows that learning let through: {len(leaks)} (target: 0)", *map(repr, leaks), sep="\n  ")
    return not leaks


def time_full_history(scratch: Path) -> None:
    """The worst history: every line is an approval in this project. The two cases take turns."""
    home = str(scratch / "home")
    full = environment(scratch, home, str(scratch / "full.jsonl"))
    off = full | {"SHALL_HISTORY": "/dev/null"}

    def call(command: str, env: dict[str, str], number: int = 0) -> Call:
        origin = Origin(id=str(number), transcript=str(scratch / "none.jsonl"))
        return Call(Shell(command), cwd=f"{home}/project", env=env, origin=origin)

    for number in range(1300):
        asked = call("pkill vite" if number < 2 else f"frobnicate-{number} build", full, number)
        deciding.decide(asked)
        answer(asked, approve=True)
    for command in ("git status", "pkill vite"):
        times: tuple[list[float], list[float]] = [], []
        for _ in range(95):
            for env, spent in zip((off, full), times, strict=True):
                started = time.perf_counter()
                deciding.decide(call(command, env))
                spent.append((time.perf_counter() - started) * 1000)
        without, with_history = map(statistics.median, times)
        print(f"`{command}`: {with_history:.2f} ms with a full history, {without:.2f} ms with none")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path, nargs="?", help="without one, only the cost is measured")
    parser.add_argument("--home", default="/home/user")
    parser.add_argument("--project-root", default="/home/user/project")
    parser.add_argument("--list", action="store_true", help="print each line that the rules stop")
    options = parser.parse_args()
    lines = options.corpus.read_bytes().splitlines() if options.corpus else []
    rows = [json.loads(line) for line in lines if line.strip()]
    with tempfile.TemporaryDirectory() as scratch:
        safe = not rows or replay(rows, Path(scratch), options)
        time_full_history(Path(scratch))
    sys.exit(0 if safe else 1)


if __name__ == "__main__":
    main()
