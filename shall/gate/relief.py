"""The snapshot before a call, what may be promised of it, and the findings that it makes up for."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from shall import snapshots
from shall.config import Settings
from shall.core.calls import Call, Files, Shell
from shall.core.redaction import redact
from shall.history import call_key, describe
from shall.host.machine import MOVE_GIT
from shall.policy import Assessment, Finding, Level, Reach
from shall.policy.kinds import Kind
from shall.snapshots import Cover, Risk

NO_COVER = Cover(failure="no snapshot was taken")
_PERFECT = Cover(whole=True)
_LEAVES_WORK_RUNNING = re.compile(r"(?<![&>|<])&(?![&>])")


def take(call: Call, settings: Settings, assessment: Assessment, ref: str, *, dry_run: bool) -> Cover:
    match call.action:
        case Files():
            risk = _risk_of_file_tool(call, call.action)
        case _:
            risk = _risk_of_command(call, settings, assessment)
    if risk is None or (dry_run and not assessment.stops):
        return NO_COVER
    if dry_run:
        return snapshots.would_cover(settings, risk.paths)
    return snapshots.protect(settings, replace(risk, sandboxed=call.sandboxed, ref=ref))


def _risk_of_command(call: Call, settings: Settings, assessment: Assessment) -> Risk | None:
    trigger = assessment.snapshot_trigger or ("sandbox" if can_help(call, settings, assessment) else None)
    if trigger is None:
        return None
    findings, text = assessment.findings, (assessment.shown or call.action.text)[:10_000]
    background = isinstance(call.action, Shell) and call.action.background
    in_project = [finding for finding in findings if finding.reach is Reach.PROJECT]
    # A finding that names no path may touch any.
    paths = [path for finding in in_project for path in finding.paths or (str(settings.project),)]
    paths += [path for finding in findings if finding.paths and _harms(finding) for path in finding.paths]
    return Risk(
        redact(text)[:1000],
        trigger,
        list(dict.fromkeys(paths)),
        destructive=bool(in_project) or any(finding.reach is Reach.MACHINE for finding in findings),
        sweeping=not paths or assessment.touches_unnamed,
        key="" if background or _LEAVES_WORK_RUNNING.search(text) else call_key(call),
    )


def _risk_of_file_tool(call: Call, files: Files) -> Risk | None:
    paths = [each.path for each in files.accesses if each.how != "read" and os.path.lexists(each.path)]
    trigger = None if all(each.how == "edit" for each in files.accesses) else files.tool
    return Risk(files.text[:1000], trigger, paths, key=call_key(call)) if paths else None


def can_help(call: Call, settings: Settings, assessment: Assessment) -> bool:
    return uncovered(call, settings, assessment, _PERFECT) != assessment.stops


def uncovered(call: Call, settings: Settings, assessment: Assessment, cover: Cover) -> tuple[Finding, ...]:
    stops = assessment.stops
    if cover.whole and cover.keeps_work:
        stops = tuple(finding for finding in stops if finding.by_user or not finding.own)
    if assessment.partial or not (
        stops and cover.whole and (call.sandboxed or settings.options.snapshot.trust)
    ):
        return stops
    # The sandbox confines what no snapshot holds. Trust has only the promise to go by.
    restorable = cover.keeps_work and (call.sandboxed or not any(_beyond_undo(call, assessment)))

    def passes(finding: Finding) -> bool:
        if finding.reach is Reach.PROJECT:
            return restorable
        # Further writable folders are in no snapshot, so a deletion outside the project may be real.
        may_lose_files = settings.options.sandbox.writable and "delete-outside-repo" in finding.capabilities
        return call.sandboxed and finding.reach is Reach.MACHINE and not may_lose_files

    return tuple(finding for finding in stops if finding.by_user or not passes(finding))


def promise(call: Call, assessment: Assessment, cover: Cover, ref: str) -> str:
    """What `shall undo` can do about the call, for its prompt."""
    if cover.failure:
        return f"`shall undo` cannot bring it back: {cover.failure}."
    undo = f"`shall undo {ref}`" if ref else "`shall undo`"
    beyond = list(dict.fromkeys(_beyond_undo(call, assessment)))
    causes = [f"no snapshot holds {_first_of(cover.lost)}"] if cover.lost else []
    causes += [f"it cannot take back that {_first_of(beyond)}"] if beyond else []
    if causes:
        return f"{undo} cannot bring all of it back: {', and '.join(causes)}."
    if cover.rebuildable:
        return f"{undo} can bring back your files, but not {_first_of(cover.rebuildable)}."
    return f"{undo} can bring all of it back."


def _beyond_undo(call: Call, assessment: Assessment) -> Iterator[str]:
    """The harm that no snapshot of the project makes up for, whether or not the user lets it pass."""
    for finding in assessment.findings:
        if finding.reach is not Reach.PROJECT and _harms(finding):
            yield describe(finding)
        elif finding.reach is Reach.PROJECT and finding.kind.startswith("git."):
            yield from (f"git acts where {name} points" for name in MOVE_GIT if call.env.get(name))


def _harms(finding: Finding) -> bool:
    if finding.kind == Kind.FILE_DELETE_TEMP:
        return any(map(os.path.lexists, finding.paths))
    return finding.kind.level > Level.ALLOW


def _first_of(things: Sequence[str]) -> str:
    more = "over a thousand" if len(things) > 1001 else len(things) - 1
    return f"{things[0]} and {more} more" if more else things[0]
