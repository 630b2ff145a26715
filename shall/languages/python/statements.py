"""Follows Python's statements."""

import ast
from collections.abc import Sequence
from functools import partial

from shall.languages import files
from shall.languages.operations import Application
from shall.languages.python import methods, standard
from shall.languages.python.calls import Keywords
from shall.languages.python.flow import FlowEvaluator
from shall.languages.python.parsing import parse, statements_in
from shall.languages.values import REST, Value, many, sequence


class Interpreter(FlowEvaluator):
    def module(self, module: ast.Module, text: str) -> None:
        self._survey(module, text)
        self.block(module.body)
        # Methods, handlers and callbacks run at times that cannot be seen, so all that ever held may hold.
        followed: set[object] = set()
        if self.uncalled or self.later:
            self.weaken(0)
            self.results.clear()
        while self.uncalled or len(followed) < len(self.later):
            self.report.folders = self.report.visited
            if self.uncalled:
                self.follow(next(iter(self.uncalled.values())), [], {REST: Value()})
                continue
            for key in [key for key in self.later if key not in followed]:
                followed.add(key)
                with self.report.perhaps():
                    self.later[key]()

    def _survey(self, module: ast.Module, text: str) -> None:
        self.has_generators |= "yield" in text
        for node in statements_in(module.body) if "global" in text or "nonlocal" in text else ():
            self.unstable.update(node.names if isinstance(node, ast.Global | ast.Nonlocal) else ())

    def run_text(self, code: str, names: Keywords) -> Value:
        """`exec` may or may not share the names of the code around it."""
        module = parse(code.strip(" \t"))
        self.report.spend(len(code) // 4)
        self._survey(module, code)
        with self.interruptible():
            for name, value in names.items():
                self.assign(name, self.one_of([value, self.names.get(name, value)]))
            match module.body:
                case [ast.Expr(expression)]:
                    return self.value(expression)
            self.block(module.body)
        return Value()

    def block(self, statements: Sequence[ast.stmt]) -> None:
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
                self.annotation(annotation)
                if source:
                    self.bind(target, self.value(source))
            case ast.AugAssign():
                self._augment(node)
            case ast.Import(aliases):
                for alias in aliases:
                    module = alias.name if alias.asname else alias.name.partition(".")[0]
                    self.assign(alias.asname or module, standard.imported(module, self.report))
            case ast.ImportFrom():
                self._import_from(node)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self.assign(node.name, self.function(node))
            case ast.ClassDef():
                self.assign(node.name, self.define_class(node))
            case ast.Return(source):
                self.gives_back(self.data(source))
            case ast.Raise(message, other) | ast.Assert(other, message):
                self.data(other)
                self.report.prints(self.data(message).text)
            case ast.If():
                self.follow_if(node)
            case ast.For() | ast.AsyncFor():
                self.follow_for(node)
            case ast.While(test, body, otherwise):
                self.loop(node, partial(self.data, test), body)
                self.branches(otherwise, [])
            case ast.With() | ast.AsyncWith():
                self.follow_with(node)
            case ast.Try() | ast.TryStar():
                self.follow_try(node)
            case ast.Match():
                self.follow_match(node)
            case ast.Delete(targets):
                for target in targets:
                    if not (
                        isinstance(target, ast.Subscript) and self.value(target.value).kind == "environment"
                    ):
                        self.bind(target, Value())
            case _:
                for child in ast.iter_child_nodes(node):
                    if isinstance(child, ast.expr):
                        self.data(child)

    def bind(self, target: ast.expr, value: Value) -> None:
        match target:
            case ast.Name(name):
                self.assign(name, value)
            case ast.Tuple(targets) | ast.List(targets):
                files.use(self.report, [value] if value.items is None else [])
                exact = len(value.items or ()) == len(targets)
                for position, inner in enumerate(targets):
                    self.bind(inner, value.item(position) if exact else value.element())
            case ast.Starred(inner):
                self.bind(inner, many(value))
            case ast.Attribute(owner) | ast.Subscript(owner):
                key = self.data(target.slice).text if isinstance(target, ast.Subscript) else target.attr
                self.store(self.value(owner), key, value)

    def _augment(self, node: ast.AugAssign) -> None:
        target, added = self.value(node.target), self.data(node.value)
        if target.kind == "environment" or (
            target.kind == "data" and target.is_collection and target.name != "tuple"
        ):
            # A collection is changed in place, under all its names.
            method = {ast.Add: "extend", ast.BitOr: "update"}.get(type(node.op), "clear")
            more = sequence([added.element()]) if added.items is None and method == "extend" else added
            methods.call_method(target, method, Application(self.report, method, [more]))
            return
        for shared in target.shares:
            self.report.forget(shared, added)
        self.bind(node.target, self.combined(target, node.op, added))

    def _import_from(self, node: ast.ImportFrom) -> None:
        name = "project" if node.level or not node.module else node.module
        module = standard.imported(name, self.report)
        for alias in node.names:
            if alias.name != "*":
                self.assign(alias.asname or alias.name, self.attribute(module, alias.name))
            elif module.kind == "builtin":
                self.let_go(module)
                for first, _, last in (full.rpartition(".") for full in standard.FUNCTIONS):
                    if first == name:
                        self.assign(last, self.attribute(module, last))
