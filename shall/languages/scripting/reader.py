"""Finds the calls among the tokens. A bare word that is not listed is not vouched for."""

import re
from collections.abc import Sequence

from shall.effects import Deed, marks
from shall.languages import libraries
from shall.languages.operations import Application
from shall.languages.report import Report, Unreadable, environment_variable
from shall.languages.scripting.dialects import Dialect
from shall.languages.scripting.tokens import CLOSERS, ScriptToken, ScriptTokenizer
from shall.languages.values import Value, derived, sequence, string

_ENDS_CALL = frozenset("; \n if unless or and while for foreach do end || &&".split(" "))


def read(dialect: Dialect, text: str, report: Report) -> None:
    tokens: list[ScriptToken] = []
    try:
        tokens.extend(ScriptTokenizer(dialect, text).tokens())
    except Unreadable as error:
        report.unknown(str(error))
    _Reader(dialect, tokens, report).read()


class _Reader:
    def __init__(self, dialect: Dialect, tokens: Sequence[ScriptToken], report: Report) -> None:
        self.dialect = dialect
        self.tokens = tokens
        self.report = report
        self.locals = self._locals()

    def _sign(self, at: int) -> str:
        return self.tokens[at].text if 0 <= at < len(self.tokens) and self.tokens[at].kind == "sign" else ""

    def _locals(self) -> set[str]:
        """The names that the code assigns, defines, or takes as a block's parameters."""
        names, between_bars = set(), False
        for at, (kind, text) in enumerate(self.tokens):
            before = self.tokens[at - 1].text if at else ""
            if self._sign(at) == "|":
                between_bars = not between_bars and before in ("{", "do")
            elif kind == "word" and (
                between_bars or self._sign(at + 1) == "=" or before in ("def", "sub", "function")
            ):
                names.add(text)
        return names - self.dialect.dangerous

    def read(self) -> None:
        at = 0
        while at < len(self.tokens):
            _, at = self._term(at, len(self.tokens))

    def _term(self, at: int, end: int) -> tuple[Value | None, int]:
        self.report.spend()
        kind, text = self.tokens[at]
        if kind == "word":
            return self._chain(at, end)
        if kind == "command":
            self.report.shell(text)
            return Value(marks.DOWNLOADED if re.search(r"\b(curl|wget)\b", text) else marks.UNKNOWN), at + 1
        if kind == "code":
            self.report.spend(len(text))
            tokens = list(ScriptTokenizer(self.dialect, text).tokens())
            inner = _Reader(self.dialect, tokens, self.report)
            inner.locals |= self.locals
            inner.read()
            return None, at + 1
        if kind == "mark":
            self.report.evaluates(text)
        elif (kind, text) == ("variable", "@ARGV"):
            # As in `alarm shift; exec @ARGV`, which stands in for `timeout` on macOS.
            shifted = self.tokens[:at].count(ScriptToken("word", "shift"))
            self.report.spend(at // 8)
            return sequence([Value(word) for word in self.report.arguments[shifted:]]), at + 1
        elif kind == "variable" and text[1:] in ("ENV", "_ENV", "_SERVER"):
            return self._environment(at + 1)
        elif self.dialect.name == "PHP" and self._sign(at + 1) == "(" and (kind != "sign" or text in ")]}"):
            self.report.unknown("a call of a function whose name is a value")
        elif (
            kind in ("value", "string")
            and text.lstrip(":") in self.dialect.dangerous
            and self._sign(at - 1) in ("&", "(")
        ):
            self.report.unknown(f"the use of {text}")
        return Value(text) if kind == "string" else None if kind == "sign" else Value(), at + 1

    def _environment(self, at: int) -> tuple[Value, int]:
        if self._sign(at) == "." and self.tokens[at + 1 : at + 2] == [("word", "fetch")]:
            at += 2
        if (
            self._sign(at) in CLOSERS
            and at + 1 < len(self.tokens)
            and self.tokens[at + 1].kind in ("string", "word")
        ):
            closed = self._sign(at + 2) == CLOSERS[self._sign(at)]
            return Value(environment_variable(self.tokens[at + 1].text)), at + 3 * closed
        return Value(marks.ENVIRONMENT), at

    def _chain(self, at: int, end: int) -> tuple[Value | None, int]:
        """A word with the methods that are called on it: `User.where(...).count`."""
        dialect, name = self.dialect, self.tokens[at].text
        is_member = self._sign(at - 1) in dialect.separators
        if name == "ENV":
            return self._environment(at + 1)
        is_key = self._sign(at + 1) == "=>" and dialect.name == "Perl"
        if is_key or (
            dialect.name == "Perl"
            and (self._sign(at - 1), self._sign(at + 1)) == ("{", "}")
            and at > 1
            and self.tokens[at - 2].kind == "variable"
        ):
            return Value(name), at + 1
        at += 1
        if name[0].isupper() and not is_member:
            while (
                self._sign(at) in dialect.separators and at + 1 < end and self.tokens[at + 1].kind == "word"
            ):
                name, at = f"{name[:200]}.{self.tokens[at + 1].text}", at + 2
        key = name.lower() if dialect.name == "PHP" else name
        operation = None if is_member else dialect.functions.get(key)
        if not operation and not is_member and (key in dialect.harmless or name in self.locals):
            return None if key in dialect.before_a_regex else Value(), at
        arguments, at = self._arguments(at, end, bare=bool(operation))
        call = Application(self.report, name, arguments)
        if operation:
            return operation(call) or Value(), at
        root, method = name.partition(".")[0], name.rpartition(".")[2]
        if method.lower() in dialect.dangerous or not (is_member or dialect.is_library(name)):
            self.report.unknown(f"the {dialect.name} word {name}")
        elif not is_member and root not in dialect.harmless and not name.isupper():
            self.report.add(Deed.WORK)
        if method.rstrip("!") in dialect.changes_data:
            self.report.add(Deed.CHANGE_DATA)
        # What a method of a result is called on is not followed, and may be a selection of rows.
        return libraries.method_call(f"where.{name}" if is_member else name, call) or call.result(), at

    def _arguments(self, at: int, end: int, *, bare: bool) -> tuple[list[Value], int]:
        bracketed = self._sign(at) == "("
        if not bracketed and not bare:
            return [], at
        at += bracketed
        parts: list[list[Value]] = [[]]
        depth = 0
        while at < end:
            sign, token = self._sign(at), self.tokens[at]
            if depth == 0 and (
                sign in (")", "]", "}")
                or (not bracketed and token.kind in ("sign", "word") and token.text in _ENDS_CALL)
            ):
                at += bracketed
                break
            depth += (sign in ("(", "[", "{")) - (sign in (")", "]", "}"))
            if sign == "," and depth == 0:
                parts.append([])
            start = at
            value, at = self._term(at, end)
            if self.tokens[start].kind != "word" or self._sign(start - 1) not in self.dialect.separators:
                parts[-1] += [value] if value else [Value()] if sign in ("?", "%", "*") else []
            elif value:
                parts[-1] = [derived(*parts[-1], value)]
        return [value for part in parts if part for value in _as_arguments(part)], at


def _as_arguments(part: Sequence[Value]) -> list[Value]:
    """What stands between two commas: a list to be spread, or pieces of one string."""
    if len(part) == 1 and part[0].items:
        return part[0].items
    return [string(*[value.text for value in part])]
