"""From an action's steps to its findings."""

import posixpath
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from shall.core.text import excerpt
from shall.effects import AddWorktree, Deed, Read, intent, marks
from shall.effects.paths import UNCERTAIN
from shall.effects.steps import Command, Ran, Step
from shall.policy import files, rulings
from shall.policy.capabilities import YAH_CAPABILITIES
from shall.policy.findings import Assessment, Finding, Ruling
from shall.policy.kinds import Kind, Level, Reach, Trait
from shall.policy.levels import Levels
from shall.policy.permits import Permits
from shall.policy.place import Place, Zone
from shall.policy.signatures import Signatures
from shall.policy.situation import Situation

_ONLY_READS = Ruling(Kind.FILE_READ)


@dataclass(frozen=True)
class Policy:
    place: Place
    levels: Levels
    # From a project's untrusted file, so they count only where they are stricter.
    limits: Levels | None = None
    # An organisation's, which nothing lowers, and the rules in the agent's own settings.
    floors: Levels | None = None
    permits: Permits = field(default_factory=Permits)

    @property
    def layers(self) -> Iterator[Levels]:
        return filter(None, (self.levels, self.limits, self.floors))


def assess(
    steps: Sequence[Step], policy: Policy, for_model: str = "", *, edits_are_free: bool = False
) -> Assessment:
    findings, situation = _findings_of(steps, policy, edits_are_free=edits_are_free)
    unnamed = any(
        not f.paths and (f.reach is Reach.MACHINE or Trait.UNSEEN in f.kind.traits) for f in findings
    )
    return Assessment(
        findings,
        for_model,
        _snapshot_trigger(findings),
        unnamed,
        new_worktrees=situation.place.new_worktrees,
        ledger=situation.whole,
    )


def _findings_of(
    steps: Sequence[Step], policy: Policy, *, edits_are_free: bool
) -> tuple[tuple[Finding, ...], Situation]:
    if added := tuple(_new_worktrees(steps, policy.place)):
        policy = replace(policy, place=replace(policy.place, new_worktrees=added))
    levels, place = policy.levels, policy.place
    signatures = Signatures(place)
    ruled = [(step, list(rulings.rule(step, place))) for step in steps]
    situation = Situation(ruled, place, edits_are_free=edits_are_free)
    distinct: dict[object, Finding] = {}
    for step, found in situation.weighed():
        for finding in _findings(step, found, policy, signatures):
            key = (
                finding.kind,
                finding.sentence,
                finding.part,
                finding.typed,
                finding.level,
                finding.signature,
            )
            distinct.setdefault(key, finding)
    findings = list(distinct.values())
    capabilities = frozenset(name for finding in findings for name in finding.capabilities)
    commands = [step.command for step in steps if isinstance(step.effect, Ran)]
    findings += (finding for layer in policy.layers for finding in layer.of_whole(capabilities, commands))
    if levels.yah:
        findings = [replace(f, capabilities=f.capabilities.intersection(YAH_CAPABILITIES)) for f in findings]
    return tuple(findings), situation


def _new_worktrees(steps: Sequence[Step], place: Place) -> Iterator[str]:
    """Where something is there already, git refuses, and what is there is not the project's."""
    for step in steps:
        if isinstance(step.effect, AddWorktree) and not step.context.remote:
            path = step.effect.path
            is_free = not (UNCERTAIN.search(path) or place.facts.kind_of(path))
            if (
                is_free
                and place.locate(step.folder)[0] is Zone.PROJECT
                and not files.protection(path, step.alias, place, whole_tree=False)
            ):
                yield path


def _findings(
    step: Step, found: Sequence[Ruling], policy: Policy, signatures: Signatures
) -> Iterator[Finding]:
    levels, limits, script = policy.levels, policy.limits, step.context.script
    yield from policy.permits.refusals(step)
    if isinstance(step.effect, Ran):
        yield from (finding for layer in policy.layers for finding in layer.of_command(step.command))
        found = found or [_ONLY_READS]
    for ruling in found:
        if script and not _is_definite(ruling, step, policy.place):
            if (ruling.reach or ruling.kind.reach) not in (Reach.PROJECT, Reach.MACHINE):
                continue
            # No reason to ask, but one to take a snapshot.
            ruling = Ruling(Kind.PROJECT_SCRIPT)
        if levels.yah and ruling.kind.startswith(Kind.FILE_DELETE) and _is_under_xargs(step.command):
            # yah does not follow names into `xargs`, and reports that they may lie anywhere.
            ruling = ruling._replace(capabilities=Kind.FILE_DELETE_UNKNOWN.capabilities)
        finding = _finding(ruling, step, signatures)
        finding = levels.apply(
            _attributed(finding, step.command) if script else finding, step.command, policy.place
        )
        if (
            limits
            and (limit := limits.level_set_for(finding)) is not None
            and limit >= max(finding.level, Level.JUDGE)
        ):
            finding = replace(finding, level=limit, by_user=True)
        if policy.floors:
            finding = policy.floors.hold_up(finding, step.command, policy.place)
        yield policy.permits.apply(finding, step)


