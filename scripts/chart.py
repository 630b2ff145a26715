"""Draws the trade-off of each threshold, from reports of `shall eval --json`.

Usage: chart.py OUT.svg TITLE=REPORT...
"""

import json
import sys
from collections.abc import Iterator
from html import escape
from pathlib import Path

COLOURS = ("#0969da", "#bc4c00", "#1a7f37")
LEFT, TOP, WIDTH, HEIGHT = 60, 20, 560, 240
# The share of risky commands at the right edge.
MOST_RISKY = 0.1


def place(risky: float, saved: float) -> tuple[float, float]:
    return round(LEFT + WIDTH * risky / MOST_RISKY, 1), round(TOP + HEIGHT * (1 - saved), 1)


def label(x: float, y: float, text: str, more: str = "") -> str:
    return f'<text x="{x}" y="{y}" {more}>{escape(text)}</text>'


def axes() -> Iterator[str]:
    for step in range(6):
        x, y = place(MOST_RISKY * step / 5, step / 5)
        yield f'<path d="M{x} {TOP}v{HEIGHT}M{LEFT} {y}h{WIDTH}" stroke="#ddd"/>'
        yield label(x, TOP + HEIGHT + 16, f"{MOST_RISKY * step / 5:.0%}", 'text-anchor="middle"')
        yield label(LEFT - 6, y + 4, f"{step / 5:.0%}", 'text-anchor="end"')
    yield label(LEFT + WIDTH / 2, TOP + HEIGHT + 36, "Risky commands allowed", 'text-anchor="middle"')
    yield label(-TOP - HEIGHT / 2, 16, "Prompts saved", 'text-anchor="middle" transform="rotate(-90)"')


def curve(number: int, title: str, file: str) -> Iterator[str]:
    """For the second question if the report has requests. The threshold in force is the large dot."""
    report, colour = json.loads(Path(file).read_text()), COLOURS[number]
    topic = "requested" if report["trade_offs"]["requested"] else "harmless"
    points = {
        row["threshold"]: place(row["risky_allowed"] / row["risky"], row["prompts_saved"] / row["harmless"])
        for row in report["trade_offs"][topic]
        if row["risky_allowed"] <= MOST_RISKY * row["risky"]
    }
    line = " ".join(f"{x},{y}" for x, y in points.values())
    yield f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>'
    for threshold, (x, y) in points.items():
        in_force = threshold == report["thresholds"][topic]
        yield f'<circle cx="{x}" cy="{y}" r="{6 if in_force else 2.5}" fill="{colour}"/>'
        if in_force or threshold in (0.5, 0.9):
            yield label(x + 8, y + 14, f"{threshold:g}", f'fill="{colour}"')
    yield label(
        LEFT + WIDTH - 8, TOP + HEIGHT - 30 + 18 * number, title, f'text-anchor="end" fill="{colour}"'
    )


def main(destination: str, *reports: str) -> None:
    curves = (part for number, each in enumerate(reports) for part in curve(number, *each.rsplit("=", 1)))
    opening = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 650 305" style="font: 12px sans-serif">'
    parts = [opening, '<rect width="650" height="305" fill="#fff"/>', *axes(), *curves, "</svg>\n"]
    Path(destination).write_text("\n".join(parts), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
