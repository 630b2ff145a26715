"""Reads one word: quotes, escapes and expansions."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from itertools import groupby

from shall.bash.cursor import Cursor
from shall.bash.escapes import decode_escapes
from shall.bash.limits import Refused
from shall.bash.tree import Arithmetic, Parameter, Part, Script, Substitution, Text, Word


@dataclass(frozen=True, slots=True)
class WordContext:
    """The rules of one place in which text can stand."""

    # A run of characters that mean nothing here.
    plain: re.Pattern[str]
    # What a backslash escapes. Empty outside double quotes, where it escapes everything.
    escapes: str = ""
    # Whether quotes open a string.
    quotes: bool = True
    # The brackets that nest. Inside them nothing else ends the text.
    brackets: str = ""


def _up_to(characters: str) -> re.Pattern[str]:
    return re.compile(f"[^{re.escape(characters)}$`\\\\]+")


WORD = WordContext(_up_to(" \t\n;&|()<>'\""))
PATTERN = WordContext(WORD.plain, brackets="()")
REGEX = WordContext(_up_to(" \t\n;&()<>'\""), brackets="()")
HEREDOC = WordContext(_up_to(""), "$`\\", quotes=False)
INDEX = WordContext(_up_to("[]'\""), '$`\\"', brackets="[]")
_ARITHMETIC = WordContext(_up_to("()'\""), '$`\\"', brackets="()")
_STRING = WordContext(_up_to('"'), '$`\\"', quotes=False)
_ARGUMENT = WordContext(re.compile(r"(?>(?:[^}<>'\"$`\\]+|[<>](?!\())+)"))
_QUOTED_ARGUMENT = WordContext(_up_to("}'\""), '$`\\"}')

NAME = r"[A-Za-z_][A-Za-z0-9_]*+"
_BARE_PARAMETER = re.compile(rf"{NAME}|[0-9@*#?$!-]")
_PARAMETER = re.compile(rf"([#!](?=[A-Za-z0-9_]|[@*#]\}}))?({NAME}|[0-9]+|[@*#?$!-])")
_OPERATOR = re.compile(r":?[-=+?]|##?|%%?|/[/#%]?|\^\^?|,,?|:|@[A-Za-z]?(?=\})|\*(?=\})")
_SINGLE_QUOTED = re.compile(r"'([^']*)'")
_ESCAPED_STRING = re.compile(r"'((?>(?:[^'\\]+|\\.)*))'", re.DOTALL)
_BACKTICKS = re.compile(r"`((?>(?:[^`\\]+|\\.)*))`", re.DOTALL)
# Bash's lexer can take the second `$` of `$$` for the start of an expansion, and so pair quotes wrongly.
_OPENS_AFTER_PROCESS_ID = re.compile(r"(?![({\[][\w ./-]{0,200}[)}\]])[({\[]|'(?![\s\"])")
# In "${v:-...}" bash drops inner quotes before it expands, which can join `$` to what follows.
_JOINED_BY_UNQUOTING = re.compile(r'\$["\\]+[({\[\w]|\$\w+"+\w')


class WordReader(Cursor, ABC):
    @abstractmethod
    def whole_script(self) -> Script: ...

    @abstractmethod
    def substituted_script(self) -> Script:
        """The commands after `$(`, `<(` or `>(`, and the closing parenthesis."""

    @abstractmethod
    def arithmetic(self) -> Arithmetic | None:
        """`((...))`, or None, with the cursor unmoved, if these parentheses hold commands."""

    def parts(self, context: WordContext) -> Word:
        """Reads up to the first character that ends `context`."""
        text, quoted = self.text, bool(context.escapes)
        parts: list[Part] = []
        open_brackets = 0
        while True:
            if plain := context.plain.match(text, self.at):
                parts.append(Text(plain[0], quoted))
                self.at = plain.end()
            char = text[self.at : self.at + 1]
            if char == "$":
                parts += self._dollar(context)
            elif char == "\\":
                parts += self._escape(context)
            elif char == "`":
                parts.append(self._backticks(context))
            elif char == "'":
                parts += self._single_quotes(context)
            elif char == '"' and context.quotes:
                parts += self.double_quotes()
            elif char in ("<", ">") and text.startswith("(", self.at + 1):
                self.at += 2
                parts.append(Substitution(self.substituted_script(), False, "<" if char == "<" else ">"))
            elif char and (open_brackets or char == context.brackets[:1]):
                open_brackets += (char == context.brackets[0]) - (char == context.brackets[1])
                parts.append(Text(char, quoted))
                self.at += 1
            else:
                return joined(parts)

    def double_quotes(self) -> Word:
        self.at += 1
        parts = self.parts(_STRING) or (Text("", True),)
        if not self.take('"'):
            raise Refused("an unclosed double quote")
        return parts

    def expression(self) -> Word:
        """The inside of `((...))`."""
        self.descend()
        expression = self.parts(_ARITHMETIC)
        self.depth -= 1
        return expression

    def index(self) -> Word:
        """What follows `[`, and the closing bracket."""
        self.descend()
        index = self.parts(INDEX)
        self.depth -= 1
        if not self.take("]"):
            self.unexpected("`]`")
        return index

    def _escape(self, context: WordContext) -> Word:
        char = self.text[self.at + 1 : self.at + 2]
        self.at += 1 + len(char)
        if char == "\n":
            return ()
        if not char and context is not HEREDOC:
            raise Refused("a backslash at the end of the text")
        escaped = char and (not context.escapes or char in context.escapes)
        return (Text(char if escaped else "\\" + char, True),)

    def _single_quotes(self, context: WordContext) -> Word:
        if not (found := self.match(_SINGLE_QUOTED)):
            raise Refused("an unclosed single quote")
        if not context.escapes:
            return (Text(found[1], True),)
        # In arithmetic and in "${v:-...}" they hide the closing bracket, yet what they hold is expanded.
        if re.search(r'["\\}]', found[1]):
            raise Refused("single quotes whose meaning inside an expansion depends on the shell")
        return self.inner(found[0]).parts(HEREDOC)

    def _backticks(self, context: WordContext) -> Substitution:
        if not (found := self.match(_BACKTICKS)):
            raise Refused("an unclosed backtick")
        if context.escapes and context is not _STRING and '\\"' in found[1]:
            raise Refused("an escaped quote in backticks, whose meaning here depends on the shell")
        escape = r'\\(?:([$`\\"])|\n)' if context is _STRING else r"\\(?:([$`\\])|\n)"
        inner = self.inner(re.sub(escape, r"\1", found[1]))
        script = inner.whole_script()
        self.adopt_comments(inner, found.start(1))
        return Substitution(script, bool(context.escapes))

    def _dollar(self, context: WordContext) -> Word:
        quoted = bool(context.escapes)
        self.at += 1
        if name := self.match(_BARE_PARAMETER):
            self.refuse_split_name()
            if name[0] == "$" and _OPENS_AFTER_PROCESS_ID.match(self.text, self.at):
                raise Refused(f"`$${self.peek()}`, whose meaning depends on the shell")
            return (Parameter(name[0], quoted, bare=True),)
        if self.peek() == "(":
            if arithmetic := self.arithmetic():
                return (arithmetic,)
            self.at += 1
            return (Substitution(self.substituted_script(), quoted),)
        if self.take("{"):
            return (self._parameter(quoted),)
        if self.take("["):
            return (Arithmetic(self.index()),)
        if self.take("\\\n"):
            raise Refused("a line continuation after `$`")
        if context.quotes and self.peek() == "'":
            return (self._escaped_string(context),)
        return () if context.quotes and self.peek() == '"' else (Text("$", quoted),)

    def refuse_split_name(self) -> None:
        if self.text.startswith("\\\n", self.at) and self.text[self.at + 2 : self.at + 3] not in ' \t\n"/':
            raise Refused("a line continuation inside a variable's name")

    def _escaped_string(self, context: WordContext) -> Text:
        if not (found := self.match(_ESCAPED_STRING)):
            raise Refused("an unclosed single quote")
        text = decode_escapes(found[1])
        if context.escapes and re.search(r"""[$`"'\\(){}\[\]]""", text):
            raise Refused("a $'...' string that bash would expand a second time")
        return Text(text, True)

    def _parameter(self, quoted: bool) -> Parameter:
        start = self.at - 2
        if not (found := self.match(_PARAMETER)):
            raise Refused(f"the unknown expansion `{self.text[start : start + 12]}`")
        return self.rest_of_parameter(found[1] or "", found[2], quoted, start)

    def rest_of_parameter(self, prefix: str, name: str, quoted: bool, start: int) -> Parameter:
        index = self.index() if self.take("[") else None
        operator = self.match(_OPERATOR)
        argument = self._argument(operator[0], quoted) if operator else None
        if not self.take("}"):
            raise Refused(f"the unknown or unclosed expansion `{self.text[start : start + 20]}`")
        if operator and operator[0] == "@P":
            raise Refused("`${...@P}`, which runs a variable's value as code")
        return Parameter(name, quoted, prefix, index, operator[0] if operator else "", argument)

    def _argument(self, operator: str, quoted: bool) -> Word:
        start = self.at
        if self.take("\\\n"):
            raise Refused("a line continuation inside an expansion's operator")
        # A pattern has quoting of its own, even inside double quotes.
        as_string = operator == ":" or (quoted and operator[-1] in "-=+?")
        self.descend()
        argument = self.parts(_QUOTED_ARGUMENT if as_string else _ARGUMENT)
        self.depth -= 1
        if quoted:
            self.reread(self.at - start)
            written, texts = (
                self.text[start : self.at],
                [part.text for part in argument if isinstance(part, Text)],
            )
            loses_backslash = '"' in written and any("\\" in text for text in texts)
            if as_string and (loses_backslash or _JOINED_BY_UNQUOTING.search(written)):
                raise Refused("quotes inside an expansion that bash would remove before expanding")
            if any("$(" in text or "`" in text for text in texts):
                raise Refused("a quoted substitution inside an expansion, which some shells run")
        return argument


def joined(parts: list[Part]) -> Word:
    """With neighbouring texts of the same kind made one."""
    if len(parts) < 2:
        return tuple(parts)
    word: list[Part] = []
    for quoted, run in groupby(parts, lambda part: part.quoted if isinstance(part, Text) else None):
        if quoted is None:
            word += run
        else:
            word.append(Text("".join([part.text for part in run if isinstance(part, Text)]), quoted))
    return tuple(word)


def literal(word: Word) -> str:
    """The text of a word without quotes or expansions, else the empty string."""
    return word[0].text if len(word) == 1 and isinstance(word[0], Text) and not word[0].quoted else ""
