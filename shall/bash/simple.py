"""Reads simple commands: assignments, words, redirections and their heredocs."""

import re
from typing import NamedTuple

from shall.bash.cursor import Allowance, Span
from shall.bash.limits import Refused
from shall.bash.tree import Arithmetic, Assignment, Redirect, Simple, Substitution, Text, Word
from shall.bash.words import HEREDOC, NAME, WORD, WordReader, literal
from shall.effects import marks

WORD_END = r"(?=(?>(?:\\\n)*)(?:[ \t\n;&|()]|[<>](?!\()|\Z))"
KEYWORD = re.compile(
    r"(?:if|then|elif|else|fi|while|until|for|select|do|done|case|esac|in|function|coproc|\[\[|\]\]|[{}!])"
    + WORD_END
)
_PLAIN_WORD = re.compile(r"([^ \t\n;&|()<>'\"$`\\]++)(?![<>'\"$`\\])")
_REDIRECT = re.compile(rf"([0-9]{{1,9}}|\{{{NAME}\}})?(<<<|<<-?|<[>&]|>[>&|]|[<>](?!\())|&>>?")
_SPLIT_OPERATOR = re.compile(r"(?>(?:\\\n)+)[-<>&|(!]")
_DESCRIPTOR = re.compile(r"[0-9]+|\{\w+(?:\[.*\])?\}", re.DOTALL)
_ASSIGNMENT = re.compile(rf"({NAME})(?=\+?=|\[)")
_DECLARATION = re.compile(rf"({NAME})(?=(?:\[[^\s;&|<>()\[\]]*+\])?\+?=)")
_KEYED_ELEMENT = re.compile(r"\[(?=[^\]\n]{0,500}\]+\+?=)")
_EQUALS = re.compile(r"(\+?)=")
_DECLARES = frozenset(("export", "local", "declare", "typeset", "readonly"))


class Heredoc(NamedTuple):
    redirect: Redirect
    delimiter: str
    quoted: bool


class Body(NamedTuple):
    """Where a heredoc's text lies."""

    start: int
    end: int
    inert: bool


