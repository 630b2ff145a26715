"""What the shell knows at one point of a script, and how two possible pasts combine."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from shall.bash import Syntax
from shall.effects import intent, marks
from shall.effects.steps import Command, Context

Value = str | tuple[str, ...] | None

# Past these, detail is given up as unknown, which keeps the analysis linear.
_MAX_VARIABLES = 256
_MAX_FOLDERS = 8
_MAX_VALUES = 4
_PLAIN_NUMBERS = frozenset(
    ("?", "#", "$", "RANDOM", "SECONDS", "LINENO", "UID", "EUID", "EPOCHSECONDS", "USER")
)


@dataclass(frozen=True, slots=True)
class OneOf:
    """What a variable may hold, where that depends on a branch or on whether a step has failed."""

    values: tuple[Value, ...]
    # Whether it may be empty because the step that was to fill it has failed.
    may_lapse: bool = False

    @staticmethod
    def among(values: Iterable[Value], *, may_lapse: bool = False) -> "Value | OneOf":
        distinct = tuple(dict.fromkeys(values))
        if len(distinct) == 1 and not may_lapse:
            return distinct[0]
        texts = list(map(text_of, distinct))
        if len(distinct) > _MAX_VALUES or any(map(marks.is_opaque, texts)):
            return marks.derived(*texts)
        return OneOf(distinct, may_lapse)


@dataclass(frozen=True, slots=True)
class ShellState:
    # Every folder that may be the current one.
    folders: tuple[str, ...]
    variables: Mapping[str, Value | OneOf]
    exported: frozenset[str]
    # The functions that are certainly defined.
    functions: frozenset[str] = frozenset()
    exits_on_error: bool = False
    # The folders that every way to this point has made, or has found to exist.
    made: frozenset[str] = frozenset()
    # A file that a test has just found missing, as written, so that creating it overwrites nothing.
    missing: str = ""

    def held(self, name: str) -> Value | OneOf:
        return self.variables[name] if name in self.variables else self.value(name)

    def values(self, name: str) -> tuple[Value, ...]:
        held = self.held(name)
        return held.values + ("",) * held.may_lapse if isinstance(held, OneOf) else (held,)

    def value(self, name: str) -> Value:
        if name in self.variables:
            values = self.values(name)
            return values[0] if len(values) == 1 else marks.derived(*map(text_of, values))
        if name == "PWD":
            return self.folders[0] if len(self.folders) == 1 else marks.UNKNOWN
        if name == "*":
            return self.value("@")
        if name.isdecimal() and name != "0" and isinstance(arguments := self.value("@"), tuple):
            if any(map(marks.is_opaque, arguments[: int(name[:6])])):
                return marks.derived(*arguments)
            return arguments[int(name[:6]) - 1] if int(name[:6]) <= len(arguments) else None
        if name in _PLAIN_NUMBERS:
            return marks.TOKEN
        return _unassigned(name)

    def assigning(self, name: str, value: Value | OneOf, *, export: bool = False) -> "ShellState":
        variables = {**self.variables, name: value}
        if len(variables) > _MAX_VARIABLES:
            oldest = next(key for key in variables if key not in ("IFS", "PWD", "HOME"))
            del variables[oldest]
        exported = self.exported
        if export and len(exported) < _MAX_VARIABLES:
            exported |= {name}
        return ShellState(self.folders, variables, exported, self.functions, self.exits_on_error, self.made)

    def inside(self, folders: tuple[str, ...]) -> "ShellState":
        variables = self.variables
        if "PWD" in variables:
            variables = {name: value for name, value in variables.items() if name != "PWD"}
        return replace(self, folders=_bounded(folders), variables=variables, missing="")

    def having(self, folders: Iterable[str]) -> "ShellState":
        return replace(self, made=self.made.union(folders)) if len(self.made) < _MAX_VARIABLES else self

    def lacking(self, path: str) -> "ShellState":
        return replace(self, missing=path) if marks.is_known(path) else self

    def for_new_shell(self, arguments: tuple[str, ...]) -> "ShellState":
        """What a child shell starts with. `arguments` begin with `$0`."""
        variables = {name: value for name, value in self.variables.items() if name in self.exported}
        name = arguments[0] if arguments else "bash"
        variables |= {"0": name, "BASH_SOURCE": (name,), "@": arguments[1:]}
        return ShellState(self.folders, variables, self.exported, made=self.made)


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
            variables = {name: _either(merged.held(name), state.held(name)) for name in kept}
        merged = ShellState(
            _bounded(merged.folders + state.folders),
            variables,
            merged.exported & state.exported,
            merged.functions & state.functions,
            merged.exits_on_error and state.exits_on_error,
            merged.made & state.made,
        )
    return merged


def _either(one: Value | OneOf, other: Value | OneOf) -> Value | OneOf:
    if one == other:
        return one
    both = [each if isinstance(each, OneOf) else OneOf((each,)) for each in (one, other)]
    values = both[0].values + both[1].values
    if marks.OWN_PROCESS in values and set(values) <= {marks.OWN_PROCESS, "", None}:
        return marks.OWN_PROCESS
    if len(set(values)) > 1 and all(text_of(v).replace(marks.TOKEN, "0").isdecimal() for v in values):
        values = (marks.TOKEN,)
    return OneOf.among(values, may_lapse=both[0].may_lapse or both[1].may_lapse)


class Printed(NamedTuple):
    text: str
    passed: bool


class Ending(NamedTuple):
    """The state after a command succeeds, the state after it fails, and what it prints."""

    passed: ShellState | None
    failed: ShellState | None
    output: str = ""
    # All that it may print, where that does not follow from the rest. See `outputs.py`.
    printed: tuple[Printed, ...] | None = None

    @property
    def either(self) -> ShellState | None:
        return merge(self.passed, self.failed)


@dataclass(frozen=True, slots=True)
class Frame:
    """How the code at hand came to run."""

    context: Context = field(default_factory=Context)
    # None where it is not known which shell runs it.
    syntax: Syntax | None = None
    caller: Command | None = None
    # None when nothing is piped or redirected in.
    stdin: str | None = None
    # The commands or the file that the input comes from, as written.
    stdin_source: str = ""
    stdin_is_file: bool = False
    # Whether the output goes to a pipe, a file or a substitution, rather than to the agent.
    captured: bool = False
    substituted: bool = False
    # For a stage of a pipeline: `<` if a pipe feeds it, and `>` if it feeds one.
    pipes: str = ""
    # Elsewhere `return`, `local` and `break` are errors, after which bash goes on.
    in_function: bool = False
    in_sourced_file: bool = False
    in_loop: bool = False
    # The functions and scripts that are running, to notice recursion.
    running: tuple[str, ...] = ()
    # Whether a process was forked since the innermost function began.
    forked: bool = False
    # Whether `set -e` can be believed. Agents run their command inside an `&&` list, where it does nothing.
    can_exit_on_error: bool = False

    def tested(self) -> "Frame":
        """`set -e` does nothing where a command's status is being tested."""
        return replace(self, can_exit_on_error=False) if self.can_exit_on_error else self

    def unordered(self) -> "Frame":
        return replace(self, context=replace(self.context, unordered=True))

    def guarded(self) -> "Frame":
        return replace(self, context=replace(self.context, guarded=True)) if self.context.script else self
