"""Works out what can be known of JavaScript expressions, and reports the calls in them.

There is no grammar to satisfy here: a token that fits nowhere is skipped, and what follows is still read.
"""

from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Sequence

from shall.effects import marks
from shall.languages import libraries, operations
from shall.languages.javascript import standard
from shall.languages.javascript.tokens import END, JavaScriptToken, Stream, split
from shall.languages.operations import Application
from shall.languages.report import Report
from shall.languages.values import Value, derived, either, parent_of, record, sequence, string

ASSIGNS = frozenset("= += -= *= /= %= **= &&= ||= ??= &= |= ^= <<= >>= >>>=".split())
_COMPARES = frozenset("== === != !== < > <= >= in instanceof".split())
_BINARY = _COMPARES | frozenset("+ - * / % ** & | ^ << >> >>> && || ??".split())
_PREFIXES = (
    "!",
    "typeof",
    "void",
    "delete",
    "-",
    "+",
    "~",
    "++",
    "--",
    "await",
    "yield",
    "new",
    "async",
    "...",
)
_LITERALS = frozenset(("true", "false", "null", "undefined"))
_ITERATES = frozenset("forEach map flatMap filter find some every".split())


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

    def let_go(self, value: Value) -> None:
        if value.call:
            value.call([], {})
        elif value.kind == "builtin" and value.name in standard.FUNCTIONS and value.name != "require":
            self.call(value, [Value()])
        elif value.kind == "builtin" and not standard.is_pure(value.name) and value.name != "module":
            self.report.unknown(f"the use of {value.name}")
        elif value.kind == "library" and libraries.sounds_destructive(value.name):
            self.report.unknown(f"the function {value.name}")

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
            name, _ = stream.next().text, stream.next()
            return self._assign(name, self.expression(stream))
        value = self._operand(stream)
        while True:
            operator = stream.peek().code
            if stream.take("as", "satisfies"):
                stream.at += stream.peek().kind == "name"
            elif stream.take("?"):
                first = self.expression(stream)
                value = self._one_of(first, self.expression(stream) if stream.take(":") else Value())
            elif operator in ASSIGNS:
                stream.next()
                self.let_go(value := self.expression(stream))
            elif operator in _BINARY:
                stream.next()
                value = self._combined(value, operator, self._operand(stream))
            else:
                return value

    def _combined(self, left: Value, operator: str, right: Value) -> Value:
        if operator in ("||", "??", "&&"):
            return self._one_of(Value() if operator == "&&" else left, right)
        if operator == "+" and not (left.text.isdecimal() and right.text.isdecimal()):
            return string(left.text, right.text)
        return Value() if operator in _COMPARES else derived(left, right)

    def _one_of(self, first: Value, second: Value) -> Value:
        value = either([first, second])
        for other in (first, second):
            if other.call or other.name != value.name:
                self.let_go(other)
        return value

    def _assign(self, name: str, value: Value) -> Value:
        scope = next((scope for scope in self.names.maps if name in scope), self.names.maps[-1])
        scope[name] = self._one_of(scope[name], value) if name in scope else value
        return value

    def _operand(self, stream: Stream) -> Value:
        self.report.spend()
        prefixes = set()
        while stream.peek().code in _PREFIXES:
            prefixes.add(stream.next().text)
        if function := self.function(stream):
            return self._postfixes(function, stream)
        value = self._postfixes(self._primary(stream), stream)
        if prefixes & {"!", "typeof", "void", "delete"}:
            return Value()
        return derived(value) if prefixes & {"-", "~", "++", "--"} else value

    def _primary(self, stream: Stream) -> Value:
        if stream.peek().code in (",", ";"):
            return Value()
        token = stream.next()
        match token.kind, token.text:
            case "string" | "number", text:
                return string(text)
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
                items = self._spread(token.inside)
                for item in items:
                    self.let_go(item)
                return sequence(items)
            case "sign", "{":
                return self._object(token.inside)
        return Value()

    def named(self, name: str) -> Value:
        if name in self.names:
            value = self.names[name]
            return derived(value) if name in self.unstable and value.kind in ("data", "path") else value
        if name in _LITERALS or name in ("this", "arguments", "super"):
            return Value(name) if name in _LITERALS else Value()
        if name == "db":
            # The global of MongoDB's shell.
            return Value(kind="library", name="mongodb.db")
        return Value(kind="builtin" if standard.is_global(name) else "library", name=name)

    def _spread(self, tokens: Sequence[JavaScriptToken]) -> list[Value]:
        values = []
        for part in split(tokens):
            value = self.whole(part)
            spreads = part and part[0].code == "..."
            values += [value] if not spreads else [value.element()] if value.items is None else value.items
        return values

    def _object(self, tokens: Sequence[JavaScriptToken]) -> Value:
        fields, others = {}, []
        for part in split(tokens):
            if len(part) > 2 and part[1].code == ":" and part[0].kind != "sign":
                fields[part[0].text] = self.data(part[2:])
            elif len(part) == 1 and part[0].kind == "name":
                fields[part[0].text] = self.data(part)
            elif part and part[0].code == "...":
                others.append(spread := self.data(part))
                fields |= spread.fields
            else:
                others.append(self.data(part))
        value = record(fields) if fields or others else sequence([])
        value.text = derived(value, *others).text
        return value

    def _postfixes(self, value: Value, stream: Stream) -> Value:
        while True:
            self.report.spend()
            dotted = stream.take(".", "?.")
            token = stream.peek()
            if dotted and token.kind == "name":
                value = self._member(value, stream.next().text, stream)
            elif token.code == "[":
                key = self.data(stream.next().inside)
                value = self._computed(value, key, stream)
            elif token.code in ("(", "`"):
                value = self.call(value, self._arguments(stream.next()))
            elif token.starts_line or not stream.take("++", "--", "!"):
                return value

    def _arguments(self, token: JavaScriptToken) -> list[Value]:
        return self._spread(token.inside) if token.code == "(" else [self.whole([token])]

    def _computed(self, owner: Value, key: Value, stream: Stream) -> Value:
        if owner.items and key.text.isdecimal() and len(key.text) < 4 and int(key.text) < len(owner.items):
            element = owner.items[int(key.text)]
        elif marks.is_known(key.text) and not key.text.isdecimal():
            return self._member(owner, key.text, stream)
        elif owner.kind == "environment":
            element = derived(owner) if key.name == "variable name" else Value()
        elif owner.kind in ("builtin", "library"):
            self.let_go(owner)
            element = Value(kind="library", name="?" if stream.peek().code == "(" else owner.name)
        else:
            element = owner.element()
        if stream.peek().code in ASSIGNS and owner.kind == "data":
            owner.forget_contents()
        return element

    def _member(self, owner: Value, name: str, stream: Stream) -> Value:
        if name == "constructor" and stream.peek(1).code != "name":
            self.report.unknown("the use of a constructor property")
        if stream.peek().code in ASSIGNS and owner.kind == "data":
            stream.next()
            self.let_go(value := self.expression(stream))
            owner.fields[name] = either([owner.fields.get(name, value), value])
            owner.text = derived(owner, value).text
            return value
        if name in ("call", "apply", "bind") and (owner.call or owner.kind in ("builtin", "library")):
            self.let_go(owner)
            return Value()
        awaited = name in ("then", "catch", "finally")
        if stream.peek().code not in ("(", "`") or (owner.kind in ("builtin", "library") and not awaited):
            return standard.member(owner, name, self.report)
        arguments = self._arguments(stream.next())
        result = standard.call_method(owner, name, Application(self.report, name, arguments))
        if name in _ITERATES:
            given = owner.items if owner.items and len(owner.items) <= 16 else [owner.element()]
        else:
            given = [owner if name == "then" else derived(owner, result)]
        returned = self._call_back(arguments, given)
        return (
            returned[0]
            if name == "then" and len(returned) == 1
            else result
            if not returned or name == "filter"
            else derived(result, *returned)
        )

    def _call_back(self, arguments: Sequence[Value], given: Sequence[Value]) -> list[Value]:
        returned = []
        for argument in arguments:
            if argument.call or (argument.kind == "builtin" and argument.name in standard.FUNCTIONS):
                returned += [
                    self.call(argument, [value, derived(value)][: 2 if argument.call else 1])
                    for value in given
                ]
            else:
                self.let_go(argument)
        return returned

    def call(self, callee: Value, arguments: Sequence[Value]) -> Value:
        call = Application(self.report, callee.name, arguments)
        if callee.call:
            return callee.call(arguments, {})
        if callee.kind == "builtin" and callee.name in standard.FUNCTIONS:
            result = standard.FUNCTIONS[callee.name](call) or Value()
        elif callee.name == "?" or (callee.kind == "builtin" and not standard.is_pure(callee.name)):
            result = operations.unknown(call)
        elif callee.kind == "library":
            result = libraries.library_call(callee, standard.with_options(call, only_of_requests=True))
        elif callee.kind == "builtin":
            result = Value(call.result().text, name=callee.name)
        else:
            result = standard.call_method(derived(callee), callee.name, call)
        if callee.name != "util.promisify":
            self._call_back(arguments, [derived(result)])
        return result
