"""The command lines of PowerShell itself, of `cmd`, and of Windows' own programs."""

import base64
import re
from collections.abc import Iterator, Sequence

from shall.effects import Deed, Delete, Mirror, RunFile, Write, marks
from shall.languages.powershell import cmdlets, paths
from shall.languages.report import Report

_TAKE_VALUES = (
    "executionpolicy ep inputformat if outputformat of windowstyle workingdirectory wd configurationname "
    "configurationfile custompipename settingsfile psconsolefile version"
).split()
_CMD_TOKEN = re.compile(r'(?P<end>[&|()\n]+)|(?P<redirect>[12]?>>?)|(?P<word>(?:"[^"]*"?|\^.|[^\s"&|()>])+)')
_DISRUPTS = re.compile(
    r"shutdown [/-][srpg]\b.*|(vssadmin|wbadmin|reg|sc|schtasks) /?delete\b.*"
    r"|wsl .*--unregister.*|net user .*/delete"
)


def code_of_powershell(words: Sequence[str], report: Report, *, first_is_code: bool) -> str:
    """What `pwsh WORDS` runs. To `powershell.exe` the first operand is a command, and to `pwsh` a file."""
    at = 0
    while at < len(words) and (found := re.fullmatch(r"(?:--?|/)([A-Za-z]+)", words[at])):
        flag, rest = found[1].lower(), words[at + 1 :]
        if "command".startswith(flag) or flag in ("commandwithargs", "cwa"):
            return " ".join(rest)
        if "encodedcommand".startswith(flag) or flag == "ec":
            report.evaluates(marks.DECODED)
            return _decoded("".join(rest[:1]))
        if "file".startswith(flag):
            at, first_is_code = at + 1, False
            break
        if flag == "wd" or (len(flag) > 1 and "workingdirectory".startswith(flag)):
            with report.perhaps():
                report.enter(paths.posix("".join(rest[:1])))
        at += 1 + (flag != "i" and any(name.startswith(flag) for name in _TAKE_VALUES))
    if first_is_code or list(words[at : at + 1]) in ([], ["-"]):
        return " ".join(words[at:])
    report.add(RunFile(paths.posix(words[at]), "powershell", tuple(words[at + 1 :])))
    return ""


def _decoded(text: str) -> str:
    try:
        code = base64.b64decode(text).decode("utf-16-le")
    except ValueError:
        return ""
    return code if marks.is_known(code) else ""


def commands_of_cmd(words: Sequence[str], report: Report) -> Iterator[list[str]]:
    """The commands after `cmd /c` that are not built into it."""
    start = next((at for at, word in enumerate(words) if re.match(r"(?i)//?[ckr]", word)), len(words))
    given = [re.sub(r"(?i)^//?[ckr]", "", word) if at == start else word for at, word in enumerate(words)][
        start:
    ]
    given = list(filter(None, given))
    line = " ".join(f'"{word}"' if " " in word and len(given) > 1 else word for word in given)
    line = re.sub(r"%(\w+)%", lambda name: paths.variable(name[1]), line)
    command: list[str] = []
    redirect = ""
    for token in _CMD_TOKEN.finditer(line + "\n"):
        word = re.sub(r'\^(.)|"', r"\1", token[0])
        if token["end"]:
            if command and not is_built_into_cmd(command := _without_condition(command), report):
                yield command
            command, redirect = [], ""
        elif redirect and word.lower() != "nul":
            report.add(Write(paths.posix(word), "add" if ">>" in redirect else "replace"))
        elif not redirect and token["word"]:
            command.append(word)
        redirect = token["redirect"] or ""


def _without_condition(words: list[str]) -> list[str]:
    lowered = [word.lower() for word in words]
    if lowered[0] == "for" or lowered[0] == "do":
        rest = words[lowered.index("do") + 1 :] if "do" in lowered else []
        return [re.sub(r"%%?(~\w*)?\w", marks.UNKNOWN, word) for word in rest] or words
    if lowered[0] == "if" and "exist" in lowered[:3]:
        return words[lowered.index("exist") + 2 :] or words
    return words


def is_built_into_cmd(words: Sequence[str], report: Report) -> bool:
    name, *glued = words[0].lstrip("@").lower().split("/")
    switches = {*glued, *(each for word in words[1:] if is_switch(word) for each in word.lower().split("/"))}
    operands = [paths.posix(word) for word in words[1:] if not is_switch(word)]
    if name in ("rd", "rmdir", "del", "erase"):
        for path in operands:
            folder, slash, last = path.rpartition("/")
            # `del /s` looks for the name in every folder below.
            searches = name in ("del", "erase") and "s" in switches and "*" in last
            report.add(Delete(f"{folder}{slash}{marks.BELOW}/{last}" if searches else path, "s" in switches))
    elif name == "type":
        for path in operands:
            cmdlets.read(report, path)
    elif name in ("cd", "chdir", "pushd") and operands:
        with report.perhaps():
            report.enter(" ".join(operands))
    else:
        return name in ("echo", "rem", "set", "dir", "if", "for")
    return True


def command_of_wsl(words: Sequence[str]) -> Sequence[str]:
    while words and words[0] in (
        "-d",
        "--distribution",
        "-u",
        "--user",
        "--shell-type",
        "--",
        "-e",
        "--exec",
    ):
        words = words[1 if words[0] in ("--", "-e", "--exec") else 2 :]
    return words


def is_switch(word: str) -> bool:
    return re.fullmatch(r"(//?[A-Za-z](:\S*)?)+", word) is not None


def note_program(words: Sequence[str], report: Report) -> bool:
    """Whether this is one of Windows' own programs that destroy."""
    line = " ".join(words).lower()
    operands = [word for word in words[1:] if not word.startswith("/") or word.count("/") > 1]
    if _DISRUPTS.fullmatch(line):
        report.add(Deed.DISRUPT_MACHINE)
    elif re.fullmatch(r"robocopy .* /(mir|purge)\b.*", line) and len(operands) > 1:
        report.add(Mirror(paths.posix(operands[1])))
    else:
        return False
    return True
