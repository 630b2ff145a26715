"""Python, read with `ast`."""

import io
import re
import tokenize
from itertools import accumulate

from shall.effects import marks
from shall.languages.python.expressions import MARKS_AS_LETTERS
from shall.languages.python.parsing import parse
from shall.languages.python.statements import Interpreter
from shall.languages.report import Report, Unreadable

_ENCODING = re.compile(
    r"(?:[^\n]*\n)?[ \t\f]*#[^\n]*?coding[:=][ \t]*+(?!utf-?8|ascii|latin|iso-8859)", re.IGNORECASE
)


def read(text: str, report: Report) -> None:
    if _ENCODING.match(text):
        report.unknown("Python in an unusual encoding")
    try:
        module = parse(text)
    except Unreadable:
        if marks.is_known(text):
            raise
        # The shell puts something outside a string. What stands around it can still be read.
        module = parse(text.translate(MARKS_AS_LETTERS))
    Interpreter(report).module(module, text)


def comments(text: str) -> list[tuple[int, int]]:
    parse(text)
    if "\r" in text.replace("\r\n", "") or _ENCODING.match(text):
        return []
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    try:
        tokens = list(tokenize.generate_tokens(io.StringIO(text).readline))
    except (tokenize.TokenError, SyntaxError):
        return []
    return [
        (starts[token.start[0] - 1] + token.start[1], starts[token.end[0] - 1] + token.end[1])
        for token in tokens
        if token.type == tokenize.COMMENT
    ]
