"""How much of tldr's examples the catalog covers."""

import json
import re
from collections import Counter, defaultdict
from pathlib import Path

from verdicts import stops

_BOTH_SPELLINGS = re.compile(r"\{\{\[[^|\]]*\|([^\]]*)\]\}\}")
_PLACEHOLDER = re.compile(r"\{\{([^|]*?)(?:\|.*?)?\}\}(?!\})")


def report(file: Path) -> None:
    pages = [json.loads(line) for line in file.read_text(encoding="utf-8-sig").splitlines() if line.strip()]
    if not pages or not all(isinstance(page, dict) and page.get("examples") for page in pages):
        raise ValueError('each line must be an object with "examples"')
    platforms: dict[str, Counter[str]] = defaultdict(Counter)
    for page in pages:
        for example in page["examples"]:
            command = _PLACEHOLDER.sub(r"\1", _BOTH_SPELLINGS.sub(r"\1", example))
            platforms[page.get("platform", "any")].update({"all", *(stop.kind for stop in stops(command))})
    for platform, counts in [*platforms.items(), ("in all", sum(platforms.values(), Counter()))]:
        program, use = (counts[kind] / counts["all"] for kind in ("program.unknown", "program.unknown-use"))
        print(
            f"tldr, {platform}: of {counts['all']:,} examples, "
            f"{program:.1%} run an unknown program, {use:.1%} an unknown use"
        )
