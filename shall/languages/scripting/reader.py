"""Finds the calls among the tokens. A bare word that is not listed is not vouched for."""

import re
from collections.abc import Sequence
from contextlib import suppress

from shall.effects import Deed, Read, marks
from shall.languages import libraries
from shall.languages.operations import Application
from shall.languages.report import Report, Unreadable
from shall.languages.scripting.arguments import Piece, arguments_of, group_of
from shall.languages.scripting.dialects import Dialect
from shall.languages.scripting.state import Held
from shall.languages.scripting.tokens import CLOSERS, ScriptToken, ScriptTokenizer
from shall.languages.values import Value, derived, sequence

_ENDS_CALL = frozenset("; \n if unless or and while until for foreach do end || &&".split(" "))
# With one of these in a statement, its values may end up in variables.
_BINDS = frozenset("= | << for foreach while push unshift map as".split())
_READS = frozenset(
    "read readlines each_line each gets readline to_a map lines fgets fread stream_get_contents".split()
)
_WRITES = frozenset("print printf say puts write fwrite fputs fprintf".split())
_MEASURES = frozenset("length size nil? empty? key? include? has_key? keys start_with?".split())


def read(dialect: Dialect, text: str, report: Report) -> None:
    tokens: list[ScriptToken] = []
    try:
        tokens.extend(ScriptTokenizer(dialect, text).tokens())
    except Unreadable as error:
        report.unknown(str(error))
    held = Held(report)
    # A loop may run a later statement before an earlier one.
    for _ in range(2):
        taints, changes = held.taints, report.changes
        _Reader(dialect, tokens, held).read()
        held.close()
        loops = any(
            token.text in ("for", "foreach", "while", "until", "sub", "def", "function", "|")
            for token in tokens
        )
        if not loops or (taints, changes) == (held.taints, report.changes):
            break


def comments(dialect: Dialect, text: str) -> list[tuple[int, int]]:
    """Those up to the first thing that is in doubt."""
    tokenizer = ScriptTokenizer(dialect, text)
    with suppress(Unreadable):
        list(tokenizer.tokens())
    return tokenizer.comments


