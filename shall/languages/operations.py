"""What the standard functions of every language come down to. Each language has a table of their names."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from shall.effects import (
    CURRENT_FOLDER,
    ChangeMode,
    Connect,
    Deed,
    Delete,
    Enter,
    Link,
    Read,
    RunCode,
    Write,
    marks,
)
from shall.languages.report import Report, environment_variable
from shall.languages.values import Value, derived, joined_path, many, matches_of, name_of, parent_of

_PATH = "path file filename name src source top dir database"
_DESTINATION = "dst dest destination target"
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
        return next((self.keywords[name] for name in keywords.split() if name in self.keywords), None)

    def text(self, position: int | None, keywords: str = "", default: str = marks.UNKNOWN) -> str:
        value = self.given(position, keywords)
        return value.text if value else default

    @property
    def path(self) -> str:
        return self.text(0, _PATH)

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
    text = environment_variable(call.text(0, "key"))
    return Value(marks.derived(call.text(1, "default", "")) if text == marks.UNKNOWN else text)


def reads(call: Application) -> Value:
    if call.path in ("0", "/dev/stdin"):
        return Value(call.report.stdin, "file")
    if re.match("(https?|ftp)://", call.path):
        return requests(call, "GET")
    call.report.add(Read(call.path.removeprefix("file://")))
    return Value(kind="file")


def writes(call: Application) -> Value:
    if call.path in ("1", "2", "/dev/stdout", "/dev/stderr"):
        prints(call)
    else:
        call.report.add(Write(call.path))
    return Value(kind="file")


def adds(call: Application) -> Value:
    call.report.add(Write(call.path, "add"))
    return Value(kind="file")


def opens(call: Application) -> Value:
    mode = call.text(1, "mode flags", "r").partition(":")[0]
    if not marks.is_known(mode) or mode.isdecimal() or "w" in mode:
        return writes(call)
    if "r" in mode and "+" in mode:
        call.report.add(Write(call.path, "edit"))
    return adds(call) if "a" in mode or "x" in mode else reads(call)


def deletes(call: Application) -> None:
    call.report.add(Delete(call.path))


def deletes_tree(call: Application) -> None:
    call.report.add(Delete(call.path, recursive=True))


def moves(call: Application) -> None:
    destination = call.text(1, _DESTINATION)
    call.report.add(Delete(call.path, recursive=True, moved_to=destination))
    call.report.add(Write(destination))


def copies(call: Application) -> None:
    call.report.add(Read(call.path, recursive=True))
    call.report.add(Write(call.text(1, _DESTINATION)))


def links(call: Application) -> None:
    path = call.text(1, _DESTINATION)
    call.report.add(Write(path, "add"))
    call.report.add(Link(path, call.path))


def changes_mode(call: Application) -> None:
    call.report.add(ChangeMode(call.path))


def enters(call: Application) -> None:
    call.report.add(Enter(call.path))


def joins(call: Application) -> Value:
    return joined_path([argument.text for argument in call.arguments])


def absolute(call: Application) -> Value:
    path = joins(call)
    return path if marks.is_opaque(path.text[:1]) else joined_path([CURRENT_FOLDER, path.text])


def parent(call: Application) -> Value:
    return parent_of(call.path)


def base_name(call: Application) -> Value:
    return name_of(call.path)


def lists_names(call: Application) -> Value:
    return many(Value("*"))


def globs(call: Application) -> Value:
    return matches_of(call.text(0, "pathname pattern"))


def temporary(call: Application) -> Value:
    return Value(f"{call.text(None, 'dir', '/tmp')}/{marks.TOKEN}", "path")


def runs_shell(call: Application) -> Value:
    call.report.shell(call.text(0, "args cmd command"), call.text(None, "cwd", ""))
    return output_of(call)


def runs(words: Sequence[str], call: Application) -> Value:
    fed = call.given(None, "input stdin")
    call.report.run(words, call.text(None, "cwd", ""), fed.text if fed else None)
    return output_of(call)


def output_of(call: Application) -> Value:
    command = call.given(0, "args")
    text = " ".join(command.words() if command and command.items else [call.text(0)])
    fetched = re.search(r"\b(curl|wget)\b", text)
    return Value(marks.DOWNLOADED if fetched else marks.UNKNOWN, "file")


def queries(call: Application) -> None:
    text = call.text(0, "sql query statement text").strip()
    # A name or a number that the code formats into its own statement does not change what kind it is.
    call.report.add(RunCode("sql", text[:1] + text[1:].replace(marks.UNKNOWN, marks.TOKEN)))


def requests(call: Application, method: str = "", base: str = "") -> Value:
    """The URL comes first, and then perhaps a body."""
    url = call.text(0, "url")
    url = base.rstrip("/") + "/" + url.lstrip("/") if base and "://" not in url else url
    if url.startswith("file:"):
        return reads(replace(call, arguments=[Value(url)]))
    sent = [*call.arguments[1:2], *(call.keywords[name] for name in _BODIES if name in call.keywords)]
    body = "".join(value.text for value in sent if value.text != "None")
    credentials = marks.taints("".join(call.text(None, name, "") for name in _CREDENTIALS))
    method = method or call.text(None, "method", "POST" if body else "GET")
    call.report.add(
        Connect(url, method.upper(), body if method.upper() != "GET" else marks.taints(body), credentials)
    )
    return Value(marks.DOWNLOADED)
