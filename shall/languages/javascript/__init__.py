"""JavaScript, and as much TypeScript as looks like it."""

from shall.languages.javascript.statements import JavaScriptReader
from shall.languages.javascript.tokens import JavaScriptTokenizer
from shall.languages.report import Report


def read(text: str, report: Report) -> None:
    tokenizer = JavaScriptTokenizer(text)
    JavaScriptReader(report).program(tokenizer.tokens())


def comments(text: str) -> list[tuple[int, int]]:
    tokenizer = JavaScriptTokenizer(text)
    tokenizer.tokens()
    return tokenizer.comments
