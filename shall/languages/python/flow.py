"""Python's branches and loops. Every branch is taken, and what differs between branches is forgotten."""

import ast
from collections.abc import Callable, Iterator, MutableMapping, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial

from shall.languages import files
from shall.languages.python.functions import FunctionEvaluator
from shall.languages.python.parsing import statements_in
from shall.languages.report import Report
from shall.languages.values import Value, derived, either

Names = MutableMapping[str, Value]

_MAX_ROUNDS = 3


class FlowEvaluator(FunctionEvaluator):
    def __init__(self, report: Report) -> None:
        super().__init__(report)
        # Each assignment in order: its scope, its name, and the value that it replaced.
        self.journal: list[tuple[Names, str, Value]] = []
        self._jumps: dict[ast.stmt, bool] = {}

    def assign(self, name: str, value: Value) -> None:
        scope = self.names.maps[0]
        if name in self.unstable:
            self.let_go(value)
            outer = next((outer for outer in self.names.maps[1:] if name in outer), self.names.maps[-1])
            outer[name] = either([outer.get(name, value), value])
        self.journal.append((scope, name, scope.get(name, value)))
        scope[name] = value

    def follow_if(self, node: ast.If) -> None:
        match node.test:
            case ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]) if not node.orelse:
                return self.block(node.body)
        bodies: list[Sequence[ast.stmt]] = []
        rest: Sequence[ast.stmt] = [node]
        while len(rest) == 1 and isinstance(branch := rest[0], ast.If):
            with self.report.perhaps() if bodies else nullcontext():
                self.data(branch.test)
            bodies.append(branch.body)
            rest = branch.orelse
        return self.branches(*bodies, rest)

    def follow_match(self, node: ast.Match) -> None:
        subject = self.data(node.subject)
        for case in node.cases:
            for pattern in ast.walk(case.pattern):
                if name := getattr(pattern, "name", None) or getattr(pattern, "rest", None):
                    self.assign(name, either([subject, Value()]))
            with self.report.perhaps():
                self.data(case.guard)
        self.branches(*[case.body for case in node.cases], [])

    def follow_with(self, node: ast.With | ast.AsyncWith) -> None:
        managers = []
        for item in node.items:
            managers.append(value := self.value(item.context_expr))
            if item.optional_vars:
                self.bind(item.optional_vars, value)
        # Any other manager may swallow an exception.
        plain = all(value.kind in ("file", "path", "archive", "stream") for value in managers)
        with nullcontext() if plain else self.interruptible():
            self.block(node.body)
        for value in managers:
            files.close(value)

    def follow_try(self, node: ast.Try | ast.TryStar) -> None:
        with self.interruptible():
            self.block(node.body)
        for handler in node.handlers:
            self.data(handler.type)
            if handler.name:
                self.assign(handler.name, Value())
        with self.interruptible() if node.finalbody else nullcontext():
            self.branches(node.orelse, *[handler.body for handler in node.handlers])
        self.block(node.finalbody)

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        """Around code that may stop anywhere, after which a name holds any value that it had meanwhile."""
        start = len(self.journal)
        with self.report.perhaps():
            yield
        self.weaken(start, only=self.names.maps[0])

    def weaken(self, start: int, only: Names | None = None) -> None:
        self.report.spend((len(self.journal) - start) // 10)
        for scope, name, value in self.journal[start:]:
            if (only is None or scope is only) and scope[name] is not value:
                scope[name] = self.one_of([scope[name], value])

    def branches(self, *bodies: Sequence[ast.stmt]) -> None:
        if not any(bodies):
            return
        scope = self.names.maps[0]
        before, outcomes = dict(scope), []
        for body in bodies:
            with self.report.perhaps():
                self.block(body)
            outcomes.append(dict(scope))
            scope.update(before)
        self._merge(outcomes)

    def follow_for(self, node: ast.For | ast.AsyncFor) -> None:
        source = self.data(node.iter)
        files.use(self.report, [source])
        elements, rounds = self.elements(source), self.rounds
        size = None if source.items is None else len(source.items)
        self.rounds *= len(elements)
        unrolled = (
            elements == source.items
            and not any(each.optional for each in elements)
            and not self._may_jump(node)
        )
        start = len(self.journal)
        for element in elements:
            if unrolled:
                self.bind(node.target, element)
                self.block(node.body)
            else:
                self.loop(node, partial(self.bind, node.target, element), node.body)
        if size is not None and len(source.items or ()) != size:
            # The body has changed the list that it goes through.
            self.loop(node, partial(self.bind, node.target, source.element()), node.body)
        self.rounds = rounds
        if not unrolled:
            self.weaken(start, only=self.names.maps[0])
        self.branches(node.orelse, [])

    def _may_jump(self, loop: ast.stmt) -> bool:
        if loop not in self._jumps:
            self._jumps[loop] = any(
                isinstance(node, ast.Break | ast.Continue) for node in statements_in([loop])
            )
        return self._jumps[loop]

    def loop(self, node: ast.stmt, start: Callable[[], object], body: Sequence[ast.stmt]) -> None:
        """Goes round until another round would teach nothing: values only ever become less known."""
        scope, first = self.names.maps[0], len(self.journal)
        for done in range(_MAX_ROUNDS + 1):
            if done == _MAX_ROUNDS:
                self._forget({name for owner, name, _ in self.journal[first:] if owner is scope})
            start()
            before, state = dict(scope), self.report.changes
            with self.interruptible() if self._may_jump(node) else self.report.perhaps():
                self.block(body)
            self._merge([before, dict(scope)])
            new_function = any(
                name not in before and (value.call or value.kind == "builtin")
                for name, value in scope.items()
            )
            settled = all(_as_known(scope[name], value) for name, value in before.items())
            if settled and (done or not (new_function or state != self.report.changes)):
                break

    def _forget(self, names: set[str]) -> None:
        scope = self.names.maps[0]
        anything = derived(*[scope[name] for name in names])
        scope.update({name: self.one_of([scope[name], anything]) for name in names})

    def _merge(self, outcomes: Sequence[Names]) -> None:
        scope = self.names.maps[0]
        self.report.spend(len(scope) * len(outcomes) // 20)
        differing = {
            name: None for outcome in outcomes for name, value in outcome.items() if value is not scope[name]
        }
        for name in differing:
            scope[name] = self.one_of([outcome[name] for outcome in outcomes if name in outcome])


def _as_known(after: Value, before: Value) -> bool:
    plain = not (before.is_collection or before.call)
    return after is before or (
        plain and (after.text, after.kind, after.name) == (before.text, before.kind, before.name)
    )
