"""The narrowest rules for the asks that a person keeps approving. These are never learned unasked."""

import glob
import shlex
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from shall.config import Settings
from shall.config.policy import RuleSettings
from shall.core.calls import Call, Shell
from shall.core.redaction import HIDDEN, UNCLEAR
from shall.gate import rules
from shall.history.record import Record
from shall.policy import Level

APPROVALS_NEEDED = 2

_Words = tuple[str, ...]
_Approval = tuple[Record, _Words]


@dataclass(frozen=True)
class Suggestion:
    # The rule's `command`.
    command: str
    evidence: tuple[Record, ...]

    @property
    def rule(self) -> dict[str, str]:
        return {"command": self.command, "level": "allow"}


def suggestions(answers: Sequence[Record], settings: Settings, env: Mapping[str, str]) -> list[Suggestion]:
    """Only rules that are needed, and that the policy confirms to be safe. Most approved first."""
    found = []
    for approvals in _approved(answers, settings, env):
        if len({record for record, _ in approvals}) < APPROVALS_NEEDED:
            continue
        varied = [len(set(column)) > 1 for column in zip(*(words for _, words in approvals), strict=True)]
        by_rule: dict[str, list[_Approval]] = {}
        for record, words in approvals:
            by_rule.setdefault(_pattern(words, varied), []).append((record, words))
        for pattern, covered in by_rule.items():
            record, words = covered[-1]
            if _is_sound(pattern, Call(Shell(shlex.join(words)), cwd=record.cwd or "/", env=env), settings):
                found.append(Suggestion(pattern, tuple(dict.fromkeys(record for record, _ in covered))))
    return sorted(found, key=lambda suggestion: -len(suggestion.evidence))


def _approved(
    answers: Iterable[Record], settings: Settings, env: Mapping[str, str]
) -> Iterable[list[_Approval]]:
    """The approvals since the last rejection, of commands that are the same but for numbers."""
    groups: dict[tuple[str | None, ...], list[_Approval]] = {}
    for record in answers:
        if record.level not in ("ask", "deny") or record.file_tool or record.omitted:
            continue
        for words in _asked_about(Call(Shell(record.command), cwd=record.cwd or "/", env=env), settings):
            shape = tuple(None if word.isascii() and word.isdigit() else word for word in words)
            if record.answer == "rejected":
                groups.pop(shape, None)
            elif record.level == "ask" and not record.forgotten:
                groups.setdefault(shape, []).append((record, words))
    return groups.values()


def _asked_about(call: Call, settings: Settings) -> Iterator[_Words]:
    """The words of each command at level `ask`, with any wrapper: without `ssh HOST` it fits any host."""
    findings = rules.assess(call, settings).findings
    lines = {" ".join(finding.words): finding.words for finding in findings}
    for finding in findings:
        if finding.level is Level.ASK and finding.words:
            inner = " ".join(finding.words)
            line = max((line for line in lines if line == inner or f" {inner} " in f"{line} "), key=len)
            # A last `...` would be read as "any further words".
            if HIDDEN not in line and UNCLEAR not in line and lines[line][-1] != "...":
                yield lines[line]


def _pattern(words: _Words, varied: Sequence[bool]) -> str:
    """A number that varied stands for any of as many digits. `[0-9]*` would match `1:main` too."""
    pairs = zip(words, varied, strict=True)
    return shlex.join("[0-9]" * len(word) if varies else glob.escape(word) for word, varies in pairs)


def _is_sound(pattern: str, call: Call, settings: Settings) -> bool:
    """The rule ends the prompt, and the same words are not at level `deny` in another folder or branch.

    A rule sees words alone: one for `rm -rf .` would hold in the home folder too.
    """
    options = settings.options
    with_rule = options.model_copy(
        update={"rules": (*options.rules, RuleSettings(command=pattern, level="allow"))}
    )
    if rules.assess(call, settings).level is not Level.ASK:
        return False
    if rules.assess(call, replace(settings, options=with_rule)).stops:
        return False
    with tempfile.TemporaryDirectory() as on_main:
        Path(on_main, ".git").mkdir()
        Path(on_main, ".git/HEAD").write_text("ref: refs/heads/main\n")
        elsewhere = (replace(call, cwd=folder) for folder in (str(settings.folders.home), on_main))
        return all(rules.assess(each, settings).level < Level.DENY for each in elsewhere)
