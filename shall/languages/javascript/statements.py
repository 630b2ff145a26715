"""JavaScript's declarations, imports and functions. Every other statement is read for its expressions."""

from collections import ChainMap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from shall.languages import files
from shall.languages.javascript import modules
from shall.languages.javascript.calls import JavaScriptCalls
from shall.languages.javascript.names import DECLARES, unstable_names
from shall.languages.javascript.tokens import END, JavaScriptToken, Stream, ends_a_value, split
from shall.languages.report import Report
from shall.languages.values import REST, Value, derived, either, signature

_TESTS = ("if", "while", "switch", "catch")
_SKIPPED = tuple("; , : else try finally do export default case break continue".split())
# The statement after one of these may not run, or may run many times.
_GOVERNS = frozenset("if while for else do case default".split())
_MAX_CALL_DEPTH = 6
_MAX_ROUNDS = 32
_MAX_TYPE = 30


@dataclass(frozen=True, slots=True, eq=False)
class Closure:
    parameters: Sequence[JavaScriptToken]
    body: Sequence[JavaScriptToken]
    names: ChainMap[str, Value]


class JavaScriptReader(JavaScriptCalls):
    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self._uncalled: dict[Closure, None] = {}
        self._widened: set[int] = set()
        self._finished = False
        # How many times the current statement is being read, by the loops around it.
        self._rounds = 1
        self._results: dict[object, Value] = {}
        self._later: list[Closure] = []
        self._hoisted: dict[int, Value] = {}
        # The bodies being followed, with what each has returned so far.
        self._running: dict[int, list[Value]] = {}

    def program(self, tokens: Sequence[JavaScriptToken]) -> None:
        self.unstable = unstable_names(tokens)
        self._block(tokens)
        self._finished = True
        self._uncalled |= dict.fromkeys(self._later if self.report.changes else ())
        while self._uncalled:
            self.report.folders = self.report.visited
            self._follow(self._uncalled.popitem()[0], [Value(name=REST)], {})

    def _block(self, tokens: Sequence[JavaScriptToken]) -> None:
        self.report.spend(len(tokens) // 8)
        outer, self.names = self.names, self.names.new_child()
        stream = Stream(tokens)
        for at, token in enumerate(tokens):
            # A function can be called above its declaration.
            if token.code == "function":
                stream.at = at
                self.function(stream, hoisting=True)
        stream.at = 0
        while stream.peek() is not END:
            self._governed(stream)
        self.names = outer

    def _governed(self, stream: Stream) -> None:
        """A statement, with the one that it governs."""
        keyword = stream.peek().code
        if keyword not in _GOVERNS:
            self._statement(stream)
            return
        outer = self.names
        if keyword == "for" and any(token.code in ("let", "const") for token in stream.peek(1).inside[:1]):
            self.names = outer.new_child()
        start, changes, rounds = stream.at, self.report.changes, self._rounds
        # A loop that changes something is read again, with the change in place.
        for _ in range(2):
            stream.at = start
            with self.report.perhaps():
                turns = self._head(stream)
                body, self._rounds = stream.at, rounds * len(turns)
                for turn in turns:
                    stream.at = body
                    if turn:
                        self._bind(*turn)
                    if stream.peek() is not END:
                        self._governed(stream)
            if keyword not in ("while", "for", "do") or changes == self.report.changes:
                break
        self.names, self._rounds = outer, rounds

    def _statement(self, stream: Stream) -> None:
        self.report.spend()
        token, after = stream.peek(), stream.peek(1)
        if stream.take(*_SKIPPED):
            return
        if stream.take("{"):
            with self.report.perhaps():
                self._block(token.inside)
        elif stream.take("throw"):
            self.report.prints(self.expression(stream).text)
        elif token.code == "with" and after.code == "(":
            self.report.unknown("a `with` statement")
            stream.next()
        elif stream.take(*DECLARES):
            self._declarations(stream, token.code)
        elif token.code == "import" and after.code not in ("(", "."):
            self._import(stream)
        elif stream.take(*_TESTS):
            if stream.take("("):
                self.whole(after.inside)
        elif stream.take("return"):
            self.gives_back(self.expression(stream))
        else:
            self.expression(stream)

    def gives_back(self, value: Value) -> None:
        self.let_go(value)
        if self._running:
            next(reversed(self._running.values())).append(value)

    def _declarations(self, stream: Stream, keyword: str) -> None:
        while True:
            pattern = stream.next()
            _skip_type(stream, "=")
            self._bind(pattern, value := self.expression(stream) if stream.take("=") else Value())
            # A `var` outlives its block.
            if keyword == "var" and pattern.kind == "name" and pattern.text in self.unstable:
                self.let_go(value)
            if not stream.take(","):
                return

    def _head(self, stream: Stream) -> list[tuple[JavaScriptToken, Value] | None]:
        """Reads up to the governed statement. Returns what a loop binds in each turn that is followed."""
        if not stream.take("for"):
            self._statement(stream)
            return [None]
        stream.take("await")
        head = Stream(stream.next().inside)
        declared = head.peek().code in DECLARES
        if head.peek(1 + declared).code not in ("of", "in"):
            while head.peek() is not END:
                self._governed(head)
            return [None]
        head.at += declared
        pattern, keyword = head.next(), head.next()
        source = self.data(head.tokens[head.at :])
        files.use(self.report, [source])
        if keyword.code == "in":
            return [(pattern, Value() if source.kind == "environment" else derived(source))]
        few = source.items and len(source.items) * self._rounds <= _MAX_ROUNDS
        return [(pattern, each) for each in (source.items if source.items and few else [source.element()])]

    def _bind(self, pattern: JavaScriptToken, value: Value) -> None:
        if pattern.kind == "name":
            self.names[pattern.text] = value
            return
        for position, part in enumerate(split(pattern.inside)):
            if not part:
                continue
            if part[0].code == "...":
                self.let_go(value)
                inner, part = derived(value), part[1:] or part
            elif pattern.code == "[":
                inner = value.item(position)
            else:
                inner = self.member(value, part[0].text)
                part = part[2:] if len(part) > 2 and part[1].code in (":", "as") else part
            self._bind(part[0], self._or_default(inner, part))

    def _or_default(self, value: Value, part: Sequence[JavaScriptToken]) -> Value:
        at = next((at for at, token in enumerate(part) if token.code == "="), None)
        return value if at is None else either([value, self.data(part[at + 1 :])])

    def _import(self, stream: Stream) -> None:
        clause = []
        while (token := stream.next()) is not END and token.kind != "string" and token.code not in (";", "="):
            clause.append(token)
        module = (
            modules.imported(token.text, self.report) if token.kind == "string" else self.expression(stream)
        )
        for token in clause[1:]:
            if token.code not in ("from", "as", "type"):
                self._bind(token, module)

    def function(self, stream: Stream, *, hoisting: bool = False) -> Value | None:
        start, name = stream.at, ""
        if stream.take("class"):
            if stream.peek().kind == "name" and stream.peek().code != "extends":
                self.names[stream.next().text] = Value()
            return Value()
        declared = stream.take("function")
        if declared:
            stream.take("*")
        if stream.peek().kind == "name" and stream.peek(1).code == "(":
            name = stream.next().text
        head = stream.next()
        if head.code == "(":
            _skip_type(stream, "{" if declared or name else "=>")
        if not name and (head.code == "(" or head.kind == "name") and stream.take("=>"):
            body = self._arrow_body(stream)
        elif (
            head.code == "("
            and stream.peek().code == "{"
            and (declared or (name and not stream.peek().starts_line))
        ):
            body = stream.next().inside
        else:
            stream.at = start
            return None
        if not hoisting and id(head) in self._hoisted:
            return self._hoisted[id(head)]
        function = Closure(head.inside if head.code == "(" else [head], body, self.names)
        value = Value(kind="function", call=partial(self._follow, function))
        self._uncalled[function] = None
        if hoisting:
            self._hoisted[id(head)] = value
        if declared and name:
            self.names[name] = value
        elif name:
            self.methods.setdefault(name, [])[:] = [*self.methods.get(name, [])[-3:], value]
        return value

    def _arrow_body(self, stream: Stream) -> Sequence[JavaScriptToken]:
        if stream.peek().code == "{":
            return stream.next().inside
        body = [JavaScriptToken("name", "return")]
        while (token := stream.peek()) is not END and token.code not in (",", ";"):
            if token.starts_line and token.kind != "sign" and ends_a_value(body[-1]):
                break
            body.append(stream.next())
        self.report.spend(len(body) // 8)
        return body

    def _follow(self, function: Closure, arguments: Sequence[Value], keywords: dict[str, Value]) -> Value:
        key = id(function.body)
        if key in self._running or len(self._running) >= _MAX_CALL_DEPTH:
            # Recursion is followed once more at the end, with arguments that are not known.
            if key not in self._widened:
                self._widened.add(key)
                self._uncalled[function] = None
            return derived(*arguments)
        rest = next((at for at, argument in enumerate(arguments) if argument.name == REST), len(arguments))
        if key not in self._widened:
            self._uncalled.pop(function, None)
        # Whoever was handed it may call it later, when the folder or a collection has changed.
        if arguments[rest:] and rest == 0 and not self._finished:
            self._later.append(function)
        memo = function, self.report.folders, *signature(arguments)
        if self._finished and memo in self._results:
            return self._results[memo]
        caller, self.names = self.names, function.names.new_child()
        for position, part in enumerate(split(function.parameters)):
            given = arguments[position] if position < rest else derived(*arguments[rest:])
            if len(part) > 1 and part[0].code == "...":
                self._bind(part[1], derived(*arguments))
            elif part:
                self._bind(part[0], self._or_default(given, part))
        returned: list[Value] = []
        self._running[key] = returned
        with self.report.perhaps():
            self._block(function.body)
        del self._running[key]
        self.names = caller
        result = either(returned) if returned else Value()
        # After the program's own statements, the names around a function change no more.
        if self._finished:
            self._results[memo] = result
        return result


def _skip_type(stream: Stream, before: str) -> None:
    """Passes a TypeScript annotation that ends at `before`. One that might hold a call is left to be read."""
    if stream.peek().code == ":":
        for ahead in range(2, _MAX_TYPE):
            token = stream.peek(ahead)
            if token.code == before:
                stream.at += ahead
            if token.code in (before, ";", "(", "`") or token.starts_line or stream.peek(ahead - 1).inside:
                return
