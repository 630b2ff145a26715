"""An MCP call's arguments, under names that are the same in every spelling and at every depth."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from shall.effects import intent

# How a tool that calls another names it, and where it puts that one's arguments.
_INNER_NAMES = frozenset("tool tool_name tool_slug tool_id name function_name action_name".split())
_INNER_ARGUMENTS = frozenset("arguments args params parameters input tool_input tool_args".split())
# These are sometimes JSON in a string.
_MAY_BE_JSON = _INNER_ARGUMENTS | {"options", "request", "arguments_json"}
_MAX_NAME = 200


class ToolArgument(NamedTuple):
    # In lower case, with `_` between its words.
    name: str
    # A list of plain values stays together, since it may be one command's words.
    values: tuple[str, ...]
    # The name of the object that it lies in.
    within: str = ""


@dataclass(frozen=True)
class ToolArguments:
    all: tuple[ToolArgument, ...]
    # The calls that it asks the tool to make, each with the other tool's name.
    inner: tuple[tuple[str, Mapping[str, object]], ...]

    def named(self, names: str) -> list[ToolArgument]:
        wanted = names.split()
        return [argument for argument in self.all if argument.name in wanted]

    def texts(self, names: str) -> list[str]:
        return [value for argument in self.named(names) for value in argument.values if value]

    def first(self, names: str) -> str:
        return next(iter(self.texts(names)), "")

    def is_set(self, names: str) -> bool:
        return any(value.lower() in ("true", "1", "yes") for value in self.texts(names))


def arguments_of(given: Mapping[str, object], *, may_call: bool) -> ToolArguments:
    found: list[ToolArgument] = []
    inner: list[tuple[str, Mapping[str, object]]] = []
    pending: list[tuple[str, str, object]] = [("", "", given)]
    while pending:
        within, name, value = pending.pop()
        if isinstance(value, Mapping):
            fields = list(_fields(value))
            if may_call and (call := _inner_call(dict(fields))):
                inner.append(call)
                fields = [(key, each) for key, each in fields if each is not call[1]]
            pending += [(name, key, each) for key, each in reversed(fields)]
            continue
        items = value if isinstance(value, list) else [value]
        pending += [(within, name, each) for each in reversed(items) if isinstance(each, Mapping | list)]
        plain = (each for each in items if isinstance(each, str | int | float))
        if texts := tuple(each if isinstance(each, str) else json.dumps(each) for each in plain):
            found.append(ToolArgument(name, texts, within))
    return ToolArguments(tuple(found), tuple(inner))


def _fields(table: Mapping[str, object]) -> Iterator[tuple[str, object]]:
    for key, value in table.items():
        name = "_".join(intent.words_of(key[:_MAX_NAME]))
        if name in _MAY_BE_JSON and isinstance(value, str) and value.lstrip().startswith("{"):
            with suppress(ValueError):
                value = json.loads(value)
        yield name, value


def _inner_call(fields: Mapping[str, object]) -> tuple[str, Mapping[str, object]] | None:
    tools = [value for name, value in fields.items() if name in _INNER_NAMES and isinstance(value, str)]
    given = [v for name, v in fields.items() if name in _INNER_ARGUMENTS and isinstance(v, Mapping)]
    # Without arguments beside it, `name` may be anything's.
    is_call = tools and (given or "name" not in fields or len(fields) == 1)
    return (tools[0], given[0] if given else {}) if is_call else None
