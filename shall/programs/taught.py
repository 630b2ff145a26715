"""From a user's description of a program, as plain data, to a `Program` whose examples hold."""

import difflib
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from shall.effects import Connect, Deed, Delete, Effect, Enter, Read, Run, RunCode, Unknown, Write
from shall.programs.flags import effects_of
from shall.programs.spec import Invocation, Program, add_to, delete_tree, edit, read_tree, run_shell

Where = tuple[str | int, ...]

# What a program can do with one word.
ROLES: dict[str, Callable[[str], Effect]] = {
    "read": Read,
    "read-tree": read_tree,
    "write": Write,
    "append": add_to,
    "edit": edit,
    "delete": Delete,
    "delete-tree": delete_tree,
    "enter": Enter,
    "connect": Connect,
    "shell": run_shell,
    "sql": lambda text: RunCode("sql", text),
}
_UNKNOWN, _IGNORED, _COMMAND, _REPEAT = "unknown", "ignore", "command", "..."
_DEEDS = {deed.value: deed for deed in Deed}


class BadDescription(ValueError):
    def __init__(self, where: Where, problem: str) -> None:
        super().__init__(problem)
        self.where = where


def program_from(description: Mapping[str, Any]) -> Program:
    """Raises `BadDescription`, also for an example that does not hold."""
    program = _program(description, ())
    if "shall" in program.names.split():
        raise BadDescription(("names",), "shall's own commands cannot be described anew")
    for where, line, expected in _examples(description, ()):
        try:
            words = shlex.split(line)
        except ValueError as error:
            raise BadDescription(where, str(error)) from None
        if not words or words[0] not in program.names.split():
            raise BadDescription(where, f"an example must start with {program.names.split()[0]}")
        found = set(filter(None, map(_phrase, effects_of(program, words))))
        if found != {_phrase(effect) for effect in _effects(expected, where)}:
            raise BadDescription(where, f"by the description it does {sorted(found)}; mend one or the other")
    return program


def _program(description: Mapping[str, Any], where: Where) -> Program:
    fields = {name: value for name, value in description.items() if name != "examples"}
    does, operands = fields["does"], fields["operands"]
    if does is None and operands is None and not fields["subcommands"]:
        raise BadDescription(where, "say what it does, with `does`; `does = []` is for what is harmless")
    for key in ("switches", "values", "options", "glued", "when", "dry_run"):
        flags = fields[key] if isinstance(fields[key], str) else " ".join(fields[key])
        if wrong := next((flag for flag in flags.split() if flag[0] != "-" or flag[-1] in ",="), None):
            raise BadDescription((*where, key), f'{wrong!r} is no flag; write them as in "-o --output"')
    fields["does"] = None if does is None else _effects(does, (*where, "does"))
    fields["when"] = {
        flags: _effects(each, (*where, "when", flags)) for flags, each in fields["when"].items()
    }
    fields["options"] = {
        flags: _role(name, (*where, "options", flags)) for flags, name in fields["options"].items()
    }
    fields["subcommands"] = tuple(
        _program(each, (*where, "subcommands", n)) for n, each in enumerate(fields["subcommands"])
    )
    return Program(**fields | _operands(operands or (), (*where, "operands")))


def _operands(names: Sequence[str], where: Where) -> dict[str, Any]:
    """One role is for all operands. A last "command" takes all words from there on, as `timeout` does."""
    fields: dict[str, Any] = {}
    if runs := list(names[-1:]) == [_COMMAND]:
        names, start = names[:-1], len(names) - 1

        def inner(call: Invocation) -> Iterator[Effect]:
            if words := tuple(call.operands[start:]):
                yield Run(words)

        fields = {"flags_end_at": start, "refine": inner}
    if _REPEAT in names and (runs or names[0] == _REPEAT or names.count(_REPEAT) > 1):
        raise BadDescription(where, 'one "..." may repeat the role before it, and not before "command"')
    roles = tuple(... if name == _REPEAT else _role(name, where) for name in names)
    if len(roles) == 1 and not runs:
        return {"operands": roles[0] or (None,)}
    return fields | {"operands": roles or None}


def _role(name: str, where: Where) -> Callable[[str], Effect] | None:
    if name != _IGNORED and name not in ROLES:
        raise BadDescription(where, _not_known("role", name, [*ROLES, _IGNORED]))
    return ROLES.get(name)


def _effects(phrases: Iterable[str], where: Where) -> tuple[Effect, ...]:
    return tuple(_effect(phrase, where) for phrase in phrases)


def _effect(phrase: str, where: Where) -> Effect:
    """A deed's kind, "unknown", or a role and its word: "write out.csv"."""
    name, _, word = phrase.strip().partition(" ")
    if name in ROLES and word:
        return ROLES[name](word.strip())
    if name == _COMMAND and word:
        return Run(tuple(word.split()))
    if name in ROLES:
        raise BadDescription(where, f'{name!r} needs what it acts on, as in "{name} out.txt"')
    if phrase == _UNKNOWN:
        return Unknown("what its description leaves open")
    if phrase not in _DEEDS:
        raise BadDescription(where, _not_known("effect", phrase, [*_DEEDS, _UNKNOWN]))
    return _DEEDS[phrase]


def _phrase(effect: Effect) -> str:
    """Empty for an effect that a description cannot name."""
    match effect:
        case Deed():
            return effect.value
        case Unknown():
            return _UNKNOWN
        case Run(words):
            return " ".join((_COMMAND, *words))
        case Read(word) | Write(word) | Delete(word) | Enter(word) | Connect(word) | RunCode(_, word):
            names = (name for name, role in ROLES.items() if role(word) == effect)
            return f"{next(names, 'write')} {word}"
    return ""


def _examples(description: Mapping[str, Any], where: Where) -> Iterator[tuple[Where, str, Sequence[str]]]:
    for line, expected in description["examples"].items():
        yield (*where, "examples", line), line, expected
    for n, each in enumerate(description["subcommands"]):
        yield from _examples(each, (*where, "subcommands", n))


def _not_known(what: str, name: str, choices: Sequence[str]) -> str:
    close = difflib.get_close_matches(name.lower(), choices, n=1)
    advice = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(choices)}"
    return f"unknown {what} {name!r}; {advice}"
