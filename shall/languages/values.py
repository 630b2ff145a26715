"""What is known of a value in a program that is read and not run."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from shall.effects import CURRENT_FOLDER, marks

# `builtin` comes with the language, and `library` is the project's or a package's. `scratch` is a
# database that is thrown away.
Kind = Literal["data", "path", "file", "builtin", "library", "function", "environment", "request", "scratch"]

_MAX_TEXT = 20_000
MAX_ITEMS = 64
_UNCERTAIN = re.compile(f"[{marks.BELOW}{marks.UNKNOWN}{marks.TAINTS}]")


@dataclass(slots=True, eq=False)
class Value:
    # The string or path. For anything else a mark, which tells where its data came from.
    text: str = marks.UNKNOWN
    kind: Kind = "data"
    # The dotted name of a builtin, or the names by which something of a library was reached.
    name: str = ""
    # The elements in order, if all are known; else `each` may describe any one of them.
    items: list[Value] | None = None
    each: Value | None = None
    fields: dict[str, Value] = field(default_factory=dict)
    # Follows a function that the code itself defines.
    call: Callable[[Sequence[Value], dict[str, Value]], Value] | None = None

    def element(self) -> Value:
        return either(self.items) if self.items else self.each or derived(self)

    def words(self) -> list[str]:
        return [self.element().text] if self.items is None else [item.text for item in self.items]

    def forget_contents(self, *added: Value) -> None:
        """After a change that is not followed."""
        self.text = derived(self, *added).text
        self.items, self.each, self.fields = None, None, {}


def string(*pieces: str, kind: Kind = "data") -> Value:
    return Value("".join(pieces) if sum(map(len, pieces)) <= _MAX_TEXT else _taints(pieces), kind)


def derived(*values: Value) -> Value:
    return Value(_taints(value.text for value in values))


def _taints(texts: Iterable[str]) -> str:
    return marks.derived(*map(marks.taints, texts))


def sequence(items: Sequence[Value]) -> Value:
    text = derived(*items).text
    return Value(text, items=list(items)) if len(items) <= MAX_ITEMS else Value(text, each=either(items))


def many(each: Value) -> Value:
    return Value(marks.derived(each.text), each=each)


def record(fields: dict[str, Value]) -> Value:
    return Value(derived(*fields.values()).text, fields=fields)


def either(values: Sequence[Value]) -> Value:
    """What holds whichever of them it is."""
    first = values[0]
    if all(value is first or _same(value, first) for value in values):
        return first
    # An import that failed is often replaced by None, and the calls that follow are still the module's.
    for kind in ("builtin", "library"):
        named = {value.name for value in values if value.kind == kind}
        if named:
            return Value(derived(*values).text, kind, min(named) if len(named) == 1 else "?")
    return Value(derived(*values).text, "path" if all(value.kind == "path" for value in values) else "data")


def _same(one: Value, other: Value) -> bool:
    plain = not any(
        value.items is not None or value.each or value.fields or value.call for value in (one, other)
    )
    return plain and (one.text, one.kind, one.name) == (other.text, other.kind, other.name)


def joined_path(parts: Sequence[str]) -> Value:
    """As Python's `os.path.join` and Node's `path.resolve` do it: an absolute part starts afresh."""
    path = ""
    for part in parts:
        absolute = part.startswith(("/", "~", CURRENT_FOLDER))
        path = part if absolute or not path else f"{path.rstrip('/')}/{part}"
    return string(path or ".", kind="path")


def parent_of(path: str) -> Value:
    folder, slash, name = path.rstrip("/").rpartition("/")
    if name in ("", ".", "..", "~", CURRENT_FOLDER):
        return string(path, "/..", kind="path")
    if _UNCERTAIN.search(name):
        return Value(path if name.startswith(marks.BELOW) else marks.derived(path), "path")
    return Value(folder or slash or ".", "path")


def name_of(path: str) -> Value:
    name = path.rpartition("/")[2]
    return Value("*" if marks.BELOW in name else marks.TOKEN if name in ("~", CURRENT_FOLDER) else name)


def without_extension(path: str) -> str:
    return re.sub(r"(?<=[^/])\.\w+\Z", "", path)


def matches_of(glob: str) -> Value:
    return many(string(glob.replace("**", marks.BELOW), kind="path"))


def start_of(value: Value, length: int) -> Value:
    """A few characters of a key show which kind it is, and not the key."""
    return Value(marks.derived(value.text.replace(marks.SECRET, "") if 0 <= length <= 12 else value.text))
