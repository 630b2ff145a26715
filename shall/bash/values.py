"""The parts of parameter expansion that pick from a value or evaluate it as arithmetic."""

import re

from shall.bash.limits import Refused
from shall.bash.patterns import certain_ends
from shall.bash.scope import Expander, Value
from shall.bash.words import NAME
from shall.effects import marks

_INTEGER = r"\s*\(?(-?(?:0|[1-9][0-9]{0,8}))\)?\s*"
_SLICE = re.compile(rf"(?:{_INTEGER})?(?::{_INTEGER})?")
_VARIABLE = re.compile(
    rf"(\+\+\s*+|--\s*+)?(?<![A-Za-z0-9_#])({NAME})(?=(\s*+(?:\[[^=]{{0,200}}?\]\s*+)?"
    r"(?:\+\+|--|(?:[-+*/%&|^]|<<|>>)?=(?!=)))?)"
)
# So few characters of a key show which kind it is, and not the key.
_HARMLESS_PREFIX = 12


def elements(value: Value) -> tuple[str, ...]:
    return () if value is None else (value,) if isinstance(value, str) else value


def evaluate(expression: str, scope: Expander) -> list[str]:
    """The variables that arithmetic assigns. Bash evaluates the value of each name in it too."""
    assigned, seen, texts = [], set(), [expression]
    while texts:
        text = texts.pop()
        if "$(" in text or "`" in text:
            raise Refused("arithmetic or an index over text that holds a command, which bash would run")
        for before, name, after in _VARIABLE.findall(text):
            if before or after:
                assigned.append(name)
            if name not in seen:
                seen.add(name)
                texts += elements(scope.variable(name))
    return assigned


def element(value: Value, index: str) -> str | None:
    items = elements(value)
    number = re.fullmatch(_INTEGER, index)
    # An element that is not certain may stand for any number of them.
    if number and not any(map(certain_ends, items[: int(number[1]) + 1] if number[1][0] != "-" else items)):
        return items[int(number[1])] if -len(items) <= int(number[1]) < len(items) else None
    if len(items) == 1 and certain_ends(items[0]):
        return items[0]
    return marks.derived(*items)


def substring(value: str, bounds: str) -> str:
    if not (found := _SLICE.fullmatch(bounds)):
        return marks.derived(value)
    offset, length = int(found[1] or 0), None if found[2] is None else int(found[2])
    if not (ends := certain_ends(value)):
        return value[_slice(len(value), offset, length)]
    if offset == 0 and length is not None and 0 <= length <= _HARMLESS_PREFIX:
        value = value.replace(marks.SECRET, marks.UNKNOWN)
    if offset >= 0 and length is not None and 0 <= length <= len(ends[0]) - offset:
        return value[offset : offset + length]
    if value == marks.TOKEN and offset == 0 and (length or 0) > 0:
        return value
    return marks.derived(value)


def sublist(items: tuple[str, ...], bounds: str, zeroth: tuple[str, ...]) -> tuple[str, ...]:
    found = _SLICE.fullmatch(bounds)
    if not found or any(map(certain_ends, items)):
        return (marks.derived(*items),)
    items = zeroth + items
    return items[_slice(len(items), int(found[1] or 0), None if found[2] is None else int(found[2]))]


def _slice(size: int, offset: int, length: int | None) -> slice:
    start = offset + size if offset < 0 else offset
    if start < 0:
        return slice(0)
    return slice(start, length if length is None or length < 0 else start + length)


def change_case(value: str, operator: str) -> str:
    if certain_ends(value) or not value.isascii():
        return marks.derived(value)
    change = str.lower if operator in (",", ",,", "@L") else str.upper
    return change(value[:1]) + value[1:] if operator in ("^", ",", "@u") else change(value)
