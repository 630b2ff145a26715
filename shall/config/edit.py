"""Changing a settings file while keeping the user's comments, order and line ends."""

import codecs
import difflib
import fcntl
import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tomlkit

from shall.config.faults import line_of
from shall.config.folders import private_folder, replace_file
from shall.config.load import parse_table, read_file


@contextmanager
def editing(path: Path) -> Iterator[tomlkit.TOMLDocument]:
    """The file as a document. It is saved only if the result is valid."""
    with _Draft(path) as draft:
        document = tomlkit.parse(draft.text)
        before = tomlkit.dumps(document)
        yield document
        after = tomlkit.dumps(document)
        draft.save(_patched(draft.text, before, after), after)


def add_rule(path: Path, rule: Mapping[str, object]) -> None:
    """At the end of the file or, where the rules are one list in brackets, of that."""
    with _Draft(path) as draft:
        document = tomlkit.parse(draft.text)
        document.setdefault("rules", tomlkit.aot()).append(dict(rule))
        start = draft.text.rstrip("\n") + "\n\n" if draft.text.strip() else ""
        draft.save(start + tomlkit.dumps({"rules": [rule]}), tomlkit.dumps(document))


def remove_rule(path: Path, command: str, level: str) -> None:
    """The first with those words and that level. Comments on lines of their own stay."""
    with _Draft(path) as draft:
        document: Any = tomlkit.parse(draft.text)
        rules = document.get("rules", [])
        places = (
            n for n, r in enumerate(rules) if (r["command"], r["level"].strip().lower()) == (command, level)
        )
        if (place := next(places, None)) is None:
            return
        del rules[place]
        lines = draft.text.splitlines(keepends=True)
        start = (line_of(draft.text.encode(), ("rules", place)) or 1) - 1
        end = next((n for n in range(start + 1, len(lines)) if lines[n].lstrip()[:1] == "["), len(lines))
        kept = [line for line in lines[start + 1 : end] if line.lstrip()[:1] in ("", "#")]
        before, after = "".join(lines[:start]), "".join([*kept, *lines[end:]])
        if before.endswith("\n\n") or not before:
            before, after = before if after.strip() else before[:-1], after.lstrip("\n")
        draft.save(before + after, tomlkit.dumps(document))


class _Draft:
    """A file's text with plain line ends. Two commands that change one file take turns."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def __enter__(self) -> "_Draft":
        self._lock = os.open(private_folder(self._path.parent), os.O_RDONLY)
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX)
            self._content = read_file(self._path)
            parse_table(self._content, self._path)
        except BaseException:
            os.close(self._lock)
            raise
        self.text = self._content.decode("utf-8-sig").replace("\r\n", "\n")
        return self

    def __exit__(self, *error: object) -> None:
        os.close(self._lock)

    def save(self, in_order: str, by_library: str) -> None:
        """tomlkit gathers `[[rules]]` that stand apart. So we write our own text, if it says the same."""
        wanted = parse_table(by_library.encode(), f"{self._path} was left as it is; it would have a fault")
        try:
            text = in_order if tomllib.loads(in_order) == wanted else by_library
        except tomllib.TOMLDecodeError:
            text = by_library
        content = text.replace("\n", "\r\n" if b"\r\n" in self._content else "\n").encode()
        replace_file(self._path, codecs.BOM_UTF8 * self._content.startswith(codecs.BOM_UTF8) + content)


def _patched(text: str, before: str, after: str) -> str:
    """`text` with the changes from `before` to `after`, where `before` has its lines in another order."""
    if text == before:
        return after
    old, new = (re.sub(r"\n?\Z", "\n", each, count=1).splitlines(keepends=True) for each in (before, after))
    text = "\n" + re.sub(r"\n?\Z", "\n", text, count=1)
    for change, start, end, new_start, new_end in reversed(
        difflib.SequenceMatcher(None, old, new).get_opcodes()
    ):
        added = "".join(new[new_start:new_end])
        if change == "insert" and added.lstrip().startswith("["):
            text += added
        elif change != "equal":
            # With as few of the lines above as it takes to find the place.
            for first in range(start, -1, -1):
                above = "\n" + "".join(old[first:start])
                if text.count(found := above + "".join(old[start:end])) == 1:
                    text = text.replace(found, above + added)
                    break
    return text[1:]