class _Reader:
    def __init__(self, dialect: Dialect, tokens: Sequence[ScriptToken], held: Held) -> None:
        self.dialect = dialect
        self.tokens = tokens
        self.held = held
        self.report = held.report
        self.locals = self._locals()

    def _sign(self, at: int) -> str:
        return self.tokens[at].text if 0 <= at < len(self.tokens) and self.tokens[at].kind == "sign" else ""

    def _code(self, at: int) -> str:
        inside = 0 <= at < len(self.tokens)
        return self.tokens[at].text if inside and self.tokens[at].kind != "string" else "" if inside else ";"

    def _locals(self) -> set[str]:
        """The names that the code assigns, defines, or takes as a block's parameters."""
        names, between_bars = set(), False
        for at, (kind, text) in enumerate(self.tokens):
            before = self._code(at - 1)
            if self._sign(at) == "|":
                between_bars = not between_bars and before in ("{", "do")
            elif kind == "word" and (
                before in ("def", "sub", "function")
                or (self.dialect.name == "Ruby" and (between_bars or self._sign(at + 1) == "="))
            ):
                names.add(text)
        return names - self.dialect.dangerous

    def read(self) -> None:
        at = 0
        while at < len(self.tokens):
            _, at = self._term(at)

    def _term(self, at: int) -> tuple[Value | None, int]:
        self.report.spend()
        self._follow_files(at)
        value, end = self._chain(at) if self.tokens[at].kind == "word" else self._other(at)
        if self._sign(end) in self.dialect.separators and self._code(end + 1) in _MEASURES:
            return Value(), end + 2
        if (
            value
            and self._sign(at - 1) == "<<"
            and self._code(at - 2).lower().lstrip("$") in (">", "stdout", "stderr")
        ):
            self.report.prints(value.text)
        if value and marks.taints(value.text) and self._binds(at):
            self.held.keep(value)
        return value, end

    def _binds(self, at: int) -> bool:
        for step in (-1, 1):
            near = at
            while (code := self._code(near := near + step)) not in (";", "\n"):
                self.report.spend()
                if code in _BINDS:
                    return True
        return False

    def _follow_files(self, at: int) -> None:
        code, is_member = self._code(at), self._sign(at - 1) in self.dialect.separators
        diamond = (
            self.dialect.name == "Perl" and code == "<" and ">" in (self._sign(at + 1), self._sign(at + 2))
        )
        if code in (";", "\n"):
            self.held.end_statement()
        elif code in ("close", "fclose"):
            self.held.close()
        elif diamond or code in _READS:
            self.held.read()
        elif code == "<<" or (code in _WRITES and is_member == (self.dialect.name == "Ruby")):
            rest = [token for token in self.tokens[at + 1 : at + 7] if token.text not in ("(", ",", ")")]
            rest = rest[self.dialect.name != "Ruby" :]
            literal = rest and rest[0].kind == "string" and marks.is_known(rest[0].text)
            self.held.write(computed=not literal or any(token.text not in ";}\n" for token in rest[1:2]))
        if (diamond and self._code(at + 1) in (">", "ARGV")) or (
            self.dialect.name == "Ruby" and code in ("ARGF", "$<", "gets") and not is_member
        ):
            for path in self.report.arguments:
                self.report.add(Read(path))
                if re.search(r"^\s*[>|+]|\|\s*$", path):
                    self.report.unknown("a file name that Perl takes for a command")

    def _other(self, at: int) -> tuple[Value | None, int]:
        kind, text = self.tokens[at]
        if kind == "command":
            self.report.shell(self._filled(text))
            return Value(marks.DOWNLOADED if re.search(r"\b(curl|wget)\b", text) else marks.UNKNOWN), at + 1
        if kind == "code":
            self.report.spend(len(text))
            inner = _Reader(self.dialect, list(ScriptTokenizer(self.dialect, text).tokens()), self.held)
            inner.locals |= self.locals
            inner.read()
            return None, at + 1
        if kind == "words":
            return sequence([Value(word) for word in text.split()]), at + 1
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
        if kind == "string":
            return Value(self._filled(text)), at + 1
        if kind == "value":
            return Value(kind="constant" if re.fullmatch(r"\d+|:(out|err|close)", text) else "data"), at + 1
        return None if kind == "sign" else self.held.variable(), at + 1

    def _filled(self, text: str) -> str:
        return text.replace(marks.UNKNOWN, self.held.variable().text)

    def _environment(self, at: int) -> tuple[Value, int]:
        if self._code(at - 2) in ("keys", "exists", "defined", "length") or self._code(at - 3) == "isset":
            return Value(), at
        if self._sign(at) == "." and self._code(at + 1) == "fetch":
            at += 2
        opener, key = self._sign(at), self.tokens[at + 1] if at + 1 < len(self.tokens) else None
        named = opener in CLOSERS and key and (key.kind == "string" or (key.kind, opener) == ("word", "{"))
        if key and named and self._sign(at + 2) == CLOSERS[opener]:
            self._assigns(key.text, at + 3)
            return Value(self.report.variable(key.text)), at + 3
        if key and named and self._sign(at + 2) == ",":
            return Value(marks.derived(self.report.variable(key.text))), at
        if self._code(at + 1) in ("update", "merge!", "replace", "store"):
            self.report.set_variable(marks.UNKNOWN, marks.UNKNOWN)
        self._assigns(marks.UNKNOWN, at + 3 * (opener in CLOSERS))
        return Value(marks.ENVIRONMENT), at

    def _assigns(self, name: str, at: int) -> None:
        if "=" in (self._sign(at), self._sign(at) and self._sign(at + 1)):
            given = self.tokens[at + 1 : at + 2]
            plain = given and given[0].kind == "string" and self._code(at + 2) in (";", "\n")
            with self.report.perhaps():
                self.report.set_variable(name, given[0].text if plain else marks.UNKNOWN)

    def _chain(self, at: int) -> tuple[Value | None, int]:
        """A word with the methods that are called on it: `User.where(...).count`."""
        dialect, name = self.dialect, self.tokens[at].text
        is_member = self._sign(at - 1) in dialect.separators
        if name == "ENV":
            return self._environment(at + 1)
        if dialect.name == "Perl" and (
            self._sign(at + 1) == "=>"
            or (
                (self._sign(at - 1), self._sign(at + 1)) == ("{", "}")
                and at > 1
                and self.tokens[at - 2].kind == "variable"
            )
        ):
            return Value(name), at + 1
        at += 1
        if name[0].isupper() and not is_member:
            while (
                self._sign(at) in dialect.separators
                and self.tokens[at + 1 : at + 2]
                and self.tokens[at + 1].kind == "word"
            ):
                name, at = f"{name[:200]}.{self.tokens[at + 1].text}", at + 2
        key = name.lower() if dialect.name == "PHP" else name
        operation = None if is_member else dialect.functions.get(key)
        if not operation and not is_member and (key in dialect.harmless or name in self.locals):
            return None if key in dialect.before_a_regex else self.held.variable(), at
        root, method = name.partition(".")[0], name.rpartition(".")[2]
        prints = not operation and method in ("puts", "print", "printf", "info", "warn", "error", "debug")
        arguments, keywords, at = self._arguments(at, bare=bool(operation) or prints)
        call = Application(self.report, name, arguments, keywords)
        if operation:
            self.held.opened(result := operation(call) or Value())
            return result, at
        if prints:
            self.report.prints(call.result().text)
        if method.lower() in dialect.dangerous or not (is_member or dialect.is_library(name)):
            self.report.unknown(f"the {dialect.name} word {name}")
        elif not is_member and root not in dialect.harmless and not name.isupper():
            self.report.add(Deed.WORK)
            libraries.touches_files(method, call)
        if method.rstrip("!") in dialect.changes_data:
            self.report.add(Deed.CHANGE_DATA)
        if name in ("FILE_APPEND", "LOCK_EX"):
            return Value(name), at
        # What a method of a result is called on is not followed, and may be a selection of rows.
        return libraries.method_call(f"where.{name}" if is_member else name, call) or call.result(), at

    def _arguments(self, at: int, *, bare: bool) -> tuple[list[Value], dict[str, Value], int]:
        bracketed = self._sign(at) == "("
        if not bracketed and not bare:
            return [], {}, at
        pieces, at = self._pieces(at + bracketed, bracketed=bracketed)
        return *arguments_of(pieces, self.dialect), at

    def _pieces(self, at: int, *, bracketed: bool) -> tuple[list[Piece], int]:
        pieces: list[Piece] = []
        while at < len(self.tokens):
            sign, token = self._sign(at), self.tokens[at]
            continues = sign == "\n" and (bracketed or pieces[-1:] == [","] or self._sign(at + 1) == ".")
            if sign in (")", "]", "}") or (not bracketed and not continues and self._code(at) in _ENDS_CALL):
                return pieces, self._term(at)[1] if bracketed else at
            if sign in ("(", "[", "{"):
                inner, at = self._pieces(at + 1, bracketed=True)
                pieces.append(group_of(sign, inner, self.dialect))
                continue
            value, at = self._term(at)
            if token.kind == "variable" and token.text.endswith(":"):
                pieces += Value(token.text[:-1]), "=>"
            elif value or (sign and not continues) or token.kind == "word":
                pieces.append(value or sign or derived())
        return pieces, at
