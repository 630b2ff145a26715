"""Words to strings, as far as is certain. The rest becomes marks, and globs stay as they are."""

import re
from collections.abc import Iterable
from enum import Enum, auto

from shall.bash import patterns, values
from shall.bash.braces import expand_braces
from shall.bash.limits import Refused, check_expansion
from shall.bash.scope import Expander, Value
from shall.bash.tree import Arithmetic, Parameter, Part, Substitution, Text, Word
from shall.bash.words import NAME
from shall.effects import marks


class PieceKind(Enum):
    QUOTED = auto()
    UNQUOTED = auto()
    # The result of an unquoted expansion.
    SPLIT = auto()
    # The same in zsh, where it is neither split nor a pattern.
    VALUE = auto()
    # Between two elements of an array.
    BOUNDARY = auto()


Piece = tuple[str, PieceKind]

_EXPANDS = re.compile(r"[{~]|^=")
_ASSIGNMENT = re.compile(rf"{NAME}\+?=")
_LEADING_TILDE = re.compile(r"\A~([^/:]*)")
_ASSIGNED_TILDE = re.compile(r"(?:\A|(?<=:))~([^/:]*)")
_TILDES = {"": "HOME", "+": "PWD", "-": "OLDPWD"}
_DEFAULT_IFS = (None, " \t\n")
_BLANKS = re.compile(r"[ \t\n]+")
_REFERENCE = re.compile(rf"{NAME}|[0-9]+")
_CHANGES_CASE = frozenset(("^", "^^", ",", ",,", "@U", "@u", "@L"))


def text_of_pieces(pieces: list[Piece]) -> str:
    return "".join([text for text, _ in pieces])


