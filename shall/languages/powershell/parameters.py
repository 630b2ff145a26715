"""Binds a cmdlet's arguments to its parameters, which may be abbreviated and in any letter case."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from shall.effects import marks
from shall.languages.powershell import paths
from shall.languages.report import Report

_SWITCHES = (
    "recurse force whatif wi confirm cf verbose vb debug db passthru append noclobber nooverwrite nonewline "
    "raw asbytestream wait container directory file hidden readonly system followsymlink usebasicparsing "
    "skipcertificatecheck usedefaultcredentials resume nonewwindow notypeinformation simplematch "
    "casesensitive quiet list notmatch allmatches resolve parent leaf"
).split()
# In the order in which an abbreviation that fits several is taken.
_VALUES = (
    "path literalpath lp pspath filepath destination newname name value filter include exclude itemtype type "
    "target uri method custommethod body form headers infile outfile command scriptblock argumentlist args "
    "workingdirectory verb windowstyle childpath pattern inputobject id processname computername encoding "
    "erroraction ea errorvariable ev warningaction wa informationaction outvariable ov credential stream "
    "depth totalcount first head tail last contenttype useragent timeoutsec token delimiter width"
).split()
_SAME_AS = {
    **dict.fromkeys(("literalpath", "lp", "pspath", "filepath"), "path"),
    "wi": "whatif",
    "args": "argumentlist",
    "custommethod": "method",
    "type": "itemtype",
    "target": "value",
    "nooverwrite": "noclobber",
}


class PowerShellArgument(NamedTuple):
    # Each element of a list, or each value that it may have.
    values: list[str]
    # The name after the dash, if it is a parameter. With `-Name:value`, `values` has the value.
    flag: str = ""
    # The words as a native program would get them.
    written: str = ""


@dataclass(slots=True)
class CmdletCall:
    report: Report
    piped: list[str]
    named: dict[str, list[str]] = field(default_factory=dict)

    def has(self, switch: str) -> bool:
        return self.named.get(switch, ["false"]) != ["false"]

    def values(self, name: str) -> list[str]:
        return self.named.get(name, [])

    def text(self, name: str, default: str = marks.UNKNOWN) -> str:
        return " ".join(self.named.get(name, [default]))

    def targets(self) -> list[str]:
        return self.values("path") or self.piped or [marks.UNKNOWN]

    def files(self) -> list[str]:
        others = (paths.SESSION_DRIVE, paths.MACHINE_DRIVE)
        return [
            paths.posix(path) for path in self.targets() if not any(drive.match(path) for drive in others)
        ]


def bound(
    report: Report, arguments: Sequence[PowerShellArgument], positions: str, piped: list[str]
) -> CmdletCall:
    call, operands, waiting = CmdletCall(report, piped), [], ""
    for argument in arguments:
        if not argument.flag:
            if waiting:
                call.named[waiting] = argument.values
            else:
                operands.append(argument.values)
            waiting = ""
            continue
        name = _parameter(argument.flag.lower())
        # One that is not known is taken for a switch, so that no path is lost as its value.
        waiting = name if name in _VALUES and not argument.values else ""
        call.named[name] = argument.values or ["true"]
    if waiting:
        del call.named[waiting]
    free = [name for name in positions.split() if name not in call.named]
    call.named |= dict(zip(free, operands, strict=False))
    # Where `rm` is the system's, and in the hands of someone who thinks so, every operand counts.
    for surplus in (
        operands[len(free) :] if positions.split() == ["path"] or positions.endswith("childpath") else ()
    ):
        call.named[positions.split()[-1]] = [*call.named[positions.split()[-1]], *surplus]
    return call


def _parameter(flag: str) -> str:
    names = (
        [flag] if flag in _SWITCHES or flag in _VALUES else ["path", "recurse", "force", *_VALUES, *_SWITCHES]
    )
    name = next((name for name in names if name.startswith(flag)), flag)
    return _SAME_AS.get(name, name)
