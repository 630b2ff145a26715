"""From a command's text to its findings."""

import functools
import itertools
import posixpath
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from shall.analysis.trace import Trace
from shall.analysis.walker import walk
from shall.bash import Refused, without_comments
from shall.core.text import excerpt
from shall.effects import Deed, Read, intent, marks
from shall.effects.steps import Command, Ran, Scene, Step
from shall.languages import without_code_comments
from shall.policy import rulings
from shall.policy.findings import Assessment, Finding, Level, Reach
from shall.policy.kinds import KINDS, YAH_CAPABILITIES, Ruling
from shall.policy.levels import Levels
from shall.policy.place import Place, Zone
from shall.policy.signatures import Signatures

# In a stored script these mean only that we cannot tell, and ordinary build scripts are full of them.
_INDEFINITE = frozenset("file.delete-unknown shell.unresolved shell.unparsed shell.interactive".split())
_UNSEEN_CHANGES = frozenset(
    "git.internals project.wider program.unknown-use data.destroy data.change data.migrate shell.unresolved "
    "shell.unparsed code.fetched container.change".split()
)
_SAVE_FIRST = _UNSEEN_CHANGES | frozenset(
    "git.push git.push-protected git.push-lease git.force-push git.force-push-protected release.deploy "
    "release.publish".split()
)
_MAX_NESTED_TEXTS = 200
_ONLY_READS = Ruling("file.read")


@dataclass(frozen=True)
class Policy:
    place: Place
    levels: Levels
    # From a project's untrusted file, so they count only where they are stricter.
    limits: Levels | None = None


def assess(text: str, cwd: str, variables: Mapping[str, str], policy: Policy) -> Assessment:
    place = policy.place
    is_secret = functools.cache(place.is_secret)
    trace = walk(text, Scene(cwd, place.project, {**variables, "HOME": place.home}, place.facts, is_secret))
    findings = findings_of(trace.steps, policy)
    unnamed = any(not f.paths and (f.reach is Reach.MACHINE or f.kind in _UNSEEN_CHANGES) for f in findings)
    return Assessment(findings, _for_model(text, trace), _snapshot_trigger(findings), unnamed)


def findings_of(steps: Iterable[Step], policy: Policy) -> tuple[Finding, ...]:
    levels, limits = policy.levels, policy.limits
    signatures = Signatures(policy.place)
    distinct: dict[tuple[str, str, str, Level, str | None], Finding] = {}
    for step in steps:
        for finding in _findings(step, policy, signatures):
            distinct.setdefault(
                (finding.kind, finding.sentence, finding.part, finding.level, finding.signature), finding
            )
    findings = list(distinct.values())
    capabilities = frozenset(name for finding in findings for name in finding.capabilities)
    findings += [*levels.of_whole(capabilities), *(limits.of_whole(capabilities) if limits else ())]
    if levels.yah:
        findings = [replace(f, capabilities=f.capabilities.intersection(YAH_CAPABILITIES)) for f in findings]
    return tuple(findings)


def _findings(step: Step, policy: Policy, signatures: Signatures) -> Iterator[Finding]:
    levels, limits, script = policy.levels, policy.limits, step.context.script
    found = list(rulings.rule(step, policy.place))
    if isinstance(step.effect, Ran):
        yield from levels.of_command(step.command)
        yield from limits.of_command(step.command) if limits else ()
        found = found or [_ONLY_READS]
    for ruling in found:
        if script and not _is_definite(ruling, step, policy.place):
            if (ruling.reach or KINDS[ruling.kind].reach) not in (Reach.PROJECT, Reach.MACHINE):
                continue
            # No reason to ask, but one to take a snapshot.
            ruling = Ruling("project.script")
        if levels.yah and ruling.kind.startswith("file.delete") and _is_under_xargs(step.command):
            # yah does not follow names into `xargs`, and reports that they may lie anywhere.
            ruling = ruling._replace(capabilities=KINDS["file.delete-unknown"].capabilities)
        kind = KINDS[ruling.kind]
        finding = Finding(
            ruling.kind,
            kind.level,
            kind.sentence.format(excerpt(ruling.subject, 120)) + _condition(step, ruling),
            ruling.reach or kind.reach,
            kind.capabilities | ruling.capabilities,
            step.command.part,
            step.command.words if not script and marks.is_known("".join(step.command.words[:64])) else (),
            signatures.of(ruling, step) if kind.level is Level.JUDGE else None,
            ruling.paths,
        )
        finding = levels.apply(
            _attributed(finding, step.command) if script else finding, step.command, policy.place
        )
        if (
            limits
            and (limit := limits.level_set_for(finding)) is not None
            and limit >= max(finding.level, Level.JUDGE)
        ):
            finding = replace(finding, level=limit, by_user=True)
        yield finding


def _condition(step: Step, ruling: Ruling) -> str:
    """Explains a finding that comes from a folder where the command did not mean to be."""
    folders = step.command.folders
    only_there = step.folder in folders[1:] and ruling.kind in ("file.wipe-project", "file.delete-outside")
    return " if `cd` fails" if only_there and step.alias.startswith(step.folder) else ""


def _is_under_xargs(command: Command) -> bool:
    return command.caller is not None and command.caller.name == ("xargs",)


def _is_definite(ruling: Ruling, step: Step, place: Place) -> bool:
    if KINDS[ruling.kind].level < Level.ASK or ruling.kind in _INDEFINITE:
        return False
    # As in `command -v jq || brew install jq`, which on most runs does nothing.
    if step.context.guarded and ruling.kind in ("package.install-global", "machine.escalate"):
        return False
    # A test run sets up and tears down its own database and browsers.
    if ruling.kind in ("data.destroy", "package.install-global") and intent.is_test(step.context.script):
        return False
    # Scripts load the project's own `.env` all the time.
    if isinstance(step.effect, Read) and place.locate(step.effect.path)[0] is Zone.PROJECT:
        return False
    if step.effect is Deed.REVEAL_SECRET and step.context.code:
        return False
    return not marks.is_opaque(step.folder) and not marks.is_opaque(getattr(step.effect, "path", ""))


def _attributed(finding: Finding, command: Command) -> Finding:
    """A finding inside a script is shown on the command that the agent typed."""
    outermost = command
    while outermost.caller:
        outermost = outermost.caller
    if finding.kind == "project.script":
        return replace(finding, part=outermost.part, words=outermost.words[:1])
    inner = (
        f"runs `{excerpt(command.part, 60)}`, which" if command.part != outermost.part else "runs code that"
    )
    words = outermost.words if marks.is_known("".join(outermost.words)) else ()
    return replace(finding, part=outermost.part, words=words, sentence=f"{inner} {finding.sentence}")


def _snapshot_trigger(findings: Iterable[Finding]) -> str | None:
    for finding in findings:
        if finding.reach in (Reach.PROJECT, Reach.MACHINE) or finding.kind in _SAVE_FIRST:
            return posixpath.basename(finding.words[0]) if finding.words else "shell"
    return None


def _for_model(text: str, trace: Trace) -> str:
    """A comment can talk a model round, so none is shown, in nested code either."""
    if not trace.nested and "#" not in text and "<<" not in text:
        return text
    try:
        for code, language in itertools.islice(trace.nested.items(), _MAX_NESTED_TEXTS):
            if text.count(code) == 1:
                bare = (
                    without_comments(code) if language == "shell" else without_code_comments(language, code)
                )
                text = text.replace(code, bare)
        return without_comments(text, elide_heredocs=not trace.ran_text)
    except Refused:
        return text
