"""A fault in a settings file, as a message with its line and a way to mend it."""

import bisect
import difflib
import re
import tomllib
from collections.abc import Collection, Sequence
from typing import Any

from pydantic import ValidationError

from shall.config.section import UnknownKey
from shall.core.errors import ShallError

Where = Sequence[str | int]

# A line inside a longer text or table is taken for the line that ends that.
_MAX_LINES_AHEAD = 30
_SYNONYMS = {
    **dict.fromkeys(("block", "forbid", "forbidden", "never", "refuse", "reject"), "deny"),
    **dict.fromkeys(("prompt", "confirm", "warn"), "ask"),
    **dict.fromkeys(("always", "approve", "permit"), "allow"),
    "deny": "block",
}
_SYNTAX_ADVICE = {
    "Invalid value": 'Put text in quotes, as in key = "text"; true and false are in lower case.',
    "Expected '='": 'Write key = "value", and quote a key that has spaces.',
    "Cannot overwrite": "That key is set twice: remove one.",
    "Cannot declare": "That table is there twice: merge the two. Each rule starts with [[rules]].",
    "Cannot mutate": "That list is already written in one line above: add the entry there.",
    "Unescaped": "Put text with a backslash in 'single quotes'.",
    'Expected "\'"': "Close the quotes on that line.",
    "Found invalid character '\\r'": "Save it with LF or CRLF line ends.",
    "Found invalid character": "Close the quotes on that line.",
    "Unterminated": "Close the quotes on that line.",
    "Illegal character": "Close the quotes on that line.",
    "Unclosed": "Put a comma between the entries, and close the bracket.",
    "Expected newline": "Put the whole value in one pair of quotes.",
}


def fault_at(source: object, content: bytes, where: Where, problem: str) -> ShallError:
    """`content` is what `source` holds, or empty if it is no file."""
    line = line_of(content, where)
    place = f"{source}, line {line}" if line else str(source)
    return ShallError(": ".join(filter(None, (place, ".".join(map(str, where)), problem))))


def syntax_fault(source: object, error: tomllib.TOMLDecodeError, text: str) -> ShallError:
    problem, _, place = str(error).rpartition(" (at ")
    line = found[1] if (found := re.match(r"line (\d+)", place)) else text.rstrip().count("\n") + 1
    if problem.startswith('Expected "\'"'):
        # It looked for the closing quote to the end of the file.
        odd = (
            number for number, each in enumerate(text.split("\n"), 1) if each.partition("#")[0].count("'") % 2
        )
        line = next(odd, line)
    advice = next((advice for start, advice in _SYNTAX_ADVICE.items() if problem.startswith(start)), "")
    return ShallError(f"{source}, line {line}: not valid TOML: {problem}. {advice}".rstrip())


def value_fault(
    source: object, content: bytes, error: ValidationError, top_keys: Collection[str]
) -> ShallError:
    first = error.errors()[0]
    where, given, context = first["loc"], first["input"], first.get("ctx", {})
    problem = first["msg"].removeprefix("Value error, ")
    if isinstance(cause := context.get("error"), UnknownKey):
        if where and cause.key in top_keys:
            problem = f"{cause.key!r} does not belong in this table; move it above the first [table]"
        line = line_of(content, (*where, cause.key))
        return fault_at(f"{source}, line {line}" if line else source, b"", where, problem)
    match first["type"], given:
        case "literal_error", str():
            choices = re.findall(r"'([^']+)'", context["expected"])
            close = difflib.get_close_matches(_SYNONYMS.get(given, given), choices, n=1)
            problem += f"; did you mean {close[0]!r}?" if close else ""
        case "missing", _:
            problem = f"it is missing; add a line `{where[-1]} = ...`"
        case "tuple_type", dict():
            problem = f"there may be several, so start each with [[{where[-1]}]], in double brackets"
        case "tuple_type", _:
            problem = f"it takes a list; put the value in brackets, as in {where[-1]} = [...]"
        case "model_type", _:
            problem = "it takes a table of keys and values, as in { key = ... }"
        case "string_type", _:
            problem = "it takes one text, in quotes"
    return fault_at(source, content, where, problem)


def line_of(content: bytes, where: Where) -> int | None:
    """Where a value stands or, if it is not there, the table that lacks it.

    No TOML library keeps positions, so this looks for the shortest start of the file that has the value.
    """
    lines = content.decode("utf-8-sig", errors="replace").split("\n")

    def depth_after(count: int) -> int:
        for end in range(count, min(count + _MAX_LINES_AHEAD, len(lines)) + 1):
            for closer in ("", "]"):
                try:
                    return _depth(tomllib.loads("\n".join([*lines[:end], closer])), where)
                except tomllib.TOMLDecodeError:
                    continue
        return 0

    whole = depth_after(len(lines))
    return bisect.bisect_left(range(len(lines)), whole, key=depth_after) if whole else None


def _depth(value: Any, where: Where) -> int:
    """How many of the steps lead somewhere."""
    for depth, step in enumerate(where):
        # Without quotes, a kind such as git.push is a table inside the table.
        quoted = not isinstance(step, str) or (isinstance(value, dict) and step in value)
        for name in [step] if quoted else str(step).split("."):
            if not isinstance(value, dict if isinstance(name, str) else list):
                return depth
            try:
                value = value[name]  # type: ignore[index]
            except LookupError:
                return depth
    return len(where)
