"""Runners whose tasks are a table in a JSON, TOML or YAML file."""

import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from shall.analysis.tasks.documents import at, items, parsed, texts
from shall.analysis.tasks.request import Recipe, TaskRequest
from shall.effects import marks


class _Source(NamedTuple):
    files: str
    format: str
    table: str
    # How the runner is asked for another task.
    call: str


_TASKFILE = _Source("Taskfile.yml Taskfile.yaml taskfile.yml taskfile.yaml", "yaml", "tasks", "task")
_SOURCES = {
    "composer": _Source("composer.json", "json", "scripts", "composer run"),
    "deno": _Source("deno.json deno.jsonc", "jsonc", "tasks", "deno task"),
    "pdm": _Source("pyproject.toml", "toml", "tool pdm scripts", "pdm run"),
    "poe": _Source("pyproject.toml", "toml", "tool poe tasks", "poe"),
    "pipenv": _Source("Pipfile", "toml", "scripts", "pipenv run"),
    "mise": _Source("mise.toml .mise.toml", "toml", "tasks", "mise run"),
    "task": _TASKFILE,
    "go-task": _TASKFILE,
}
_COMMAND_KEYS = ("cmd", "cmds", "command", "run", "shell")
_CALL_KEYS = ("deps", "depends", "dependencies", "composite", "sequence", "ref", "task")
_TEMPLATE = re.compile(r"\{\{-? *\.?([^{}]{0,200}?) *-?\}\}")
_MAX_COMMANDS = 200


def recipes(task: TaskRequest) -> Iterator[Recipe]:
    if not (source := _SOURCES.get(task.tool)):
        return
    folder, text = task.nearest(*source.files.split())
    if (name := task.name or "default") not in text:
        return
    document = parsed(text, source.format)
    entry = at(document, *source.table.split(), name)
    lines = list(_lines(entry, source))
    if source is _TASKFILE:
        given = dict(word.split("=", 1) for word in task.arguments if "=" in word)
        values = _settings(at(document, "vars")) | given | _settings(at(entry, "vars"))
        lines = [_TEMPLATE.sub(lambda found: values.get(found[1], marks.UNKNOWN), line) for line in lines]
    elif lines:
        lines = [_TEMPLATE.sub(marks.UNKNOWN, line) for line in lines]
        lines[-1] = f"{lines[-1].rstrip()} {shlex.join(task.arguments)}"
    home = "".join(texts(at(entry, "dir") or at(entry, "cwd") or at(entry, "working_dir")))
    start = f"cd {shlex.quote(_TEMPLATE.sub(marks.UNKNOWN, home))} || exit\n" if home else ""
    yield from (Recipe(folder, start + line) for line in lines)


def _lines(entry: object, source: _Source) -> Iterator[str]:
    if not isinstance(entry, dict):
        # For poe a list is of other tasks.
        is_calls = source.call == "poe" and isinstance(entry, list)
        yield from (_line(item, source, is_call=is_calls) for item in items(entry)[:_MAX_COMMANDS])
        return
    for key in (*_CALL_KEYS, *_COMMAND_KEYS):
        if key == "cmd" and isinstance(entry.get(key), list):
            yield shlex.join(texts(entry[key]))
        else:
            steps = items(entry.get(key))[:_MAX_COMMANDS]
            yield from (_line(step, source, is_call=key in _CALL_KEYS) for step in steps)


def _line(step: object, source: _Source, *, is_call: bool) -> str:
    if isinstance(step, dict):
        if other := texts(step.get("task") or step.get("ref")):
            given = map("=".join, _settings(step.get("vars")).items())
            return f"{source.call} {other[0]} {shlex.join(given)}"
        return "\n".join(text for key in (*_COMMAND_KEYS, "defer") for text in texts(step.get(key)))
    text = "".join(texts(step))
    if source.call == "composer run" and text.startswith("@"):
        return text[1:] if text.startswith(("@php ", "@composer ")) else f"{source.call} {text[1:]}"
    return f"{source.call} {text}" if is_call else text


def _settings(table: object) -> dict[str, str]:
    """A value that is computed is not known."""
    pairs = table.items() if isinstance(table, dict) else ()
    return {
        str(name): _TEMPLATE.sub(marks.UNKNOWN, value) if isinstance(value, str) else marks.UNKNOWN
        for name, value in pairs
    }
