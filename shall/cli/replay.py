"""`shall replay`: the gate's verdicts on past sessions. Nothing is run or written."""

import os
from collections import Counter, OrderedDict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Annotated, BinaryIO

import typer
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TimeRemainingColumn

from shall import history
from shall.agents import AGENTS
from shall.agents.transcripts import PastCall
from shall.cli import past
from shall.cli.common import JsonOption, console, current_settings
from shall.cli.stats import chart_causes
from shall.core.calls import Call, Shell
from shall.core.errors import ShallError
from shall.core.redaction import redact
from shall.core.text import counted, excerpt
from shall.gate import deciding
from shall.gate.modes import DRY_RUN, WITHOUT_MODEL, Mode
from shall.history import summary

# A resumed session repeats the rows of the one before it. Only so many are remembered, to keep memory flat.
_REMEMBERED_CALLS = 50_000
_READABLE = [agent for agent in AGENTS.values() if agent.transcripts.folder({"HOME": "/"})]
_TITLES = " or ".join(agent.title for agent in _READABLE)


@dataclass
class _Tally:
    transcripts: int = 0
    commands: int = 0
    # The stopped commands, by level.
    levels: Counter[str] = field(default_factory=Counter)
    causes: summary.Causes = field(default_factory=summary.Causes)


def replay(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(exists=True, help="Transcripts, or folders of them. Default: your agent's own."),
    ] = None,
    model: Annotated[
        bool, typer.Option("--model", help="Send what the rules leave open to the model that is set up.")
    ] = False,
    each: Annotated[bool, typer.Option("--list", help="Print each command that would be stopped.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Count the commands of your past sessions that shall would have stopped, and say why.

    Nothing is run, logged or learned, and no model is called without --model.
    """
    if each and as_json:
        raise ShallError("--list prints text; leave it out, or leave out --json")
    # A broken settings file is one error, not one for each command.
    current_settings()
    roots = paths or list(filter(None, (agent.transcripts.folder(os.environ) for agent in _READABLE)))
    env, mode = dict(os.environ), DRY_RUN if model else WITHOUT_MODEL
    tally = _Tally()
    for old in _calls(roots, tally, quiet=each):
        tally.commands += 1
        if stop := _stop(Call(Shell(old.command), cwd=old.cwd, env=env, project_root=old.start), mode):
            level, kind, text = stop
            tally.levels[level] += 1
            tally.causes.add(kind, text)
            if each:
                command = excerpt(redact(old.command[:10_000]), 1000)
                past.show(
                    (f"{level:<6}", past.STYLES.get(level, "cyan")), (f"{kind}  ", "dim"), command, crop=True
                )
    if as_json:
        _print_json(tally)
    elif tally.commands:
        _report(tally, model)
    else:
        past.show(f"No shell commands of {_TITLES} were found in {', '.join(map(str, roots))}.")


def _stop(call: Call, mode: Mode) -> tuple[str, str, str] | None:
    """The level, the kind and the wording of what would stop the call."""
    judgement = deciding.decide(call, mode)
    verdict, stops = judgement.verdict, judgement.assessment.stops
    if verdict.decision == "allow":
        return None
    if stops:
        return verdict.level, stops[0].kind, history.describe(stops[0])
    return verdict.level, "failure" if verdict.level == "ask" else "model", verdict.reason


def _calls(roots: Sequence[Path], tally: _Tally, *, quiet: bool) -> Iterator[PastCall]:
    sizes = {file.resolve(): file.stat().st_size for file in _files(roots)}
    seen: OrderedDict[int, None] = OrderedDict()
    columns = TextColumn("Replaying"), BarColumn(), DownloadColumn(), TimeRemainingColumn()
    errors = console(stderr=True)
    with Progress(
        *columns, console=errors, transient=True, disable=quiet or not errors.is_terminal
    ) as progress:
        task = progress.add_task("", total=sum(sizes.values()))
        done = 0
        for path, size in sizes.items():
            try:
                with open(path, "rb") as file:
                    tally.transcripts += 1
                    for call in _past_calls(file):
                        progress.update(task, completed=done + file.tell())
                        if (key := hash((call.id, call.command, call.cwd))) not in seen:
                            seen[key] = None
                            yield call
                        if len(seen) > _REMEMBERED_CALLS:
                            seen.popitem(last=False)
            except OSError as error:
                past.note(f"shall: skipped {path}: {error.strerror}")
            done += size
            progress.update(task, completed=done)


def _past_calls(file: BinaryIO) -> Iterator[PastCall]:
    for agent in _READABLE:
        file.seek(0)
        yield from agent.transcripts.past_calls(file)


def _files(roots: Sequence[Path]) -> Iterator[Path]:
    for root in roots:
        yield from filter(Path.is_file, sorted(root.rglob("*.jsonl")) if root.is_dir() else [root])


def _print_json(tally: _Tally) -> None:
    past.print_json(
        {
            "transcripts": tally.transcripts,
            "commands": tally.commands,
            "stopped": tally.levels.total(),
            "per_100": summary.per_100(tally.levels.total(), tally.commands),
            "levels": {level: tally.levels[level] for level in ("allow", "judge", "ask", "deny")},
            "causes": [asdict(cause) for cause in tally.causes.commonest()],
        }
    )


def _report(tally: _Tally, model: bool) -> None:
    stopped = tally.levels.total()
    among = f"{counted(tally.commands, 'command')} in {counted(tally.transcripts, 'transcript')}"
    rate = summary.per_100(stopped, tally.commands)
    past.show((f"Of {among}, shall would have stopped {stopped:,}: {rate:g} per 100.", "bold"))
    meanings = {
        "allow": "the rules allow it, but no model agreed",
        "judge": f"{'a precedent' if model else 'a model or a precedent'} could still let these through",
        "ask": "a person decides",
        "deny": "a person decides, under a warning",
    }
    for level, meaning in meanings.items():
        if count := tally.levels[level]:
            past.show(f"  {count:>6,} ", (f"{level:<6}", past.STYLES.get(level, "cyan")), meaning)
    chart_causes("Why", tally.causes.commonest())
