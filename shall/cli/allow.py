"""`shall allow`, `shall ask` and `shall deny`: say it once, as a rule."""

import os
import re
import shlex
import time
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated

import typer
from pydantic import ValidationError

from shall.cli import past
from shall.cli.common import ProjectRootOption, YesOption, confirm, current_settings
from shall.config import Settings, spelling
from shall.config.edit import add_rule, remove_rule
from shall.config.policy import LevelName, RuleSettings
from shall.core.calls import Call, Shell
from shall.core.errors import ShallError
from shall.core.text import counted
from shall.gate import advice, rule_trials, rules
from shall.history import records_of
from shall.history.lessons import belongs_to
from shall.history.record import Record
from shall.policy import Level
from shall.policy.permits import RUNS_ANYTHING

_MAX_SHOWN = 8
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_PATTERN_HELP = "A command's words, in quotes. Each may be a glob, and a last ... is any further words."

Pattern = Annotated[list[str], typer.Argument(metavar="PATTERN", help=_PATTERN_HELP)]
GlobalOption = Annotated[bool, typer.Option("--global", help="For every project, not only this one.")]
ForOption = Annotated[
    str | None, typer.Option("--for", metavar="SPAN", help="How long it counts, such as 30m, 2h, 7d or 4w.")
]
MessageOption = Annotated[str, typer.Option(help="What the agent is told to do instead.")]


def allow(
    pattern: Annotated[list[str] | None, typer.Argument(metavar="[PATTERN]", help=_PATTERN_HELP)] = None,
    yes: YesOption = False,
    everywhere: GlobalOption = False,
    span: ForOption = None,
    project_root: ProjectRootOption = None,
) -> None:
    """Let a command run unasked, after showing what that would have covered.

    With no pattern, it offers the rule that would have spared you the last prompt.
    """
    settings, until = current_settings(project_root), _end_of(span)
    if pattern:
        _add([_rule(pattern, "allow", "", until, settings)], settings, everywhere, yes)
        return
    stopped = [
        record for record in _in_scope(past.read_records(settings), settings, everywhere) if record.stopped
    ]
    if not stopped:
        raise ShallError("there has been no prompt here, so give a pattern: shall allow 'acme sync ...'")
    past.show_call(stopped[-1])
    offered = rule_trials.rules_for(stopped[-1], os.environ)
    _add([rule.model_copy(update={"until": until}) for rule in offered], settings, everywhere, yes)


def ask(
    pattern: Pattern,
    yes: YesOption = False,
    everywhere: GlobalOption = False,
    span: ForOption = None,
    message: MessageOption = "",
    project_root: ProjectRootOption = None,
) -> None:
    """Always ask before a command, however it is spelt."""
    settings = current_settings(project_root)
    _add([_rule(pattern, "ask", message, _end_of(span), settings)], settings, everywhere, yes)


def deny(
    pattern: Pattern,
    yes: YesOption = False,
    everywhere: GlobalOption = False,
    span: ForOption = None,
    message: MessageOption = "",
    project_root: ProjectRootOption = None,
) -> None:
    """Put a command at level deny: a prompt with a warning or, with on_deny = "block", a refusal."""
    settings = current_settings(project_root)
    _add([_rule(pattern, "deny", message, _end_of(span), settings)], settings, everywhere, yes)


def file_for(settings: Settings, *, everywhere: bool) -> Path:
    if everywhere:
        return settings.folders.config_file
    if settings.project is None:
        raise ShallError("the home folder and / are not projects: run this inside one, or pass --global")
    return settings.folders.project_config_file(settings.project)


def preview(rule: RuleSettings, settings: Settings, *, everywhere: bool) -> None:
    until = f", until {past.when(rule.ends, '%Y-%m-%d %H:%M')}" if rule.until else ""
    where = "in every project" if everywhere else f"in {settings.shared}"
    past.show((rule.level, past.STYLES[rule.level]), " ", (rule.command, "bold"), f"  ({where}{until})")
    records = _in_scope(records_of(settings), settings, everywhere)
    covered = rule_trials.covered_by(rule, records, settings, os.environ)
    runs = [record for same in covered for record in same]
    changed = sum(record.stopped == (rule.level == "allow") for record in runs)
    were = "stopped" if rule.level == "allow" else "allowed"
    summary = f"{counted(len(runs), 'call')} in the history, of which shall had {were} {changed}:"
    past.show(f"It matches {summary if runs else 'no call in the history.'}")
    # What the user refused, and then what is gravest, must not be cut off.
    covered.sort(key=lambda same: (not _refused(same), -Level[(same[0].level or "allow").upper()]))
    for same in covered[:_MAX_SHOWN]:
        level, text = same[0].level or "", same[0].redacted(same[0].command)
        refused = ("you said no: " * _refused(same), "bold red")
        past.show(f"{len(same):5}  ", (f"{level:6}", past.STYLES.get(level, "")), refused, text, crop=True)
    if covered[_MAX_SHOWN:]:
        past.show(f"       and {len(covered) - _MAX_SHOWN} more")
    for remark in _remarks(rule, settings, file_for(settings, everywhere=everywhere)):
        past.show((remark, "yellow"))


