"""Methods of Python's strings, paths and collections, and of values whose type is not known."""

import re
from dataclasses import replace
from itertools import count

from shall.effects import Read, Write, intent, marks
from shall.languages import libraries
from shall.languages import operations as op
from shall.languages.operations import Application, table
from shall.languages.values import (
    MAX_ITEMS,
    Value,
    derived,
    either,
    joined_path,
    many,
    matches_of,
    name_of,
    parent_of,
    sequence,
    string,
    without_extension,
)

_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{(\w{0,50})([^{}]{0,50})\}")
_PERCENT = re.compile(r"%%|%(\(\w*\))?[-+ #0-9.]{0,20}[a-zA-Z]")
_CHANGES = frozenset("append extend add insert update setdefault pop remove sort reverse clear".split())

# Only a path has these, so they count on a value of any type.
_FILE_METHODS = table(
    {
        "read_text read_bytes": op.reads,
        "write_text write_bytes": op.writes,
        "touch mkdir": op.adds,
        "unlink rmdir": op.deletes,
        "chmod lchmod": op.changes_mode,
        "symlink_to hardlink_to": lambda call: op.links(replace(call, arguments=call.arguments[1::-1])),
        "iterdir": lambda call: matches_of(f"{call.path}/*"),
        "rglob": lambda call: matches_of(f"{call.path}/**/{call.text(1, 'pattern')}"),
        "extractall": lambda call: call.report.add(Write(call.text(1, "path", "."), "add")),
    }
)
_PATH_METHODS = _FILE_METHODS | table(
    {
        "open": op.opens,
        "rename replace move": op.moves,
        "copy": op.copies,
        "glob": lambda call: matches_of(f"{call.path}/{call.text(1, 'pattern')}"),
        "joinpath": op.joins,
        "resolve absolute": op.absolute,
        "expanduser as_posix": op.same,
        "with_suffix": lambda call: string(without_extension(call.path), call.text(1), kind="path"),
        "with_name": lambda call: joined_path([parent_of(call.path).text, call.text(1)]),
    }
)


def path_attribute(path: Value, name: str) -> Value | None:
    match name:
        case "parent":
            return parent_of(path.text)
        case "parents":
            parents = [parent_of(path.text)]
            while len(parents) < 6:
                parents.append(parent_of(parents[-1].text))
            return sequence(parents)
        case "name":
            return name_of(path.text)
        case "stem":
            return name_of(without_extension(path.text))
    return path if name == "path" else None


def call_method(owner: Value, name: str, call: Application, *, certain: bool) -> Value:
    """`certain` is false where the call may not happen, as in a branch."""
    if owner.kind == "scratch":
        return owner
    if owner.kind == "environment":
        return _environment(owner, name, call)
    if operation := _operation_on_path(owner, name, call):
        return operation(call.on(owner)) or Value()
    if name in _CHANGES:
        _change(owner, name, call, certain)
    elif result := _text_method(owner, name, call):
        return result
    elif name == "write" and owner.kind != "file" and re.fullmatch(r"[~/]\S+", call.text(0)):
        op.writes(call)
    elif name == "read" and owner.kind != "file" and re.search("[/.]", call.text(0)):
        call.report.add(Read(call.text(0)))
    elif not (owner.kind == "file" and name in ("kill", "terminate")):
        return libraries.method_call(f"{owner.name}.{name}", call) or derived(owner, call.result())
    return derived(owner, call.result())


def _operation_on_path(owner: Value, name: str, call: Application) -> op.Operation | None:
    count = len(call.arguments)
    # Strings have a `replace` too, with two arguments, and data frames a `rename` with keywords.
    if name in ("replace", "rename"):
        return op.moves if count == 1 and not call.keywords and not call.arguments[0].fields else None
    if name == "open" and (not count or re.fullmatch("[rwaxbt+]+", call.text(0))):
        return op.opens
    return (_PATH_METHODS if owner.kind == "path" or name == "glob" else _FILE_METHODS).get(name)


def _environment(environment: Value, name: str, call: Application) -> Value:
    match name:
        case "get" | "pop" | "setdefault":
            return environment_entry(call)
        case "keys":
            return many(Value(name="variable name"))
        case "items":
            return many(sequence([Value(name="variable name"), derived(environment)]))
    return environment if name == "copy" else derived(environment)


def environment_entry(call: Application) -> Value:
    every = call.arguments and call.arguments[0].name == "variable name"
    return Value(marks.ENVIRONMENT) if every else op.variable(call)


def _change(owner: Value, name: str, call: Application, certain: bool) -> None:
    added = call.given(0) or Value()
    more = [added] if name in ("append", "add") else added.items if name == "extend" else None
    if owner.items is None or more is None or len(owner.items) + len(more) > MAX_ITEMS:
        if owner.items is not None or owner.each or owner.fields or marks.is_opaque(owner.text):
            each = owner.element() if name in ("sort", "reverse", "remove", "pop") else None
            owner.forget_contents(call.result())
            owner.each = each
    # A flag that may be added counts as added, unless it is one that makes a command harmless.
    elif certain or not intent.only_reports([item.text for item in more]):
        owner.items += more
        owner.text = derived(owner, *more).text


def _text_method(owner: Value, name: str, call: Application) -> Value | None:
    text = owner.text
    match name:
        case "encode" | "decode" | "read" if not call.arguments or name != "read":
            return Value(text)
        case "strip" | "rstrip" | "lstrip" if not call.arguments:
            return Value(getattr(text, name)())
        case "startswith" | "endswith" | "count" | "find" | "index" if owner.kind != "library":
            return Value()
        case "split" if not call.arguments and not call.keywords and not marks.is_opaque(text):
            return sequence([Value(word) for word in text.split()])
        case "replace" if (
            len(call.arguments) == 2 and marks.is_known(call.text(0)) and len(call.text(1)) < 200
        ):
            return string(text.replace(call.text(0), call.text(1)))
        case "join" if call.arguments and (items := call.arguments[0].items) is not None:
            return string(*[piece for item in items for piece in (text, item.text)][1:])
        case "format":
            return _format(text, call)
        case "get" if call.text(0) in owner.fields:
            return owner.fields[call.text(0)]
        case "items" if owner.fields and owner.items is None:
            return sequence([sequence([Value(key), value]) for key, value in owner.fields.items()])
        case "values" if owner.fields:
            return many(either(list(owner.fields.values())))
    return None


def _format(template: str, call: Application) -> Value:
    positions = count()

    def filled(found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0][0]
        key = found[1] or str(next(positions))
        text = call.text(int(key) if key.isdecimal() else None, key)
        call.report.spend(len(text) // 100)
        return marks.derived(text) if found[2] else text

    return string(_PLACEHOLDER.sub(filled, template))


def percent_format(template: Value, values: Value) -> Value:
    pieces: list[str] = []
    at = 0
    remaining = iter(values.items if values.items is not None else [values])
    for found in _PERCENT.finditer(template.text):
        filled = (
            "%"
            if found[0] == "%%"
            else (derived(values) if found[1] else next(remaining, derived(values))).text
        )
        pieces += template.text[at : found.start()], filled
        at = found.end()
    return string(*pieces, template.text[at:]) if pieces else derived(template, values)


def is_of_paths(owner: Value, name: str) -> bool:
    """Whether this is a method of a path that a library gave, as in `settings.BASE_DIR.unlink()`."""
    return owner.kind == "library" and name in _FILE_METHODS
