"""The arguments of a call, from the values and operators between its brackets."""

from collections.abc import Sequence

from shall.effects import marks
from shall.languages.scripting.dialects import Dialect
from shall.languages.values import REST, Value, derived, record, sequence, string

# A value, or the text of an operator.
Piece = Value | str


def arguments_of(pieces: Sequence[Piece], dialect: Dialect) -> tuple[list[Value], dict[str, Value]]:
    parts: list[list[Piece]] = [[]]
    for piece in pieces:
        # In Perl, `=>` is a comma.
        if piece == "," or (piece == "=>" and dialect.name == "Perl"):
            parts.append([])
        else:
            parts[-1].append(piece)
    arguments: list[Value] = []
    keywords: dict[str, Value] = {}
    for part in filter(None, parts):
        if "=>" in part:
            at = part.index("=>")
            key = _value(part[:at], dialect).text
            keywords[key if marks.is_known(key) else REST] = _value(part[at + 1 :], dialect)
        else:
            value = _value(part, dialect)
            arguments += value.items if value.items is not None and dialect.name == "Perl" else [value]
    return arguments, keywords


def group_of(opener: str, pieces: Sequence[Piece], dialect: Dialect) -> Value:
    """What stands in brackets: one value, a list or a table."""
    values, keywords = arguments_of(pieces, dialect)
    if keywords and not values:
        return record(keywords)
    everything = [*values, *keywords.values()]
    if opener == "(" and len(everything) == 1:
        return values[0]
    return derived(*everything) if opener == "{" or keywords else sequence(values)


def _value(part: Sequence[Piece], dialect: Dialect) -> Value:
    """Strings that are joined are known. Any other operator may pick, repeat or cut them."""
    values = [piece for piece in part if isinstance(piece, Value)]
    if len(part) == 1 and values:
        return values[0]
    if list(part[::2]) == values and len(part) % 2 and set(part[1::2]) == {dialect.joins}:
        return string(*[value.text for value in values])
    if dialect.name == "PHP" and "|" in part and any(value.text == "FILE_APPEND" for value in values):
        return Value("FILE_APPEND")
    return derived(*values)
