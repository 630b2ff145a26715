"""The recipes of a justfile, with their parameters and dependencies."""

import functools
import re
import shlex
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from shall.analysis.tasks.request import Recipe, TaskRequest
from shall.effects import marks

_STRING = r"""'[^'\n]*'|"[^"\n]*\""""
_VARIABLE = re.compile(r"^(?:export +|alias +)?([\w-]+) *:= *(.*)", re.MULTILINE)
_RECIPE = re.compile(
    rf"""^@?([\w-]++)((?>(?:{_STRING}|[^:'"\n])*)):(?!=)([^#\n]*).*\n((?>(?:[ \t].*\n|\n)*))""", re.MULTILINE
)
_PARAMETER = re.compile(rf"([+*]?)\$?([\w-]+)(?: *= *({_STRING}|\([^()]*\)|\S+))?")
_DEPENDENCY = re.compile(r"\(([^()]*)\)|([\w-]+)")
_ARGUMENT = re.compile(rf"{_STRING}|\S+")
_INTERPOLATION = re.compile(r"\{\{([^{}]{0,200})\}\}")
_SHELL_SHEBANG = re.compile(r"#!.*\b(ba|z|da)?sh\b")


class _Definition(NamedTuple):
    parameters: str
    dependencies: str
    body: str


def recipes(task: TaskRequest) -> Iterator[Recipe]:
    folder, text = task.nearest("justfile", "Justfile", ".justfile")
    assigned, definitions = _read(text)
    name = task.name or next(iter(definitions), "")
    if not (found := definitions.get(name) or definitions.get(assigned.get(name, ""))):
        return
    values = {variable: _value(expression, {}) for variable, expression in assigned.items()}
    values |= _bound(found.parameters, task.arguments, values)
    for call, plain in _DEPENDENCY.findall(found.dependencies):
        other, *arguments = _ARGUMENT.findall(call or plain) or [""]
        words = [other, *(_value(argument, values) for argument in arguments)]
        yield Recipe(folder, shlex.join(["just", *["-f", task.file] * bool(task.file), *words]))
    body = _INTERPOLATION.sub(lambda each: _value(each[1], values), textwrap.dedent(found.body))
    if _SHELL_SHEBANG.match(body):
        yield Recipe(folder, body)
    elif not body.startswith("#!"):
        yield from (Recipe(folder, line.lstrip("@- ")) for line in body.replace("\\\n", " ").splitlines())


@functools.lru_cache(maxsize=8)
def _read(text: str) -> tuple[Mapping[str, str], Mapping[str, _Definition]]:
    definitions: dict[str, _Definition] = {}
    for name, *rest in _RECIPE.findall(text + "\n"):
        definitions.setdefault(name, _Definition(*rest))
    return {name: value.strip() for name, value in _VARIABLE.findall(text)}, definitions


def _bound(parameters: str, arguments: Sequence[str], values: Mapping[str, str]) -> dict[str, str]:
    bound = {}
    for position, (variadic, name, default) in enumerate(_PARAMETER.findall(parameters)):
        given = arguments[position : None if variadic else position + 1]
        bound[name] = " ".join(given) if given or (variadic and not default) else _value(default, values)
    return bound


def _value(expression: str, values: Mapping[str, str]) -> str:
    expression = expression.strip()
    return expression[1:-1] if re.fullmatch(_STRING, expression) else values.get(expression, marks.UNKNOWN)