class SimpleReader(WordReader):
    def __init__(self, text: str, depth: int = 0, allowance: Allowance | None = None) -> None:
        super().__init__(text, depth, allowance)
        # Heredocs whose bodies start after the next newline.
        self.pending: list[Heredoc] = []
        self.bodies: list[Body] = []
        self.in_substitution = False
        # How many heredocs had been opened at the latest `;`.
        self.heredocs_at_semicolon = 0

    def word(self, wanted: str) -> Word:
        self.skip_blanks()
        return self.argument() or self.unexpected(wanted)

    def argument(self, *, first: bool = False) -> Word:
        """A word that the shell takes for a glob. The `first` is a command's name."""
        return self.parts(WORD)

    def plain_word(self) -> Word:
        """A short cut for the commonest words."""
        found = self.match(_PLAIN_WORD)
        return (Text(found[1], False),) if found else ()

    def skip_lines(self) -> None:
        self.skip_blanks()
        while self.take("\n"):
            for heredoc in self.pending:
                self._read_body(heredoc)
            self.pending.clear()
            self.skip_blanks()

    def source(self, span: Span, first_body: int) -> str:
        pieces, at = [], span.start
        for body in self.bodies[first_body:]:
            pieces.append(self.text[at : body.start])
            at = body.end
        return "".join(pieces) + self.text[at : span.end]

    def simple(self) -> Simple:
        start, end, first_body = self.at, self.at, len(self.bodies)
        assignments: list[Assignment] = []
        declarations: list[Assignment] = []
        words: list[Word] = []
        redirects: list[Redirect] = []
        declares = False
        while True:
            if not words and (name := self.match(_ASSIGNMENT)):
                assignments.append(self._assignment(name[1]))
            elif declares and (name := self.match(_DECLARATION)):
                declarations.append(self._declaration(name[1]))
            elif plain := self.plain_word():
                words.append(plain)
            elif redirect := self.redirect():
                redirects.append(redirect)
            else:
                word_start = self.at
                if not (word := self.argument(first=not words)):
                    break
                self._check_boundaries(word, word_start, leading=not words or declares)
                words.append(word)
            if len(words) == 1:
                declares = literal(words[0]) in _DECLARES
            end = self.at
            self.skip_blanks()
        if end == start:
            self.unexpected("a command")
        source = self.source(Span(start, end), first_body)
        return Simple(tuple(assignments), tuple(words), tuple(redirects), source, tuple(declarations))

    def _check_boundaries(self, word: Word, start: int, *, leading: bool) -> None:
        """Bash joins continued lines before it tells words from keywords, assignments and descriptors."""
        first = word[0]
        if not isinstance(first, Text) or first.quoted:
            return
        if self.peek() in ("<", ">") and _DESCRIPTOR.fullmatch(
            self.text[start : self.at].replace("\\\n", "")
        ):
            raise Refused("an unusual file descriptor before a redirection")
        split = leading and not self.text.startswith(first.text, start)
        if split and (_ASSIGNMENT.match(first.text) or KEYWORD.match(first.text) or first.text == "time"):
            raise Refused("a line continuation inside a keyword or an assignment")

    def _assignment(self, name: str) -> Assignment:
        index = (Arithmetic(self.index()),) if self.take("[") else None
        if not (equals := self.match(_EQUALS)):
            self.unexpected("`=`")
        if not self.take("("):
            return Assignment(name, (self.parts(WORD),), False, bool(equals[1]), index)
        return Assignment(name, self._elements(), True, bool(equals[1]), index)

    def _declaration(self, name: str) -> Assignment:
        declaration = self._assignment(name)
        parts = () if declaration.array else declaration.values[0]
        unquoted = "".join(part.text for part in parts if isinstance(part, Text) and not part.quoted)
        if "{" in unquoted and ("," in unquoted or ".." in unquoted):
            raise Refused("brace expansion in a declaration")
        return declaration

    def _elements(self) -> tuple[Word, ...]:
        if self.pending:
            raise Refused("an array between a heredoc's operator and its body")
        elements: list[Word] = []
        self.skip_lines()
        while not self.take(")"):
            if self.match(_KEYED_ELEMENT):
                key = Arithmetic(self.index())
                # Keys are not followed, so which element holds which value is not known.
                elements.append((Text(marks.UNKNOWN, True), key, *self.parts(WORD)))
            elif self.peek() == "[":
                raise Refused("an array element that starts with `[` but has no key")
            else:
                elements.append(self.word("`)`"))
            self.skip_lines()
        if self.peek() not in " \t\n;&|)":
            self.unexpected()
        return tuple(elements)

    def redirect(self) -> Redirect | None:
        if not (found := self.match(_REDIRECT)):
            return None
        descriptor, operator = found[1] or "", found[2] or found[0]
        if self.match(_SPLIT_OPERATOR):
            raise Refused("a line continuation inside an operator")
        if self.peek() == "!" and operator[-1] == ">":
            raise Refused("`>!`, which bash and zsh read differently")
        self.skip_blanks()
        if operator in ("<&", ">&") and self.take("-"):
            return Redirect(operator, (Text("-", False),), descriptor)
        start = self.at
        target = self.word("the target of a redirection")
        if operator not in ("<<", "<<-"):
            return Redirect(operator, target, descriptor)
        texts = [part for part in target if isinstance(part, Text)]
        delimiter = "".join(part.text for part in texts)
        if len(texts) < len(target) or re.search(r"[$`\t\x01\x7f]|(?<!\\)\n", self.text[start : self.at]):
            raise Refused("an unusual heredoc delimiter")
        redirect = Redirect(operator, (), descriptor)
        self.pending.append(Heredoc(redirect, delimiter, any(part.quoted for part in texts)))
        return redirect

    def _read_body(self, heredoc: Heredoc) -> None:
        start = end = self.at
        lines = []
        while end < len(self.text):
            line = self.take_line(continued=not heredoc.quoted)
            if heredoc.redirect.operator == "<<-":
                line = line.lstrip("\t")
            if line == heredoc.delimiter:
                break
            if self.in_substitution and line.startswith(heredoc.delimiter) and ")" in line:
                raise Refused("a line that ends a heredoc in some shells and not in others")
            lines.append(line + "\n")
            end = self.at
        body: Word = (Text("".join(lines), True),)
        if not heredoc.quoted:
            inner = self.inner("".join(lines))
            body = inner.parts(HEREDOC)
            self.adopt_comments(inner, start)
        # The node was made when its operator was read, before the body could be known.
        object.__setattr__(heredoc.redirect, "target", body)
        self.bodies.append(Body(start, end, not _may_run_commands(body)))


def _may_run_commands(body: Word) -> bool:
    return any(
        isinstance(part, Substitution | Arithmetic)
        or (
            not isinstance(part, Text)
            and _may_run_commands((*(part.index or ()), *(part.argument or ()), *(part.subject or ())))
        )
        for part in body
    )
