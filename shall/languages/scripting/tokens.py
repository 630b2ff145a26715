"""Tokens of Ruby, Perl and PHP. Where the meaning of a character is in doubt, reading stops."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from shall.effects import marks
from shall.languages.report import Unreadable, environment_variable
from shall.languages.scripting.dialects import Dialect

CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_ESCAPE_OR_CHARACTER = re.compile(r"\\.|.", re.DOTALL)
_END_OF_CODE = re.compile(r"(?<![^\n])__END__\r?(\n|\Z)")
_FLAGS = re.compile("[a-z]*")


class ScriptToken(NamedTuple):
    # string, words (a list), command, word, variable, mark, value or sign.
    # `code` is a string that is run as code.
    kind: str
    text: str


class ScriptTokenizer:
    def __init__(self, dialect: Dialect, text: str) -> None:
        self.dialect = dialect
        self.text = text
        self.at = 0
        self.comments: list[tuple[int, int]] = []
        self._functions = {
            name.rpartition(".")[2] for name in dialect.functions if name.startswith("FileUtils")
        }

    def tokens(self) -> Iterator[ScriptToken]:
        last = ScriptToken("sign", ";")
        # Whether a slash on this line was taken to divide where it might start a regex.
        guessed = False
        while self.at < len(self.text):
            if _END_OF_CODE.match(self.text, self.at) and not re.search(r"\bDATA\b", self.text[: self.at]):
                self.comments.append((self.at, len(self.text)))
                return
            after_value = last.kind not in ("sign", "word") or last.text in (")", "]", "}")
            if last.kind == "word" and last.text not in self.dialect.before_a_regex:
                after_value = True
            # After a function that takes a list, `%w[` is no remainder.
            if last.kind == "word" and last.text in self._functions and self.text.startswith("%w", self.at):
                after_value = False
            is_member = last.kind == "sign" and last.text in ("->", "::")
            opener = self.dialect.quote.match(self.text, self.at)
            if opener and not is_member and not (after_value and opener[0][0] in "/%"):
                found_tokens = list(self._quoted(opener))
            elif not (found := self.dialect.token.match(self.text, self.at)) or found.lastgroup == "unsure":
                raise Unreadable(f"{self.dialect.name} that the rules cannot read")
            elif found.lastgroup == "comment":
                if guessed and "/" in found[0]:
                    raise Unreadable(f"{self.dialect.name} that the rules cannot read")
                self.comments.append(found.span())
                self.at, found_tokens = found.end(), []
            else:
                self.at = found.end()
                doubtful = found[0] == "/" and (last.kind == "word" or last.text in (")", "}"))
                guessed = self.dialect.name != "PHP" and "\n" not in found[0] and (guessed or doubtful)
                found_tokens = (
                    [ScriptToken(found.lastgroup, found[found.lastgroup])] if found.lastgroup else []
                )
                # `puts /x/` and `count /2` differ only in what the word before them is.
                if (
                    found[0] in "/%"
                    and last.kind == "word"
                    and re.match(r"\s.\S", self.text[self.at - 2 : self.at + 1])
                ):
                    raise Unreadable(f"{self.dialect.name} that the rules cannot read")
            yield from found_tokens
            last = found_tokens[-1] if found_tokens else last

    def _quoted(self, opener: re.Match[str]) -> Iterator[ScriptToken]:
        operator, delimiter = opener[0][:-1], opener[0][-1]
        self.at = opener.end()
        parts = [self._up_to(delimiter)]
        if operator in ("s", "tr", "y"):
            if delimiter in CLOSERS:
                delimiter, self.at = self.text[self.at : self.at + 1], self.at + 1
            parts.append(self._up_to(delimiter))
        is_regex = operator in ("s", "tr", "y", "m", "qr", "%r") or opener[0] == "/"
        flags = found[0] if is_regex and (found := _FLAGS.match(self.text, self.at)) else ""
        self.at += len(flags)
        if operator == "s" and "e" in flags:
            yield ScriptToken("code", parts.pop() if flags.count("e") == 1 else marks.UNKNOWN)
        raw = opener[0] == "'" or operator in ("q", "qw", "%q", "%w", "tr", "y")
        if not raw:
            for part in parts:
                yield from (
                    ScriptToken("code", code[code.lastindex or 0])
                    for code in self.dialect.embedded.finditer(part)
                )
            parts[0] = self.dialect.interpolated.sub(_interpolation, parts[0])
        kind = (
            "command" if operator in ("qx", "%x") or opener[0] == "`" else "value" if is_regex else "string"
        )
        kind = "words" if operator in ("qw", "%w", "%W") else kind

        def unescaped(escape: re.Match[str]) -> str:
            if escape[1] in ("\\", delimiter, CLOSERS.get(delimiter)):
                return escape[1]
            # The backslash stays in these, and a shell that is given the text will read it.
            if raw or (self.dialect.name == "PHP" and not escape[1].isalnum() and escape[1] != "$"):
                return escape[0]
            return {"n": "\n", "t": "\t"}.get(escape[1], marks.UNKNOWN if escape[1].isalnum() else escape[1])

        yield ScriptToken(kind, re.sub(r"\\(.)", unescaped, parts[0]))

    def _up_to(self, opener: str) -> str:
        closer, start, depth = CLOSERS.get(opener, opener), self.at, 0
        for found in _ESCAPE_OR_CHARACTER.finditer(self.text, start):
            if found[0] == closer and not depth:
                self.at = found.end()
                return self.text[start : found.start()]
            depth += (found[0] == opener) - (found[0] == closer)
        raise Unreadable(f"{self.dialect.name} with an unclosed quote")


def _interpolation(found: re.Match[str]) -> str:
    if variable := re.fullmatch(
        r"""(?:#\{|\$|\{\$_)ENV(?:\.fetch)?(?:\{|[\[({]['"])(\w+)['"]?[\])}]\}?""", found[0]
    ):
        return environment_variable(variable[1])
    if "ENV" in found[0] or "_SERVER" in found[0]:
        names = re.findall(r"""['"](\w+)['"]""", found[0])
        return marks.derived(*map(environment_variable, names or [marks.UNKNOWN]))
    return "~" if found[0] == "#{Dir.home}" else marks.UNKNOWN
