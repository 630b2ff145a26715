"""The shell text behind a package.json script or a simple Make target."""

import functools
import json
import posixpath
import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from shall.effects import RunTask, marks

Reader = Callable[[str], str | None]

_VARIABLE = re.compile(r"(?:export +|override +)?([\w.-]+) *(\?=|\+=|!=|:{0,2}=) *(.*)")
_RULE = re.compile(r"([^:#=\t][^:#=]*)::?(?!=)([^;#=]*)(?:;(.*)|#.*)?")
_REFERENCE = re.compile(r"\$(?:\(([\w.-]+)\)|\{([\w.-]+)\}|(\$)|\((?:[^()]|\([^()]*\))*\)|[^({])")
_BUILT_IN = {
    "MAKE": "make",
    "RM": "rm -f",
    "CC": "cc",
    "CXX": "c++",
    "HOME": "$HOME",
    "CURDIR": "$PWD",
    "PWD": "$PWD",
}
_MAX_TARGETS = 200
_MAX_LINE = 20_000


def recipes(task: RunTask, folder: str, read: Reader) -> Iterator[tuple[str, str]]:
    """Each piece of shell text that the task runs, with the folder that it runs in."""
    if task.runner == "npm":
        yield from _package_scripts(task, folder, read)
    elif task.runner == "make":
        names = (task.file,) if task.file else ("GNUmakefile", "makefile", "Makefile")
        text = next(filter(None, (read(posixpath.join(folder, name)) for name in names)), "")
        overrides = dict(word.split("=", 1) for word in task.arguments if "=" in word)
        yield from ((folder, line) for line in _read_makefile(text).lines_of(task.name, overrides))


def _package_scripts(task: RunTask, folder: str, read: Reader) -> Iterator[tuple[str, str]]:
    while (text := read(posixpath.join(folder, "package.json"))) is None:
        if not folder.startswith("/") or folder == "/":
            return
        folder = posixpath.dirname(folder)
    try:
        scripts = dict(json.loads(text)["scripts"])
    except (ValueError, KeyError, TypeError):
        return
    for name in (f"pre{task.name}", task.name, f"post{task.name}"):
        if isinstance(script := scripts.get(name), str):
            yield folder, f"{script} {shlex.join(task.arguments)}" if name == task.name else script


@dataclass(frozen=True)
class _Makefile:
    variables: Mapping[str, str]
    prerequisites: Mapping[str, list[str]]
    lines: Mapping[str, list[str]]

    def lines_of(self, target: str, overrides: Mapping[str, str]) -> Iterator[str]:
        variables = {**_BUILT_IN, **self.variables, **overrides}
        first = next((name for name in self.lines if name[0] != "." and "%" not in name), "")
        wanted = [target or variables.get(".DEFAULT_GOAL", first)]
        for name in wanted:
            for needed in _expand(" ".join(self.prerequisites.get(name, ())), variables).split():
                if needed not in wanted and len(wanted) < _MAX_TARGETS:
                    wanted.append(needed)
            for line in self.lines.get(name, ()):
                yield _expand(line, variables).lstrip("@-+ \t")


def _expand(text: str, variables: Mapping[str, str], depth: int = 0) -> str:
    def value(found: re.Match[str]) -> str:
        name = found[1] or found[2]
        if name in _BUILT_IN and variables[name] is _BUILT_IN[name]:
            return variables[name]
        known = name in variables and depth < 4 and len(text) < _MAX_LINE // 20**depth
        return found[3] or (_expand(variables[name], variables, depth + 1) if known else marks.UNKNOWN)

    return _REFERENCE.sub(value, text[:_MAX_LINE])


@functools.lru_cache(maxsize=8)
def _read_makefile(text: str) -> _Makefile:
    variables: dict[str, str] = {}
    prerequisites: dict[str, list[str]] = {}
    lines: dict[str, list[str]] = {}
    targets: list[str] = []
    conditions = 0
    for line in text.replace("\r\n", "\n").replace("\\\n", " ").split("\n"):
        if line.startswith("\t"):
            for target in targets:
                lines[target].append(line[1:])
        elif line.startswith(("ifeq", "ifneq", "ifdef", "ifndef", "endif")):
            conditions += -1 if line.startswith("endif") else 1
        elif found := _VARIABLE.fullmatch(line):
            name, operator, value = found.groups()
            certain = not conditions and operator not in ("!=", "+=")
            variables[name] = value.partition("#")[0].strip() if certain else marks.UNKNOWN
        elif found := _RULE.fullmatch(line):
            targets = found[1].split()
            for target in targets:
                prerequisites.setdefault(target, []).append(found[2])
                lines.setdefault(target, []).extend([found[3]] if found[3] else [])
        elif line.startswith("define"):
            targets = []
    return _Makefile(variables, prerequisites, lines)
