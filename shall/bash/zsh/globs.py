"""Parentheses in a zsh glob, as the braces and plain wildcards that match at least the same files."""

import re

from shall.bash.limits import Refused
from shall.bash.tree import Part, Text
from shall.effects import marks

# These only choose among the matches, or sort them.
_SELECTING = re.compile(
    r"(?>(?:[/.@=p*FrwxAIERWXsStUGNDn^,-]|%[bc]?|[amc][Mwhmsd]?[-+]?\d+|L[kKmMgGtTpP]?[-+]?\d+|[dlugY][-+]?\d+"
    r"|f[-+=]?[0-7?]+|[oO][nLlamcdN]|\[-?\d+(?:,-?\d+)?\])*)"
)
_RUNS_CODE = re.compile(r"[oO]?(?:e\W|\+)")
_END_OF_A_NAME = re.compile(r"[a-z][\w.-]*")
_OPEN, _COMMA, _CLOSE = (Text(char, False) for char in "{,}")


def alternatives(choices: list[list[Part]]) -> list[Part]:
    """`(a|b)`."""
    if len(choices) == 1:
        return choices[0]
    parts: list[Part] = []
    for choice in choices:
        parts += _COMMA, *(_with_plain_commas(part) for part in choice)
    return [_OPEN, *parts[1:], _CLOSE]


def _with_plain_commas(part: Part) -> Part:
    return Text(part.text, True) if isinstance(part, Text) else part


def qualified(glob: list[Part], qualifiers: str) -> list[Part]:
    """`*.log(N)`. Some clients switch qualifiers off, and then `.gi(t)` names `.git`, so both must match."""
    qualifiers = qualifiers.removeprefix("#q")
    selecting = _SELECTING.match(qualifiers)
    rest = qualifiers[selecting.end() if selecting else 0 :]
    if _RUNS_CODE.match(rest):
        raise Refused("a glob qualifier that runs code")
    if _END_OF_A_NAME.fullmatch(qualifiers):
        return [*glob, Text("*", False)]
    if re.fullmatch("(:[trelu])+", rest):
        # Modifiers make other names of the matches.
        return [Text(marks.UNKNOWN, True), *glob]
    if rest:
        raise Refused(f"the glob qualifier `{rest[:20]}`")
    return _with_hidden_names(glob) if "D" in qualifiers else glob


def _with_hidden_names(glob: list[Part]) -> list[Part]:
    parts: list[Part] = []
    for position, part in enumerate(glob):
        if isinstance(part, Text) and not part.quoted:
            before = glob[position - 1] if position else Text("/", False)
            starts_a_name = not isinstance(before, Text) or before.text.endswith("/")
            where = r"(?:^|(?<=/))" if starts_a_name else "(?<=/)"
            part = Text(re.sub(where + r"(\*(?!\*)|\?)", r"{\1,.*}", part.text), False)
        parts.append(part)
    return parts
