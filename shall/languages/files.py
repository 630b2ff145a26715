"""What the file functions of every language come down to."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace

from shall.effects import ChangeMode, Delete, Link, Read, Write, marks
from shall.languages import operations as op
from shall.languages.contents import OpenFile
from shall.languages.operations import Application
from shall.languages.report import Report
from shall.languages.values import Value, derived

_DESTINATION = "dst dest destination target new"
_STREAM = re.compile(r"[12]|/dev/(stdout|stderr|tty|fd/[12])|/proc/self/fd/[12]|php://(stdout|stderr|output)")
_INPUT = ("0", "/dev/stdin", "php://stdin", "php://input")


def use(report: Report, values: Sequence[Value]) -> None:
    """Some call works on these. The open files among them are read, or are given the rest."""
    files = [file for value in values for file in value.files]
    streams = any(value.kind == "stream" for value in values)
    if not files and not streams:
        return
    given = [
        value for value in values if value.kind != "stream" and not any(f.truncated for f in value.files)
    ]
    text = derived(*given).text
    if streams:
        report.prints(text)
    for file in files:
        if file.reads:
            report.contents.take(file)
    for file in files:
        file.receive(text, computed=not given or not all(value.is_literal for value in given))


def close(value: Value) -> None:
    for file in value.files:
        file.closed = True


def _file(call: Application, *, reads: bool = False) -> OpenFile:
    return OpenFile(call.report.key_of(call.path), call.given(0, op.PATH), reads)


def opens_to_read(call: Application) -> Value:
    if call.path in _INPUT:
        return Value(call.report.stdin, "file")
    if re.match("(https?|ftp)://", call.path):
        return op.requests(replace(call, arguments=[Value(call.path)], keywords={}), "GET")
    path = call.path.removeprefix("file://")
    call.report.add(Read(path))
    return Value(kind="file", files=(_file(call, reads=True),), origin=path)


def reads(call: Application) -> Value:
    file = opens_to_read(call)
    use(call.report, [file])
    return Value(file.text, origin=file.origin)


def opens_to_write(call: Application) -> Value:
    if _STREAM.fullmatch(call.path):
        return Value(kind="stream")
    call.report.truncates(file := _file(call), call.path.removeprefix("file://"))
    return Value(kind="file", files=(file,), origin=call.path)


def writes(call: Application) -> None:
    """The path, and then what is written. Without that, it is the object that saves itself."""
    file = opens_to_write(call)
    use(call.report, [file, call.given(1, "data") or Value()])
    close(file)


def truncates(call: Application) -> None:
    close(opens_to_write(call))


def adds(call: Application) -> Value:
    if _STREAM.fullmatch(call.path):
        return Value(kind="stream")
    call.report.add(Write(call.path, "add"))
    return Value(kind="file", origin=call.path)


def appends(call: Application) -> None:
    use(call.report, [adds(call), *call.arguments[1:2]])


def opens(call: Application) -> Value:
    mode = re.split("[:|]", call.text(1, "mode flags flag", "r"))[0]
    if "w" in mode or not re.fullmatch("[raxbtsU+]*", mode):
        return opens_to_write(call)
    if "r" in mode and "+" in mode:
        call.report.add(Write(call.path, "edit"))
    if ("a" in mode or "x" in mode) and "+" not in mode:
        return adds(call)
    if "a" in mode or "x" in mode:
        adds(call)
    return opens_to_read(call)


def cuts_short(report: Report, file: Value) -> None:
    """`truncate` on an open file, which is an edit only after its content was read and written back."""
    if not file.origin or any(each.truncated for each in file.files):
        return
    opened = file.files[0] if file.files else OpenFile(report.key_of(file.origin))
    # From here on, a use of the file is a write.
    opened.reads = False
    report.truncates(opened, file.origin)


def deletes(call: Application) -> None:
    call.report.add(Delete(_at(call, "dir_fd")))


def deletes_tree(call: Application) -> None:
    call.report.add(Delete(_at(call, "dir_fd"), recursive=True))


def _at(call: Application, keyword: str) -> str:
    return marks.derived(call.path) if keyword in call.keywords else call.path


def _destinations(call: Application, into_folder: bool) -> list[str]:
    """Where the source may end up, if the destination may be a folder to put it in."""
    last = call.text(1, _DESTINATION)
    if not into_folder or marks.is_opaque(last) or re.search(r"[^/]\.\w+$", last):
        return [last]
    inside = posixpath.join(last, posixpath.basename(call.path.rstrip("/")).replace("..", "."))
    return [inside] if posixpath.basename(last) in ("", ".", "..", "~") else [last, inside]


def _arrives(call: Application, paths: Sequence[str]) -> None:
    report, source = call.report, call.report.key_of(call.path)
    rewrites = any(report.contents.is_rewrite(source, report.key_of(path)) for path in paths[:1])
    for path in paths[:1] if rewrites else paths:
        report.add(Write(path, "edit" if rewrites else "replace", source=call.path))
        report.contents.copy(source, report.key_of(path))


def moves(call: Application, *, into_folder: bool = False) -> None:
    paths = _destinations(call, into_folder)
    call.report.add(Delete(call.path, recursive=True, moved_to=paths[-1]))
    _arrives(call, paths)


def moves_into(call: Application) -> None:
    moves(call, into_folder=True)


def copies(call: Application, *, into_folder: bool = False, recursive: bool = False) -> None:
    if re.match("(https?|ftp)://", call.path):
        opens_to_read(call)
        call.report.add(Write(call.text(1, _DESTINATION)))
        return
    call.report.add(Read(call.path, recursive))
    _arrives(call, _destinations(call, into_folder))


def copies_into(call: Application) -> None:
    copies(call, into_folder=True)


def copies_tree(call: Application) -> None:
    copies(call, recursive=True)


def links(call: Application) -> None:
    path = call.text(1, _DESTINATION)
    call.report.add(Write(path, "add"))
    call.report.add(Link(path, call.path))


def links_hard(call: Application) -> None:
    """A hard link is the file itself under a name that protects nothing."""
    for effect in (Read(call.path), Write(call.path, "add"), Write(call.text(1, _DESTINATION), "add")):
        call.report.add(effect)


def changes_mode(call: Application) -> None:
    call.report.add(ChangeMode(call.path))
