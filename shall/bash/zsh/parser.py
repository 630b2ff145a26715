"""zsh's grammar. Its rarer forms (`foreach`, `if` with braces) are refused."""

import itertools
import re
from dataclasses import replace

from shall.bash.limits import Refused
from shall.bash.parser import Parser
from shall.bash.simple import WORD_END
from shall.bash.tree import (
    Arithmetic,
    For,
    Function,
    Node,
    Parameter,
    Part,
    Redirect,
    Script,
    Simple,
    Substitution,
    Test,
    Text,
    While,
    Word,
)
from shall.bash.words import NAME, WORD, WordContext, joined, literal
from shall.bash.zsh import globs

_SEPARATOR = re.compile(r";(?![;&|])|&[!|]|&(?!(?:\\\n)+>)|(?=\n)")
_OUTPUT = re.compile(r"([0-9]?)(&>>?|>>?&?)[!|]|([0-9]?)(>>&)")
_LONG_DESCRIPTOR = re.compile(r"[0-9]{2,}(?=[<>])")
_NUMBERS = re.compile(r"<[0-9]*-[0-9]*>")
_QUALIFIERS = re.compile(r"\(([^()|~\n]{1,200})\)" + WORD_END)
_REPEAT = re.compile(r"repeat[ \t]+")
_TIME = re.compile(r"time[ \t]+")
_CLOSING_AND_MORE = re.compile(rf"[0-9]?[<>]&[ \t]*-(?!{WORD_END})")
_ODD_ESCAPE = re.compile(r"""\\(?![abeEfnrtv\\'"0-7]|[xuU][0-9a-fA-F])""")
_SHORT_FOR = re.compile(rf"({NAME})[ \t]+\((?!\))")
_FIRST_OF_TWO_NAMES = re.compile(rf"({NAME})[ \t]+(?!(?:in|do)\b)(?={NAME}[ \t]+in[ \t])")
_FURTHER_NAME = re.compile(rf"{NAME}(?>(?:[ \t]|\\\n)*)(?!(?:in|do){WORD_END}|[;\n(#])")
_ANONYMOUS = re.compile(r"\(\)[ \t]*(?=\{[ \t\n])")
_ALWAYS = re.compile(r"[ \t]+always[ \t]+(?=\{[ \t\n])")
_DO = re.compile(rf"(?:do|\{{){WORD_END}")
_CLOSING_BRACE = re.compile(rf"\}}{WORD_END}")
_BARE_PARAMETER = re.compile(r"\$([=~^]*)([#+]?)([^\W0-9]\w*|[0-9]+|[@*])")
# A doubled one means its opposite.
_ODD_FLAGS = re.compile(r"\$\{?[=~^]{0,4}([=~^])\1[\w@*]|\$[=~^]{1,4}[!?$-]")
_NAMELESS = re.compile(r"\$[=~^]+")
# The word has ended before zsh looks for the `]`, so nothing that could end it may stand inside.
_BARE_INDEX = re.compile(r"\[(?=(?:\([a-zA-Z]+\))?[^\[\]\s;&|<>()'\"`\\{}]{1,200}\])")
_BARE_MODIFIERS = re.compile(r"(?>(?::[aAcehlPqQrtux])*)")
_FURTHER_MODIFIER = re.compile(r":(?:[gwf]+[aAcehlPqQrtux]|[gwf]*[sS&FW])|\[")
_FLAGS = re.compile(r"(?:\(((?>(?:[^()$`\\}\n'\"]|\\[nt0])*))\))?([=~^]*)(\+(?=\w)|#(?=[$\"]))?")
_FLAG_WITH_TEXT = re.compile(r"([sjlrgZ_I])([^\w\s]).*?\2")
_NESTED = re.compile(r'(?=\$[({]|"|:-)')


