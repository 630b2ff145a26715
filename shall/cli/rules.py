"""`shall rules`: list the rules in force here, or remove one."""

import shlex
import time
from collections.abc import Iterator
from typing import Annotated

import typer

from shall.cli import past
from shall.cli.common import JsonOption, ProjectRootOption, current_settings
from shall.config import Settings
from shall.config.edit import remove_rule
from shall.config.policy import RuleSettings
from shall.config.section import not_known
from shall.config.settings import Layer
from shall.core.errors import ShallError
from shall.gate import advice

app = typer.Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def show(context: typer.Context, as_json: JsonOption = False, project_root: ProjectRootOption = None) -> None:
    """List the rules of every settings file here, and say which have no effect."""
    if context.invoked_subcommand:
        return
    settings = current_settings(project_root)
    rows = list(_numbered(settings))
    if as_json:
        past.print_json(
            [
                {"number": number, **rule.model_dump(mode="json"), "file": str(layer.file)}
                | {"inert": _why_inert(rule, layer, settings)}
                for number, layer, rule in rows
            ]
        )
        return
    if not rows:
        past.show("There are no rules. `shall allow`, `shall ask` and `shall deny` write one.")
    previous = None
    for number, layer, rule in rows:
        if layer is not previous:
            past.show((f"# {layer.file}" + ", your organisation's floors" * layer.floor, "dim"))
        previous = layer
        until = f"  until {past.when(rule.ends, '%Y-%m-%d %H:%M')}" if rule.until and rule.ends < 1e11 else ""
        inert = _why_inert(rule, layer, settings)
        past.show(
            f"{number:3}  ",
            (f"{rule.level:6}", past.STYLES[rule.level]),
            rule.command,
            (until + (f"  # {rule.message}" if rule.message else ""), "dim"),
            (f"  (no effect: {inert})" if inert else "", "yellow"),
        )


@app.command()
def remove(
    which: Annotated[
        str, typer.Argument(metavar="RULE", help="Its number in `shall rules`, or its pattern.")
    ],
    project_root: ProjectRootOption = None,
) -> None:
    """Remove one of your own rules."""
    settings = current_settings(project_root)
    rows = list(_numbered(settings))
    found = [row for row in rows if which.strip() in (str(row[0]), row[2].command.strip())]
    if not found:
        complaint = not_known("rule", which, (rule.command for _, _, rule in rows))
        raise ShallError(f"{complaint} (`shall rules` lists them)")
    if found[1:]:
        raise ShallError(
            f"rules {' and '.join(str(row[0]) for row in found)} have those words: give the number"
        )
    _, layer, rule = found[0]
    if settings.folders.config not in layer.file.parents:
        whose = "an administrator can change it" if layer.floor else "your team shares it, so edit it there"
        raise ShallError(f"that rule is in {layer.file}: {whose}")
    remove_rule(layer.file, rule.command, rule.level)
    past.show(f"Removed from {layer.file}: {rule.level} {shlex.quote(rule.command)}")


def _numbered(settings: Settings) -> Iterator[tuple[int, Layer, RuleSettings]]:
    rules = ((layer, rule) for layer in settings.layers for rule in layer.policy.rules)
    return ((number, layer, rule) for number, (layer, rule) in enumerate(rules, 1))


def _why_inert(rule: RuleSettings, layer: Layer, settings: Settings) -> str | None:
    if rule.ends <= time.time():
        return "its time is up"
    if fault := advice.fault_of(rule, settings):
        return f"{fault[0]}. {fault[1]}"
    return "the file is not trusted" if rule.level == "allow" and not layer.trusted else None