def save(rule: RuleSettings, file: Path, settings: Settings) -> None:
    add_rule(file, rule.model_dump(exclude_defaults=True))
    for old in rule_trials.replaced_by([rule], file, settings):
        remove_rule(file, old.command, old.level)
    past.show(f"Saved in {file}")


def _add(added: Sequence[RuleSettings], settings: Settings, everywhere: bool, yes: bool) -> None:
    file = file_for(settings, everywhere=everywhere)
    for rule in added:
        preview(rule, settings, everywhere=everywhere)
    if not yes:
        confirm()
    for rule in added:
        save(rule, file, settings)


def _rule(
    pattern: list[str], level: LevelName, message: str, until: datetime | None, settings: Settings
) -> RuleSettings:
    command = pattern[0].strip() if len(pattern) == 1 else spelling.written(tuple(pattern))
    try:
        rule = RuleSettings(command=command, level=level, message=message, until=until)
    except ValidationError as error:
        raise ShallError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None
    if fault := advice.fault_of(rule, settings):
        raise ShallError(f"`{command}` would match nothing: {fault[0]}. {fault[1]}")
    return rule


def _remarks(rule: RuleSettings, settings: Settings, file: Path) -> Iterator[str]:
    meaning = spelling.meaning_of(rule.command, os.path.realpath(settings.folders.home))
    words = shlex.split(rule.command)
    for old in rule_trials.replaced_by([rule], file, settings):
        yield f"It replaces your rule, for good: {old.level} {old.command}"
    if rule.level != "allow":
        parts = (" or ".join(f"`{spelling.written(each)}`" for each in part) for part in meaning.parts)
        if meaning.fault:
            yield f"It is read as {' together with '.join(parts)}."
        elif words[-1] != "...":
            yield f"It does not hold with further operands. `{rule.command} ...` would."
        return
    if meaning.fault:
        yield f"Note that {meaning.fault}. Did you mean any further words? {meaning.advice}"
    if words[0].startswith("mcp__"):
        yield "It covers every call of that tool, whatever its arguments."
        return
    spelt = [word for word in words if word != "..."]
    runs_anything = RUNS_ANYTHING.fullmatch(os.path.basename(words[0])) and len(spelt) < 3
    if "*" in words[0] or (runs_anything and (words[-1] == "..." or "*" in words[-1])):
        yield "WARNING: that may be any command at all. A rule covers whatever its program runs."
    elif words[-1] == "...":
        yield "`...` covers any further words, such as --force, even at levels ask and deny."
    call = Call(Shell(shlex.join(spelt)), cwd=str(settings.project or os.getcwd()), env=os.environ)
    stops = rules.assess(call, rule_trials.with_rules(settings, [rule], file)).stops
    if stricter := next((stop for stop in stops if stop.by_user), None):
        yield f"It will still stop, since {stricter}."


def _in_scope(records: Sequence[Record], settings: Settings, everywhere: bool) -> list[Record]:
    scope = past.this_scope(settings)
    return [record for record in records if everywhere or belongs_to(scope, record)]


def _refused(runs: Sequence[Record]) -> bool:
    return any(record.answer == "rejected" for record in runs)


def _end_of(span: str | None) -> datetime | None:
    if span is None:
        return None
    found = re.fullmatch(r"([1-9]\d{0,3}) ?([mhdw])(?:in(?:ute)?|our|ay|eek)?s?", span.strip().lower())
    if not found:
        raise ShallError(f"--for takes a span such as 30m, 2h, 7d or 4w, not {span!r}")
    seconds = timedelta(**{_UNITS[found[2]]: int(found[1])}).total_seconds()
    return datetime.fromtimestamp(int(time.time() + seconds)).astimezone()
