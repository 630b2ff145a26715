"""Works out what can be known of JavaScript expressions, and reports the calls in them.

There is no grammar to satisfy here: a token that fits nowhere is skipped, and what follows is still read.
"""

from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Sequence
from dataclasses import replace

from shall.effects import marks
from shall.languages.javascript import modules
from shall.languages.javascript.tokens import END, JavaScriptToken, Stream, split
from shall.languages.report import Report
from shall.languages.values import REST, Value, derived, either, parent_of, record, sequence, string

ASSIGNS = frozenset("= += -= *= /= %= **= &&= ||= ??= &= |= ^= <<= >>= >>>=".split())
_COMPARES = frozenset("== === != !== < > <= >= in instanceof".split())
_BINARY = _COMPARES | frozenset("+ - * / % ** & | ^ << >> >>> && || ??".split())
_PREFIXES = frozenset("! typeof void delete - + ~ ++ -- await yield new async ...".split())
_LITERALS = frozenset(("true", "false", "null", "undefined"))


class JavaScriptEvaluator(ABC):
    def __init__(self, report: Report) -> None:
        self.report = report
        self.names: ChainMap[str, Value] = ChainMap(
            {"__dirname": parent_of(report.script), "__filename": Value(report.script)}
        )
        # Names that are assigned more than once, so that no one value can be relied on.
        self.unstable: set[str] = set()

    @abstractmethod
    def function(self, stream: Stream) -> Value | None:
        """The function or class that starts here, if one does."""

    def data(self, tokens: Sequence[JavaScriptToken]) -> Value:
        """A value that goes where it is not followed. If it is a function, it may be called there."""
        self.let_go(value := self.whole(tokens))
        return value

    @abstractmethod
    def let_go(self, value: Value) -> None: ...

    @abstractmethod
    def postfixes(self, value: Value, stream: Stream) -> Value:
        """The members, calls and assignments to members that follow a value."""

    @abstractmethod
    def gives_back(self, value: Value) -> None: ...

    def whole(self, tokens: Sequence[JavaScriptToken]) -> Value:
        stream = Stream(tokens)
        value = self.expression(stream)
        while stream.peek() is not END:
            stream.take(",", ";")
            self.let_go(value)
            value = self.expression(stream)
        return value

    def expression(self, stream: Stream) -> Value:
        if stream.peek().kind == "name" and stream.peek(1).code in ASSIGNS:
            name, operator = stream.next().text, stream.next().text
            with self.report.perhaps():
                value = self.expression(stream)
            return self.assign(name, value if operator == "=" else derived(self.named(name), value))
        value = self._operand(stream)
        while True:
            operator = stream.peek().code
            if stream.take("as", "satisfies"):
                stream.at += stream.peek().kind == "name"
            elif stream.take("?"):
                with self.report.perhaps():
                    first = self.expression(stream)
                with self.report.perhaps():
                    second = self.expression(stream) if stream.take(":") else Value()
                value = self.one_of(first, second)
            elif operator in ASSIGNS:
                stream.next()
                self.let_go(value := self.expression(stream))
            elif operator in _BINARY:
                stream.next()
                with self.report.perhaps():
                    right = self._operand(stream)
                value = self._combined(value, operator, right)
            else:
                return value

    def _combined(self, left: Value, operator: str, right: Value) -> Value:
        if operator in ("||", "??", "&&"):
            return self.one_of(Value() if operator == "&&" else left, right)
        if operator == "+" and not (left.kind == right.kind == "constant"):
            return string(left.text, right.text)
        return Value() if operator in _COMPARES else derived(left, right)

    def one_of(self, first: Value, second: Value) -> Value:
        value = either([first, second])
        for other in (first, second):
            if other.call or other.name != value.name:
                self.let_go(other)
        return value

    def assign(self, name: str, value: Value) -> Value:
        scope = next((scope for scope in self.names.maps if name in scope), self.names.maps[-1])
        scope[name] = self.one_of(scope[name], value) if name in scope else value
        return value

    def _operand(self, stream: Stream) -> Value:
        self.report.spend()
        prefixes = set()
        while stream.peek().code in _PREFIXES:
            prefixes.add(stream.next().text)
        if function := self.function(stream):
            return self.postfixes(function, stream)
        value = self.postfixes(self._primary(stream), stream)
        if "yield" in prefixes:
            self.gives_back(value)
        if prefixes & {"!", "typeof", "void", "delete"}:
            return Value()
        return derived(value) if prefixes & {"-", "~", "++", "--"} else value

    def _primary(self, stream: Stream) -> Value:
        if stream.peek().code in (",", ";"):
            return Value()
        token = stream.next()
        match token.kind, token.text:
            case "string", text:
                return string(text)
            case "number", text:
                return Value(text if text.isdecimal() else marks.TOKEN, "constant")
            case "mark", mark:
                self.report.evaluates(mark)
            case "name", "import":
                return Value(kind="builtin", name="import")
            case "name", name:
                return self.named(name)
            case "sign", "(":
                return self.whole(token.inside)
            case "sign", "`":
                return string(*[self.data([piece]).text for piece in token.inside])
            case "sign", "[":
                items = self.spread(token.inside)
                for item in items:
                    self.let_go(item)
                return sequence(items)
            case "sign", "{":
                return self._object(token.inside)
        return Value()

    def named(self, name: str) -> Value:
        if name in self.names:
            value = self.names[name]
            changes = name in self.unstable and value.kind in ("data", "path", "constant")
            return either([value, Value()]) if changes else value
        if name in _LITERALS or name in ("this", "arguments", "super"):
            return Value(name, "constant") if name in _LITERALS else Value()
        if name == "db":
            # The global of MongoDB's shell.
            return Value(kind="library", name="mongodb.db")
        return Value(kind="builtin" if modules.is_global(name) else "library", name=name)

    def spread(self, tokens: Sequence[JavaScriptToken]) -> list[Value]:
        values = []
        for part in split(tokens):
            value = self.whole(part)
            spreads = part and part[0].code == "..."
            # What is spread and not known may be any number of values.
            if not spreads:
                values.append(value)
            else:
                values += [replace(value.element(), name=REST)] if value.items is None else value.items
        return values

    def _object(self, tokens: Sequence[JavaScriptToken]) -> Value:
        fields: dict[str, Value] = {}
        others = []
        for part in split(tokens):
            if len(part) > 2 and part[1].code == ":" and part[0].kind != "sign":
                fields[part[0].text] = self.data(part[2:])
            elif len(part) == 1 and part[0].kind == "name":
                fields[part[0].text] = self.data(part)
            elif part:
                others.append(other := self.data(part))
                if part[0].code == "..." and (
                    other.fields or other.items == [] or other.kind == "environment"
                ):
                    fields |= other.fields
                elif not other.call or part[0].code in ("get", "["):
                    # A spread, a computed name or a getter may stand for any field.
                    fields = {name: derived(value, other) for name, value in fields.items()} | {
                        REST: derived(other)
                    }
        value = record(fields) if fields or others else sequence([])
        value.text = derived(value, *others).text
        value.kind = "environment" if any(other.kind == "environment" for other in others) else "data"
        return value
