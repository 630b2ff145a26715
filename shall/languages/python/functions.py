"""Follows the functions and classes that Python code defines."""

import ast
from abc import abstractmethod
from collections import ChainMap
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import partial

from shall.languages.python import purity, standard
from shall.languages.python.calls import CallEvaluator, Keywords
from shall.languages.python.parsing import parse, statements_in
from shall.languages.report import Report, Unreadable
from shall.languages.values import REST, Value, derived, either, many, record, sequence, signature

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda

_MAX_CALL_DEPTH = 8


@dataclass(frozen=True, slots=True, eq=False)
class _Closure:
    node: Function
    names: ChainMap[str, Value]
    defaults: Keywords
    # Whether it may return before its end, and whether its body runs only when its result is used.
    leaves_early: bool
    is_generator: bool


class FunctionEvaluator(CallEvaluator):
    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self.uncalled: dict[Function, _Closure] = {}
        # The functions being followed, with what each has returned so far.
        self._running: dict[Function, list[Value]] = {}
        self.results: dict[object, Value] = {}
        self.has_generators = False
        self._shapes: dict[Function, tuple[bool, bool]] = {}

    @abstractmethod
    def block(self, statements: Sequence[ast.stmt]) -> None: ...

    def gives_back(self, value: Value) -> None:
        if self._running:
            next(reversed(self._running.values())).append(value)

    def annotation(self, node: ast.expr | None) -> None:
        """A class that is only named there is not handed on. One that is a string may be evaluated later."""
        for inner in ast.walk(node) if node else ():
            if isinstance(inner, ast.Call | ast.NamedExpr):
                self.value(inner)
            elif isinstance(inner, ast.Constant) and isinstance(inner.value, str) and "(" in inner.value:
                with suppress(Unreadable):
                    self.block(parse(inner.value).body)

    def function(self, node: Function) -> Value:
        decorators = [self.value(decorator) for decorator in getattr(node, "decorator_list", ())]
        parameters = node.args
        positional = [parameter.arg for parameter in (*parameters.posonlyargs, *parameters.args)]
        defaults = dict(zip(positional[::-1], map(self.data, parameters.defaults[::-1]), strict=False))
        for parameter, default in zip(parameters.kwonlyargs, parameters.kw_defaults, strict=True):
            defaults[parameter.arg] = self.data(default)
        for child in ast.iter_child_nodes(parameters):
            self.annotation(child.annotation if isinstance(child, ast.arg) else None)
        self.annotation(getattr(node, "returns", None))
        self.uncalled[node] = closure = _Closure(node, self.names, defaults, *self._shape(node))
        value = Value(kind="function", call=partial(self.follow, closure))
        if decorators:
            self._escapes(closure, [], {REST: Value()})
        return self._decorated(value, decorators)

    def _shape(self, node: Function) -> tuple[bool, bool]:
        if node not in self._shapes:
            body = node.body if isinstance(node.body, list) else []
            returns = any(
                isinstance(inner, ast.Return) and inner is not body[-1] for inner in statements_in(body)
            )
            yields = self.has_generators and any(
                isinstance(inner, ast.Yield | ast.YieldFrom) for inner in ast.walk(node)
            )
            self._shapes[node] = returns, yields
        return self._shapes[node]

    def _decorated(self, value: Value, decorators: Sequence[Value]) -> Value:
        """Another's decorator is taken to give back something that calls the function."""
        for decorator in reversed(decorators):
            result = self.call(decorator, [value], {})
            value = result if decorator.call else value
        return value

    def define_class(self, node: ast.ClassDef) -> Value:
        decorators = [self.value(decorator) for decorator in node.decorator_list]
        for base in map(self.value, [*node.bases, *(keyword.value for keyword in node.keywords)]):
            plain = base.name in purity.TYPES or base.name.startswith("unittest")
            if (
                base.kind == "builtin"
                and not plain
                and (base.name in standard.FUNCTIONS or not purity.is_pure(base.name))
            ):
                self.report.unknown(f"a subclass of {base.name}")
        outer, self.names = self.names, self.names.new_child()
        self.block(node.body)
        members, self.names = self.names.maps[0], outer
        instance = Value()
        for name, value in members.items():
            if value.call:
                self.methods.setdefault(name, []).append(value)
            else:
                self.store(instance, name, value)
        for method in node.body:
            if isinstance(method, ast.FunctionDef | ast.AsyncFunctionDef) and method in self.uncalled:
                self._escapes(self.uncalled.pop(method), [], {REST: Value()})

        def construct(arguments: Sequence[Value], keywords: Keywords) -> Value:
            made = derived(*arguments, *keywords.values())
            if "__init__" in members:
                self.call(members["__init__"], [made, *arguments], keywords)
            return made

        self._decorated(Value(), decorators)
        return Value(call=construct)

    def _escapes(self, closure: _Closure, arguments: Sequence[Value], keywords: Keywords) -> None:
        """It may run again at any time, with whatever the names around it hold by then."""
        self.later.setdefault(closure.node, lambda: self.follow(closure, arguments, keywords))

    def follow(self, closure: _Closure, arguments: Sequence[Value], keywords: Keywords) -> Value:
        node = closure.node
        if node in self._running or len(self._running) >= _MAX_CALL_DEPTH:
            # Recursion is followed once more at the end, with arguments that are not known.
            self._escapes(closure, [], {REST: Value()})
            return derived(*arguments, *keywords.values())
        if REST in keywords or closure.is_generator:
            self._escapes(closure, arguments, keywords)
        self.uncalled.pop(node, None)
        if node not in self.later:
            return self._body(closure, arguments, keywords)
        # It is followed again at the end in any case, so once with the same arguments will do until then.
        key = closure, self.report.folders, *keywords, *signature([*arguments, *keywords.values()])
        if key not in self.results:
            self.results[key] = self._body(closure, arguments, keywords)
        return self.results[key]

    def _body(self, closure: _Closure, arguments: Sequence[Value], keywords: Keywords) -> Value:
        node = closure.node
        caller = self.names, self._comprehensions
        self.names, self._comprehensions = (
            closure.names.new_child(_parameters(closure, arguments, keywords)),
            0,
        )
        returned: list[Value] = []
        self._running[node] = returned
        with self.report.perhaps() if closure.leaves_early or closure.is_generator else nullcontext():
            if isinstance(node.body, list):
                self.block(node.body)
            else:
                returned.append(self.data(node.body))
        del self._running[node]
        self.names, self._comprehensions = caller
        result = either(returned) if returned else Value()
        return many(result) if closure.is_generator else result


def _parameters(closure: _Closure, arguments: Sequence[Value], keywords: Keywords) -> Keywords:
    parameters, rest = closure.node.args, keywords.get(REST)
    positional = [parameter.arg for parameter in (*parameters.posonlyargs, *parameters.args)]
    names = {name: Value() for name in positional} | closure.defaults
    if rest:
        names = {name: either([default, rest]) for name, default in names.items()}
    named = {name: value for name, value in keywords.items() if name in names}
    others = {name: value for name, value in keywords.items() if name not in names}
    names |= dict(zip(positional, arguments, strict=False)) | named
    if parameters.vararg:
        more = arguments[len(positional) :]
        names[parameters.vararg.arg] = derived(rest, *more) if rest else sequence(more)
    if parameters.kwarg:
        names[parameters.kwarg.arg] = record(others) if others else sequence([])
    return names
