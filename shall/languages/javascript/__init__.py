"""JavaScript, and as much TypeScript as looks like it."""

from shall.languages.javascript.statements import Reader
from shall.languages.javascript.tokens import Tokenizer
from shall.languages.report import Report


def read(text: str, report: Report) -> None:
    tokenizer = Tokenizer(text)
    Reader(report).program(tokenizer.tokens())


def comments(text: str) -> list[tuple[int, int]]:
    tokenizer = Tokenizer(text)
    tokenizer.tokens()
    return tokenizer.comments
