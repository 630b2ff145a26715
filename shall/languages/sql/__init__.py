"""SQL in the common dialects, with the commands of psql, sqlite3 and mysql."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from shall.effects import Deed, Read, RunFile, Unknown, Write, marks
from shall.languages.report import Report, Unreadable
from shall.languages.sql.statements import effects_of_statement

_COMMON = (
    r"|(?P<blank>\s+)|(?P<body>\$(?P<tag>(?:[A-Za-z_]\w*)?)\$.*?(?:\$(?P=tag)\$|\Z))"
    r"|(?P<command>\\(?:[gG;](?=\s|\Z)(?![ \t]*[^\s])|(?:!|copy\b)[^\n]*|[^\n][^\n\\]*))"
    rf"|(?P<word>[\w{marks.TOKEN}][\w${marks.TOKEN}]*)|(?P<sign>[<>!]=|<>|[^'\"`])"
)
_STANDARD = re.compile(
    r"(?P<comment>--[^\n\r]*|/\*(?![!+]|M!).*?(?:\*/|\Z))|(?P<string>[eE]'(?>(?:[^'\\]+|\\.|'')*)'|'(?>(?:[^']+|'')*)')"
    r'|(?P<name>"[^"]*"|`[^`]*`)' + _COMMON,
    re.DOTALL,
)
# MySQL has escapes in every string and comments of its own, and a client command is one letter.
_MYSQL = re.compile(
    r"(?P<comment>(?:--(?=\s)|#)[^\n]*|/\*(?![!+]|M!).*?(?:\*/|\Z))|(?P<letter>\\[cgGhnptwW](?=[^\n]*;))"
    r"""|(?P<string>'(?>(?:[^'\\]+|\\.|'')*)')|(?P<name>"(?>(?:[^"\\]+|\\.)*)"|`[^`]*`)""" + _COMMON,
    re.DOTALL,
)
# SQLite and SQL Server quote names in square brackets.
_BRACKETS = re.compile(r"(?P<bracketed>\[[^\]]*\])|" + _STANDARD.pattern, re.DOTALL)
_LINE_COMMAND = re.compile(r"(?P<command>(?:\.[a-z]|(?:source|system)[ \t])[^\n]*)", re.IGNORECASE)
_SHOWS = re.compile(
    r"\\(?:[dl][a-zA-Z]{0,4}\+?|list\+?|s[fv]\+?|[acCfhHqtTxz?]|conninfo|connect|echo|encoding|pset|timing|quit"
    r"|set|unset|if|elif|else|endif|gset|gdesc|watch|warn)"
    r"|\.(?:tab(?:les?)?|sch(?:ema)?|fullschema|head(?:ers?)?|mode|width|ind(?:exes|ices)|databases|dbinfo|dump"
    r"|show|help|timer|timeout|stats|eqp|explain|echo|bail|changes|print|nullvalue|separator|quit|q|exit|version)"
)


class SqlToken(NamedTuple):
    kind: str
    text: str
    start: int


def read(text: str, report: Report) -> None:
    # The dialect is not known, so what only another would see as a statement counts too.
    if re.search(r"\\['\"cgGhnptwW]|#|--\S|\[", text):
        other = Report("sql", (), None, "")
        for dialect in (_MYSQL, _BRACKETS):
            with suppress(Unreadable):
                _read(_tokens(text, dialect), other)
        for effect in other.effects:
            if not isinstance(effect, Unknown) or effect.what.startswith("the SQL function"):
                report.add(effect)
    _read(_tokens(text, _STANDARD), report)


def comments(text: str) -> list[tuple[int, int]]:
    standard, mysql, brackets = (
        {(start, start + len(token)) for kind, token, start in _tokens(text, dialect) if kind == "comment"}
        for dialect in (_STANDARD, _MYSQL, _BRACKETS)
    )
    return sorted(standard & mysql & brackets)


def _tokens(text: str, dialect: re.Pattern[str]) -> Iterator[SqlToken]:
    at, between_statements = 0, True
    while at < len(text):
        found = (between_statements and _LINE_COMMAND.match(text, at)) or dialect.match(text, at)
        if not found or not found.lastgroup:
            raise Unreadable("SQL with an unclosed quote")
        if found.lastgroup == "comment" and found[0].startswith("/*") and "/*" in found[0][2:]:
            raise Unreadable("SQL with nested comments, which dialects read differently")
        if found.lastgroup != "blank":
            yield SqlToken(found.lastgroup, found[0], at)
        if found.lastgroup not in ("blank", "comment"):
            between_statements = found[0] == ";" or found.lastgroup == "command"
        at = found.end()


def _read(tokens: Iterator[SqlToken], report: Report) -> None:
    words: list[str] = []
    for kind, token, _ in tokens:
        report.spend()
        if kind in ("command", "letter") or token == ";":
            _statement(words, report)
            words = []
            if kind == "command":
                _client_command(token, report)
        elif kind == "body" and words[:1] == ["DO"]:
            _read(_tokens(token[token.index("$", 1) + 1 :].rsplit("$", 2)[0], _STANDARD), report)
        elif kind != "comment":
            if kind == "sign" and not marks.is_known(token):
                report.unknown("SQL that is put together by the shell")
            words.append(token.upper() if kind == "word" else "''" if kind == "body" else token)
    _statement(words, report)


def _statement(words: list[str], report: Report) -> None:
    for effect in effects_of_statement(words):
        report.spend(len(words) // 20)
        report.add(effect)


def _client_command(line: str, report: Report) -> None:
    name, rest = (*line.split(None, 1), "")[:2] if line[:2] != "\\!" else ("\\!", line[2:].strip())
    name = name.rstrip(";") if name[0] in ".\\" else name.lower()
    operands = [word.strip("'\";") for word in rest.split() if not word.startswith("-")]
    if name in ("\\!", ".shell", ".system", "system") and rest:
        report.shell(rest)
    elif name == "\\set" and re.search(r"[;(]|\b(into|update|delete)\b", rest, re.IGNORECASE):
        report.unknown("SQL in a variable of psql")
    elif "`" in rest or any(word.startswith("|") for word in operands):
        report.unknown(f"a command run by `{name}`")
    elif name in ("\\i", "\\ir", "\\include", "\\.", ".read", "source") and operands:
        report.add(RunFile(operands[0], "sql"))
    elif name in ("\\o", "\\out", "\\gx", "\\g", "\\G", "\\", ".output", ".once", ".backup", ".save"):
        for path in operands[-1:]:
            if path != "stdout":
                report.add(Write(path))
    elif name == "\\copy":
        _read(_tokens(f"COPY {rest}", _STANDARD), report)
    elif name == ".import" and operands:
        report.add(Read(operands[0]))
        report.add(Deed.CHANGE_DATA)
    elif name == ".restore":
        report.add(Deed.DESTROY_DATA)
    elif _SHOWS.fullmatch(name) or (name == ".open" and "-new" not in rest):
        report.add(Deed.QUERY)
    else:
        report.unknown(f"the client command `{name}`")
