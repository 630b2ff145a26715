"""Bash's grammar above the simple command: lists, pipelines, compound commands and functions."""

import re
from typing import Literal

from shall.bash.cursor import Span
from shall.bash.limits import MAX_BYTES, MAX_NESTING, Refused
from shall.bash.simple import KEYWORD, WORD_END, SimpleReader
from shall.bash.tree import (
    Arithmetic,
    Case,
    Chain,
    For,
    Function,
    If,
    Node,
    Parameter,
    Pipeline,
    Redirected,
    Script,
    Subshell,
    Test,
    While,
    Word,
)
from shall.bash.words import NAME, PATTERN, REGEX, WORD, literal

_LIST_END = re.compile(rf"\Z|\)|;[;&]|(?:then|elif|else|fi|do|done|esac|\}}){WORD_END}")
_SEPARATOR = re.compile(r";(?![;&])|&(?!(?:\\\n)+>)|(?=\n)")
_AND_OR = re.compile(r"&&|\|\|")
_PIPE = re.compile(r"\|(?!\|)&?")
_PREFIX = re.compile(rf"(?:!|time(?:[ \t]+-p{WORD_END})?(?:[ \t]+--{WORD_END})?){WORD_END}")
_FUNCTION_NAME = r"([^ \t\n;&|()<>'\"$`\\=]++)"
_FUNCTION = re.compile(rf"{_FUNCTION_NAME}[ \t]*\([ \t]*\)")
_NAMED_FUNCTION = re.compile(rf"{_FUNCTION_NAME}{WORD_END}(?:[ \t]*\([ \t]*\))?")
_COMPOUND = re.compile(rf"\(|(?:if|while|until|for|select|case|\[\[|\{{){WORD_END}")
_COPROCESS_NAME = re.compile(rf"(?!{_COMPOUND.pattern}){NAME}[ \t]+(?={_COMPOUND.pattern})")
_LOOP_VARIABLE = re.compile(NAME + WORD_END)
_CASE_END = re.compile(r";;&?|;&")
_TEST_OPERATOR = re.compile(r"&&|\|\||[()]|[<>](?!\()")
_COMPARES_NUMBERS = frozenset(("-eq", "-ne", "-lt", "-le", "-gt", "-ge"))
_RIGHT_SIDES = {"=~": REGEX, "==": PATTERN, "=": PATTERN, "!=": PATTERN}


