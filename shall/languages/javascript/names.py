"""Finds the JavaScript names that are given a value more than once, so that no one value can be relied on."""

from collections import Counter
from collections.abc import Iterator, Sequence

from shall.languages.javascript.expressions import ASSIGNS
from shall.languages.javascript.tokens import JavaScriptToken, ends_a_value

DECLARES = ("const", "let", "var")


def unstable_names(tokens: Sequence[JavaScriptToken]) -> set[str]:
    bindings = Counter(_bindings(tokens))
    return {name for (name, again), count in bindings.items() if again and count + bindings[name, False] > 1}


def _bindings(tokens: Sequence[JavaScriptToken], role: bool | None = None) -> Iterator[tuple[str, bool]]:
    """Each name that is given a value, and whether again rather than by its one declaration.

    In a pattern or a list of parameters, `role` is the answer for every name.
    """
    for at, token in enumerate(tokens):
        before = tokens[at - 1].code if at else ""
        after = tokens[at + 1].code if at + 1 < len(tokens) else ""
        own: bool | None
        if before in DECLARES:
            own = before == "var"
        elif token.code == "(" or after == "=>":
            own = (
                False
                if after == "=>" or (after == "{" and before not in ("if", "while", "for", "switch"))
                else None
            )
        elif token.inside and at and ends_a_value(tokens[at - 1]) and not token.starts_line and before != "(":
            own = None
        else:
            changes = (
                after in ASSIGNS
                or (after in ("of", "in") and not at)
                or not {"++", "--"}.isdisjoint((before, after))
            )
            assigned = changes and before != "." and (token.kind == "name" or after == "=")
            own = role if role is not None else assigned or None
        if token.inside:
            yield from _bindings(token.inside, own)
        elif token.kind == "name" and own is not None:
            yield token.text, own
