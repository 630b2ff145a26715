"""Follows Python's calls, and the functions that are handed on rather than called."""

import ast
import re
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from shall.effects import marks
from shall.languages import files, libraries, operations
from shall.languages.operations import Application
from shall.languages.python import methods, purity, standard
from shall.languages.python.expressions import INTERNALS, PythonEvaluator
from shall.languages.report import Report
from shall.languages.values import REST, Value, derived, many

Keywords = dict[str, Value]

# These look at a function or a module without calling it.
_INSPECTS = re.compile(
    r"print|dir|help|type|repr|hasattr|callable|isinstance|inspect\.(?!getmembers|unwrap).*"
)
# These leave an open file as it is, and read or write it as their result is used.
_WRAPS = re.compile(
    r"csv\.(reader|writer|Dict\w+)|io\.(TextIOWrapper|Buffered\w+)|itertools\..+|contextlib\.closing"
    r"|map|filter|zip|enumerate|iter|os\.fdopen|.*load_all"
)
_RUNS_TEXT = ("exec", "eval", "timeit.timeit", "timeit.repeat", "timeit.Timer", "cProfile.run")
_REFLECTS = ("getattr", "setattr", *_RUNS_TEXT)


class CallEvaluator(PythonEvaluator):
    def __init__(self, report: Report) -> None:
        super().__init__(report)
        # What the code has put into the standard library's modules, or may change in place.
        self._patched: dict[str, Value] = {}
        # The methods of the code's classes, and the secrets in their attributes, by name alone.
        self.methods: dict[str, list[Value]] = {}
        self._attributes: dict[str, str] = {}

    @abstractmethod
    def run_text(self, code: str, names: Keywords) -> Value: ...

    def let_go(self, value: Value, given: Value | None = None) -> None:
        name = value.name.removeprefix("builtins.")
        if value.kind == "library" and libraries.sounds_destructive(name) and name.islower():
            self.report.unknown(f"the function {name}")
        elif value.call or (value.kind == "builtin" and (name in standard.FUNCTIONS or name in _REFLECTS)):
            with self.report.perhaps():
                self.call(value, [], {REST: given or Value()})
        elif value.kind == "builtin" and purity.may_act(value.name):
            self.report.unknown(
                f"the use of {name}" if name != "?" else "the use of one of several functions"
            )

    def attribute(self, owner: Value, name: str) -> Value:
        if name in INTERNALS or not name.isascii() or (name == "__dict__" and owner.kind == "builtin"):
            self.report.unknown(f"the use of {name}")
        if owner.kind == "builtin":
            return self._of_standard(owner.name[:100], name)
        if owner.kind == "library":
            module = name.lstrip("_")
            return (
                Value(kind="builtin", name=module)
                if module in purity.POWERFUL
                else libraries.extended(owner, name)
            )
        if methods.is_bound(owner, name):
            return Value(kind="function", call=partial(self._method, owner, name))
        if owner.kind == "scratch" or (owner.kind in ("file", "stream") and name in ("buffer", "raw")):
            return owner
        if known := owner.fields.get(name) or (owner.kind == "path" and methods.path_attribute(owner, name)):
            return known
        # A property is called by being named. Any other method may be called by whoever gets it.
        results = [self.call(method, [owner], {REST: Value()}) for method in self.methods.get(name, ())]
        text = marks.derived(owner.text, self._attributes.get(name, ""), derived(*results).text)
        return Value(text, name="?" if name == "__class__" else name, shares=owner.shares)

    def _of_standard(self, owner: str, name: str) -> Value:
        full = f"{owner}.{name}"
        if (short := full.removeprefix("builtins.")) in standard.FUNCTIONS:
            full = short
        # `glob.os` is `os`, but `socket.socket` is a class.
        elif name.lstrip("_") in purity.REACHABLE - {owner} and owner not in ("xml", "importlib"):
            full = name.lstrip("_")
        elif owner.startswith("pathlib.") or (
            short.partition(".")[0] in ("list", "dict", "set") and name in methods.CHANGES
        ):
            return Value(kind="function", call=partial(self._unbound, owner.startswith("pathlib."), name))
        if full == "sys.argv":
            return self._patched.setdefault(full, standard.attribute(full, self.report))
        return self._patched.get(full) or standard.attribute(full, self.report)

    def _unbound(self, of_path: bool, name: str, arguments: Sequence[Value], keywords: Keywords) -> Value:
        owner = arguments[0] if arguments else Value()
        return self._method(replace(owner, kind="path") if of_path else owner, name, arguments[1:], keywords)

    def store(self, owner: Value, key: str, value: Value) -> None:
        self.let_go(value)
        if taints := marks.taints(value.text):
            self._attributes[key] = marks.taints(self._attributes.get(key, "") + taints)
        if owner.kind != "builtin":
            operations.store(self.report, owner, key, value)
        elif (full := f"{owner.name}.{key}") == "tempfile.tempdir":
            self.report.set_variable("TMPDIR", value.text)
        elif (not marks.is_known(key) and not owner.name.startswith("sys.path")) or full.startswith(
            ("builtins.", "os.environ")
        ):
            self.report.unknown(f"a change to {full}")
        else:
            before = self._of_standard(owner.name, key)
            # A function that was replaced is still reached by the names that it was imported under.
            if before.kind != "builtin" or value.call:
                self._patched[full] = value
                self.report.if_in_doubt(lambda: self._patched.update({full: self.one_of([before, value])}))

    def call_of(self, node: ast.Call) -> Value:
        owner = self.value(node.func.value) if isinstance(node.func, ast.Attribute) else None
        name = node.func.attr if isinstance(node.func, ast.Attribute) else ""
        is_method = owner and (owner.kind not in ("builtin", "library") or methods.is_of_paths(owner, name))
        callee = self.value(node.func) if not owner else owner if is_method else self.attribute(owner, name)
        arguments, keywords = self._arguments(node)
        builtin = callee.name.removeprefix("builtins.") if callee.kind == "builtin" and not is_method else ""
        followed = 1 if builtin in ("map", "filter", "functools.partial", "getattr", "setattr") else 0
        if not _INSPECTS.fullmatch(builtin):
            given = [*arguments, *keywords.values()]
            for argument in given[followed if arguments else 0 :]:
                if argument.call or argument.name:
                    self.let_go(argument, derived(*given))
        if is_method:
            return self._method(callee, name, arguments, keywords)
        return self.call(callee, arguments, keywords)

    def _arguments(self, node: ast.Call) -> tuple[list[Value], Keywords]:
        match node.args:
            # A generator that is the only argument is nearly always used up there and then.
            case [ast.GeneratorExp() as generator] if not ast.unparse(node.func).endswith(
                ("iter", "enumerate")
            ):
                arguments, known = [self.comprehension(generator)], 1
            case _:
                arguments, known = self.spread(node.args)
        for argument in arguments[known:]:
            self.let_go(argument)
        rest = arguments[known:]
        keywords: Keywords = {}
        for keyword in node.keywords:
            value = self.value(keyword.value)
            if keyword.arg or value.fields:
                keywords |= {keyword.arg: value} if keyword.arg else value.fields
                rest += [value for value in value.fields.values() if value.optional and not keyword.arg]
            elif value.items != []:
                rest.append(value)
        return arguments[:known], keywords | ({REST: derived(*rest)} if rest else {})

    def _method(self, owner: Value, name: str, arguments: Sequence[Value], keywords: Keywords) -> Value:
        if name in INTERNALS or not name.isascii():
            self.report.unknown(f"the use of {name}")
        self.report.spend(len(owner.text) // 500)
        if owner.fields.get(name) and owner.kind == "data":
            return self.call(owner.fields[name], arguments, keywords)
        own = self.methods.get(name, []) if owner.kind == "data" and marks.is_opaque(owner.text) else []
        with self.report.perhaps():
            results = [self.call(method, [owner, *arguments], keywords) for method in own]
        call = Application(self.report, name, arguments, keywords)
        result = operations.unknown(call) if name == "__class__" else methods.call_method(owner, name, call)
        return derived(result, *results) if results else result

    def call(self, callee: Value, arguments: Sequence[Value], keywords: Keywords) -> Value:
        if callee.call:
            return callee.call(arguments, keywords)
        name = callee.name.removeprefix("builtins.")
        if name == "print" and "sys.stdout" in self._patched:
            keywords = {"file": self._patched["sys.stdout"], **keywords}
        elif name == "contextlib.redirect_stdout" and arguments:
            with self.report.perhaps():
                self.store(Value(kind="builtin", name="sys"), "stdout", arguments[0])
        call = Application(self.report, name, arguments, keywords)
        given = [*arguments, *keywords.values()]
        if not _WRAPS.fullmatch(name):
            files.use(self.report, given)
            return self._result(callee, call)
        result = self._result(callee, call)
        kind = "stream" if any(value.kind == "stream" for value in given) else result.kind
        return replace(result, kind=kind, files=tuple(file for value in given for file in value.files))

    def _result(self, callee: Value, call: Application) -> Value:
        if callee.kind == "library" and callee.name != "?":
            return libraries.library_call(callee, call)
        if callee.name == "?":
            self.report.unknown("a call of a function that is chosen as the code runs")
        elif callee.kind != "builtin":
            # A method that was taken from its object earlier.
            if callee.name:
                return methods.call_method(replace(callee, name=""), callee.name, call)
        elif call.name in standard.FUNCTIONS:
            return standard.FUNCTIONS[call.name](call) or Value()
        elif call.name in _RUNS_TEXT:
            return self._runs_text(call)
        elif result := self._higher_order(call):
            return result
        elif not purity.is_pure(callee.name) or "eval_str" in call.keywords:
            operations.unknown(call)
        return derived(callee, call.result())

    def _higher_order(self, call: Application) -> Value | None:
        first, rest = call.given(0) or Value(), call.arguments[1:]
        match call.name:
            case "getattr":
                if marks.is_known(call.text(1)):
                    found = self.attribute(first, call.text(1))
                    return found if len(rest) < 2 or found.kind != "data" else derived(found, *rest)
                self.let_go(first)
                return Value(marks.derived(first.text), name="?")
            case "setattr":
                self.store(first, call.text(1), call.given(2) or Value())
                return Value()
            case "map" | "filter" if rest and REST not in call.keywords:
                columns = [self.elements(source) for source in rest]
                rows = [[each] for each in columns[0]] if len(rest) == 1 else [[s.element() for s in rest]]
                with self.report.perhaps():
                    results = [self.call(first, row, {}) for row in rows]
                return many(self.one_of(results if call.name == "map" else columns[0]))
            case "map" | "filter":
                self.let_go(first, call.result())
            case "functools.partial":
                fixed = dict(call.keywords)
                return Value(
                    kind="function", call=lambda more, named: self.call(first, [*rest, *more], fixed | named)
                )
        return None

    def _runs_text(self, call: Application) -> Value:
        timed = call.name.startswith("timeit")
        pieces = [call.given(1, "setup"), call.given(0, "stmt")] if timed else [call.given(0, "statement")]
        scopes = [value for value in (*call.arguments[1:], *call.keywords.values()) if value.fields]
        names = methods.merged(replace(call, arguments=scopes, keywords={})).fields
        result = Value()
        for piece in pieces:
            if piece and marks.is_known(piece.text):
                result = self.run_text(piece.text, names)
            elif piece and not piece.call and piece.kind != "library":
                self.report.evaluates(piece.text)
                result = derived(piece)
        return result
