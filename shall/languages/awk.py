"""awk programs, which act through `system`, pipes, `getline` and the redirections of `print`."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from shall.effects import Read, Write, marks
from shall.languages.report import Report, Unreadable, environment_variable

_TOKEN = re.compile(
    r'(?P<blank>[ \t\r]+|\\\r?\n)|(?P<comment>#[^\n]*)|(?P<string>"(?>(?:[^"\\\n]+|\\.)*)")'
    rf"|(?P<name>[A-Za-z_]\w*)|(?P<number>[0-9.{marks.TOKEN}]+)"
    r"|(?P<sign>\|[|&]|&&|>>|\+\+|--|[<>=!]=|[-+*/%^<>=!~?:;,|$@(){}\[\]\n\ufdd0-\ufdef])",
    re.DOTALL,
)
_REGEX = re.compile(r"(?P<regex>/(?>(?:\\.|\[\^?+\]?+(?>(?:\[:\w+:\]|\\.|[^\]\n])*)\]|[^/\\\[\n])*)/)")
_BEFORE_A_VALUE = frozenset(("print", "printf", "return", "in", "case", "else", "do", "exit"))
_ENDS_EXPRESSION = frozenset((";", "\n", "{", "}", ",", "&&", "||", "|", "|&", "=", ">", "<", "==", "!="))
_ESCAPES = {"n": "\n", "t": "\t", '"': '"', "\\": "\\", "/": "/", "047": "'", "x27": "'"}
_STREAMS = ("-", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/null", "/dev/tty")
_MAX_EXPRESSION = 200


class AwkToken(NamedTuple):
    kind: str
    text: str
    start: int


def comments(text: str) -> list[tuple[int, int]]:
    return [(start, start + len(token)) for kind, token, start in _tokens(text) if kind == "comment"]


def read(text: str, report: Report) -> None:
    tokens = [token for token in _tokens(text) if token.kind != "comment"]
    # The bracket depth of the `print` being read: only there is `>` a redirection.
    depth, printing_at, getting, previous = 0, -1, False, ""
    # The first word of the rule being read, and how many braces are open.
    rule, braces = "", 0
    secrets = _variables_with_secrets(tokens, report)
    for at, (kind, token, _) in enumerate(tokens):
        report.spend()
        depth += (token in ("(", "[")) - (token in (")", "]"))
        rule = token if not braces and previous in ("", "}", ";") and token != "\n" else rule
        braces += (token == "{") - (token == "}")
        if token in ("print", "printf"):
            printing_at = depth
        elif token in (";", "{", "}") or (token == "\n" and previous not in (",", "&&", "||", "?", ":")):
            printing_at, getting = -1, False
        elif token == "getline":
            getting = True
        elif token == "<" and getting:
            _file(Read(_after(tokens, at, report)), report)
        elif token in (">", ">>") and depth == printing_at:
            _writes(tokens, at, report, at_end=rule == "END")
        elif token == "system":
            report.shell(_after(tokens, at, report))
        elif token in ("|", "|&"):
            _pipe(tokens, at, report)
        elif token in ("ENVIRON", "ARGV") and _is_set(tokens, at):
            report.unknown(f"a change to awk's `{token}`")
        elif token == "ENVIRON" or token in secrets:
            if printing_at >= 0:
                report.prints(_variable(tokens, at) if token == "ENVIRON" else marks.SECRET)
        elif token in ("@", "ARGC", "SYMTAB", "extension") and (
            token != "extension" or _is_called(tokens, at)
        ):
            report.unknown(f"awk's `{token}`")
        elif kind == "sign" and not marks.is_known(token):
            report.evaluates(token)
        previous = previous if token == "\n" else token


def _variable(tokens: Sequence[AwkToken], at: int) -> str:
    opener, key, closer = (*(token.text for token in tokens[at + 1 : at + 4]), "", "", "")[:3]
    named = (opener, key[:1], closer) == ("[", '"', "]")
    return environment_variable(key[1:-1]) if named else marks.ENVIRONMENT


def _is_set(tokens: Sequence[AwkToken], at: int) -> bool:
    """Whether an element is assigned to, or the whole array is handed to a function."""
    after = [token.text for token in tokens[at + 1 : at + _MAX_EXPRESSION]]
    if after[:1] != ["["]:
        return at > 0 and tokens[at - 1].text in ("(", ",") and tokens[at - 2].text != "length"
    key = _expression(tokens[at + 2 : at + _MAX_EXPRESSION], "([", ")]")
    return after[len(key) + 2 : len(key) + 3] == ["="]


def _variables_with_secrets(tokens: Sequence[AwkToken], report: Report) -> set[str]:
    """If a secret is used where it may be kept, every name that can hold it: they are not told apart."""
    has_functions = any(token.text in ("function", "func") for token in tokens)
    for at, token in enumerate(tokens):
        if token.text == "ENVIRON" and tokens[at - 1].text != "in" and marks.taints(_variable(tokens, at)):
            report.spend(_MAX_EXPRESSION)
            before = [each.text for each in tokens[max(0, at - _MAX_EXPRESSION) : at]][::-1]
            statement = takewhile(lambda text: text not in (";", "{", "}", "\n"), before)
            if has_functions or any(text in ("=", ",") for text in statement):
                follows = "=[(,)" if has_functions else "=["
                return {
                    "$",
                    *(
                        name.text
                        for name, after in pairwise(tokens)
                        if name.kind == "name" and after.text in follows
                    ),
                }
    return set()


def _writes(tokens: Sequence[AwkToken], at: int, report: Report, *, at_end: bool) -> None:
    inputs = [word for word in report.arguments if not re.match(r"\w+=", word)]
    names = [token.text for token in _expression(tokens[at + 1 : at + _MAX_EXPRESSION], "([", ")]")]
    for path in inputs if names == ["FILENAME"] and inputs else [_after(tokens, at, report)]:
        if tokens[at].text == ">>":
            _file(Write(path, "add"), report)
        elif report.key_of(path) not in map(report.key_of, inputs):
            _file(Write(path), report)
        else:
            # Only at the end has all of the input been read.
            _file(Write(path, "edit") if at_end else Write(path, "replace", "", path), report)


def _is_called(tokens: Sequence[AwkToken], at: int) -> bool:
    return [token.text for token in tokens[at + 1 : at + 2]] == ["("]


def _file(effect: Read | Write, report: Report) -> None:
    if effect.path.startswith("/inet"):
        report.unknown("a network connection from awk")
    elif effect.path not in _STREAMS:
        report.add(effect)


def _pipe(tokens: Sequence[AwkToken], at: int, report: Report) -> None:
    if [token.text for token in tokens[at + 1 : at + 2]] == ["getline"]:
        before = _expression(tokens[max(0, at - _MAX_EXPRESSION) : at][::-1], ")]", "([")
        report.shell(_value(before[::-1], report))
    else:
        command = _after(tokens, at, report)
        # `cat` stands for what awk prints: text that is not known, made from its input.
        report.shell(command if marks.is_opaque(command[:1]) else f"cat | {command}")


def _after(tokens: Sequence[AwkToken], at: int, report: Report) -> str:
    return _value(_expression(tokens[at + 1 : at + 1 + _MAX_EXPRESSION], "([", ")]"), report)


def _expression(tokens: Sequence[AwkToken], opening: str, closing: str) -> Sequence[AwkToken]:
    depth = 0
    for at, (kind, token, _) in enumerate(tokens):
        if kind == "sign":
            depth += (token in opening) - (token in closing)
            if depth < 0 or (depth == 0 and token in _ENDS_EXPRESSION):
                return tokens[:at]
    return tokens if len(tokens) < _MAX_EXPRESSION else [AwkToken("name", "", 0)]


def _value(tokens: Sequence[AwkToken], report: Report) -> str:
    """Strings side by side are joined. Anything else is made from the input."""
    report.spend(len(tokens))
    unknown = marks.derived(report.stdin)
    if any(token.text in ("?", ",") for token in tokens):
        return unknown
    pieces = [
        re.sub(r"\\(047|x27|.)", lambda escape: _ESCAPES.get(escape[1], unknown), token[1:-1])
        if kind == "string"
        else unknown
        for kind, token, _ in tokens
        if token not in ("(", ")")
    ]
    return re.sub(f"(?:{unknown})+", unknown, "".join(pieces)) or unknown


def _tokens(text: str) -> Iterator[AwkToken]:
    at, divides, previous = 0, False, ""
    # For each open parenthesis, whether a statement follows it, which may start with a regex.
    conditions: list[bool] = []
    while at < len(text):
        found = (_REGEX if text[at] == "/" and not divides else _TOKEN).match(text, at)
        if not found or not found.lastgroup:
            raise Unreadable("an awk program that the rules cannot read")
        kind, token = found.lastgroup, found[0]
        if kind != "blank":
            yield AwkToken(kind, token, at)
            divides = token not in _BEFORE_A_VALUE if kind != "sign" else token in ("]", "++", "--")
            if token == "(":
                conditions.append(previous in ("if", "while", "for"))
            elif token == ")":
                divides = not (conditions and conditions.pop())
            previous = token
        at = found.end()
