"""PowerShell as words and signs, nested by their brackets. What is left open ends with the text."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from shall.effects import marks
from shall.languages.report import Unreadable

# PowerShell takes typographic quotes and dashes for plain ones.
_PLAIN = str.maketrans("\u2018\u2019\u201a\u201b\u201c\u201d\u201e\u2013\u2014\u2015", "''''\"\"\"---")
_NAME = r"\$(?:\{(?P<braced>[^}]*)\}|(?P<name>(?:[A-Za-z]+:(?!:))?\w+))"
_BETWEEN = re.compile(
    r"(?P<blank>[^\S\r\n]+|`\r?\n)|(?P<comment>#[^\r\n]*|<#.*?(?:#>|\Z))"
    r"|(?P<sign>&&|\|\||[1-6*]?>>?(?:&[12])?|[;|&,\r\n])",
    re.DOTALL,
)
_PIECE = re.compile(
    r"""@'[^\S\n]*\n(?P<raw>.*?)\r?\n'@|@"[^\S\n]*\n(?P<here>.*?)\r?\n"@|'(?P<single>(?>(?:[^']+|'')*))(?:'|\Z)"""
    rf"""|(?P<opener>"|[$@]?\(|@?\{{)|{_NAME}|`(?P<escaped>[^\r\n])"""
    r"""|(?P<bare>[^\s;|&,(){}'"`$@>=]+|[$@=]|(?<=[^\s;|&,(){}'"0-9*])>(?=\w))""",
    re.DOTALL,
)
_IN_STRING = re.compile(
    rf'(?P<opener>\$\()|{_NAME}|`(?P<escaped>.?)|(?P<text>""|[^"`$]+|\$)|(?P<end>")', re.DOTALL
)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", **dict.fromkeys("0abefuv", marks.UNKNOWN)}
_MAX_DEPTH = 40


class PowerShellPiece(NamedTuple):
    # bare, text, variable, or the bracket that `inside` stands in: `(` or `{`.
    kind: str
    text: str = ""
    inside: Sequence["PowerShellToken"] = ()


# A sign, or the pieces of a word.
PowerShellToken = str | list[PowerShellPiece]


class PowerShellTokenizer:
    def __init__(self, text: str) -> None:
        self.text = text.translate(_PLAIN)
        self.at = 0
        self.comments: list[tuple[int, int]] = []

    def tokens(self, depth: int = 0) -> list[PowerShellToken]:
        if depth > _MAX_DEPTH:
            raise Unreadable("code that is nested too deeply")
        tokens: list[PowerShellToken] = []
        while self.at < len(self.text):
            if found := _BETWEEN.match(self.text, self.at):
                self.at = found.end()
                tokens += [found[0].replace("\r", "\n")] if found["sign"] else []
                self.comments += [found.span()] if found["comment"] else []
            elif word := self._word(depth):
                tokens.append(word)
            else:
                self.at += 1
                if depth and self.text[self.at - 1] in ")}":
                    break
        return tokens

    def _word(self, depth: int) -> list[PowerShellPiece]:
        pieces: list[PowerShellPiece] = []
        while found := _PIECE.match(self.text, self.at):
            kind = found.lastgroup or ""
            is_method = (
                pieces and pieces[-1].kind == "bare" and re.search(r"(\.|::)\w+$|[\]:=]$", pieces[-1].text)
            )
            # `if(…){…}` and `iex(…)` are several words, but `$file.Delete(…)` is one.
            if pieces and (found[0] == "{" or (found[0] == "(" and not is_method)):
                break
            self.at = found.end()
            if found[0] == '"':
                pieces += self._string(depth)
            elif kind == "opener":
                pieces.append(PowerShellPiece(found[0][-1], found[0], self.tokens(depth + 1)))
                if found[0] == "{":
                    break
            elif kind == "here":
                pieces += PowerShellTokenizer(found[kind])._string(depth + 1, whole=True)
            elif kind in ("braced", "name"):
                pieces.append(PowerShellPiece("variable", found[kind].lower()))
            elif kind in ("bare", "escaped"):
                joined = (
                    pieces.pop().text
                    if pieces and pieces[-1].kind == "bare" and pieces[-1].text != "=" != found[0]
                    else ""
                )
                pieces.append(PowerShellPiece("bare", joined + found[kind]))
            else:
                pieces.append(
                    PowerShellPiece(
                        "text", found[kind].replace("''", "'") if kind == "single" else found[kind]
                    )
                )
        return pieces

    def _string(self, depth: int, *, whole: bool = False) -> list[PowerShellPiece]:
        pieces = [PowerShellPiece("text")]
        while found := _IN_STRING.match(self.text, self.at):
            self.at, kind = found.end(), found.lastgroup or ""
            if kind == "end" and not whole:
                break
            if kind == "opener":
                pieces.append(PowerShellPiece("(", found[0], self.tokens(depth + 1)))
            elif kind in ("braced", "name"):
                pieces.append(PowerShellPiece("variable", found[kind].lower()))
            else:
                text = _ESCAPES.get(found[kind], found[kind]) if kind == "escaped" else found[0]
                pieces.append(PowerShellPiece("text", text.replace('""', '"')))
        return pieces
