"""The recipe lines that a Make target runs, as far as plain variables and patterns decide them."""

import functools
import itertools
import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from shall.analysis.tasks.request import Recipe, TaskRequest
from shall.effects import marks

_VARIABLE = re.compile(r"(?:export +|override +)?([\w.-]+) *(\?=|\+=|!=|:{0,2}=) *(.*)")
_TARGET_VARIABLE = re.compile(r"([^:#=\t][^:#=]*): *(?:export +)?([\w.-]+) *[?:]*= *([^#]*).*")
_RULE = re.compile(r"([^:#=\t][^:#=]*)::?(?!=)([^;#=]*)(?:;(.*)|#.*)?")
_DEFINE = re.compile(r"define +([\w.-]+)")
_INCLUDE = re.compile(r"^[-s]?include +([\w./ -]+)$", re.MULTILINE)
_REFERENCE = re.compile(
    r"\$(?:\(([\w.-]+)\)|\{([\w.-]+)\}|([*@\d])|(\$)|\(call +((?:[^()]|\([^()]*\))*)\)"
    r"|\((?:[^()]|\([^()]*\))*\)|[^({])"
)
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
_MAX_INCLUDES = 20
_MAX_LINE = 20_000


def recipes(task: TaskRequest) -> Iterator[Recipe]:
    def text_of(name: str) -> str:
        return (task.read(posixpath.join(task.folder, name)) or "").replace("\r\n", "\n")

    names = (task.file,) if task.file else ("GNUmakefile", "makefile", "Makefile")
    text = next(filter(None, map(text_of, names)), "")
    # Only other makefiles: what else is included is mostly a `.env`.
    included = [name for line in _INCLUDE.findall(text) for name in line.split() if ".env" not in name]
    text = "\n".join([text, *map(text_of, included[:_MAX_INCLUDES])])
    overrides = dict(word.split("=", 1) for word in task.arguments if "=" in word)
    return (Recipe(task.folder, line) for line in _read_makefile(text).lines_of(task.name, overrides))


@dataclass(frozen=True)
class _Makefile:
    variables: dict[str, str] = field(default_factory=dict)
    # Those that hold for one target and its prerequisites.
    variables_of: dict[str, dict[str, str]] = field(default_factory=dict)
    prerequisites: dict[str, list[str]] = field(default_factory=dict)
    lines: dict[str, list[str]] = field(default_factory=dict)

    def lines_of(self, target: str, overrides: Mapping[str, str]) -> Iterator[str]:
        common = {**_BUILT_IN, **self.variables}
        first = next((name for name in self.lines if name[0] != "." and "%" not in name), "")
        wanted = [(target or common.get(".DEFAULT_GOAL", first), common)]
        for name, inherited in wanted:
            rule, stem = self._rule_for(name)
            inherited = inherited | self.variables_of.get(name, {})
            variables = {**inherited, **overrides, "@": name, "*": stem}
            for needed in _expand(" ".join(self.prerequisites.get(rule, ())), variables).split():
                needed = needed.replace("%", stem)
                if len(wanted) < _MAX_TARGETS and all(needed != other for other, _ in wanted):
                    wanted.append((needed, inherited))
            for line in self.lines.get(rule, ()):
                yield from (each.lstrip("@-+ \t") for each in _expand(line, variables).split("\n"))

    def _rule_for(self, target: str) -> tuple[str, str]:
        """With what its `%` stands for. A rule that matches every name is there to swallow arguments."""
        for rule in () if target in self.lines else self.lines:
            start, percent, end = rule.partition("%")
            if percent and start + end and target.startswith(start) and target.endswith(end):
                return rule, target[len(start) : len(target) - len(end)]
        return target, marks.UNKNOWN


def _expand(text: str, variables: Mapping[str, str], depth: int = 0) -> str:
    def value(found: re.Match[str]) -> str:
        name, scope = found[1] or found[2] or found[3], variables
        may_go_on = depth < 4 and len(text) < _MAX_LINE // 20**depth
        if name in _BUILT_IN and variables[name] is _BUILT_IN[name]:
            return variables[name]
        if found[5] and may_go_on:
            name, *arguments = (each.strip() for each in _expand(found[5], variables, depth + 1).split(","))
            scope = {**variables, **{str(n): each.replace("$", "$$") for n, each in enumerate(arguments, 1)}}
        known = may_go_on and name in scope
        return found[4] or (_expand(scope[name], scope, depth + 1) if known else marks.UNKNOWN)

    return _REFERENCE.sub(value, text[:_MAX_LINE])


@functools.lru_cache(maxsize=8)
def _read_makefile(text: str) -> _Makefile:
    file = _Makefile()
    targets: list[str] = []
    conditions = 0
    for line in (rest := iter(text.replace("\\\n", " ").split("\n"))):
        if line.startswith("\t"):
            for target in targets:
                file.lines[target].append(line[1:])
        elif line.startswith(("ifeq", "ifneq", "ifdef", "ifndef", "endif")):
            conditions += -1 if line.startswith("endif") else 1
        elif found := _DEFINE.match(line):
            body = "\n".join(itertools.takewhile(lambda each: each.strip() != "endef", rest))
            file.variables[found[1]], targets = marks.UNKNOWN if conditions else body, []
        elif found := _VARIABLE.fullmatch(line):
            name, operator, value = found.groups()
            certain = not conditions and operator not in ("!=", "+=")
            file.variables[name] = value.partition("#")[0].strip() if certain else marks.UNKNOWN
        elif found := _TARGET_VARIABLE.fullmatch(line):
            for target in found[1].split():
                file.variables_of.setdefault(target, {})[found[2]] = found[3].strip()
        elif found := _RULE.fullmatch(line):
            targets = found[1].split()
            for target in targets:
                file.prerequisites.setdefault(target, []).append(found[2])
                file.lines.setdefault(target, []).extend([found[3]] if found[3] else [])
    return file
