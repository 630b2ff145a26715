"""JavaScript as tokens, nested by their brackets."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from shall.effects import marks
from shall.languages.report import Unreadable

_TOKEN = re.compile(
    r"(?P<blank>[\s\ufeff]+)|(?P<comment>(?://|\A#!)[^\n\r\u2028\u2029]*|/\*.*?\*/)"
    r"""|(?P<string>"(?>(?:[^"\\\n]+|\\.)*)"|'(?>(?:[^'\\\n]+|\\.)*)')"""
    rf"|(?P<number>[0-9{marks.TOKEN}][\w.]*)|(?P<name>[\w$#]+)|(?P<mark>[\ufdd0-\ufdef])"
    r"|(?P<sign>=>|\.\.\.|\?\.(?![0-9])|\+\+|--(?!>)|[=!]==?|[<>]=|(?:\*\*|&&|\|\||\?\?|<<|>>>?|[-+*%&|^]|/(?!\*))=?"
    r"|<(?!!--)|[>=!~?:;,.@`(){}\[\]])",
    re.DOTALL,
)
_REGEX = re.compile(r"(?P<regex>/(?>(?:[^/\\\[\n]+|\\.|\[(?>(?:[^\]\\\n]+|\\.)*)\])+)/[a-z]*)")
_TEMPLATE_TEXT = re.compile(r"((?>(?:[^`\\$]+|\\.|\$(?!\{))*))(`|\$\{)", re.DOTALL)
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|(u|[0-9]|.))", re.DOTALL)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": "", **dict.fromkeys("u0123456789bfv", marks.UNKNOWN)}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_BEFORE_A_VALUE = frozenset(
    "return typeof case in of delete void throw new else do yield await instanceof".split()
)
_MAX_DEPTH = 60
_NOT_JAVASCRIPT = "JavaScript that the rules cannot read"


class JavaScriptToken(NamedTuple):
    """A bracket, or a template's backtick, stands for the whole group, whose tokens are `inside`."""

    kind: str
    text: str
    inside: Sequence["JavaScriptToken"] = ()
    starts_line: bool = False

    @property
    def code(self) -> str:
        """The text, unless it is data that merely looks like code."""
        return "" if self.kind == "string" else self.text


END = JavaScriptToken("end", "")


class Stream:
    def __init__(self, tokens: Sequence[JavaScriptToken]) -> None:
        self.tokens = tokens
        self.at = 0

    def peek(self, ahead: int = 0) -> JavaScriptToken:
        return self.tokens[self.at + ahead] if self.at + ahead < len(self.tokens) else END

    def next(self) -> JavaScriptToken:
        token = self.peek()
        self.at += 1
        return token

    def take(self, *codes: str) -> bool:
        token = self.tokens[self.at] if self.at < len(self.tokens) else END
        found = token.text in codes and token.kind != "string"
        self.at += found
        return found


def split(tokens: Sequence[JavaScriptToken]) -> list[list[JavaScriptToken]]:
    """At the commas."""
    parts: list[list[JavaScriptToken]] = [[]]
    for token in tokens:
        if token.code == ",":
            parts.append([])
        else:
            parts[-1].append(token)
    return parts if parts[-1] else parts[:-1]


class JavaScriptTokenizer:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self.comments: list[tuple[int, int]] = []

    def tokens(self, closer: str = "", depth: int = 0) -> list[JavaScriptToken]:
        if depth > _MAX_DEPTH:
            raise Unreadable("code that is nested too deeply")
        tokens: list[JavaScriptToken] = []
        starts_line = False
        while self.at < len(self.text):
            slash = self.text[self.at] == "/" and not self.text.startswith(("//", "/*"), self.at)
            found = (_REGEX if slash and not _divides(tokens) else _TOKEN).match(self.text, self.at)
            if not found or not found.lastgroup:
                raise Unreadable(_NOT_JAVASCRIPT)
            kind, text, self.at = found.lastgroup, found[0], found.end()
            if kind in ("blank", "comment"):
                starts_line |= "\n" in text
                self.comments += [found.span()] if kind == "comment" else []
                continue
            if text == closer:
                return tokens
            if text in _CLOSERS.values():
                break
            inside = (
                self._template(depth)
                if text == "`"
                else self.tokens(_CLOSERS[text], depth + 1)
                if text in _CLOSERS
                else ()
            )
            tokens.append(
                JavaScriptToken(
                    kind, _unescaped(text[1:-1]) if kind == "string" else text, inside, starts_line
                )
            )
            starts_line = False
        else:
            if not closer:
                return tokens
        raise Unreadable(_NOT_JAVASCRIPT)

    def _template(self, depth: int) -> list[JavaScriptToken]:
        pieces = []
        while found := _TEMPLATE_TEXT.match(self.text, self.at):
            self.at = found.end()
            pieces.append(JavaScriptToken("string", _unescaped(found[1])))
            if found[2] == "`":
                return pieces
            pieces.append(JavaScriptToken("sign", "(", self.tokens("}", depth + 1)))
        raise Unreadable(_NOT_JAVASCRIPT)


def ends_a_value(token: JavaScriptToken) -> bool:
    if token.kind == "sign":
        return token.text in ("(", "[", "{", "`", "++", "--")
    return token.code not in _BEFORE_A_VALUE


def _divides(tokens: Sequence[JavaScriptToken]) -> bool:
    """Whether a slash after these tokens divides, rather than starts a regular expression."""
    before, last = [END, END, *tokens[-2:]][-2:]
    if last is END or last.code == "{" or (last.code == "(" and before.code in ("if", "while", "for")):
        return False
    return ends_a_value(last) or before.code == "."


def _unescaped(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        return _ESCAPES.get(escape[3], escape[3]) if escape[3] else chr(int(escape[1] or escape[2], 16))

    return _ESCAPE.sub(character, text)
