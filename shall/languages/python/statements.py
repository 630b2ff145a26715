"""Follows Python's statements. Every branch is taken, and what differs between branches is forgotten."""

import ast
from collections import ChainMap
from collections.abc import Callable, Sequence
from functools import partial

from shall.effects import marks
from shall.languages.python import standard
from shall.languages.python.expressions import PythonEvaluator, combined
from shall.languages.report import Report
from shall.languages.values import Value, derived, either, many, sequence

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Names = dict[str, Value]

_MAX_CALL_DEPTH = 8


class Interpreter(PythonEvaluator):
    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self._uncalled: dict[Function, Value] = {}
        # The functions being followed, with what each has returned so far.
        self._running: dict[Function, list[Value]] = {}
        self._widened: set[Function] = set()

    def module(self, module: ast.Module) -> None:
        self._block(module.body)
        # Methods, handlers and callbacks are called from where it cannot be seen.
        while self._uncalled:
            self.let_go(self._uncalled.pop(next(iter(self._uncalled))))

    def _block(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            self.report.spend()
            self._statement(statement)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign(targets, source):
                value = self.value(source)
                for target in targets:
                    self.bind(target, value)
            case ast.AnnAssign(target, annotation, source):
                self.value(annotation)
                if source:
                    self.bind(target, self.value(source))
            case ast.AugAssign(target, operator, source):
                self.bind(target, combined(self.value(target), operator, self.data(source)))
            case ast.Import(aliases):
                for alias in aliases:
                    module = alias.name if alias.asname else alias.name.partition(".")[0]
                    self.names[alias.asname or module] = standard.imported(module, self.report)
            case ast.ImportFrom():
                self._import_from(node)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self.names[node.name] = self.function(node)
            case ast.ClassDef():
                self._class(node)
            case ast.Return(source) if self._running:
                next(reversed(self._running.values())).append(self.data(source))
            case ast.Global(names) | ast.Nonlocal(names):
                # When the function runs is not always followed, so neither is what it sets.
                for scope in self.names.maps[1:]:
                    scope.update({name: either([scope[name], Value()]) for name in names if name in scope})
            case ast.If():
                self._if(node)
            case ast.For() | ast.AsyncFor():
                for element in self.elements(node.iter):
                    self._loop(partial(self.bind, node.target, element), node.body)
                self._branches(node.orelse, [])
            case ast.While(test, body, otherwise):
                self._loop(partial(self.data, test), body)
                self._branches(otherwise, [])
            case ast.With(items, body) | ast.AsyncWith(items, body):
                for item in items:
                    value = self.value(item.context_expr)
                    if item.optional_vars:
                        self.bind(item.optional_vars, value)
                self._block(body)
            case ast.Try() | ast.TryStar():
                self._try(node)
            case ast.Match():
                self._match(node)
            case ast.Delete(targets):
                for target in targets:
                    self.bind(target, Value())
            case _:
                for child in ast.iter_child_nodes(node):
                    if isinstance(child, ast.expr):
                        self.data(child)

    def bind(self, target: ast.expr, value: Value) -> None:
        match target:
            case ast.Name(name):
                self.names[name] = value
            case ast.Tuple(targets) | ast.List(targets):
                exact = value.items and len(value.items) == len(targets)
                for position, inner in enumerate(targets):
                    self.bind(inner, value.items[position] if value.items and exact else value.element())
            case ast.Starred(inner):
                self.bind(inner, many(value))
            case ast.Attribute(owner) | ast.Subscript(owner):
                self.let_go(value)
                key = self.data(target.slice).text if isinstance(target, ast.Subscript) else target.attr
                self._store(self.value(owner), key, value)

    def _store(self, owner: Value, key: str, value: Value) -> None:
        if owner.kind == "request" or (owner.fields and marks.is_known(key)):
            owner.fields[key] = (
                either([value, owner.fields[key]]) if self.doubt and key in owner.fields else value
            )
            owner.text = derived(owner, value).text
        elif owner.kind == "data":
            owner.forget_contents(value)

    def _import_from(self, node: ast.ImportFrom) -> None:
        name = "project" if node.level or not node.module else node.module
        module = standard.imported(name, self.report)
        for alias in node.names:
            if alias.name != "*":
                self.names[alias.asname or alias.name] = self.attribute(module, alias.name)
            elif module.kind == "builtin":
                self.let_go(module)
                members = [full.rpartition(".") for full in standard.FUNCTIONS]
                self.names.update(
                    {last: self.attribute(module, last) for first, _, last in members if first == name}
                )

    def _class(self, node: ast.ClassDef) -> None:
        bases = [self.value(base) for base in [*node.bases, *(keyword.value for keyword in node.keywords)]]
        for decorator in node.decorator_list:
            self.data(decorator)
        for base in bases:
            if (
                base.kind == "builtin"
                and not standard.is_pure(base.name)
                and not base.name.startswith("unittest")
            ):
                self.report.unknown(f"a subclass of {base.name}")
        outer, self.names = self.names, self.names.new_child()
        self._block(node.body)
        for value in self.names.maps[0].values():
            if not value.call:
                self.let_go(value)
        self.names = outer
        self.names[node.name] = Value()

    def _if(self, node: ast.If) -> None:
        bodies: list[Sequence[ast.stmt]] = []
        rest: Sequence[ast.stmt] = [node]
        while len(rest) == 1 and isinstance(branch := rest[0], ast.If):
            self.data(branch.test)
            bodies.append(branch.body)
            rest = branch.orelse
        self._branches(*bodies, rest)

    def _match(self, node: ast.Match) -> None:
        subject = self.data(node.subject)
        for case in node.cases:
            for pattern in ast.walk(case.pattern):
                if name := getattr(pattern, "name", None) or getattr(pattern, "rest", None):
                    self.names[name] = derived(subject)
            self.data(case.guard)
        self._branches(*[case.body for case in node.cases], [])

    def _try(self, node: ast.Try | ast.TryStar) -> None:
        before = dict(self.names.maps[0])
        self._block(node.body)
        self._merge([before, dict(self.names.maps[0])])
        for handler in node.handlers:
            self.data(handler.type)
            if handler.name:
                self.names[handler.name] = Value()
        self._branches(node.orelse, *[handler.body for handler in node.handlers])
        self._block(node.finalbody)

    def _branches(self, *bodies: Sequence[ast.stmt]) -> None:
        if not any(bodies):
            return
        scope = self.names.maps[0]
        before, outcomes = dict(scope), []
        self.doubt += 1
        for body in bodies:
            self._block(body)
            outcomes.append(dict(scope))
            scope.update(before)
        self.doubt -= 1
        self._merge(outcomes)

    def _loop(self, start: Callable[[], object], body: Sequence[ast.stmt]) -> None:
        """Goes round until another round would teach nothing: values only ever become less known."""
        self.doubt += 1
        for _ in range(3):
            start()
            before = dict(self.names.maps[0])
            self._block(body)
            self._merge([before, dict(self.names.maps[0])])
            if all(self.names[name].text == value.text for name, value in before.items()):
                break
        self.doubt -= 1

    def _merge(self, outcomes: Sequence[Names]) -> None:
        scope = self.names.maps[0]
        self.report.spend(len(scope) * len(outcomes) // 20)
        for name, value in list(scope.items()):
            values = [outcome[name] for outcome in outcomes if name in outcome]
            if any(other is not value for other in values):
                scope[name] = either(values)
                for other in values:
                    if other is not scope[name] and other.name != scope[name].name:
                        self.let_go(other)

    def function(self, node: Function) -> Value:
        for decorator in getattr(node, "decorator_list", ()):
            self.value(decorator)
        positional = [parameter.arg for parameter in (*node.args.posonlyargs, *node.args.args)]
        defaults = dict(zip(positional[::-1], map(self.data, node.args.defaults[::-1]), strict=False))
        for parameter, default in zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True):
            defaults[parameter.arg] = self.data(default)
        value = Value(kind="function", call=partial(self._follow, node, self.names, positional, defaults))
        self._uncalled[node] = value
        return value

    def _follow(
        self,
        node: Function,
        outer: ChainMap[str, Value],
        positional: list[str],
        defaults: Names,
        arguments: Sequence[Value],
        keywords: Names,
    ) -> Value:
        given = derived(*arguments, *keywords.values())
        if node in self._running or len(self._running) >= _MAX_CALL_DEPTH:
            # Recursion is followed once more at the end, with arguments that are not known.
            if node not in self._widened:
                self._widened.add(node)
                self._uncalled[node] = Value(call=partial(self._follow, node, outer, positional, {}))
            return given
        if node not in self._widened and not getattr(node, "decorator_list", ()):
            self._uncalled.pop(node, None)
        names = {name: Value() for name in positional} | defaults
        names |= dict(zip(positional, arguments, strict=False)) | keywords
        if node.args.vararg:
            names[node.args.vararg.arg] = sequence(arguments[len(positional) :]) if arguments else Value()
        if node.args.kwarg:
            names[node.args.kwarg.arg] = derived(*keywords.values())
        caller, self.names = self.names, outer.new_child(names)
        returned: list[Value] = []
        self._running[node] = returned
        if isinstance(node.body, list):
            self._block(node.body)
        else:
            returned.append(self.data(node.body))
        del self._running[node]
        self.names = caller
        return either(returned) if returned else Value()
