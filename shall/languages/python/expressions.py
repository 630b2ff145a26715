"""Works out what can be known of Python expressions."""

import ast
import builtins
from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Callable, Sequence
from dataclasses import replace

from shall.effects import marks
from shall.languages import files
from shall.languages.operations import Application
from shall.languages.python import methods, purity, standard, text
from shall.languages.report import Report
from shall.languages.values import (
    REST,
    Value,
    derived,
    either,
    joined_path,
    many,
    record,
    sequence,
    start_of,
    string,
)

# Letters that stand in for marks where Python's parser would reject those.
MARKS_AS_LETTERS = {0xFDD0 + offset: 0xA4D0 + offset for offset in range(9)}
_LETTERS_AS_MARKS = {letter: mark for mark, letter in MARKS_AS_LETTERS.items()}
# Attributes that lead to any function at all.
INTERNALS = frozenset(
    "__builtins__ __globals__ __subclasses__ __import__ __getattribute__ __loader__ __self__ __call__ "
    "__closure__ __reduce__ __reduce_ex__ f_globals f_builtins f_locals get_original temp_original".split()
)
_MAX_ROUNDS = 512

Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp


class PythonEvaluator(ABC):
    def __init__(self, report: Report) -> None:
        self.report = report
        self.names: ChainMap[str, Value] = ChainMap({"__file__": Value(report.script)})
        # Names that a function sets from within, at a time that is not always followed.
        self.unstable: set[str] = set()
        # What runs at some later time: handlers, methods and generators.
        self.later: dict[object, Callable[[], object]] = {}
        # How many times the current statement is being followed, by the loops around it.
        self.rounds = 1
        self._comprehensions = 0

    @abstractmethod
    def function(self, node: ast.Lambda) -> Value: ...

    @abstractmethod
    def bind(self, target: ast.expr, value: Value) -> None: ...

    @abstractmethod
    def let_go(self, value: Value) -> None:
        """The value goes where it is not followed. If it is a function, it may be called there."""

    @abstractmethod
    def attribute(self, owner: Value, name: str) -> Value: ...

    @abstractmethod
    def call_of(self, node: ast.Call) -> Value: ...

    @abstractmethod
    def gives_back(self, value: Value) -> None: ...

    def data(self, node: ast.expr | None) -> Value:
        value = self.value(node) if node else Value()
        self.let_go(value)
        return value

    def value(self, node: ast.expr) -> Value:
        self.report.spend()
        match node:
            case ast.Constant(constant):
                return _constant(constant)
            case ast.Name(name):
                return self._name(name)
            case ast.Attribute(owner, name):
                return self.attribute(self.value(owner), name)
            case ast.Call():
                return self.call_of(node)
            case ast.JoinedStr(parts):
                return string(*[self.value(part).text for part in parts])
            case ast.FormattedValue(inner, conversion, specification):
                how = f"!{chr(conversion)}" if conversion > 0 else ""
                value = self.value(inner)
                return Value(
                    text.formatted(
                        value, how + (":" + self.data(specification).text if specification else "")
                    )
                )
            case ast.BinOp():
                return self._chain(node)
            case ast.List(elements) | ast.Tuple(elements) | ast.Set(elements):
                items, known = self.spread(elements)
                for item in items:
                    self.let_go(item)
                if known < len(items) and not isinstance(node, ast.List):
                    return derived(*items)
                return replace(sequence(items), name="tuple" if isinstance(node, ast.Tuple) else "")
            case ast.Dict():
                return self._dict(node)
            case ast.Subscript(owner, index):
                return self._subscript(self.data(owner), index)
            case ast.IfExp(test, first, second):
                self.data(test)
                return either([self._perhaps(first), self._perhaps(second)])
            case ast.BoolOp(operator, [first, *others]):
                values = [self.data(first), *map(self._perhaps, others)]
                # `key and key[:4]` gives the key only when it is empty.
                return either(values if isinstance(operator, ast.Or) else [Value(), values[-1]])
            case ast.NamedExpr(ast.Name(name), inner):
                return self._assign(name, self.value(inner))
            case ast.Await(inner):
                return self.value(inner)
            case ast.Yield(inner) | ast.YieldFrom(inner):
                self.gives_back(value := self.data(inner))
                files.use(self.report, [value])
                return derived(value)
            case ast.Lambda():
                return self.function(node)
            case ast.GeneratorExp():
                # It runs when it is asked for its elements, with whatever its names hold by then.
                self.defer(node, lambda: self.comprehension(node))
                return self.comprehension(node)
            case ast.ListComp() | ast.SetComp() | ast.DictComp():
                return self.comprehension(node)
        inner_values = [
            self.data(child) for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)
        ]
        truth = isinstance(node, ast.Compare) or (
            isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)
        )
        return Value() if truth else derived(*inner_values)

    def defer(self, key: object, follow: Callable[[], object]) -> None:
        names = self.names

        def in_its_scope() -> None:
            outer, self.names = self.names, names
            follow()
            self.names = outer

        self.later.setdefault(key, in_its_scope)

    def _perhaps(self, node: ast.expr) -> Value:
        with self.report.perhaps():
            return self.data(node)

    def _assign(self, name: str, value: Value) -> Value:
        """`:=`, which binds outside the comprehensions that it is in."""
        inner, self.names = self.names, ChainMap(*self.names.maps[self._comprehensions :])
        scope, before = self.names.maps[0], self.names.get(name)
        self.bind(ast.Name(name), value)
        self.names = inner
        if before:
            self.report.if_in_doubt(lambda: scope.update({name: self.one_of([before, scope[name]])}))
        return value

    def one_of(self, values: Sequence[Value]) -> Value:
        merged = either(values)
        for value in values:
            if value is not merged and (value.call or value.name != merged.name):
                self.let_go(value)
        return merged

    def _name(self, name: str) -> Value:
        if not marks.is_known(filled := name.translate(_LETTERS_AS_MARKS)):
            self.report.evaluates(filled)
            return Value(marks.derived(filled))
        if name in INTERNALS and name != "__import__":
            self.report.unknown(f"the use of {name}")
        if name in self.names:
            value = self.names[name]
            changes = name in self.unstable and value.kind in ("data", "path", "constant")
            return either([value, Value()]) if changes else value
        if hasattr(builtins, name) or name in ("exit", "quit", "help"):
            return Value(kind="builtin", name=name if name in standard.FUNCTIONS else f"builtins.{name}")
        # From `import *`, or from a shell such as Django's that imports the project's names.
        return Value(kind="builtin" if name in purity.POWERFUL else "library", name=name)

    def spread(self, nodes: Sequence[ast.expr]) -> tuple[list[Value], int]:
        """The values, and for how many of them the position is known."""
        values: list[Value] = []
        known = None
        for node in nodes:
            if not isinstance(node, ast.Starred):
                values.append(self.value(node))
                continue
            spread = self.value(node.value)
            files.use(self.report, [spread])
            if known is None and (spread.items is None or any(item.optional for item in spread.items)):
                known = len(values)
            values += spread.items if spread.items is not None else [spread.element()]
        return values, len(values) if known is None else known

    def _dict(self, node: ast.Dict) -> Value:
        sources = []
        for key, entry in zip(node.keys, node.values, strict=True):
            name, value = self.data(key), self.data(entry)
            known = marks.is_known(name.text)
            sources.append(record({name.text: value}) if known else derived(name, value) if key else value)
        return methods.merged(Application(self.report, "dict", sources))

    def _chain(self, node: ast.BinOp) -> Value:
        """In a loop, since a long sum nests as deeply as it has terms."""
        steps, first = [node], node.left
        while isinstance(first, ast.BinOp):
            steps.append(first)
            first = first.left
        value = self.data(first)
        for step in reversed(steps):
            value = self.combined(value, step.op, self.data(step.right))
        return value

    def combined(self, left: Value, operator: ast.operator, right: Value) -> Value:
        if text.is_number(left) and text.is_number(right):
            return Value(marks.TOKEN)
        match operator:
            case ast.Div():
                return joined_path([left.text, right.text])
            case ast.Mod():
                return text.percent_format(left, right)
            case ast.BitOr() if left.fields or left.kind == "environment":
                return methods.merged(Application(self.report, "dict", [left, right]))
            case ast.Add() if left.items is None and right.items is None:
                return string(left.text, right.text)
            case ast.Add():
                sides = (side.items if side.items is not None else [side.element()] for side in (left, right))
                return sequence([item for items in sides for item in items])
        return derived(left, right)

    def _subscript(self, owner: Value, index: ast.expr) -> Value:
        if isinstance(index, ast.Slice):
            return self._slice(owner, index)
        key = self.data(index)
        if owner.kind == "environment":
            return methods.environment_entry(owner, Application(self.report, "", [key]))
        if owner.kind == "library":
            return owner
        if owner.items is not None and (position := _integer(key.text)) is not None:
            return owner.item(position) if position < len(owner.items) else derived(owner)
        return (key.text != REST and owner.fields.get(key.text)) or owner.element()

    def _slice(self, owner: Value, index: ast.Slice) -> Value:
        lower, upper, step = (
            self.data(bound) if bound else None for bound in (index.lower, index.upper, index.step)
        )
        bounds = [_integer(bound.text) if bound else None for bound in (lower, upper)]
        if owner.items is not None and not step and bounds.count(None) == [lower, upper].count(None):
            return sequence(owner.items[bounds[0] : bounds[1]])
        if owner.items or owner.each:
            return many(owner.element())
        last_few = isinstance(index.lower, ast.UnaryOp) and isinstance(index.lower.operand, ast.Constant)
        tail = _integer(ast.unparse(index.lower)[1:]) if index.lower and last_few and not upper else None
        return start_of(owner, tail or (bounds[1] if bounds[1] is not None else -1))

    def comprehension(self, node: Comprehension) -> Value:
        results = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        source = self.data(node.generators[0].iter)
        if not isinstance(node, ast.GeneratorExp):
            files.use(self.report, [source])
        firsts = self.elements(source)
        outer, self.names, rounds = self.names, self.names.new_child(), self.rounds
        self._comprehensions += 1
        self.rounds *= len(firsts)
        outcomes: list[list[Value]] = []
        with self.report.perhaps():
            for first in firsts:
                for at, generator in enumerate(node.generators):
                    self.bind(generator.target, either(self.iterate(generator.iter)) if at else first)
                    for condition in generator.ifs:
                        self.data(condition)
                outcomes.append([self.data(result) for result in results])
        self._comprehensions -= 1
        self.names, self.rounds = outer, rounds
        if not isinstance(node, ast.DictComp):
            lazy = source.files if isinstance(node, ast.GeneratorExp) else ()
            return replace(many(either([values[0] for values in outcomes])), files=lazy)
        if all(key.name == "variable name" and value.text == marks.ENVIRONMENT for key, value in outcomes):
            return Value(marks.ENVIRONMENT, "environment")
        return derived(*[value for values in outcomes for value in values])

    def iterate(self, node: ast.expr) -> list[Value]:
        files.use(self.report, [source := self.data(node)])
        return self.elements(source)

    def elements(self, source: Value) -> list[Value]:
        """What a loop's variable is bound to: each known element, or one value that stands for all."""
        if source.kind == "environment":
            return [Value(name="variable name")]
        if source.kind == "library":
            return [source]
        if source.text == marks.TOKEN:
            return [Value(marks.TOKEN)]
        few = source.items and len(source.items) * self.rounds <= _MAX_ROUNDS
        return list(source.items) if source.items and few else [source.element()]


def _constant(constant: object) -> Value:
    if isinstance(constant, str | bytes):
        written = constant.decode(errors="replace") if isinstance(constant, bytes) else constant
        return string(written.translate(_LETTERS_AS_MARKS))
    # Python refuses to print an integer of very many digits.
    huge = isinstance(constant, int) and constant.bit_length() > 64
    return Value(marks.TOKEN) if huge else Value(str(constant), "constant")


def _integer(digits: str) -> int | None:
    return int(digits) if digits.isdecimal() and len(digits) < 10 else None
