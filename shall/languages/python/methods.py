"""Methods of Python's paths, files and collections, and of values whose type is not known."""

import re
from dataclasses import replace

from shall.effects import Read, Write, marks
from shall.languages import files, libraries
from shall.languages import operations as op
from shall.languages.operations import Application, Operation, table
from shall.languages.python.text import text_method
from shall.languages.values import (
    REST,
    Value,
    derived,
    either,
    joined_path,
    many,
    matches_of,
    name_of,
    parent_of,
    record,
    sequence,
    string,
    without_extension,
)

CHANGES = frozenset(
    "append extend add insert update setdefault pop popitem remove sort reverse clear __iadd__ __imul__ "
    "__ior__ __setitem__ __delitem__ __init__".split()
)
_LOGS = frozenset("debug info warning warn error critical fatal exception log".split())
# A buffer or a queue gives back what these were given.
_KEEPS = frozenset("write writelines put put_nowait appendleft set".split())
# These neither read a file nor write to it.
_LEAVES_CONTENT = frozenset("seek tell flush fileno isatty readable writable seekable __enter__".split())
# Taken from their object and called later, or handed on, these still act on it.
_ACTING = frozenset("unlink rmdir write_text write_bytes execute executescript executemany".split())


def _unpacks(position: int) -> Operation:
    def unpacks(call: Application) -> None:
        folder = call.text(position, "path", ".")
        call.report.add(Write(folder, "unpack", source=call.arguments[0].origin))

    return unpacks


def _reversed(operation: Operation) -> Operation:
    return lambda call: operation(
        replace(call, arguments=[call.given(1, "target") or Value(), call.arguments[0]])
    )


def _packs(call: Application) -> None:
    call.report.add(Read(call.text(1, "name filename"), recursive=True))


# Only a path has these, so they count on a value of any type.
_FILE_METHODS = table(
    {
        "read_text read_bytes": files.reads,
        "write_text write_bytes": files.writes,
        "touch mkdir": files.adds,
        "unlink rmdir": files.deletes,
        "chmod lchmod": files.changes_mode,
        "symlink_to": _reversed(files.links),
        "hardlink_to": _reversed(files.links_hard),
        "link_to": files.links_hard,
        "move_into": files.moves_into,
        "copy_into": files.copies_into,
        "iterdir": lambda call: matches_of(f"{call.path}/*"),
        "rglob": lambda call: matches_of(f"{call.path}/**/{call.text(1, 'pattern')}"),
        "glob": lambda call: matches_of(f"{call.path}/{call.text(1, 'pattern')}"),
        "extractall": _unpacks(1),
    }
)
_BY_KIND = {
    "path": _FILE_METHODS
    | table(
        {
            "open": files.opens,
            "rename replace move": files.moves,
            "copy": files.copies_tree,
            "joinpath": op.joins,
            "resolve absolute": op.absolute,
            "expanduser as_posix": op.same,
            "with_suffix": lambda call: string(without_extension(call.path), call.text(1), kind="path"),
            "with_name": lambda call: joined_path([parent_of(call.path).text, call.text(1)]),
        }
    ),
    "archive": table({"extractall": _unpacks(1), "extract": _unpacks(2), "add write": _packs}),
    "document": table({"write": lambda call: _saves(call.shifted())}),
}


def _saves(call: Application) -> None:
    target = call.given(0, "file_or_filename") or Value()
    if target.kind not in ("file", "stream"):
        files.writes(replace(call, arguments=[target], keywords={}))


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


def is_of_paths(owner: Value, name: str) -> bool:
    """Whether this is a method of a path that a library gave, as in `settings.BASE_DIR.unlink()`."""
    return owner.kind == "library" and name in _FILE_METHODS and name != "glob"


def is_bound(owner: Value, name: str) -> bool:
    """Whether this attribute is a method that must be followed wherever it goes."""
    if owner.kind in ("file", "stream"):
        return name in ("write", "writelines", "truncate", "read", *_LOGS)
    if owner.kind == "environment" or owner.is_collection:
        return name in CHANGES or name == "get"
    return name in _ACTING or name in _BY_KIND.get(owner.kind, ())