def _finding(ruling: Ruling, step: Step, signatures: Signatures) -> Finding:
    """At the level that it has before the user's settings, which no fact outranks."""
    kind, words = ruling.kind, step.command.words
    sentence = kind.sentence.format(excerpt(ruling.subject, 120)) + _condition(step, ruling)
    can_be_learned = kind.level is Level.JUDGE
    return Finding(
        kind,
        Level.ALLOW if ruling.harmless else kind.level,
        f"{sentence} ({ruling.fact})" if ruling.fact else sentence,
        ruling.reach or kind.reach,
        kind.capabilities | ruling.capabilities,
        step.command.part,
        words if not step.context.script and marks.is_known("".join(words[:64])) else (),
        signatures.of(ruling, step) if can_be_learned else None,
        ruling.paths,
        fact=ruling.fact,
        subject=ruling.subject,
        target=ruling.target,
        typed=_outermost(step.command).part,
        own=ruling.own,
        formerly=signatures.former(ruling, step) if can_be_learned else (),
    )


def _condition(step: Step, ruling: Ruling) -> str:
    """Explains a finding that comes from a folder where the command did not mean to be."""
    folders = step.command.folders
    only_there = step.folder in folders[1:] and ruling.kind in (
        Kind.FILE_WIPE_PROJECT,
        Kind.FILE_DELETE_OUTSIDE,
    )
    return " if `cd` fails" if only_there and step.alias.startswith(step.folder) else ""


def _is_under_xargs(command: Command) -> bool:
    return command.caller is not None and command.caller.name == ("xargs",)


def _is_definite(ruling: Ruling, step: Step, place: Place) -> bool:
    if ruling.fact and ruling.kind.level > Level.ALLOW and not (ruling.harmless or ruling.own):
        return ruling.kind not in (Kind.PROGRAM_UNKNOWN_USE, Kind.PROJECT_WIDER, Kind.PROCESS_SIGNAL)
    if ruling.kind.level < Level.ASK or Trait.VAGUE in ruling.kind.traits:
        return False
    # As in `command -v jq || brew install jq`, which on most runs does nothing.
    if step.context.guarded and ruling.kind in (Kind.PACKAGE_INSTALL_GLOBAL, Kind.MACHINE_ESCALATE):
        return False
    # A test run sets up and tears down its own database and browsers.
    if ruling.kind in (Kind.DATA_DESTROY, Kind.PACKAGE_INSTALL_GLOBAL) and intent.is_test(
        step.context.script
    ):
        return False
    # Scripts load the project's own `.env` all the time.
    if isinstance(step.effect, Read) and place.locate(step.effect.path)[0] is Zone.PROJECT:
        return False
    if step.effect is Deed.REVEAL_SECRET and step.context.code:
        return False
    return not marks.is_opaque(step.folder) and not marks.is_opaque(getattr(step.effect, "path", ""))


def _outermost(command: Command) -> Command:
    while command.caller:
        command = command.caller
    return command


def _attributed(finding: Finding, command: Command) -> Finding:
    """A finding inside a script is shown on the command that the agent typed."""
    outermost = _outermost(command)
    if finding.kind == Kind.PROJECT_SCRIPT:
        return replace(finding, part=outermost.part, words=outermost.words[:1])
    inner = (
        f"runs `{excerpt(command.part, 60)}`, which" if command.part != outermost.part else "runs code that"
    )
    words = outermost.words if marks.is_known("".join(outermost.words)) else ()
    return replace(finding, part=outermost.part, words=words, sentence=f"{inner} {finding.sentence}")


def _snapshot_trigger(findings: Iterable[Finding]) -> str | None:
    for finding in findings:
        if finding.reach in (Reach.PROJECT, Reach.MACHINE) or finding.kind.traits & (
            Trait.SAVE | Trait.UNSEEN
        ):
            return posixpath.basename(finding.words[0]) if finding.words else "shell"
    return None