class Parser(SimpleReader):
    separator = _SEPARATOR

    def checked_script(self) -> Script:
        """Raises `Refused` unless every command that the shell could run is in the tree."""
        if len(self.text) > MAX_BYTES or len(self.text.encode(errors="replace")) > MAX_BYTES:
            raise Refused("more than 1 MB of text")
        if "\0" in self.text:
            raise Refused("a NUL character")
        try:
            return self.whole_script()
        except RecursionError:
            # The caller may already be deep in the stack, as it is for shell text within shell text.
            raise Refused(f"nesting close to {MAX_NESTING} deep or more") from None

    def whole_script(self) -> Script:
        script = self._list()
        if self.peek():
            self.unexpected()
        return script

    def substituted_script(self) -> Script:
        start, outer = self.at, (self.pending, self.in_substitution)
        self.pending, self.in_substitution = [], True
        first_body = self.heredocs_at_semicolon = len(self.bodies)
        self._refuse_split_parentheses()
        script = self._list()
        if not self.take(")"):
            self.unexpected("`)`")
        if self.pending or (outer[0] and self.text.find("\n", start, self.at) >= 0):
            raise Refused("a heredoc that crosses the edge of a substitution")
        # Bash 5.2 prints a substitution and parses it again, and on the way loses such a semicolon.
        if self.heredocs_at_semicolon > first_body:
            raise Refused("a `;` after a heredoc inside a substitution, which some shells drop")
        # Bash finds the end of `$((a) ...)` by counting parentheses, which these would upset.
        if self.text[start] == "(" and re.search(r"#|<<|\bcase\b", self.text[start : self.at]):
            raise Refused("`$((` that starts commands rather than arithmetic")
        self.pending, self.in_substitution = outer
        return script

    def arithmetic(self) -> Arithmetic | None:
        start, comments, bodies = self.at, len(self.comments), len(self.bodies)
        if not self.take("(("):
            return None
        expression = self.expression()
        if self.take("))"):
            # Bash tells arithmetic from commands by counting parentheses, which these would upset.
            hidden = (comments, bodies) != (len(self.comments), len(self.bodies))
            if hidden or self.text.count("(", start, self.at) != self.text.count(")", start, self.at):
                raise Refused("a heredoc, a comment or an unmatched parenthesis inside arithmetic")
            return Arithmetic(expression)
        if self.take(")\\\n") or not self.peek():
            self.unexpected("`))`")
        # Each retry also repeats the retries within it, so even a short one must cost something.
        self.reread(20 * (self.at - start))
        self.at = start
        del self.comments[comments:], self.bodies[bodies:]
        return None

    def _refuse_split_parentheses(self) -> None:
        if self.text.startswith(("\\\n(", "\\\n\\\n"), self.at):
            raise Refused("a line continuation inside `((`")

    def _keyword(self, *wanted: str) -> str:
        found = KEYWORD.match(self.text, self.at)
        if not found or found[0] not in wanted:
            return ""
        self.at = found.end()
        return found[0]

    def _expect(self, *wanted: str) -> str:
        return self._keyword(*wanted) or self.unexpected(f"`{wanted[0]}`")

    def _list(self) -> Script:
        self.descend()
        commands: list[Node] = []
        self.skip_lines()
        while not _LIST_END.match(self.text, self.at):
            command = self._chain()
            separator = self.match(self.separator)
            commands.append(
                Subshell(command, background=True) if separator and "&" in separator[0] else command
            )
            if not separator:
                break
            if separator[0] == ";":
                self.heredocs_at_semicolon = len(self.bodies) + len(self.pending)
            self.skip_lines()
        self.depth -= 1
        return Script(tuple(commands))

    def _chain(self) -> Node:
        first = self._pipeline()
        rest: list[tuple[Literal["&&", "||"], Node]] = []
        while operator := self.match(_AND_OR):
            self.skip_lines()
            rest.append(("&&" if operator[0] == "&&" else "||", self._pipeline()))
        return Chain(first, tuple(rest)) if rest else first

    def _body(self) -> Script:
        script = self._list()
        if not script.commands:
            self.unexpected("a command")
        return script

    def _pipeline(self) -> Node:
        negated = False
        while prefix := self.match(_PREFIX):
            negated ^= prefix[0] == "!"
            self.skip_blanks()
            if not negated and self.peek() in ("", "\n"):
                return Script(())
        commands = [self._command()]
        while self.match(_PIPE):
            self.skip_lines()
            commands.append(self._command())
        return Pipeline(tuple(commands), negated) if negated or len(commands) > 1 else commands[0]

    def _command(self) -> Node:
        if self.peek() != "(" and not KEYWORD.match(self.text, self.at):
            name = self.match(_FUNCTION)
            return self._function(name[1]) if name else self.simple()
        start, first_body = self.at, len(self.bodies)
        command = self._compound()
        redirects, end = [], self.at
        self.skip_blanks()
        while redirect := self.redirect():
            redirects.append(redirect)
            end = self.at
            self.skip_blanks()
        if not redirects:
            return command
        return Redirected(command, tuple(redirects), self.source(Span(start, end), first_body))

    def _compound(self) -> Node:
        if arithmetic := self.arithmetic():
            return Test(((arithmetic,),))
        if self.take("("):
            self._refuse_split_parentheses()
            body = self._body()
            return Subshell(body) if self.take(")") else self.unexpected("`)`")
        keyword = self._keyword(
            "{", "if", "while", "until", "for", "select", "case", "[[", "function", "coproc"
        )
        self.skip_blanks()
        match keyword:
            case "{":
                body = self._body()
                self._expect("}")
                return body
            case "if":
                return self._if()
            case "while" | "until":
                return While(self._body(), self._loop_body(), until=keyword == "until")
            case "for" | "select":
                return self._for()
            case "case":
                return self._case()
            case "[[":
                return self._test()
            case "function":
                name = self.match(_NAMED_FUNCTION) or self.unexpected("a function's name")
                return self._function(name[1])
            case "coproc":
                self.match(_COPROCESS_NAME)
                self.descend()
                command = self._command()
                self.depth -= 1
                return Subshell(command, background=True)
            case _:
                return self.unexpected("a command")

    def _function(self, name: str) -> Function:
        self.skip_lines()
        if not _COMPOUND.match(self.text, self.at):
            self.unexpected("a function's body")
        return Function(name, self._command())

    def _if(self) -> If:
        branches, keyword = [], "elif"
        while keyword == "elif":
            condition = self._body()
            self._expect("then")
            branches.append((condition, self._body()))
            keyword = self._expect("fi", "elif", "else")
        otherwise = None
        if keyword == "else":
            otherwise = self._body()
            self._expect("fi")
        return If(tuple(branches), otherwise)

    def _loop_body(self) -> Script:
        self.skip_lines()
        opener = self._expect("do", "{")
        body = self._body()
        self._expect("done" if opener == "do" else "}")
        return body

    def _for(self) -> For | While:
        if arithmetic := self.arithmetic():
            self.skip_blanks()
            self.take(";")
            return While(Script((Test(((arithmetic,),)),)), self._loop_body())
        name = self.match(_LOOP_VARIABLE) or self.unexpected("a variable's name")
        self.skip_lines()
        words: list[Word] = [(Parameter("@", True),)]
        if self._keyword("in"):
            words = []
            self.skip_blanks()
            while self.peek() not in (";", "\n"):
                words.append(self.word("`do`"))
                self.skip_blanks()
        self.take(";")
        return For(name[0], tuple(words), self._for_body())

    def _for_body(self) -> Script:
        return self._loop_body()

    def _case(self) -> Case:
        subject = self.word("a word")
        self.skip_lines()
        self._expect("in")
        self.skip_lines()
        items = []
        while not self._keyword("esac"):
            self.take("(")
            patterns: list[Word] = []
            while not patterns or self.take("|"):
                patterns.append(self.word("a pattern"))
                self.skip_blanks()
            if not self.take(")"):
                self.unexpected("`)`")
            items.append((tuple(patterns), self._list()))
            if not self.match(_CASE_END):
                self._expect("esac")
                break
            self.skip_lines()
        return Case(subject, tuple(items))

    def _test(self) -> Test:
        words: list[Word] = []
        # The words of the comparison being read, which decide how its last one is read.
        term: list[str] = []
        compound = False
        self.skip_lines()
        while not self._keyword("]]"):
            binary = term[1] if len(term) == 2 and not re.fullmatch("-[a-zA-Z]", term[0]) else ""
            if binary not in _RIGHT_SIDES and self.match(_TEST_OPERATOR):
                term, compound = [], True
            else:
                word = self.parts(_RIGHT_SIDES.get(binary, WORD)) or self.unexpected("`]]`")
                if literal(word) == "]]":
                    raise Refused("a line continuation inside `]]`")
                if term or literal(word) != "!":
                    term.append(literal(word))
                if binary in _COMPARES_NUMBERS:
                    words[-2] = (Arithmetic(words[-2]),)
                evaluated = binary in _COMPARES_NUMBERS or (len(term) == 2 and term[0] == "-v")
                words.append((Arithmetic(word),) if evaluated else word)
            self.skip_lines()
        return Test(tuple(words), compound)
