"""The methods of JavaScript values whose type is not known."""

import re
from dataclasses import replace

from shall.effects import Connect, marks
from shall.languages import files, libraries
from shall.languages import operations as op
from shall.languages.operations import Application
from shall.languages.values import Value, derived, joined_text, many, sequence, start_of

_COLLECTIONS = ("Map", "Set", "WeakMap", "Headers", "URLSearchParams", "searchParams")
CHANGES = frozenset("push unshift splice shift pop set add append fill copyWithin sort reverse".split())


def call_method(owner: Value, name: str, call: Application) -> Value:
    if name == "truncate":
        files.cuts_short(call.report, owner)
    elif name != "close":
        files.use(call.report, [owner, *(argument for argument in call.arguments if not argument.call)])
    if name in ("close", "end"):
        files.close(owner)
    if owner.kind == "scratch" and libraries.stays_in_memory(owner, call):
        return owner
    if owner.kind == "environment":
        return _environment(owner, name, call)
    if owner.kind == "request" and "url" in owner.fields:
        _request(owner.fields["url"], name, call)
    if owner.kind == "path" and name in ("delete", "unlink", "write", "writer"):
        (files.writes if name.startswith("write") else files.deletes)(call.on(owner))
        return Value()
    if name in CHANGES:
        return _change(owner, name, call)
    return (
        _computes(owner, name, call)
        or libraries.method_call(f"{owner.name}.{name}", call)
        or Value(
            derived(owner, call.result()).text,
            shares=owner.shares,
            files=owner.files if name == "pipe" else (),
        )
    )


def _computes(owner: Value, name: str, call: Application) -> Value | None:
    match name:
        case "toString" | "text" | "valueOf" if owner.kind != "path" or not owner.files:
            plain = call.text(0, default="utf8") in ("utf8", "utf-8")
            return Value(owner.text, origin=owner.origin, intact=owner.intact) if plain else derived(owner)
        case "trim":
            return Value(owner.text.strip(), intact=owner.intact)
        case "slice" | "substring" | "substr" if owner.items is None and not owner.each:
            # `substr` takes a length, so only from the start is it the first few characters.
            short = re.fullmatch("[0-9]{1,4}", call.text(1)) and call.text(0) == "0"
            return start_of(owner, int(call.text(1)) if short else -1)
        case "slice" if (
            owner.items is not None and len(call.arguments) == 1 and re.fullmatch("[0-9]", call.text(0))
        ):
            return sequence(owner.items[int(call.text(0)) :])
        case "filter" | "slice":
            return many(owner.element())
        case "join" if owner.items is not None:
            return joined_text(call.text(0, default=","), owner.items)
        case "startsWith" | "endsWith" | "includes" | "test" | "indexOf" | "has" | "digest":
            return Value()
        case "delete" | "destroy" | "kill" if owner.kind in ("file", "request") or owner.name in _COLLECTIONS:
            return derived(owner)
    return None


def _environment(owner: Value, name: str, call: Application) -> Value:
    if name == "set":
        op.store(call.report, owner, call.text(0), call.given(1) or Value())
    return (
        op.variable(call)
        if name == "get"
        else Value()
        if name in ("set", "hasOwnProperty")
        else derived(owner)
    )


def _request(url: Value, name: str, call: Application) -> None:
    if name in ("write", "end") and call.arguments:
        op.requests(replace(call, arguments=[url, call.arguments[0]]), "POST")
    elif name in ("setHeader", "appendHeader", "setHeaders"):
        call.report.add(Connect(url.text, credentials=marks.taints(call.result().text)))


def _change(owner: Value, name: str, call: Application) -> Value:
    each = owner.element()
    if name == "push":
        op.append(call.report, owner, call.arguments)
    elif owner.is_collection or marks.is_opaque(owner.text):
        call.report.forget(owner, *call.arguments)
        owner.each = each if name in ("sort", "reverse", "shift", "pop") else None
    return (
        owner
        if name in ("sort", "reverse")
        else Value(derived(owner, call.result()).text, shares=owner.shares)
    )