class WordExpansion:
    # Whether the word of `${v:-a b}` is split, and whether `~` expands in an argument such as `of=~/a`.
    splits_defaults = True
    sees_assignments = True

    def __init__(self, scope: Expander) -> None:
        self.scope = scope
        self.size = 0
        # Brace expansion repeats a substitution's node, and the scope should meet it once.
        self.outputs: dict[int, str] = {}
        # Inside an argument that bash may never expand, an assignment is not certain.
        self.doubtful = False

    def words(self, words: Iterable[Word]) -> list[str]:
        """The arguments that a command would get, before globbing."""
        fields: list[str] = []
        for word in words:
            first = word[0] if len(word) == 1 else None
            if isinstance(first, Text) and (first.quoted or not _EXPANDS.search(first.text)):
                fields.append(first.text)
                continue
            before = len(fields)
            for alternative in self.alternatives(word):
                fields += self.fields(alternative, may_assign=self.sees_assignments and alternative is word)
                check_expansion(len(fields) - before, 0)
        return fields

    def text(self, word: Word, *, assignment: bool = False) -> str:
        """One string, without brace expansion or splitting. In an assignment `~` also expands after `:`."""
        return text_of_pieces(self.pieces(self.tildes(word, assignment=assignment)))

    def alternatives(self, word: Word) -> Iterable[Word]:
        return expand_braces(word)

    def fields(self, word: Word, *, may_assign: bool) -> list[str]:
        first = word[0] if word and may_assign else None
        name = _ASSIGNMENT.match(first.text) if isinstance(first, Text) and not first.quoted else None
        if name:
            value = self.tildes((Text(name.string[name.end() :], False), *word[1:]), assignment=True)
            word = (Text(name[0], False), *value)
        else:
            word = self.tildes(word)
        fields: list[list[str]] = [[]]
        for text, kind in self.pieces(word):
            if kind is PieceKind.BOUNDARY:
                fields.append([])
            elif kind is PieceKind.SPLIT and text:
                start, *rest = _BLANKS.split(text) if self._splits_at_blanks() else [marks.derived(text)]
                check_expansion(len(rest) - 1, 0)
                fields[-1] += [start] if start else []
                fields += [[field] if field else [] for field in rest]
            elif text or kind is PieceKind.QUOTED:
                fields[-1].append(text)
        if len(fields) > 1 and any(
            isinstance(part, Text) and not part.quoted and "$" in part.text for part in word
        ):
            raise Refused("a lone `$` in a word that only some shells split")
        return ["".join(field) for field in fields if field]

    def _splits_at_blanks(self) -> bool:
        return self.scope.variable("IFS") in _DEFAULT_IFS

    def tildes(self, word: Word, *, assignment: bool = False) -> Word:
        parts: list[Part] = []
        for index, part in enumerate(word):
            if not isinstance(part, Text) or part.quoted or (index and not assignment):
                parts.append(part)
                continue
            at = 0
            for tilde in (_ASSIGNED_TILDE if assignment else _LEADING_TILDE).finditer(part.text):
                joined_before = index > 0 and tilde.start() == 0
                joined_after = index < len(word) - 1 and tilde.end() == len(part.text)
                if not joined_before and not joined_after:
                    folder = self.scope.variable(_TILDES[tilde[1]]) if tilde[1] in _TILDES else None
                    parts.append(Text(part.text[at : tilde.start()], False))
                    parts.append(Text(folder if isinstance(folder, str) else marks.derived(tilde[1]), True))
                    at = tilde.end()
            parts.append(Text(part.text[at:], False) if at else part)
        return tuple(parts)

    def pieces(self, word: Word) -> list[Piece]:
        pieces: list[Piece] = []
        for part in word:
            match part:
                case Text(text, quoted):
                    more = [(text, PieceKind.QUOTED if quoted else PieceKind.UNQUOTED)]
                case Parameter():
                    more = self._parameter(part)
                case Arithmetic(expression):
                    self._evaluated(expression)
                    more = [(marks.TOKEN, PieceKind.QUOTED)]
                case Substitution(_, quoted, sigil):
                    if id(part) not in self.outputs:
                        self.outputs[id(part)] = self.scope.substitute(part).rstrip("\n")
                    more = [
                        (
                            self.outputs[id(part)],
                            PieceKind.QUOTED if quoted or sigil != "$" else PieceKind.SPLIT,
                        )
                    ]
            self.size += sum([len(text) + 1 for text, _ in more])
            check_expansion(0, self.size)
            pieces += more
        return pieces

    def _evaluated(self, expression: Word) -> str:
        text = text_of_pieces(self.pieces(expression))
        for name in values.evaluate(text, self.scope):
            self._assign(name, marks.TOKEN)
        return text

    def _assign(self, name: str, value: str) -> None:
        if self.doubtful:
            value = marks.derived(value, *values.elements(self.scope.variable(name)))
        self.scope.assign(name, value)

    def _parameter(self, node: Parameter) -> list[Piece]:
        index = None if node.index is None else self._evaluated(node.index)
        spread = node.name if node.name in ("@", "*") else index if index in ("@", "*") else ""
        value = self.scope.variable("@" if node.name == "*" else node.name)
        if spread:
            value = values.elements(value)
        elif index is not None or isinstance(value, tuple):
            value = values.element(value, index or "0")
        if node.prefix == "#":
            value = marks.TOKEN
        elif node.prefix == "!":
            value = marks.UNKNOWN if spread or node.operator in ("@", "*") else self._indirect(value)
        if node.operator.lstrip(":") in ("-", "=", "+", "?"):
            chosen = self._alternative(node, value)
            if isinstance(chosen, list):
                return chosen
            value = chosen
        elif node.operator:
            value = self._operate(node, value)
        kind = PieceKind.QUOTED if node.quoted else PieceKind.SPLIT
        if not isinstance(value, tuple):
            return [(value or "", kind)]
        if spread == "*" and not self._splits_at_blanks():
            return [(marks.derived(*value), kind)]
        if spread == "*":
            return [(" ".join(value), kind)]
        return [piece for item in value for piece in ((" ", PieceKind.BOUNDARY), (item, kind))][1:]

    def _indirect(self, reference: Value) -> str | None:
        name = "".join(values.elements(reference))
        if _REFERENCE.fullmatch(name):
            return values.element(self.scope.variable(name), "0")
        self._evaluated((Text(name, True),))
        return marks.derived(name)

    def _alternative(self, node: Parameter, value: Value) -> Value | list[Piece]:
        """`${v:-word}` and its kin: the variable's value, or the pieces of the word."""
        action, text = node.operator[-1], " ".join(values.elements(value))
        missing = not values.elements(value) or (node.operator[0] == ":" and not text)
        certain = not text or not all(map(marks.is_opaque, set(text)))
        used = missing != (action == "+")
        outer, self.doubtful = self.doubtful, self.doubtful or not (certain and used)
        pieces = self.pieces(self.tildes(node.argument or ()))
        word = text_of_pieces(pieces)
        if action == "=" and (missing or not certain):
            if node.prefix or node.index is not None:
                raise Refused("an assignment by `${...=...}` to an element or through a reference")
            self._assign(node.name, word if certain else text + word)
        self.doubtful = outer
        if action == "?":
            if missing:
                self.scope.require(node.name)
            return marks.UNKNOWN if missing else value
        if not certain:
            return marks.derived(word) if action == "+" else marks.derived(text, word)
        if not used:
            return value if action != "+" or value == () else ""
        if action == "=":
            return word
        split: list[Piece] = [
            (text, PieceKind.SPLIT if kind is PieceKind.UNQUOTED and self.splits_defaults else kind)
            for text, kind in pieces
        ]
        return split or ""

    def _operate(self, node: Parameter, value: Value) -> Value:
        operator, argument = node.operator, node.argument or ()
        items = values.elements(value)
        if operator == ":":
            bounds = self._evaluated(argument)
            if isinstance(value, tuple):
                # Positional parameters count from `$0`.
                zeroth = values.elements(self.scope.variable("0") or "") if node.index is None else ()
                return values.sublist(value, bounds, zeroth)
            return values.substring(value or "", bounds)
        searched, replaced = _at_slash(argument) if operator[0] == "/" else (argument, ())
        outer, self.doubtful = self.doubtful, True
        glob, replacement = self.pieces(self.tildes(searched)), self.pieces(self.tildes(replaced))
        self.doubtful = outer
        pattern = patterns.pattern_of(
            (text, kind in (PieceKind.QUOTED, PieceKind.VALUE)) for text, kind in glob
        )
        # From bash 5.2 on, an unquoted `&` stands for the match.
        plain = not any(
            kind is not PieceKind.QUOTED and re.search(r"[&\\]", text) for text, kind in replacement
        )
        if operator in _CHANGES_CASE and not argument:
            results = [values.change_case(item, operator) for item in items]
        elif operator[0] in "#%" and pattern:
            results = [patterns.trim(item, operator, pattern) for item in items]
        elif operator[0] == "/" and pattern and plain and (pattern.atoms or operator != "//"):
            results = [
                patterns.substitute(item, operator, pattern, text_of_pieces(replacement)) for item in items
            ]
        else:
            results = [marks.derived(item, text_of_pieces(replacement)) for item in items]
        return tuple(results) if isinstance(value, tuple) else "".join(results)


def _at_slash(argument: Word) -> tuple[Word, Word]:
    """The pattern and the replacement of `${v/pattern/replacement}`."""
    for index, part in enumerate(argument):
        if isinstance(part, Text) and not part.quoted and "/" in part.text:
            before, _, after = part.text.partition("/")
            return (*argument[:index], Text(before, False)), (Text(after, False), *argument[index + 1 :])
    return argument, ()
