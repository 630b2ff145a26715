"""What the shell knows at one point of a script, and how two possible pasts combine."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from shall.effects import intent, marks
from shall.effects.steps import Command, Context

Value = str | tuple[str, ...] | None

# Past these, detail is given up as unknown, which keeps the analysis linear.
_MAX_VARIABLES = 256
_MAX_FOLDERS = 8
_PLAIN_NUMBERS = frozenset(
    ("?", "#", "$", "RANDOM", "SECONDS", "LINENO", "UID", "EUID", "EPOCHSECONDS", "USER")
)


@dataclass(frozen=True, slots=True)
class ShellState:
    # Every folder that may be the current one.
    folders: tuple[str, ...]
    variables: Mapping[str, Value]
    exported: frozenset[str]
    # The functions that are certainly defined.
    functions: frozenset[str] = frozenset()
    exits_on_error: bool = False
    # A file that a test has just found missing, as written, so that creating it overwrites nothing.
    missing: str = ""

    def value(self, name: str) -> Value:
        if name in self.variables:
            return self.variables[name]
        if name == "PWD":
            return self.folders[0] if len(self.folders) == 1 else marks.UNKNOWN
        if name == "*":
            return self.value("@")
        if name.isdecimal() and name != "0" and isinstance(arguments := self.variables.get("@"), tuple):
            if any(map(marks.is_opaque, arguments[: int(name[:6])])):
                return marks.derived(*arguments)
            return arguments[int(name[:6]) - 1] if int(name[:6]) <= len(arguments) else None
        if name in _PLAIN_NUMBERS:
            return marks.TOKEN
        return _unassigned(name)

    def assigning(self, name: str, value: Value, *, export: bool = False) -> "ShellState":
        variables = {**self.variables, name: value}
        if len(variables) > _MAX_VARIABLES:
            oldest = next(key for key in variables if key not in ("IFS", "PWD", "HOME"))
            del variables[oldest]
        exported = self.exported
        if export and len(exported) < _MAX_VARIABLES:
            exported |= {name}
        return ShellState(self.folders, variables, exported, self.functions, self.exits_on_error)

    def inside(self, folders: tuple[str, ...]) -> "ShellState":
        return replace(self, folders=_bounded(folders), missing="")

    def lacking(self, path: str) -> "ShellState":
        return replace(self, missing=path) if marks.is_known(path) else self

    def for_new_shell(self, arguments: tuple[str, ...]) -> "ShellState":
        """What a child shell starts with. `arguments` begin with `$0`."""
        variables = {name: value for name, value in self.variables.items() if name in self.exported}
        name = arguments[0] if arguments else "bash"
        return ShellState(
            self.folders, {**variables, "0": name, "BASH_SOURCE": (name,), "@": arguments[1:]}, self.exported
        )


def _unassigned(name: str) -> Value:
    if name == "IFS":
        return None
    if name == "!":
        return marks.OWN_PROCESS
    return marks.SECRET if intent.names_a_secret(name) else marks.UNKNOWN


def _bounded(folders: tuple[str, ...]) -> tuple[str, ...]:
    distinct = tuple(dict.fromkeys(folders))
    return distinct if len(distinct) <= _MAX_FOLDERS else (marks.UNKNOWN,)


def text_of(value: Value) -> str:
    return " ".join(value) if isinstance(value, tuple) else value or ""


def merge(*states: ShellState | None) -> ShellState | None:
    """What holds whichever of `states` is the real one. None stands for a path that cannot be taken."""
    merged = None
    for state in states:
        if merged is None or state is None or state is merged:
            merged = merged or state
            continue
        variables = merged.variables
        if state.variables is not variables:
            names = list({**variables, **state.variables})
            kept = names[-_MAX_VARIABLES:] + [name for name in ("IFS", "PWD") if name in names]
            variables = {name: _either(merged.value(name), state.value(name)) for name in kept}
        merged = ShellState(
            _bounded(merged.folders + state.folders),
            variables,
            merged.exported & state.exported,
            merged.functions & state.functions,
            merged.exits_on_error and state.exits_on_error,
        )
    return merged


def _either(one: Value, other: Value) -> Value:
    if one == other:
        return one
    if marks.OWN_PROCESS in (one, other) and {one, other} <= {marks.OWN_PROCESS, "", None}:
        return marks.OWN_PROCESS
    if all(text_of(value).replace(marks.TOKEN, "0").isdecimal() for value in (one, other)):
        return marks.TOKEN
    return marks.derived(text_of(one), text_of(other))


class Ending(NamedTuple):
    """The state after a command succeeds, the state after it fails, and what it prints."""

    passed: ShellState | None
    failed: ShellState | None
    output: str = ""

    @property
    def either(self) -> ShellState | None:
        return merge(self.passed, self.failed)


@dataclass(frozen=True, slots=True)
class Frame:
    """How the code at hand came to run."""

    context: Context = field(default_factory=Context)
    caller: Command | None = None
    # None when nothing is piped or redirected in.
    stdin: str | None = None
    # The commands or the file that the input comes from, as written.
    stdin_source: str = ""
    stdin_is_file: bool = False
    # Whether the output goes to a pipe, a file or a substitution, rather than to the agent.
    captured: bool = False
    # The functions and scripts that are running, to notice recursion.
    running: tuple[str, ...] = ()
    # Whether a process was forked since the innermost function began.
    forked: bool = False
    # Whether `set -e` can be believed. Agents run their command inside an `&&` list, where it does nothing.
    can_exit_on_error: bool = False
