"""The files that an `apply_patch` touches, in the format that many agents took from Codex."""

import itertools
import re

from shall.agents.agent import Event
from shall.agents.files import accesses
from shall.core.calls import FileAccess

# As loose as the loosest agent's reading.
_HEADER = re.compile(r"\*\*\*\s*(Add|Update|Delete|Move)\s+(?:File|to):(.*)")


def patched_files(patch: str, event: Event) -> list[FileAccess]:
    touched: list[FileAccess] = []
    lines, last = patch.split("\n"), ""
    for number, line in enumerate(lines):
        if not (header := _HEADER.match(line.strip())):
            continue
        verb, path = header.groups()
        if verb == "Move":
            source, arrow, target = path.partition("->")
            source, path = (source, target) if arrow and "File:" in line else (last, path)
            touched += accesses("delete", source, event) if source else []
        content = _added(lines, number + 1) if verb == "Add" else None
        touched += accesses("delete" if verb == "Delete" else "write", path, event, content)
        last = path
    return touched


def _added(lines: list[str], start: int) -> str:
    added = itertools.takewhile(lambda line: line[:1] == "+", (lines[n] for n in range(start, len(lines))))
    return "".join(f"{line[1:]}\n" for line in added)
