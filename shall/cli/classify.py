"""`shall classify`, `check` and `explain`: what the rules alone see in a command, in yah's output shapes."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from shall.cli.common import (
    LEVEL_STYLES,
    CwdOption,
    JsonOption,
    PresetOption,
    ProjectRootOption,
    caller_from,
    console,
)
from shall.cli.lines import TOO_LONG, numbered_lines
from shall.core.calls import Shell
from shall.core.errors import ShallError
from shall.core.text import printable
from shall.gate import rules
from shall.policy import Assessment, Level
from shall.policy.capabilities import CAPABILITIES
from shall.policy.kinds import Kind
from shall.policy.levels import YAH_LEVELS


class Color(StrEnum):
    AUTO = "auto"
    ALWAYS = "always"
    NEVER = "never"


@dataclass(frozen=True)
class _Result:
    command: str
    assessment: Assessment
    cwd: str
    project: Path | None
    yah: bool

    @property
    def capabilities(self) -> list[str]:
        return [name for name in CAPABILITIES if name in self.assessment.capabilities]

    def level_of(self, capability: str) -> Level:
        findings = [finding for finding in self.assessment.findings if capability in finding.capabilities]
        if self.yah and not any(finding.by_user for finding in findings):
            return YAH_LEVELS[capability]
        return max(finding.level for finding in findings)

    def as_json(self) -> dict[str, object]:
        return {"capabilities": self.capabilities, "command": self.command}


def _tag(level: Level) -> Text:
    name = level.name.lower()
    return Text(f"[{name}]", LEVEL_STYLES[name])


def _classified(result: _Result) -> Iterator[Text]:
    yield Text.assemble(("Command: ", "bold"), printable(result.command))
    stops = result.assessment.stops
    for name in result.capabilities:
        yield Text.assemble(f"  {name} — {CAPABILITIES[name]} ", _tag(result.level_of(name)))
    if stops:
        level = stops[0].level
        combined = [
            f.sentence.removeprefix(f.kind.sentence.format(""))
            for f in stops
            if f.kind is Kind.COMBINATION and f.level is level
        ]
        causes = combined[:1] or [name for name in result.capabilities if result.level_of(name) is level]
        yield Text.assemble(f"  overall policy — {', '.join(causes) or stops[0].kind} ", _tag(level))
    elif not result.capabilities:
        yield Text.assemble(("  CLEAN", "green"), " No capabilities detected.")


def _checked(result: _Result) -> Iterator[Text]:
    yield (
        Text(f"capabilities: {', '.join(result.capabilities)}")
        if result.capabilities
        else Text("clean", "green")
    )


def _explained(result: _Result) -> Iterator[Text]:
    yield from (
        Text("Command:", "bold"),
        Text(f"  {printable(result.command)}\n"),
        Text("Capabilities:", "bold"),
    )
    yield from (Text(f"  {name} — {CAPABILITIES[name]}") for name in result.capabilities)
    if not result.capabilities:
        yield Text("  none")
    yield from (Text("\nContext:", "bold"), Text(printable(f"  cwd: {result.cwd}")))
    yield Text(printable(f"  project_root: {result.project or 'none'}"))
    if findings := [f for f in result.assessment.findings if f.kind != Kind.FILE_READ or f.by_user]:
        yield Text("\nFindings:", "bold")
    for finding in findings:
        source = " (your settings)" if finding.by_user else ""
        yield Text.assemble("  ", _tag(finding.level), f" {finding.kind}{source}: {printable(str(finding))}")


def _explained_json(result: _Result) -> dict[str, object]:
    findings = [
        {
            "kind": finding.kind,
            "level": finding.level.name.lower(),
            "part": finding.part,
            "sentence": finding.sentence,
            "capabilities": sorted(finding.capabilities),
            "signature": finding.signature,
        }
        for finding in result.assessment.findings
    ]
    context = {"cwd": result.cwd, "project_root": result.project and str(result.project)}
    return result.as_json() | context | {"level": result.assessment.level.name.lower(), "findings": findings}


def _command(
    summary: str,
    lines: Callable[[_Result], Iterator[Text]],
    as_object: Callable[[_Result], dict[str, object]] = _Result.as_json,
    *,
    fails_on_capabilities: bool = False,
) -> Callable[..., None]:
    """The three commands take the same arguments, and differ in what they print."""

    def run(
        command: Annotated[
            str | None, typer.Argument(help="Default: one a line from standard input.")
        ] = None,
        as_json: JsonOption = False,
        quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Print capability names at most.")] = False,
        color: Annotated[Color, typer.Option(case_sensitive=False, help="When to use colour.")] = Color.AUTO,
        cwd: CwdOption = Path(),
        project_root: ProjectRootOption = None,
        preset: PresetOption = None,
    ) -> None:
        terminal = console(color=None if color is Color.AUTO else color is Color.ALWAYS)
        caller, found = caller_from(cwd, project_root, preset), False
        for text in _standard_input() if command is None else [command]:
            call = caller.doing(Shell(text))
            settings = rules.settings_for(call)
            yah = settings.options.preset == "yah"
            result = _Result(text, rules.assess(call, settings), call.cwd, settings.project, yah)
            found |= bool(result.capabilities)
            if as_json:
                print(json.dumps(as_object(result), separators=(",", ":")), flush=True)
            elif not quiet:
                terminal.print(*lines(result), sep="\n", soft_wrap=True)
            elif not fails_on_capabilities:
                print(", ".join(result.capabilities))
        if found and fails_on_capabilities:
            raise typer.Exit(1)

    run.__doc__ = summary
    return run


def _standard_input() -> Iterator[str]:
    for number, line in numbered_lines():
        if line is None:
            raise ShallError(f"line {number} {TOO_LONG}")
        if text := line.decode("utf-8-sig", "replace").strip():
            yield text


classify = _command("List the capabilities that a command needs, each with its level.", _classified)
check = _command(
    "Exit 0 if a command needs no capability, and 1 if it does.", _checked, fails_on_capabilities=True
)
explain = _command(
    "Show a command's capabilities, and the part behind each finding.", _explained, _explained_json
)
