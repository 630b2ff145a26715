"""What is known of a value in a program that is read and not run."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from shall.effects import CURRENT_FOLDER, marks
from shall.languages.contents import OpenFile

# `builtin` comes with the language, and `library` is the project's or a package's. A `constant` is a number,
# a truth value or nothing. What goes to a `stream` is printed. `scratch` is a database that is thrown away.
Kind = Literal[
    "data", "constant", "path", "file", "stream", "archive", "document", "builtin", "library", "function",
    "environment", "request", "scratch",
]  # fmt: skip

# Among a call's keywords or an object's fields, this stands for any others that are not known.
REST = "**"

_MAX_TEXT = 20_000
MAX_ITEMS = 64
_FALSE = frozenset("False None 0 0.0 false null nil undefined".split())
_TAINTED = re.compile(f"[{marks.TAINTS}]")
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
    # The open files that it reads from or writes to, and the path of the file that it is or holds.
    files: tuple[OpenFile, ...] = ()
    origin: str = ""
    # The collections that it may be or hold, which a change to it may change.
    shares: tuple[Value, ...] = ()
    # An element that a branch added, so that it may be missing.
    optional: bool = False
    # A variable's value as it is, so that its first characters are the variable's.
    intact: bool = False

    @property
    def is_collection(self) -> bool:
        return self.items is not None or bool(self.each or self.fields)

    @property
    def is_literal(self) -> bool:
        """Whether the code spells all of it out."""
        if self.items is not None or self.fields:
            return self.kind == "data" and all(
                marks.is_known(inner.text) for inner in self.items or self.fields.values()
            )
        return marks.is_known(self.text)

    @property
    def truth(self) -> bool | None:
        if self.is_collection or not marks.is_known(self.text):
            return None
        return self.text not in _FALSE if self.kind == "constant" else bool(self.text)

    def element(self) -> Value:
        if self.items:
            return either(self.items)
        return self.each or Value(derived(self).text, shares=_collections(self.shares, self.fields.values()))

    def item(self, position: int) -> Value:
        known = (self.items or [])[: position + 1]
        certain = len(known) > position and not any(item.optional for item in known[:-1])
        return known[-1] if certain else self.element()

    def words(self) -> list[str]:
        return [self.element().text] if self.items is None else [item.text for item in self.items]

    def forget_contents(self, *added: Value) -> None:
        """After a change that is not followed."""
        for shared in (self, *self.shares):
            shared.text = derived(shared, *added).text
            shared.shares = _collections(shared.shares, shared.items or (), shared.fields.values(), added)
            shared.items, shared.each, shared.fields = None, None, {}


def _collections(*groups: Iterable[Value]) -> tuple[Value, ...]:
    found = (inner for group in groups for value in group for inner in (value, *value.shares))
    return tuple(dict.fromkeys(value for value in found if value.kind == "data" and value.is_collection))[:16]


def string(*pieces: str, kind: Kind = "data") -> Value:
    return Value("".join(pieces) if sum(map(len, pieces)) <= _MAX_TEXT else _taints(pieces), kind)


def derived(*values: Value) -> Value:
    return Value(_taints(value.text for value in values))


def _taints(texts: Iterable[str]) -> str:
    tainted = [text for text in texts if _TAINTED.search(text)]
    return marks.derived(*map(marks.taints, tainted)) if tainted else marks.UNKNOWN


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
    if all(is_same(value, first) for value in values):
        return first
    # An import that failed is often replaced by None, and the calls that follow are still the module's.
    for kind in ("builtin", "library"):
        named = {value.name for value in values if value.kind == kind}
        if named:
            return Value(derived(*values).text, kind, min(named) if len(named) == 1 else "?")
    kinds = {value.kind for value in values}
    return Value(
        derived(*values).text,
        "stream" if "stream" in kinds else first.kind if kinds in ({"path"}, {"file"}) else "data",
        files=tuple(dict.fromkeys(file for value in values for file in value.files))[:16],
        shares=_collections(values),
        intact=all(value.intact for value in values if marks.SECRET in value.text),
    )


def is_same(one: Value, other: Value) -> bool:
    if one is other or one.is_collection or other.is_collection or one.call or other.call:
        return one is other
    return (one.text, one.kind, one.name, one.files, one.origin, one.shares) == (
        other.text, other.kind, other.name, other.files, other.origin, other.shares,
    ) and (one.intact == other.intact or marks.SECRET not in one.text)  # fmt: skip


def signature(values: Iterable[Value]) -> tuple[object, ...]:
    """Equal for arguments with which a function would do the same again."""
    return tuple(
        value if value.call or value.files else (value.text, value.kind, value.name, *_contents(value))
        for value in values
    )


def _contents(value: Value) -> tuple[object, ...]:
    inner = [*(value.items or ()), *value.fields.values(), *([value.each] if value.each else ())]
    return (*value.fields, *((each.text, each.optional, each.is_collection and each) for each in inner))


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
    hides = value.intact and 0 <= length <= 12
    return Value(marks.derived(value.text.replace(marks.SECRET, "") if hides else value.text))


def joined_text(separator: str, items: Sequence[Value]) -> Value:
    pieces = [piece for item in items for piece in (separator, item.text)][1:]
    return string(*pieces, *([separator, marks.UNKNOWN] if any(item.optional for item in items) else []))
