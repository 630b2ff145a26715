"""The user's say on levels: rules first, then kinds, then capabilities, then the preset."""

import fnmatch
import posixpath
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from shall.effects import marks
from shall.effects.steps import Command
from shall.policy.capabilities import YAH_CAPABILITIES
from shall.policy.findings import Finding
from shall.policy.kinds import Kind, Level
from shall.policy.place import Place, Zone

YAH_LEVELS = dict.fromkeys(YAH_CAPABILITIES, Level.ASK) | dict.fromkeys(
    ("write-inside-repo", "delete-inside-repo", "net-egress"), Level.ALLOW
)


@dataclass(frozen=True)
class Combination:
    capabilities: tuple[str, ...]
    level: Level
    message: str = ""


YAH_DENIALS = (
    Combination(("history-rewrite", "net-egress"), Level.DENY),
    Combination(("pipe-to-shell", "net-egress"), Level.DENY),
)


@dataclass(frozen=True)
class Rule:
    # Each is a glob. A last `...` stands for any further words.
    words: tuple[str, ...]
    level: Level
    message: str = ""

    def allows(self, command: Command) -> bool:
        """An allow is read narrowly: word for word, and a wildcard matches nothing unknown, nor `..`."""
        if self.level is not Level.ALLOW or not self._fits(command.words):
            return False
        matched = zip(command.words, self._globs, strict=False)
        return all(
            marks.is_known(word) and (".." in glob or ".." not in word.split("/")) for word, glob in matched
        )

    def stops(self, command: Command) -> bool:
        """A stricter rule is read widely: the program's folder and the place of a flag do not matter."""
        if self.level is Level.ALLOW or not command.words:
            return False
        words = (posixpath.basename(command.words[0]), *command.words[1:])
        if self._fits(command.words) or self._fits(words):
            return True
        if not fnmatch.fnmatchcase(words[0], self.words[0]):
            return False
        flags = [glob for glob in self.words if glob.startswith("-")]
        after_name = words[words.index(command.name[-1], 1) + 1 :] if len(command.name) > 1 else words[1:]
        operands = (words[0], *command.name[1:], *(word for word in after_name if not word.startswith("-")))
        plain = Rule(tuple(glob for glob in self.words if glob not in flags), self.level)
        return plain._fits(operands) and all(fnmatch.filter(words, glob) for glob in flags)

    @property
    def _globs(self) -> tuple[str, ...]:
        return self.words[:-1] if self.words[-1] == "..." else self.words

    def _fits(self, words: Sequence[str]) -> bool:
        right_length = (
            len(words) >= len(self._globs) if self.words[-1] == "..." else len(words) == len(self.words)
        )
        return right_length and all(map(fnmatch.fnmatchcase, words, self._globs))


@dataclass(frozen=True)
class Levels:
    yah: bool = False
    kinds: Mapping[Kind, Level] = field(default_factory=dict)
    capabilities: Mapping[str, Level] = field(default_factory=dict)
    combinations: tuple[Combination, ...] = ()
    rules: tuple[Rule, ...] = ()

    def apply(self, finding: Finding, command: Command, place: Place) -> Finding:
        if self.yah:
            finding = replace(finding, level=_yah_level(finding))
        level = self.level_set_for(finding)
        caller: Command | None = command
        while caller and self.rules:
            # Allowing `make deploy` allows what it runs, too.
            if any(rule.allows(caller) for rule in self.rules) and (
                finding.level < Level.ASK or _starts_at_work(caller, place)
            ):
                level = Level.ALLOW
            caller = caller.caller
        return finding if level is None else replace(finding, level=level, by_user=True)

    def level_set_for(self, finding: Finding) -> Level | None:
        if finding.kind in self.kinds:
            return self.kinds[finding.kind]
        if levels := [c.level for c in self.combinations if finding.capabilities.issuperset(c.capabilities)]:
            return max(levels)
        if finding.capabilities.isdisjoint(self.capabilities):
            return None
        # Allowing `net-egress` must not allow a force push, so a finding loosens only if all of its tags do.
        levels = [self.capabilities.get(name, finding.level) for name in finding.capabilities]
        return max(levels) if max(levels) != finding.level or len(levels) == 1 else None

    def of_command(self, command: Command) -> Iterator[Finding]:
        for rule in self.rules:
            if rule.stops(command):
                yield _user_finding(Kind.RULE, rule.level, " ".join(rule.words), rule.message, command.part)

    def of_whole(self, capabilities: frozenset[str]) -> Iterator[Finding]:
        own = {frozenset(combination.capabilities) for combination in self.combinations}
        preset = [c for c in YAH_DENIALS if self.yah and frozenset(c.capabilities) not in own]
        for combination in (*self.combinations, *preset):
            if capabilities.issuperset(combination.capabilities) and combination.level > Level.ALLOW:
                names = " + ".join(combination.capabilities)
                yield _user_finding(Kind.COMBINATION, combination.level, names, combination.message, "")


def _starts_at_work(command: Command, place: Place) -> bool:
    """A rule for `rm -rf data` was not meant for `cd ~ && rm -rf data`, nor for another host."""
    folders = command.folders
    return all(
        f.startswith("/") and (not place.project or place.locate(f)[0] is not Zone.OUTSIDE) for f in folders
    )


def _user_finding(kind: Kind, level: Level, subject: str, message: str, part: str) -> Finding:
    return Finding(
        kind, level, kind.sentence.format(subject), kind.reach, part=part, message=message, by_user=True
    )


def _yah_level(finding: Finding) -> Level:
    """yah's table, except that what we would stop and yah has no name for still gets an ask."""
    named = finding.capabilities.intersection(YAH_LEVELS) - {"net-egress"}
    if finding.level >= Level.ASK and (not named or finding.kind == Kind.SELF_CHANGE):
        return Level.ASK
    return max((YAH_LEVELS[name] for name in named), default=Level.ALLOW)
