"""The members of .NET's objects and classes that read, write, delete or download."""

from collections.abc import Sequence

from shall.effects import Connect, Deed, Delete, Write, marks
from shall.languages.powershell import cmdlets, paths
from shall.languages.powershell.commands import PowerShellCommands
from shall.languages.values import parent_of

_SPECIAL_FOLDERS = {"userprofile": "~", "mydocuments": "~/Documents", "desktop": "~/Desktop"}


def member(values: list[str], name: str) -> list[str]:
    if name in ("fullname", "path", "pspath", "providerpath", "content", "value", ""):
        return values
    if name in ("parent", "directory", "directoryname"):
        return [parent_of(paths.posix(value)).text for value in values]
    return [marks.UNKNOWN if name in ("length", "count") else marks.derived(*values)]


def method(
    shell: PowerShellCommands, owner: str, values: list[str], name: str, arguments: Sequence[list[str]]
) -> list[str]:
    """`owner` is the class of a static method. Otherwise `values` is the object."""
    report, kind = shell.report, owner.lower().rpartition(".")[2]
    first, second = (*arguments, [], [])[:2]
    files = [paths.posix(path) for path in first] if kind in ("file", "directory", "filesystem") else []
    if name.startswith("delete"):
        recursive = (second if owner else first) not in ([], ["false"])
        for path in files if owner else map(paths.posix, values):
            report.add(Delete(path, recursive))
    elif name.startswith(("readall", "readlines", "openread", "opentext")):
        for path in files:
            cmdlets.read(report, path)
    elif name.startswith(("writeall", "appendall", "create")) and kind == "file":
        for path in files:
            cmdlets.write(report, path, second, appends=name.startswith("append"))
    elif name.startswith(("download", "upload")):
        for url in first:
            report.add(Connect(url, "GET" if name.startswith("d") else "POST", marks.taints("".join(second))))
        for path in second if name == "downloadfile" else ():
            report.add(Write(paths.posix(path), content=marks.DOWNLOADED))
        for path in arguments[-1] if name == "uploadfile" and second else ():
            cmdlets.read(report, paths.posix(path))
        return [marks.DOWNLOADED]
    elif (kind, name) == ("scriptblock", "create") or name == "invokescript":
        shell.evaluates(first)
    elif name == "kill":
        report.add(Deed.SIGNAL)
    elif name == "frombase64string":
        return [marks.DECODED]
    elif name == "getenvironmentvariable":
        return [paths.variable(variable) for variable in first]
    elif name == "getenvironmentvariables":
        return [marks.ENVIRONMENT]
    elif name == "getfolderpath":
        return [_SPECIAL_FOLDERS.get(folder.lower(), marks.UNKNOWN) for folder in first]
    return [marks.derived(*values, *[value for argument in arguments for value in argument])]
