"""Works out what can be known of Python expressions, and reports the calls in them."""

import ast
import builtins
import re
from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Sequence

from shall.effects import marks
from shall.languages import libraries, operations
from shall.languages.operations import Application
from shall.languages.python import methods, standard
from shall.languages.report import Report
from shall.languages.values import (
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
MARKS_AS_LETTERS = {0xFDD0 + offset: 0xA4D0 + offset for offset in range(8)}
_LETTERS_AS_MARKS = {letter: mark for mark, letter in MARKS_AS_LETTERS.items()}
_INTERNALS = frozenset(
    "__builtins__ __globals__ __subclasses__ __import__ __getattribute__ __loader__ __self__ __call__ "
    "f_globals f_builtins".split()
)
# These look at a function or a module without calling it.
_INSPECTS = re.compile(r"print|dir|help|type|repr|hasattr|callable|isinstance|inspect\..*")


class PythonEvaluator(ABC):
    def __init__(self, report: Report) -> None:
        self.report = report
        self.names: ChainMap[str, Value] = ChainMap({"__file__": Value(report.script)})
        # How many branches and loops the current statement is in.
        self.doubt = 0

    @abstractmethod
    def function(self, node: ast.Lambda) -> Value: ...

    @abstractmethod
    def bind(self, target: ast.expr, value: Value) -> None: ...

    def data(self, node: ast.expr | None) -> Value:
        """A value that goes where it is not followed. If it is a function, it may be called there."""
        value = self.value(node) if node else Value()
        self.let_go(value)
        return value

    def let_go(self, value: Value) -> None:
        name = value.name
        if value.call:
            value.call([], {})
        elif value.kind == "library" and libraries.sounds_destructive(name) and name.islower():
            self.report.unknown(f"the function {name}")
        elif value.kind == "builtin" and name in standard.FUNCTIONS:
            self.call(value, [Value()], {})
        elif value.kind == "builtin" and standard.may_act(name):
            self.report.unknown(f"the use of {name}")

    def value(self, node: ast.expr) -> Value:
        self.report.spend()
        match node:
            case ast.Constant(constant):
                text = constant.decode(errors="replace") if isinstance(constant, bytes) else constant
                # Python refuses to print an integer of very many digits.
                huge = isinstance(text, int) and text.bit_length() > 64
                return Value(marks.TOKEN) if huge else string(str(text).translate(_LETTERS_AS_MARKS))
            case ast.Name(name):
                return self._name(name)
            case ast.Attribute(owner, name):
                return self.attribute(self.value(owner), name)
            case ast.Call():
                return self._call(node)
            case ast.JoinedStr(parts):
                return string(*[self.value(part).text for part in parts])
            case ast.FormattedValue(inner, conversion, specification):
                text = self.value(inner).text
                self.data(specification)
                return Value(f"'{text}'" if conversion == ord("r") else text)
            case ast.BinOp():
                return self._chain(node)
            case ast.List(elements) | ast.Tuple(elements) | ast.Set(elements):
                items, whole = self._spread(elements)
                for item in items:
                    self.let_go(item)
                return sequence(items) if whole or isinstance(node, ast.List) else derived(*items)
            case ast.Dict(keys, entries):
                pairs = [(self.data(key), self.data(entry)) for key, entry in zip(keys, entries, strict=True)]
                if not all(marks.is_known(key.text) for key, _ in pairs):
                    return derived(*[value for pair in pairs for value in pair])
                return record({key.text: entry for key, entry in pairs}) if pairs else sequence([])
            case ast.Subscript(owner, index):
                return self._subscript(self.data(owner), index)
            case ast.IfExp(test, first, second):
                self.data(test)
                return either([self.data(first), self.data(second)])
            case ast.BoolOp(operator, operands):
                values = [self.data(operand) for operand in operands]
                # `key and key[:4]` gives the key only when it is empty.
                return either(values if isinstance(operator, ast.Or) else [Value(), values[-1]])
            case ast.NamedExpr(target, inner):
                self.bind(target, value := self.value(inner))
                return value
            case ast.Await(inner):
                return self.value(inner)
            case ast.Lambda():
                return self.function(node)
            case ast.ListComp(element) | ast.SetComp(element) | ast.GeneratorExp(element):
                return many(self._comprehension(node.generators, [element]))
            case ast.DictComp(key, entry):
                return derived(self._comprehension(node.generators, [key, entry]))
        inner_values = [
            self.data(child) for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)
        ]
        truth = isinstance(node, ast.Compare) or (
            isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)
        )
        return Value() if truth else derived(*inner_values)

    def _name(self, name: str) -> Value:
        if not marks.is_known(filled := name.translate(_LETTERS_AS_MARKS)):
            self.report.evaluates(filled)
            return Value(marks.derived(filled))
        if name in _INTERNALS - {"__import__"}:
            self.report.unknown(f"the use of {name}")
        if name in self.names:
            return self.names[name]
        if hasattr(builtins, name) or name == "exit":
            return Value(kind="builtin", name=name if name in standard.FUNCTIONS else f"builtins.{name}")
        # From `import *`, or from a shell such as Django's that imports the project's names.
        return Value(kind="library", name=name)

    def attribute(self, owner: Value, name: str) -> Value:
        if name in _INTERNALS or not name.isascii() or (name == "__dict__" and owner.kind == "builtin"):
            self.report.unknown(f"the use of {name}")
        # `glob.os` is `os`, but `socket.socket` is a class.
        if owner.kind in ("builtin", "library") and name.lstrip("_") in standard.POWERFUL - {owner.name}:
            return Value(kind="builtin", name=name.lstrip("_"))
        if owner.kind == "builtin":
            full = f"{owner.name[:100]}.{name}"
            short = full.removeprefix("builtins.")
            return standard.attribute(short if short in standard.FUNCTIONS else full, self.report)
        if owner.kind == "library":
            return libraries.extended(owner, name)
        if owner.kind == "scratch":
            return owner
        known = owner.fields.get(name) or (
            methods.path_attribute(owner, name) if owner.kind == "path" else None
        )
        if not known and owner.kind == "path" and name in ("unlink", "rmdir", "write_text", "rename"):
            self.report.unknown(f"the use of {name}")
        return known or Value(marks.derived(owner.text), name=name)

    def _spread(self, nodes: Sequence[ast.expr]) -> tuple[list[Value], bool]:
        """The values, and whether it is known how many there are."""
        values, whole = [], True
        for node in nodes:
            if not isinstance(node, ast.Starred):
                values.append(self.value(node))
            elif (spread := self.value(node.value)).items is not None:
                values += spread.items
            else:
                values.append(spread.element())
                whole = False
        return values, whole

    def _call(self, node: ast.Call) -> Value:
        owner = self.value(node.func.value) if isinstance(node.func, ast.Attribute) else None
        name = node.func.attr if isinstance(node.func, ast.Attribute) else ""
        is_method = owner and (owner.kind not in ("builtin", "library") or methods.is_of_paths(owner, name))
        callee = self.value(node.func) if not owner else owner if is_method else self.attribute(owner, name)
        arguments, whole = self._spread(node.args)
        arguments += [] if whole else [derived(*arguments)]
        keywords: dict[str, Value] = {}
        for keyword in node.keywords:
            value = self.data(keyword.value)
            # What `**options` holds is not always known, and it may say how a file is opened.
            keywords |= {keyword.arg: value} if keyword.arg else value.fields or {"mode": derived(value)}
        if callee.name == "builtins.getattr" and len(arguments) > 1 and not is_method:
            return self._named_attribute(*arguments[:2])
        if (
            is_method
            or callee.kind != "builtin"
            or not _INSPECTS.fullmatch(callee.name.removeprefix("builtins."))
        ):
            for argument in arguments:
                self.let_go(argument)
        if not is_method:
            return self.call(callee, arguments, keywords)
        if name in _INTERNALS or not name.isascii():
            self.report.unknown(f"the use of {name}")
        self.report.spend(len(callee.text) // 500)
        return methods.call_method(
            callee, name, Application(self.report, name, arguments, keywords), certain=not self.doubt
        )

    def _named_attribute(self, owner: Value, name: Value) -> Value:
        if marks.is_known(name.text):
            return self.attribute(owner, name.text)
        self.let_go(owner)
        return Value(marks.derived(owner.text), name="?")

    def call(self, callee: Value, arguments: Sequence[Value], keywords: dict[str, Value]) -> Value:
        call = Application(self.report, callee.name, arguments, keywords)
        if callee.call:
            return callee.call(arguments, keywords)
        if callee.kind == "builtin" and callee.name in standard.FUNCTIONS:
            return standard.FUNCTIONS[callee.name](call) or Value()
        if callee.name == "?" or (callee.kind == "builtin" and not standard.is_pure(callee.name)):
            operations.unknown(call)
        elif callee.kind == "library":
            return libraries.library_call(callee, call)
        elif callee.kind != "builtin" and callee.name:
            # A method that was taken from its object earlier.
            return methods.call_method(derived(callee), callee.name, call, certain=False)
        elif callee.name.startswith("pathlib.") and arguments:
            return methods.call_method(
                arguments[0], callee.name.rpartition(".")[2], call.shifted(), certain=False
            )
        return derived(callee, call.result())

    def _chain(self, node: ast.BinOp) -> Value:
        """In a loop, since a long sum nests as deeply as it has terms."""
        steps, first = [node], node.left
        while isinstance(first, ast.BinOp):
            steps.append(first)
            first = first.left
        value = self.data(first)
        for step in reversed(steps):
            value = combined(value, step.op, self.data(step.right))
        return value

    def _subscript(self, owner: Value, index: ast.expr) -> Value:
        if isinstance(index, ast.Slice):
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
        key = self.data(index)
        if owner.kind == "environment":
            return methods.environment_entry(Application(self.report, "", [key]))
        if owner.kind == "library":
            return owner
        position = _integer(key.text)
        if owner.items is not None and position is not None:
            return owner.items[position] if position < len(owner.items) else derived(owner)
        return owner.fields.get(key.text) or owner.element()

    def _comprehension(self, generators: Sequence[ast.comprehension], results: Sequence[ast.expr]) -> Value:
        outer, self.names = self.names, self.names.new_child()
        self.doubt += 1
        outcomes = []
        for first in self.elements(generators[0].iter):
            for generator in generators:
                self.bind(
                    generator.target,
                    first if generator is generators[0] else either(self.elements(generator.iter)),
                )
                for condition in generator.ifs:
                    self.data(condition)
            values = [self.data(result) for result in results]
            outcomes.append(values[0] if len(values) == 1 else derived(*values))
        self.doubt -= 1
        self.names = outer
        return either(outcomes)

    def elements(self, node: ast.expr) -> list[Value]:
        """What a loop's variable is bound to: each known element, or one value that stands for all."""
        iterable = self.data(node)
        if iterable.kind == "environment":
            return [Value(name="variable name")]
        if iterable.kind == "library":
            return [iterable]
        if iterable.text == marks.TOKEN:
            return [Value(marks.TOKEN)]
        few = iterable.items and len(iterable.items) * 8**self.doubt <= 512
        return list(iterable.items) if iterable.items and few else [iterable.element()]


def combined(left: Value, operator: ast.operator, right: Value) -> Value:
    numbers = all(_integer(value.text) is not None or value.text == marks.TOKEN for value in (left, right))
    if numbers:
        return Value(marks.TOKEN)
    if isinstance(operator, ast.Div):
        return joined_path([left.text, right.text])
    if isinstance(operator, ast.Mod):
        return methods.percent_format(left, right)
    if not isinstance(operator, ast.Add):
        return derived(left, right)
    if left.items is None and right.items is None:
        return string(left.text, right.text)
    return sequence(
        [
            item
            for side in (left, right)
            for item in (side.items if side.items is not None else [side.element()])
        ]
    )


def _integer(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 10 else None
