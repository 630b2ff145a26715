"""Trying a rule before it is written: what it covers in the history, and which rule would end a prompt."""

import fnmatch
import glob
import json
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from shall.config import Settings, spelling
from shall.config.policy import PolicySettings, RuleSettings
from shall.core.calls import Call, Mcp, Origin, Shell
from shall.core.errors import ShallError
from shall.core.redaction import HIDDEN, UNCLEAR
from shall.gate import own_policy, rules
from shall.history.record import Record
from shall.policy import Assessment, Finding

# Each takes a whole analysis.
MAX_TRIED = 300
_MCP_CALL = re.compile(r"mcp__(\S*?)__(\S+) (\{.*)", re.DOTALL)


def call_of(record: Record, env: Mapping[str, str]) -> Call:
    origin, action = Origin(record.agent, record.session), _action_of(record.command)
    return Call(action, cwd=record.cwd or "/", env=env, project_root=record.project, origin=origin)


def _action_of(text: str) -> Shell | Mcp:
    if not (tool := _MCP_CALL.fullmatch(text)):
        return Shell(text)
    try:
        return Mcp(tool[1], tool[2], json.loads(tool[3]))
    except (ValueError, RecursionError):
        return Mcp(tool[1], tool[2], {})  # The history has only the start of them.


def replaced_by(added: Sequence[RuleSettings], file: Path | None, settings: Settings) -> list[RuleSettings]:
    """A file has one rule for the same words."""
    words = [shlex.split(rule.command) for rule in added]
    there = (rule for layer in settings.layers if layer.file == file for rule in layer.policy.rules)
    return [rule for rule in there if shlex.split(rule.command) in words]


def with_rules(settings: Settings, added: Sequence[RuleSettings], file: Path | None = None) -> Settings:
    """As if they were saved in `file`."""
    kept = list(settings.options.rules)
    for old in replaced_by(added, file, settings):
        kept.remove(old)
    return replace(settings, options=settings.options.model_copy(update={"rules": (*kept, *added)}))


def covered_by(
    rule: RuleSettings, records: Sequence[Record], settings: Settings, env: Mapping[str, str]
) -> list[list[Record]]:
    """The runs of each command that the rule matches a part of, the latest command first."""
    built = own_policy.rule_from(rule, settings)
    first = (built.chain or (built,))[0]
    programs = {words[0].rpartition("/")[2] for words in (first.words, *first.readings)}
    mentions = re.compile("|".join(fnmatch.translate(f"*{program}*") for program in programs))
    runs: dict[str, list[Record]] = {}
    for record in reversed(records):
        if not record.file_tool and mentions.match(record.command):
            runs.setdefault(record.command, []).append(record)
    alone = settings.options.model_copy(update=dict(PolicySettings(rules=(rule,))))
    trial = replace(settings, options=alone, untrusted=None, layers=())

    def matches(record: Record) -> bool:
        call = replace(call_of(record, env), origin=Origin())
        return any(finding.by_user for finding in rules.assess(call, trial).findings)

    return [same for same in list(runs.values())[:MAX_TRIED] if matches(same[0])]


def rules_for(record: Record, env: Mapping[str, str]) -> list[RuleSettings]:
    """The narrowest allow rules that let a stopped call through. Raises `ShallError` if there are none."""
    if record.file_tool:
        raise ShallError("rules are for commands, and this was a file tool; see trusted_folders and [kinds]")
    call = call_of(record, env)
    in_part = record.omitted or HIDDEN in record.command or UNCLEAR in record.command
    if in_part and isinstance(call.action, Shell):
        raise ShallError("the history does not have all of that command, so give the pattern yourself")
    settings = rules.settings_for(call)
    assessment = rules.assess(call, settings)
    # A web tool's call, or PowerShell's, reads as some other command here.
    if {stop.kind for stop in assessment.stops}.isdisjoint(stop.kind for stop in record.stops):
        raise ShallError(
            "no rule would help: that was no shell command, or it no longer stops for that reason"
        )
    patterns = dict.fromkeys(_pattern(stop, assessment) for stop in assessment.stops)
    found = [RuleSettings(command=pattern, level="allow") for pattern in patterns if pattern]
    if left := rules.assess(call, with_rules(settings, found)).stops:
        raise ShallError(f"no allow rule would end that prompt: {left[0]}")
    return found


def _pattern(stop: Finding, assessment: Assessment) -> str:
    """With any wrapper: without `ssh HOST` it would fit any host."""
    outer = next((f.words for f in assessment.findings if f.typed == stop.typed and f.words), ())
    words = stop.words if stop.words[:1] == outer[:1] else outer
    return spelling.written(tuple(map(_literally, words)))


def _literally(word: str) -> str:
    return "..[.]" if word == "..." else glob.escape(word)