def call_method(owner: Value, name: str, call: Application) -> Value:
    given = [*call.arguments, *call.keywords.values()]
    if name == "close":
        files.close(owner)
    elif name == "truncate":
        files.cuts_short(call.report, owner)
    elif name not in _LEAVES_CONTENT and (owner.files or owner.kind == "stream" or name not in CHANGES):
        files.use(call.report, [owner, *given])
    if name == "backup" and given and given[0].origin:
        call.report.add(Write(given[0].origin, source=owner.origin))
    if owner.kind == "scratch" and libraries.stays_in_memory(owner, call):
        return owner
    if owner.kind == "environment":
        return _environment(owner, name, call)
    if operation := _operation_on_path(owner, name, call):
        return operation(call.on(owner)) or Value()
    if name in _KEEPS and owner.kind == "data" and marks.is_opaque(owner.text):
        owner.text = derived(owner, *given).text
    if name in _LOGS:
        op.prints(call)
    if owner.kind == "request" and name.startswith("add_"):
        op.store(call.report, owner, "headers", derived(owner.fields.get("headers", Value()), *given))
    elif name in CHANGES:
        return _change(owner, name, call)
    elif result := text_method(owner, name, call) or _lookup(owner, name, call):
        return result
    elif name == "write" and owner.kind == "data" and re.fullmatch(r"(~|\.\.?)?/\S+", call.text(0)):
        _saves(call)
    elif name == "read" and owner.kind == "data" and re.search("[/.]", call.text(0)):
        files.reads(call)
    elif (owner.kind != "file" or name not in ("kill", "terminate")) and (
        result := libraries.method_call(f"{owner.name}.{name}", call)
    ):
        return result
    return Value(
        derived(owner, *given).text, shares=owner.shares if name in ("get", "values", "items") else ()
    )


def _operation_on_path(owner: Value, name: str, call: Application) -> Operation | None:
    # Strings have a `replace` too, with two arguments, and data frames a `rename` with other keywords.
    if name in ("replace", "rename"):
        one = len(call.arguments) == 1 and not call.keywords and not call.arguments[0].fields
        return (
            files.moves
            if one or (not call.arguments and list(call.keywords) in (["target"], [REST]))
            else None
        )
    if name == "open" and (not call.arguments or re.fullmatch("[rwaxbt+]+", call.text(0))):
        return files.opens if owner.kind != "archive" else None
    return _BY_KIND.get(owner.kind, _FILE_METHODS).get(name)


def _environment(environment: Value, name: str, call: Application) -> Value:
    match name:
        case "get" | "pop" | "__getitem__":
            return environment_entry(environment, call)
        case "setdefault":
            before = environment_entry(environment, replace(call, arguments=call.arguments[:1]))
            with call.report.perhaps():
                op.store(call.report, environment, call.text(0), call.given(1) or Value())
            return derived(before, call.result())
        case "update" | "__ior__" | "__setitem__":
            for source in _sources(call):
                op.update(call.report, environment, source)
            return Value()
        case "keys":
            return many(Value(name="variable name"))
        case "items":
            return many(sequence([Value(name="variable name"), derived(environment)]))
    return merged(replace(call, arguments=[environment])) if name == "copy" else derived(environment)


def _sources(call: Application) -> list[Value]:
    return [*call.arguments, *([record(dict(call.keywords))] if call.keywords else [])]


def merged(call: Application) -> Value:
    """`dict(a, b=c)`, `{**a, **b}` and `a | b`."""
    sources = _sources(call)
    fields: dict[str, Value] = {}
    for source in sources:
        fields |= source.fields
        if not (source.fields or source.items == [] or source.kind == "environment"):
            fields = {key: derived(value, source) for key, value in fields.items()} | {REST: derived(source)}
    if any(source.kind == "environment" for source in sources):
        return Value(derived(*sources).text, "environment", fields=fields)
    return record(fields) if fields else sequence([])


def environment_entry(environment: Value, call: Application) -> Value:
    return environment.fields.get(call.text(0, "key")) or op.variable(call)


def _change(owner: Value, name: str, call: Application) -> Value:
    added, before = call.given(0) or Value(), owner.element()
    more = [added] if name in ("append", "add") else added.items if name in ("extend", "__iadd__") else None
    if owner.items is not None and more is not None:
        op.append(call.report, owner, more)
    elif name == "update" and owner.fields:
        for source in _sources(call):
            op.update(call.report, owner, source)
    elif owner.is_collection or marks.is_opaque(owner.text):
        call.report.forget(owner, *call.arguments, *call.keywords.values())
        owner.each = before if name in ("sort", "reverse", "remove", "pop") else None
    return Value(derived(owner, call.result()).text, shares=owner.shares)


def _lookup(owner: Value, name: str, call: Application) -> Value | None:
    if not owner.fields or REST in owner.fields:
        return None
    match name:
        case "get" if found := owner.fields.get(call.text(0)):
            return either([found, call.given(1) or Value()]) if found.optional else found
        case "items":
            return sequence([sequence([Value(key), value]) for key, value in owner.fields.items()])
        case "values":
            return many(either(list(owner.fields.values())))
    return None
