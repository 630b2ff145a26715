"""Follows PowerShell's pipelines. Every block is taken to run, and a value is a list of all it may be."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, product

from shall.effects import CURRENT_FOLDER, marks
from shall.languages.powershell import dotnet, paths
from shall.languages.powershell.commands import PowerShellCommands
from shall.languages.powershell.parameters import PowerShellArgument
from shall.languages.powershell.tokens import PowerShellPiece, PowerShellToken, PowerShellTokenizer
from shall.languages.report import Report

Tokens = Sequence[PowerShellToken]
Word = Sequence[PowerShellPiece]

_KEYWORDS = frozenset(
    "if elseif else while do until for foreach switch try catch finally trap function filter param begin "
    "process end".split()
)
_MEMBER = re.compile(r"(?:\.|::)(\w+)|\[[^\]]*\]?")
_MAX_VALUES = 32


class PowerShellReader(PowerShellCommands):
    def __init__(self, report: Report) -> None:
        super().__init__(report)
        # Hash tables as the parameters that they give to a command: `Remove-Item @table`.
        self._tables: dict[str, list[PowerShellArgument]] = {}
        self._last_table: list[PowerShellArgument] = []
        self.variables = {
            "home": ["~"],
            "profile": ["~/.config/powershell/Microsoft.PowerShell_profile.ps1"],
            "pwd": [CURRENT_FOLDER],
            "null": [""],
            "true": ["true"],
            "false": ["false"],
        }

    def text(self, code: str) -> None:
        self.report.spend(len(code) // 20 + 100)
        self.report.prints("".join(self._statements(PowerShellTokenizer(code).tokens())))

    def _statements(self, tokens: Tokens) -> list[str]:
        output: list[str] = []
        for statement in _split(_joined_lines(tokens), (";", "\n", "&&", "||")):
            output += self._statement(statement)
        return output[:_MAX_VALUES] if len(output) <= _MAX_VALUES else [marks.derived(*output)]

    def _statement(self, tokens: Tokens) -> list[str]:
        self.report.spend(len(tokens))
        if assignment := _assignment(tokens):
            name, adds, source = assignment
            self._last_table = []
            values = self._statement(source)
            self._tables[name] = self._last_table if len(source) == 1 else []
            before = self.variables.get(name, [])
            self.variables[name] = (
                [*before, *values, *_glued([before, values])][:_MAX_VALUES] if adds else values
            )
            self.report.if_in_doubt(
                lambda: self.variables.update({name: [*before, *self.variables[name]][:_MAX_VALUES]})
            )
            return []
        keyword = _bare(tokens[0]) if tokens else ""
        if keyword in ("return", "throw", "exit"):
            return self._statement(tokens[1:])
        if keyword in _KEYWORDS:
            return self._compound(tokens)
        piped: list[str] = []
        for stage in _split(tokens, ("|",)):
            piped = self._stage(stage, piped)
        return piped

    def _compound(self, tokens: Tokens) -> list[str]:
        output = []
        for at, token in enumerate(tokens):
            if isinstance(token, str):
                continue
            head = token[0].inside
            if (
                token[0].kind == "("
                and len(head) > 2
                and _bare(head[1]) == "in"
                and not isinstance(head[0], str)
            ):
                self.variables[head[0][0].text] = self._statement(head[2:])
            elif token[0].kind in "({":
                values = self._word(token)
                output += values if token[0].kind == "{" else []
                # A statement may follow the last block on the same line.
                if token[0].kind == "{" and tokens[at + 1 :] and _bare(tokens[at + 1]) not in _KEYWORDS:
                    return output + self._statement(tokens[at + 1 :])
        return output

    def _stage(self, tokens: Tokens, piped: list[str]) -> list[str]:
        invoked = bool(tokens) and (tokens[0] == "&" or _bare(tokens[0]) == ".")
        first = tokens[invoked] if tokens[invoked:] else ""
        name = "" if isinstance(first, str) or first[0].kind != "bare" else first[0].text
        is_command = invoked or bool(re.match(r"[^-\[!\d+]|\d+[a-z]", name))
        self.variables["_"] = self.variables["psitem"] = piped or self.variables.get("_", [marks.UNKNOWN])
        arguments, redirects = self._arguments(tokens[invoked:])
        if not arguments:
            output = []
        elif is_command and not (invoked and not isinstance(first, str) and first[0].kind == "{"):
            output = self.command(arguments, piped)
        else:
            output = _expression(arguments)
        return self.redirected(output, redirects)

    def _arguments(self, tokens: Tokens) -> tuple[list[PowerShellArgument], list[tuple[str, str]]]:
        arguments: list[PowerShellArgument] = []
        redirects = []
        for before, token in zip(["", *tokens], tokens, strict=False):
            if isinstance(token, str):
                continue
            if splat := re.fullmatch(r"@(\w+)", _bare(token)):
                arguments += self._tables.get(splat[1]) or [PowerShellArgument([marks.UNKNOWN])]
                continue
            flag = (
                re.fullmatch(r"-([A-Za-z]\w*)(?::(.*))?", token[0].text) if token[0].kind == "bare" else None
            )
            given = [*([PowerShellPiece("text", flag[2])] if flag[2] else []), *token[1:]] if flag else token
            values = self._word(given) if given else []
            if isinstance(before, str) and before.endswith(">"):
                redirects += [(before, path) for path in values]
            elif before == "," and arguments:
                arguments[-1] = arguments[-1]._replace(values=[*arguments[-1].values, *values])
            else:
                written = token[0].text.removesuffix(flag[2] or "") if flag else ""
                arguments.append(PowerShellArgument(list(values), flag[1] if flag else "", written))
        return arguments, redirects

    def _word(self, word: Word) -> list[str]:
        """Pieces side by side are joined, unless they are a value and its members."""
        first, *rest = word
        values = self._piece(first)
        typed = first.kind == "bare" and first.text.startswith("[") and "]" in first.text
        if not typed and not (
            first.kind != "bare" and rest and rest[0].kind == "bare" and _MEMBER.match(rest[0].text)
        ):
            return _glued([values, *map(self._piece, rest)])
        owner, _, members = first.text[1:].partition("]") if typed else ("", "", "")
        pending = ""
        for piece in [PowerShellPiece("bare", members), *rest] if typed else rest:
            if piece.kind != "bare":
                given = (
                    [self._statements(part) for part in _split(piece.inside, (",",))]
                    if pending and piece.kind == "("
                    else [self._piece(piece)]
                )
                values = dotnet.method(self, owner, values, pending, given) if pending else given[0]
                owner = pending = ""
                continue
            for member in _MEMBER.finditer(piece.text):
                values = dotnet.member(values, pending) if pending else values
                pending = (member[1] or "").lower()
            if (tail := _MEMBER.sub("", piece.text)) and not typed:
                values, pending = _glued([dotnet.member(values, pending), [tail]]), ""
        return dotnet.member(values, pending) if pending else values

    def _piece(self, piece: PowerShellPiece) -> list[str]:
        self.report.spend()
        if piece.kind == "variable":
            name = re.sub("^(script|global|local|using):", "", piece.text)
            return self.variables.get(name) or [
                paths.variable(name[4:]) if name.startswith("env:") else marks.UNKNOWN
            ]
        if piece.kind == "(":
            return self._statements(piece.inside) or [marks.UNKNOWN]
        if piece.kind != "{":
            return [piece.text]
        with self.report.perhaps():
            if piece.text == "{":
                return self._statements(piece.inside)
            self._last_table = [
                PowerShellArgument(self._statement(_after_equals(entry)), entry[0][0].text)
                for entry in _split(piece.inside, (";", "\n"))
                if not isinstance(entry[0], str)
            ]
            return [marks.derived(*[value for entry in self._last_table for value in entry.values])]


def _bare(token: PowerShellToken) -> str:
    return (
        token[0].text.lower()
        if not isinstance(token, str) and len(token) == 1 and token[0].kind == "bare"
        else ""
    )


def _split(tokens: Tokens, signs: Sequence[str]) -> Iterator[Tokens]:
    start = 0
    for at, token in enumerate([*tokens, signs[0]]):
        # A `&` that starts nothing ends a command, which then runs in the background.
        ends = (
            token == "&"
            and ";" in signs
            and at > start
            and not isinstance(tokens[at - 1], str)
            and _bare(tokens[at - 1]) != "="
        )
        if ends or (isinstance(token, str) and token in signs):
            if at > start:
                yield tokens[start:at]
            start = at + 1


def _joined_lines(tokens: Tokens) -> Tokens:
    """A line goes on after a bar or a comma, and before a bar."""
    joined: list[PowerShellToken] = []
    for token in tokens:
        if token == "|" and joined[-1:] == ["\n"]:
            joined.pop()
        if token != "\n" or (joined and joined[-1] not in ("|", ",", "\n")):
            joined.append(token)
    return joined


def _after_equals(tokens: Tokens) -> Tokens:
    """What follows the first `=`, which may stand within a word."""
    for at, token in enumerate(tokens[:2]):
        for position, piece in enumerate(() if isinstance(token, str) else token):
            if piece == PowerShellPiece("bare", "=") and not isinstance(token, str):
                return [*filter(None, [token[position + 1 :]]), *tokens[at + 1 :]]
    return []


def _assignment(tokens: Tokens) -> tuple[str, bool, Tokens] | None:
    word = [] if not tokens or isinstance(tokens[0], str) else tokens[0]
    # The variable may have a type before it.
    named = [piece.text for piece in word[:2] if piece.kind == "variable"]
    if (
        not named
        or not (word[0].kind == "variable" or word[0].text.startswith("["))
        or not (source := _after_equals(tokens))
    ):
        return None
    adds = any(piece.text == "+" for token in tokens[:2] if not isinstance(token, str) for piece in token[:2])
    return re.sub("^(script|global|local):", "", named[0]), adds, source


def _expression(arguments: Sequence[PowerShellArgument]) -> list[str]:
    values = [argument.values for argument in arguments]
    if len(values) % 2 and all(operator == ["+"] for operator in values[1::2]):
        return _glued(values[::2])
    return [marks.derived(*[value for each in values for value in each])]


def _glued(parts: Sequence[list[str]]) -> list[str]:
    texts = ["".join(pieces) for pieces in islice(product(*parts), _MAX_VALUES)]
    return [text if len(text) < 20_000 else marks.derived(text) for text in texts]
