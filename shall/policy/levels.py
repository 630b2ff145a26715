"""The user's say on levels: rules first, then kinds, then capabilities, then the preset."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from shall.effects.steps import Command
from shall.policy.capabilities import YAH_CAPABILITIES
from shall.policy.findings import Finding
from shall.policy.kinds import Kind, Level
from shall.policy.patterns import Rule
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
class Levels:
    yah: bool = False
    kinds: Mapping[Kind, Level] = field(default_factory=dict)
    capabilities: Mapping[str, Level] = field(default_factory=dict)
    combinations: tuple[Combination, ...] = ()
    rules: tuple[Rule, ...] = ()
    # Whether these are an organisation's, and the kinds that its lists of paths and branches hold up.
    floor: bool = False
    kept: Mapping[Kind, Level] = field(default_factory=dict)

    def apply(self, finding: Finding, command: Command, place: Place) -> Finding:
        if self.yah:
            finding = replace(finding, level=_yah_level(finding))
        level = Level.ALLOW if self._allows(finding, command, place) else self.level_set_for(finding)
        return finding if level is None else replace(finding, level=level, by_user=True)

    def hold_up(self, finding: Finding, command: Command, place: Place) -> Finding:
        """As floors. Only an allow rule of the same organisation makes an exception."""
        floors = [c.level for c in self.combinations if finding.capabilities.issuperset(c.capabilities)]
        floors = floors or [self.capabilities.get(name, Level.ALLOW) for name in finding.capabilities]
        floor = self.kinds.get(finding.kind, max([*floors, self.kept.get(finding.kind, Level.ALLOW)]))
        if floor is Level.ALLOW or self._allows(replace(finding, level=floor), command, place):
            return finding
        if floor < finding.level:
            return replace(finding, floor=floor)
        sentence = f"{finding.sentence} (by your organisation's policy)" if floor > finding.level else None
        return replace(finding, level=floor, by_user=True, floor=floor, sentence=sentence or finding.sentence)

    def _allows(self, finding: Finding, command: Command, place: Place) -> bool:
        """Allowing `make deploy` allows what it runs, too."""
        caller: Command | None = command
        while caller and self.rules:
            if any(rule.allows(caller) for rule in self.rules) and (
                finding.level < Level.ASK or _starts_at_work(caller, place)
            ):
                return True
            caller = caller.caller
        return False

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
        return (self._of_rule(rule, command.part) for rule in self.rules if rule.stops(command))

    def of_whole(self, capabilities: frozenset[str], commands: Sequence[Command]) -> Iterator[Finding]:
        own = {frozenset(combination.capabilities) for combination in self.combinations}
        preset = [c for c in YAH_DENIALS if self.yah and frozenset(c.capabilities) not in own]
        for combination in (*self.combinations, *preset):
            if capabilities.issuperset(combination.capabilities) and combination.level > Level.ALLOW:
                sentence = Kind.COMBINATION.sentence.format(" + ".join(combination.capabilities))
                sentence += " (by your organisation's policy)" * self.floor
                yield self._finding(Kind.COMBINATION, combination, sentence, "")
        for rule in self.rules:
            if rule.stops_chain(commands):
                yield self._of_rule(rule, next(filter(rule.chain[0].stops, commands)).part)

    def _of_rule(self, rule: Rule, part: str) -> Finding:
        sentence = Kind.RULE.sentence.replace("your", "your organisation's" if self.floor else "your")
        return self._finding(Kind.RULE, rule, sentence.format(" ".join(rule.words)), part)

    def _finding(self, kind: Kind, entry: Rule | Combination, sentence: str, part: str) -> Finding:
        floor = entry.level if self.floor else Level.ALLOW
        return Finding(
            kind,
            entry.level,
            sentence,
            kind.reach,
            part=part,
            message=entry.message,
            by_user=True,
            floor=floor,
        )


def _starts_at_work(command: Command, place: Place) -> bool:
    """A rule for `rm -rf data` was not meant for `cd ~ && rm -rf data`, nor for another host."""
    folders = command.folders
    return all(
        f.startswith("/") and (not place.project or place.locate(f)[0] is not Zone.OUTSIDE) for f in folders
    )


def _yah_level(finding: Finding) -> Level:
    """yah's table, except that what we would stop and yah has no name for still gets an ask."""
    named = finding.capabilities.intersection(YAH_LEVELS) - {"net-egress"}
    if finding.level >= Level.ASK and (not named or finding.kind == Kind.SELF_CHANGE):
        return Level.ASK
    return max((YAH_LEVELS[name] for name in named), default=Level.ALLOW)
