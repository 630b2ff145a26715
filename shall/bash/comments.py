"""A command as a model may see it: comments are the author's plea, not part of what runs."""

from contextlib import suppress

from shall.bash.dialects import BASH, ZSH
from shall.bash.limits import Refused
from shall.bash.parser import Parser

_LONG_HEREDOC = 400


def _having_read(text: str) -> Parser | None:
    for syntax in (BASH, ZSH):
        with suppress(Refused):
            (parser := syntax.parser(text)).checked_script()
            return parser
    return None


def comment_spans(text: str) -> list[tuple[int, int]]:
    parser = _having_read(text)
    return sorted(parser.comments) if parser else []


def without_comments(text: str, *, elide_heredocs: bool = False) -> str:
    """Text that does not parse comes back whole, since nothing in it is certainly a comment."""
    if not (parser := _having_read(text)):
        return text
    cuts = [(*_with_its_blanks(text, *span), "") for span in parser.comments]
    if elide_heredocs:
        for start, end, inert in parser.bodies:
            if inert and end - start > _LONG_HEREDOC:
                lines = text.count("\n", start, end)
                cuts.append((start, end, f"[{lines:,} lines, {end - start:,} characters left out]\n"))
    pieces: list[str] = []
    at = 0
    for start, end, replacement in sorted(cuts):
        pieces += text[at:start], replacement
        at = end
    return "".join(pieces) + text[at:]


def _with_its_blanks(text: str, start: int, end: int) -> tuple[int, int]:
    """Widens a comment to the blanks before it, and to its whole line if it stands alone."""
    while start and text[start - 1] in " \t" and text[start - 2 : start - 1] != "\\":
        start -= 1
    alone = start == 0 or (text[start - 1] == "\n" and text[start - 2 : start - 1] != "\\")
    return start, end + (alone and text.startswith("\n", end))
