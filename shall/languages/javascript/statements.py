"""JavaScript's declarations, imports and functions. Every other statement is read for its expressions."""

from collections import ChainMap, Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from shall.languages.javascript import standard
from shall.languages.javascript.expressions import ASSIGNS, JavaScriptEvaluator
from shall.languages.javascript.tokens import END, JavaScriptToken, Stream, ends_a_value, split
from shall.languages.report import Report
from shall.languages.values import Value, derived, either

_DECLARES = ("const", "let", "var")
_TESTS = ("if", "while", "switch", "catch")
_SKIPPED = tuple("; , : else try finally do export default case throw break continue".split())
_MAX_CALL_DEPTH = 6
_MAX_TYPE = 30


@dataclass(frozen=True, slots=True, eq=False)
class Closure:
    parameters: Sequence[JavaScriptToken]
    body: Sequence[JavaScriptToken]
    names: ChainMap[str, Value]


class JavaScriptReader(JavaScriptEvaluator):
    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self._uncalled: dict[Closure, None] = {}
        self._widened: set[int] = set()
        self._hoisted: dict[int, Value] = {}
        # The bodies being followed, with what each has returned so far.
        self._running: dict[int, list[Value]] = {}

    def program(self, tokens: Sequence[JavaScriptToken]) -> None:
        bindings = Counter(_bindings(tokens))
        self.unstable = {
            name
            for (name, assigned), count in bindings.items()
            if assigned and count + bindings[name, False] > 1
        }
        self._block(tokens)
        while self._uncalled:
            self._follow(self._uncalled.popitem()[0], [], {})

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
            self._statement(stream)
        self.names = outer

    def _statement(self, stream: Stream) -> None:
        self.report.spend()
        token, after = stream.peek(), stream.peek(1)
        if stream.take(*_SKIPPED):
            return
        if stream.take("{"):
            self._block(token.inside)
        elif stream.take(*_DECLARES):
            self._declarations(stream)
        elif token.code == "import" and after.code not in ("(", "."):
            self._import(stream)
        elif stream.take("for"):
            stream.take("await")
            self._loop(Stream(stream.next().inside))
        elif stream.take(*_TESTS):
            if stream.take("("):
                self.whole(after.inside)
        elif stream.take("return"):
            self.let_go(value := self.expression(stream))
            if self._running:
                next(reversed(self._running.values())).append(value)
        else:
            self.expression(stream)

    def _declarations(self, stream: Stream) -> None:
        while True:
            pattern = stream.next()
            _skip_type(stream, "=")
            self._bind(pattern, self.expression(stream) if stream.take("=") else Value())
            if not stream.take(","):
                return

    def _loop(self, head: Stream) -> None:
        declared = head.peek().code in _DECLARES
        if head.peek(1 + declared).code not in ("of", "in"):
            while head.peek() is not END:
                self._statement(head)
            return
        head.at += declared
        pattern, keyword = head.next(), head.next()
        source = self.data(head.tokens[head.at :])
        names = Value(name="variable name") if source.kind == "environment" else derived(source)
        self._bind(pattern, source.element() if keyword.code == "of" else names)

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
                inner = (
                    value.items[position] if value.items and position < len(value.items) else value.element()
                )
            else:
                inner = standard.member(value, part[0].text, self.report)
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
            standard.imported(token.text, self.report) if token.kind == "string" else self.expression(stream)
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
        if key not in self._widened:
            self._uncalled.pop(function, None)
        caller, self.names = self.names, function.names.new_child()
        for position, part in enumerate(split(function.parameters)):
            given = arguments[position] if position < len(arguments) else Value()
            if len(part) > 1 and part[0].code == "...":
                self._bind(part[1], derived(*arguments))
            elif part:
                self._bind(part[0], self._or_default(given, part))
        returned: list[Value] = []
        self._running[key] = returned
        self._block(function.body)
        del self._running[key]
        self.names = caller
        return either(returned) if returned else Value()


def _skip_type(stream: Stream, before: str) -> None:
    """Passes a TypeScript annotation that ends at `before`. One that might hold a call is left to be read."""
    if stream.peek().code == ":":
        for ahead in range(2, _MAX_TYPE):
            token = stream.peek(ahead)
            if token.code == before:
                stream.at += ahead
            if token.code in (before, ";", "(", "`") or token.starts_line or stream.peek(ahead - 1).inside:
                return


def _bindings(tokens: Sequence[JavaScriptToken]) -> Iterator[tuple[str, bool]]:
    """Each name that is given a value, and whether by assignment rather than by a declaration."""
    for at, token in enumerate(tokens):
        yield from _bindings(token.inside) if token.inside else ()
        if token.kind == "name":
            before, after = (
                tokens[at - 1].code if at else "",
                tokens[at + 1].code if at + 1 < len(tokens) else "",
            )
            if before in _DECLARES:
                yield token.text, False
            elif before != "." and (after in ASSIGNS or "++" in (before, after) or "--" in (before, after)):
                yield token.text, True
