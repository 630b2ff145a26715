"""`shall stats`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict

from shall.cli import past
from shall.cli.common import JsonOption, ProjectRootOption, current_settings
from shall.core.text import counted
from shall.history import summary
from shall.history.lessons import belongs_to

_BAR_WIDTH = 24
_EIGHTHS = " ▏▎▍▌▋▊▉"
_SHOWN_CAUSES = 10


def stats(
    since: past.SinceOption = None,
    here: past.HereOption = False,
    project_root: ProjectRootOption = None,
    as_json: JsonOption = False,
) -> None:
    """Chart prompts per 100 commands over time, who decided, latency, and the commonest causes of prompts."""
    settings = current_settings(project_root)
    start = past.start_time(since)
    scope = past.this_scope(settings) if here or project_root else None
    records = [
        record
        for record in summary.unbroken(past.with_archive(settings, start))
        if (since is None or record.time >= start) and (scope is None or belongs_to(scope, record))
    ]
    outcomes = Counter(past.outcome_of(record) or "open" for record in records if record.stopped)
    prompts = outcomes.total()
    rate = summary.per_100(prompts, len(records))
    periods, shares, causes = summary.periods(records), summary.shares(records), summary.causes(records)
    if as_json:
        past.print_json(
            {
                "commands": len(records),
                "prompts": prompts,
                "per_100": rate,
                "outcomes": dict(outcomes),
                "periods": [asdict(period) for period in periods],
                "deciders": [asdict(share) for share in shares],
                "causes": [asdict(cause) for cause in causes],
            }
        )
        return
    if not records:
        past.show("No verdicts to count.")
        return
    answered = ", ".join(f"{count:,} {outcome}" for outcome, count in outcomes.most_common())
    totals = f"{counted(len(records), 'command')}, {counted(prompts, 'prompt')}: {rate:g} per 100"
    past.show((totals, "bold"), f" ({answered})" if answered else "")
    chart(
        "Prompts per 100 commands",
        [(p.start, p.per_100, f"{p.per_100:5.1f}", f"{p.prompts:,} of {p.commands:,}") for p in periods],
    )
    chart("Who decided", [(s.by, s.commands, f"{s.commands:5,}", "") for s in shares])
    chart(
        "Latency, median",
        [
            (s.by, s.median_ms, f"{s.median_ms:7,.1f} ms", f"95% within {s.p95_ms:,.1f} ms")
            for s in shares
            if s.median_ms is not None
        ],
    )
    chart_causes("Commonest causes of prompts", causes)


def chart_causes(title: str, causes: Sequence[summary.Cause]) -> None:
    chart(
        title, [(c.kind, c.prompts, f"{c.prompts:5,}", c.example) for c in causes[:_SHOWN_CAUSES]], width=12
    )


def chart(title: str, rows: Sequence[tuple[str, float, str, str]], width: int = _BAR_WIDTH) -> None:
    """Each row is a label, the bar's value, that value as text, and a remark."""
    if not rows:
        return
    past.show()
    past.show((title, "bold"))
    longest, largest = max(len(row[0]) for row in rows), max(row[1] for row in rows)
    for label, value, figure, remark in rows:
        full, eighths = divmod(max(round(value / largest * width * 8), 1) if value > 0 else 0, 8)
        bar = f"{'█' * full}{_EIGHTHS[eighths]}"[:width].ljust(width)
        past.show(
            f"  {label:<{longest}}  ", (bar, "cyan"), f" {figure}", (f"  {remark}".rstrip(), "dim"), crop=True
        )
