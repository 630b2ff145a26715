"""Python's methods of strings, and its three ways to format them."""

import re
from itertools import count

from shall.effects import marks
from shall.languages.operations import Application
from shall.languages.values import Value, derived, joined_text, sequence, string

_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{(\w{0,50})([^{}]{0,50})\}")
_PERCENT = re.compile(r"%%|%(\([^()]{0,50}\))?([-+ #0-9.*hlL]{0,20}[a-zA-Z])")
_PLAIN_ENCODING = re.compile(r"utf[-_]?8(-sig)?|ascii|latin[-_]?1", re.IGNORECASE)


def is_number(value: Value) -> bool:
    return value.kind == "constant" or value.text == marks.TOKEN


def text_method(owner: Value, name: str, call: Application) -> Value | None:
    text = owner.text
    match name:
        case "encode" | "decode" if _PLAIN_ENCODING.fullmatch(call.text(0, "encoding", "ascii")):
            return Value(text, origin=owner.origin, intact=owner.intact)
        case "read" if not call.arguments:
            return Value(text, origin=owner.origin)
        case "strip" | "rstrip" | "lstrip" if not call.arguments:
            return Value(getattr(text, name)(), intact=owner.intact)
        case "startswith" | "endswith" | "count" | "find" | "index" if owner.kind != "library":
            return Value()
        case "split" if not call.arguments and not call.keywords and not marks.is_opaque(text):
            return sequence([Value(word) for word in text.split()])
        case "replace" if (
            len(call.arguments) == 2
            and not call.keywords
            and marks.is_known(call.text(0))
            and len(call.text(1)) < 200
        ):
            call.report.contents.renames |= "*" in text
            return string(text.replace(call.text(0), call.text(1)))
        case "join" if call.arguments and (items := call.arguments[0].items) is not None:
            return joined_text(text, items)
        case "format":
            return _format(text, call)
    return None


def formatted(value: Value, specification: str) -> str:
    """A precision cuts text short, a width pads it with any character, and `c` makes a number one."""
    if specification in ("", "s", "!s", ":") or (specification in ("d", ":d") and is_number(value)):
        return value.text
    if specification in ("r", "!r") and not re.search(r"['\\\n]", value.text):
        return (
            value.text
            if is_number(value)
            else f"{'' if value.kind != 'path' else marks.UNKNOWN}'{value.text}'"
        )
    digits = is_number(value) and re.fullmatch(r":?0?[0-9]*(\.[0-9]+)?[dixXobf]?", specification)
    return marks.TOKEN if digits else marks.derived(value.text)


def _format(template: str, call: Application) -> Value:
    positions = count()

    def filled(found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0][0]
        key = found[1] or str(next(positions))
        value = call.given(int(key) if key.isdecimal() else None, key) or Value()
        call.report.spend(len(value.text) // 100)
        return formatted(value, found[2])

    # A placeholder within another, or in text that is not known, takes arguments that are not followed.
    if re.search(r"\{[^{}]*:[^{}]*\{", template.replace("{{", "")) or marks.is_opaque(template):
        return derived(Value(template), call.result())
    return string(_PLACEHOLDER.sub(filled, template))


def percent_format(template: Value, values: Value) -> Value:
    pieces: list[str] = []
    at = 0
    remaining = iter(values.items if values.items is not None else [values])
    for found in _PERCENT.finditer(template.text):
        if found[0] == "%%":
            filled = "%"
        elif "*" in found[2]:
            return derived(template, values)
        else:
            value = values.fields.get(found[1][1:-1]) if found[1] else next(remaining, None)
            filled = formatted(value or derived(values), found[2])
        pieces += template.text[at : found.start()], filled
        at = found.end()
    return string(*pieces, template.text[at:]) if pieces else derived(template, values)
