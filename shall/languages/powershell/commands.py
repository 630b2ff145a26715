"""Tells cmdlets from native programs, and follows those that run more code."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import pairwise

from shall.effects import Deed, RunCode, RunFile, Write, marks
from shall.languages.powershell import cmdlets, paths, windows
from shall.languages.powershell.parameters import PowerShellArgument, bound
from shall.languages.report import Report

Redirects = Sequence[tuple[str, str]]

# Outside Windows these are the system's programs, and flags such as `-rf` show that they are meant.
_ALSO_NATIVE = frozenset("rm rmdir cp mv cat ls kill sort tee".split())
_NATIVE_FLAG = re.compile(r"-(-.*|[0-9]+|[rRfvid]{2,4})")
_RUNS_ITS_BLOCKS = frozenset("foreach-object foreach % invoke-command icm start-job measure-command".split())
_CMDLET = re.compile(
    r"(get|set|new|add|remove|clear|test|start|stop|invoke|import|export|convert(to|from)|format|out|write|read"
    r"|measure|select|group|compare|wait|update|enable|disable|expand|compress)-\w+"
)


class PowerShellCommands(ABC):
    def __init__(self, report: Report) -> None:
        self.report = report

    @abstractmethod
    def text(self, code: str) -> None: ...

    def evaluates(self, codes: Sequence[str]) -> None:
        for code in codes:
            if marks.DOWNLOADED in code or marks.DECODED in code:
                self.report.evaluates(code)
            else:
                self.text(code)

    def command(self, arguments: Sequence[PowerShellArgument], piped: list[str]) -> list[str]:
        """Returns what it passes down the pipeline."""
        program, rest = "".join(arguments[0].values[:1]), arguments[1:]
        name = re.sub(r"(?i)^microsoft\.powershell\.\w+\\", "", program).lower()
        words = [
            word
            for each in rest
            for word in ([each.written + value for value in each.values] or [each.written])
            if word != "--%"
        ]
        taken = [marks.derived(*piped, *words)]
        if name in ("rd", "rmdir", "del", "erase") and any(map(windows.is_switch, words)):
            windows.is_built_into_cmd([name, *words], self.report)
        elif name in _ALSO_NATIVE and any(map(_NATIVE_FLAG.fullmatch, words)):
            return self.native([name, *words], piped)
        elif name in ("invoke-expression", "iex"):
            self.evaluates(bound(self.report, rest, "command", piped).values("command") or piped)
        elif name in ("start-process", "saps", "start"):
            self._starts(rest)
        elif name in ("invoke-sqlcmd", "invoke-dbaquery"):
            queries = (after for flag, after in pairwise(rest) if flag.flag.lower() in ("q", "query"))
            for query in next(queries, rest[0] if rest else PowerShellArgument([])).values:
                self.report.add(RunCode("sql", query))
        elif name in _RUNS_ITS_BLOCKS:
            return [word for each in rest for word in each.values]
        elif found := cmdlets.find(name):
            call = bound(self.report, rest, found[0], piped)
            rehearses = call.named.get("whatif") == ["true"] and any(
                each.flag.lower().startswith(("wh", "wi")) for each in rest
            )
            output = [] if rehearses else found[1](call)
            return [marks.derived(*call.piped)] if output is None and call.piped else output or []
        elif not _CMDLET.fullmatch(name):
            return self.native([program, *words], piped)
        return taken

    def _starts(self, arguments: Sequence[PowerShellArgument]) -> None:
        call = bound(self.report, arguments, "path argumentlist", [])
        if call.text("verb").lower() == "runas":
            self.report.add(Deed.ESCALATE)
        words = [word.strip('"') for word in re.findall(r'"[^"]*"|\S+', call.text("argumentlist", ""))]
        with self.report.perhaps():
            for folder in call.values("workingdirectory"):
                self.report.enter(paths.posix(folder))
            self.native([call.text("path"), *words], [])

    def native(self, words: Sequence[str], piped: list[str]) -> list[str]:
        self.report.spend(len(words))
        path = paths.posix(words[0])
        name = re.sub(r"\.(exe|com|cmd)$", "", path.rpartition("/")[2].lower())
        if name in ("pwsh", "powershell"):
            code = windows.code_of_powershell(words[1:], self.report, first_is_code=name == "powershell")
            self.evaluates(piped if code in ("", "-") else [code])
        elif name == "cmd":
            for command in windows.commands_of_cmd(words[1:], self.report):
                self.native(command, [])
        elif marks.is_opaque(path):
            self.evaluates([path] if marks.taints(path) else [])
        elif name.endswith(".ps1"):
            self.report.add(RunFile(path, "powershell", tuple(words[1:])))
        elif name in ("format", "diskpart", "taskkill", "bcdedit", "setx") and (found := cmdlets.find(name)):
            found[1](bound(self.report, [], "", []))
        elif not windows.note_program([name, *words[1:]], self.report):
            rest = [
                paths.posix(word) if re.fullmatch(r"([A-Za-z]:|[\w.~-]*)\\[^\n]*", word) else word
                for word in words[1:]
            ]
            own = [path if "/" in path and not path.startswith("/mnt/") else name, *rest]
            self.report.run(
                windows.command_of_wsl(rest) if name == "wsl" else own,
                stdin="\n".join(piped) if piped else None,
            )
        return [marks.DOWNLOADED if name in ("curl", "wget") else marks.UNKNOWN]

    def redirected(self, output: list[str], redirects: Redirects) -> list[str]:
        for sign, target in redirects:
            if target and target.lower() != "nul":
                self.report.add(Write(paths.posix(target), "add" if sign.endswith(">>") else "replace"))
        return [] if any(sign[0] in ">1*" for sign, _ in redirects) else output
