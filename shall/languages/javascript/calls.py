"""Follows JavaScript's members and calls, and the functions that are handed on rather than called."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from shall.effects import marks
from shall.languages import files, libraries, operations
from shall.languages.javascript import methods, modules, standard
from shall.languages.javascript.expressions import ASSIGNS, JavaScriptEvaluator
from shall.languages.javascript.tokens import JavaScriptToken, Stream
from shall.languages.operations import Application
from shall.languages.report import Report
from shall.languages.values import REST, Value, derived, either

_ITERATES = frozenset("forEach map flatMap filter find some every".split())
_MAX_ELEMENTS = 16


class JavaScriptCalls(JavaScriptEvaluator):
    def __init__(self, report: Report) -> None:
        super().__init__(report)
        # The methods of the code's classes and objects, and the secrets in their fields, by name alone.
        self.methods: dict[str, list[Value]] = {}
        self._fields: dict[str, str] = {}
        # What the code has put into a built-in object, or may change in place.
        self._patched: dict[str, Value] = {}

    def let_go(self, value: Value) -> None:
        if value.call or (
            value.kind == "builtin" and value.name in standard.FUNCTIONS and value.name != "require"
        ):
            with self.report.perhaps():
                self.call(value, [Value(name=REST)])
        elif value.kind == "builtin" and not modules.is_pure(value.name) and value.name != "module":
            self.report.unknown(f"the use of {value.name}")
        elif value.kind == "library" and libraries.sounds_destructive(value.name):
            self.report.unknown(f"the function {value.name}")

    def postfixes(self, value: Value, stream: Stream) -> Value:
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
        return self.spread(token.inside) if token.code == "(" else [self.whole([token])]

    def _computed(self, owner: Value, key: Value, stream: Stream) -> Value:
        if marks.is_known(key.text) and not key.text.isdecimal():
            return self._member(owner, key.text, stream)
        if stream.peek().code in ASSIGNS:
            return self._store(owner, marks.UNKNOWN, stream)
        if owner.items and key.text.isdecimal() and len(key.text) < 4:
            return owner.item(int(key.text)) if int(key.text) < len(owner.items) else derived(owner)
        if owner.kind == "environment":
            return Value(self.report.variable(key.text))
        if owner.kind in ("builtin", "library"):
            self.let_go(owner)
            return Value(kind="library", name="?" if stream.peek().code == "(" else owner.name)
        return owner.element()

    def _store(self, owner: Value, name: str, stream: Stream) -> Value:
        replaces = stream.next().code == "="
        self.let_go(value := self.expression(stream))
        stored = value if replaces else derived(self.member(owner, name), value)
        if taints := marks.taints(value.text):
            self._fields[name] = marks.taints(self._fields.get(name, "") + taints)
        if owner.kind == "builtin":
            before = self.member(owner, name)
            if before.kind == "environment":
                operations.update(self.report, before, stored)
            elif before.kind != "builtin" or owner.name in ("globalThis", "global"):
                self._patched[f"{owner.name}.{name}"] = derived(before, stored)
        elif owner.items or (owner.fields and not marks.is_known(name) and owner.kind == "data"):
            self.report.forget(owner, stored)
        else:
            operations.store(self.report, owner, name, stored)
        return value

    def member(self, owner: Value, name: str) -> Value:
        full = f"{owner.name}.{name}"
        if owner.kind == "builtin" and (full == "process.argv" or full in self._patched):
            return self._patched.setdefault(full, modules.member(owner, name, self.report))
        value = modules.member(owner, name, self.report)
        if owner.kind == "data" and name not in owner.fields:
            value.text = marks.derived(value.text, self._fields[name]) if name in self._fields else value.text
        if name in methods.CHANGES and owner.is_collection:
            return Value(kind="function", call=partial(self._bound, owner, name))
        return value

    def _bound(self, owner: Value, name: str, arguments: Sequence[Value], _: object) -> Value:
        return methods.call_method(owner, name, Application(self.report, name, arguments or [Value()]))

    def _member(self, owner: Value, name: str, stream: Stream) -> Value:
        if name == "constructor" and stream.peek(1).code != "name":
            self.report.unknown("the use of a constructor property")
        if stream.peek().code in ASSIGNS:
            return self._store(owner, name, stream)
        if name in ("call", "apply", "bind") and (owner.call or owner.kind in ("builtin", "library")):
            self.let_go(owner)
            self._changes_arguments(owner, stream)
            return Value(name="log") if owner.name.startswith("console.") else Value()
        awaited = name in ("then", "catch", "finally")
        if stream.peek().code not in ("(", "`") or (owner.kind in ("builtin", "library") and not awaited):
            return self.member(owner, name)
        return self._method(owner, name, self._arguments(stream.next()))

    def _changes_arguments(self, function: Value, stream: Stream) -> None:
        """As in `Array.prototype.push.call(words, "-f")`."""
        if function.name.rpartition(".")[2] in methods.CHANGES and stream.peek().code == "(":
            given = self._arguments(stream.peek())
            for value in given[:1]:
                self.report.forget(value, *given[1:])

    def _method(self, owner: Value, name: str, arguments: Sequence[Value]) -> Value:
        own = [owner.fields[name]] if name in owner.fields else self.methods.get(name, [])
        with self.report.perhaps():
            results = [self.call(method, arguments) for method in own if owner.kind == "data"]
        given = owner.items if owner.items and len(owner.items) <= _MAX_ELEMENTS else [owner.element()]
        result = methods.call_method(owner, name, Application(self.report, name, arguments))
        if name not in _ITERATES:
            given = [owner if name == "then" else derived(owner, result)]
        returned = self._call_back(arguments, list(given))
        if name == "then" and len(returned) == 1:
            return returned[0]
        results += [] if name in ("filter", "sort") else returned
        return derived(result, *results) if results else result

    def _call_back(self, arguments: Sequence[Value], given: Sequence[Value]) -> list[Value]:
        returned = []
        for argument in arguments:
            if argument.call or (argument.kind == "builtin" and argument.name in standard.FUNCTIONS):
                with self.report.perhaps():
                    for value in given:
                        more = [replace(derived(value), name=REST)] if argument.call else []
                        returned.append(self.call(argument, [value, *more]))
            else:
                self.let_go(argument)
        return returned

    def call(self, callee: Value, arguments: Sequence[Value]) -> Value:
        if callee.call:
            return callee.call(arguments, {})
        known = next((at for at, argument in enumerate(arguments) if argument.name == REST), len(arguments))
        rest = {REST: derived(*arguments[known:])} if arguments[known:] else {}
        call = Application(self.report, callee.name, arguments[:known], rest)
        if callee.name != "fs.close":
            files.use(self.report, [value for value in arguments if not value.call])
        if callee.name == "eval" and self._shares_names(call.text(0)):
            self.report.unknown("code that shares its names with `eval`")
        if callee.kind == "builtin" and callee.name in standard.FUNCTIONS:
            result = standard.FUNCTIONS[callee.name](call) or Value()
        elif callee.name == "?":
            self.report.unknown("a call of a function that is chosen as the code runs")
            result = Value()
        elif callee.kind == "builtin" and not modules.is_pure(callee.name):
            result = operations.unknown(call)
        elif callee.kind == "library":
            result = libraries.library_call(callee, standard.with_options(call, only_of_requests=True))
        elif callee.kind == "builtin":
            # A line reader or a decoder reads its file later.
            lazy = tuple(
                file for value in arguments for inner in value.fields.values() for file in inner.files
            )
            result = Value(call.result().text, name=callee.name, files=lazy)
        else:
            for constructor in self.methods.get("constructor", []) if not callee.name else ():
                self.call(constructor, arguments)
            result = methods.call_method(either([replace(callee, name=""), Value()]), callee.name, call)
            self.report.prints(call.result().text if callee.name == "log" else "")
        if callee.name != "util.promisify":
            self._call_back(arguments, [result if result.kind == "file" else derived(result)])
        return result

    def _shares_names(self, code: str) -> bool:
        words = re.findall(r"[\w$]+|=", code) if marks.is_known(code) else []
        return any(word in self.names or word in ("=", "function", "var") for word in words)
