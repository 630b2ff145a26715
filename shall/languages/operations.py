"""What the standard functions of every language come down to. Each language has a table of their names."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from shall.effects import Connect, Deed, Read, RunCode, marks
from shall.languages.report import Report
from shall.languages.values import (
    MAX_ITEMS,
    REST,
    Value,
    derived,
    either,
    joined_path,
    many,
    matches_of,
    name_of,
    parent_of,
)

PATH = "path file filename name src source top dir database"
# The name of the environment itself, as against a copy.
OWN_ENVIRONMENT = "own environment"
_BODIES = ("data", "json", "body", "content", "files", "params", "form")
_CREDENTIALS = ("headers", "auth", "cookies")


@dataclass(frozen=True, slots=True)
class Application:
    report: Report
    name: str
    arguments: Sequence[Value]
    keywords: Mapping[str, Value] = field(default_factory=dict)

    def given(self, position: int | None, keywords: str = "") -> Value | None:
        if position is not None and position < len(self.arguments):
            return self.arguments[position]
        return next(
            (self.keywords[name] for name in (*keywords.split(), REST) if name in self.keywords), None
        )

    def text(self, position: int | None, keywords: str = "", default: str = marks.UNKNOWN) -> str:
        value = self.given(position, keywords)
        return value.text if value else default

    @property
    def path(self) -> str:
        return self.text(0, PATH)

    def truth(self, position: int | None, keywords: str) -> bool | None:
        """None if it may be either."""
        value = self.given(position, keywords)
        return value.truth if value else False

    def result(self) -> Value:
        return derived(*self.arguments, *self.keywords.values())

    def on(self, receiver: Value) -> "Application":
        """A method's call as that of a function."""
        return replace(self, arguments=(receiver, *self.arguments))

    def shifted(self) -> "Application":
        return replace(self, arguments=self.arguments[1:])


# None stands for a result that holds nothing of the arguments.
Operation = Callable[[Application], Value | None]


def table(entries: Mapping[str, Operation], prefix: str = "") -> dict[str, Operation]:
    return {prefix + name: operation for names, operation in entries.items() for name in names.split()}


def constant(text: str) -> Operation:
    return lambda call: Value(text)


def nothing(call: Application) -> None:
    """For a count or a truth value, through which no secret shows."""


def computes(call: Application) -> Value:
    return call.result()


def same(call: Application) -> Value | None:
    return call.given(0)


def unknown(call: Application) -> Value:
    call.report.unknown(f"the call {call.name}")
    return Value()


def does(deed: Deed) -> Operation:
    return lambda call: call.report.add(deed)


def prints(call: Application) -> None:
    call.report.prints(call.result().text)


def decodes(call: Application) -> Value:
    return Value(marks.taints(call.result().text + marks.DECODED))


def evaluates(call: Application) -> Value:
    call.report.evaluates(call.text(0))
    return call.result()


def variable(call: Application) -> Value:
    text = call.report.variable(call.text(0, "key"))
    return Value(marks.derived(call.text(1, "default", "")) if text == marks.UNKNOWN else text, intact=True)


def append(report: Report, owner: Value, added: Sequence[Value]) -> None:
    if owner.items is None or len(owner.items) + len(added) > MAX_ITEMS:
        report.forget(owner, *added)
        return
    # Copies, since only here are they optional. A collection stays itself, to be changed through either name.
    items = [value if value.is_collection else replace(value) for value in added]
    owner.items += items
    owner.text = derived(owner, *items).text

    def weaken() -> None:
        for item in items:
            item.optional = True

    report.if_in_doubt(weaken)


def store(report: Report, owner: Value, key: str, value: Value) -> None:
    """Sets a field, or an environment variable."""
    if owner.kind == "environment" and owner.name == OWN_ENVIRONMENT:
        report.set_variable(key, value.text)
    elif owner.kind in ("request", "environment") or (
        marks.is_known(key) and (owner.fields or owner.items == [])
    ):
        before = owner.fields.get(key)
        owner.items, owner.fields[key], owner.text = None, value, derived(owner, value).text
        after = (
            either([before, value])
            if before
            else value
            if value.is_collection
            else replace(value, optional=True)
        )
        report.if_in_doubt(lambda: owner.fields.update({key: after} if key in owner.fields else {}))
    elif owner.kind == "data":
        report.forget(owner, value)


def update(report: Report, owner: Value, source: Value) -> None:
    """Copies the fields of `source`, which may not be known."""
    known = source.fields or source.items == [] or source.kind == "environment"
    for key, value in list(source.fields.items()) if known else [(marks.UNKNOWN, source)]:
        store(report, owner, marks.UNKNOWN if key == REST else key, value)
    owner.text = derived(owner, source).text


def enters(call: Application) -> None:
    call.report.enter(call.path)


def may_enter(call: Application) -> None:
    """For a change of folder that can fail without ending the program."""
    with call.report.perhaps():
        enters(call)


def current_folder(call: Application) -> Value:
    return Value(call.report.folder, "path")


def joins(call: Application) -> Value:
    return joined_path([argument.text for argument in call.arguments])


def absolute(call: Application) -> Value:
    path = joins(call)
    return path if marks.is_opaque(path.text[:1]) else joined_path([call.report.folder, path.text])


def parent(call: Application) -> Value:
    return parent_of(call.path)


def base_name(call: Application) -> Value:
    return name_of(call.path)


def lists_names(call: Application) -> Value:
    return many(Value("*"))


def globs(call: Application) -> Value:
    return matches_of(call.text(0, "pathname pattern"))


def temporary_folder(call: Application) -> Value:
    return Value(call.report.variable("TMPDIR"), "path")


def looks_up(call: Application) -> None:
    """A name that is looked up reaches whoever runs its domain."""
    call.report.add(Connect(call.text(0, "host", "localhost")))


def queries(call: Application) -> None:
    text = call.text(0, "sql query statement text").strip()
    # A name or a number that the code formats into its own statement does not change what kind it is.
    call.report.add(RunCode("sql", text[:1] + text[1:].replace(marks.UNKNOWN, marks.TOKEN)))


def requests(call: Application, method: str = "", base: str = "") -> Value:
    """The URL comes first, and then perhaps a body."""
    url = call.text(0, "url")
    url = base.rstrip("/") + "/" + url.lstrip("/") if base and "://" not in url else url
    if url.startswith("file:"):
        call.report.add(Read(url.removeprefix("file:").removeprefix("//")))
        return Value()
    sent = [
        *call.arguments[1:2],
        *(call.keywords[name] for name in (*_BODIES, REST) if name in call.keywords),
    ]
    body = "".join(value.text for value in sent if value.kind != "constant" or value.truth)
    credentials = marks.taints("".join(call.text(None, name, "") for name in _CREDENTIALS))
    method = method or call.text(None, "method", "POST" if body else "GET")
    call.report.add(
        Connect(url, method.upper(), body if method.upper() != "GET" else marks.taints(body), credentials)
    )
    return Value(marks.DOWNLOADED)