class ZshParser(Parser):
    separator = _SEPARATOR

    def _command(self) -> Node:
        if self.match(_REPEAT):
            count = Test(((Arithmetic(self.word("a count")),),))
            return While(Script((count,)), self._for_body())
        if self.peek() == "{" and not _DO.match(self.text, self.at):
            raise Refused("a `{` joined to a command")
        self.match(_TIME)
        return self._anonymous_function() if self.match(_ANONYMOUS) else super()._command()

    def _anonymous_function(self) -> Script:
        start, body = self.at, super()._compound()
        name, arguments = f"(anonymous at {start})", []
        self.skip_blanks()
        while word := self.argument():
            arguments.append(word)
            self.skip_blanks()
        call = Simple((), ((Text(name, True),), *arguments), (), self.text[start : self.at])
        return Script((Function(name, body), call))

    def _compound(self) -> Node:
        is_group, command = self.peek() == "{", super()._compound()
        return Script((command, super()._compound())) if is_group and self.match(_ALWAYS) else command

    def _for(self) -> For | While:
        if first := self.match(_FIRST_OF_TWO_NAMES):
            # Each name is given every word, which covers the pairs.
            loop = self._for()
            assert isinstance(loop, For)
            return For(first[1], loop.words, Script((replace(loop, words=(*loop.words, (Text("", True),))),)))
        if _FURTHER_NAME.match(self.text, self.at):
            raise Refused("a loop over several names")
        name = self.match(_SHORT_FOR)
        return For(name[1], self._elements(), self._for_body()) if name else super()._for()

    def _for_body(self) -> Script:
        self.skip_blanks()
        self.take(";")
        self.skip_lines()
        if _DO.match(self.text, self.at):
            return self._loop_body()
        self.descend()
        body = Script((self._chain(),))
        self.depth -= 1
        return body

    def arithmetic(self) -> Arithmetic | None:
        start, found = self.at, super().arithmetic()
        brackets = (1 if each == "[" else -1 for each in re.findall(r"[][]", self.text[start : self.at]))
        depths = list(itertools.accumulate(brackets, initial=0))
        # zsh then runs it as commands.
        if min(depths) or depths[-1]:
            raise Refused("an unmatched bracket inside arithmetic")
        return found

    def _test(self) -> Test:
        start, test = self.at, super()._test()
        if "(#q" in self.text[start : self.at]:
            raise Refused("a glob qualifier in a test")
        return test

    def plain_word(self) -> Word:
        return ()

    def argument(self, *, first: bool = False) -> Word:
        if _CLOSING_BRACE.match(self.text, self.at) or (first and self.peek() == "("):
            return ()
        parts: list[Part] = []
        if self.take("=("):
            parts.append(Substitution(self.substituted_script(), False, "<"))
        parts += self._glob()
        if first and literal(joined(parts)) in ("-", "repeat", "foreach"):
            raise Refused(f"`{literal(joined(parts))}` before a command")
        unquoted = "".join(part.text for part in parts if isinstance(part, Text) and not part.quoted)
        if unquoted.endswith("}") and unquoted.count("}") > unquoted.count("{"):
            raise Refused("a `}` joined to a word")
        return joined(parts)

    def _glob(self) -> list[Part]:
        parts = list(self.parts(WORD))
        while True:
            if self.match(_NUMBERS):
                parts.append(Text("[0-9]*", False))
            elif self.peek() != "(":
                return parts
            elif parts and (found := self.match(_QUALIFIERS)):
                return globs.qualified(parts, found[1])
            else:
                parts += self._group()
            parts += self.parts(WORD)

    def _group(self) -> list[Part]:
        self.at += 1
        if self.peek() in ("#", ")"):
            self.unexpected("a pattern")
        self.descend()
        choices = [self._glob()]
        while self.take("|"):
            choices.append(self._glob())
        self.depth -= 1
        if not self.take(")"):
            self.unexpected("`)`")
        if len(choices) == 1 and re.match(WORD_END, self.text[self.at : self.at + 9]):
            raise Refused("an unusual glob qualifier")
        return globs.alternatives(choices)

    def redirect(self) -> Redirect | None:
        # A descriptor has one digit.
        if _NUMBERS.match(self.text, self.at) or _LONG_DESCRIPTOR.match(self.text, self.at):
            return None
        if self.match(_CLOSING_AND_MORE):
            raise Refused("`>&-` joined to a word")
        if not (found := self.match(_OUTPUT)):
            return super().redirect()
        operator = found[2] or found[4]
        both = "&" * ("&" in operator)
        target = self.word("the target of a redirection")
        return Redirect(both + operator.strip("&"), target, "" if both else found[1])

    def _dollar(self, context: WordContext) -> Word:
        quoted = bool(context.escapes)
        if context.quotes and self.take('$"'):
            self.at -= 1
            return (Text("$", True),)
        if _ODD_FLAGS.match(self.text, self.at):
            raise Refused("an unusual expansion flag")
        if not (found := self.match(_BARE_PARAMETER)):
            if self.match(_NAMELESS):
                return (Parameter("", quoted, subject=()),)
            return super()._dollar(context)
        self.refuse_split_name()
        index = self.index() if self.match(_BARE_INDEX) else None
        modifiers = found_modifiers[0] if (found_modifiers := self.match(_BARE_MODIFIERS)) else ""
        flags = found[1] + "?" * bool(_FURTHER_MODIFIER.match(self.text, self.at))
        parameter = Parameter(found[3], quoted, "#" * bool(found[2]), index, flags=flags)
        if modifiers:
            parameter = replace(parameter, operator=":", argument=(Text(modifiers[1:], True),))
        return (parameter,)

    def _escaped_string(self, context: WordContext) -> Text:
        start, text = self.at, super()._escaped_string(context)
        if _ODD_ESCAPE.search(self.text[start : self.at].replace("\\\\", "")):
            raise Refused("an unusual escape in $'...'")
        return text

    def _parameter(self, quoted: bool) -> Parameter:
        start, found = self.at - 2, self.match(_FLAGS)
        assert found
        flags = _FLAG_WITH_TEXT.sub(r"\1", found[1] or "") + found[2]
        if "e" in flags or flags.count("%") > 1:
            raise Refused("an expansion flag that runs a variable's value as code")
        if self.match(_NESTED):
            subject = self._subject(quoted)
            parameter = replace(self.rest_of_parameter("", "", quoted, start), subject=subject)
        else:
            parameter = super()._parameter(quoted)
        if parameter.operator == ":" and re.search(r"^[^:]*::=", self.text[start : self.at]):
            raise Refused("an assignment by `${...::=...}`")
        return replace(parameter, flags=flags, prefix="#" if found[3] else parameter.prefix)

    def _subject(self, quoted: bool) -> Word:
        self.descend()
        if self.peek() == '"':
            subject = self.double_quotes()
        else:
            subject = self._dollar(replace(WORD, escapes="$" * quoted)) if self.peek() == "$" else ()
        self.depth -= 1
        if any(isinstance(part, Text) for part in subject):
            raise Refused("text in the place of a variable's name")
        return subject
