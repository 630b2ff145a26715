"""What a request does not cover unless it names it. Each target is a set of names, of which one will do."""

import posixpath
import re
from collections.abc import Iterator

from shall.policy import Finding
from shall.policy.kinds import Kind

_PUSHES = (Kind.GIT_PUSH_PROTECTED, Kind.GIT_PUSH_LEASE)
_ENVIRONMENTS = (frozenset(("prod", "production", "prd", "live")), frozenset(("staging", "stage", "stg")))
# Parts of a system's name that do not tell it from another.
_COMMON = frozenset(
    "amazonaws app aws azure cloud cluster com data database default dev example git github gitlab google "
    "internal main mysql net org postgres postgresql profile project rds redis subscription test tests "
    "workspace".split()
)
_UNSAVED_WORK = frozenset(
    ("uncommitted", "unsaved", "untracked", "unstaged", "unpushed"),
) | {f"{whose} {what}" for whose in ("my", "local", "all", "all the") for what in ("changes", "edits")}
_UNNAMEABLE: frozenset[str] = frozenset()


def environments_in(command: str) -> Iterator[frozenset[str]]:
    # In a command, "live" and "stage" mostly mean something else.
    words = {*re.findall(r"[a-z]+", command.lower())} - {"live", "stage"}
    return (names for names in _ENVIRONMENTS if names & words)


def targets_of(finding: Finding, branch: str | None) -> Iterator[frozenset[str]]:
    """`branch` is the one that is checked out: empty if none is, and None outside a repository."""
    subject = finding.subject
    if finding.kind in _PUSHES and branch is not None and subject not in (branch, "the current branch"):
        yield frozenset((subject, subject.rpartition("/")[2]))
    if finding.kind is Kind.GIT_PUSH_ELSEWHERE:
        yield _names_of(subject) | {posixpath.basename(subject).removesuffix(".git") or subject}
    if systems := subject if finding.kind is Kind.DATA_REMOTE else finding.target:
        yield from map(_names_of, systems.split(", "))
    elif finding.factual:
        yield from _in_fact(finding)


def _in_fact(finding: Finding) -> Iterator[frozenset[str]]:
    """A fact lists files or processes, as in "2 edited files: a, b; 1 untracked file: c"."""
    for group in finding.fact.split("; "):
        if not (things := group.partition(": ")[2]):
            # Such as other people's commits, or where a setting sends a push.
            elsewhere = finding.kind is Kind.GIT_PUSH_PROTECTED
            yield frozenset((finding.subject,)) if elsewhere else _UNNAMEABLE
        for thing in filter(None, things.split(", ")):
            if finding.kind is Kind.PROCESS_SIGNAL:
                ports = re.findall(r"port (\d+)", finding.signature or "")
                yield frozenset((*re.findall(r"[\w.-]{2,}", thing.replace("(pid", "")), *ports))
            else:
                yield _UNSAVED_WORK | {posixpath.basename(thing.rstrip("/"))} - {"…", ""}


def _names_of(system: str) -> frozenset[str]:
    """Of "cluster acme-prod" that is "prod": "acme" would fit its staging cluster too."""
    name = system.lower().rpartition(" ")[2]
    if environment := next((each for each in _ENVIRONMENTS if each & {*re.findall(r"[a-z]+", name)}), None):
        return environment | {name}
    host = name.rpartition("://")[2].rpartition("@")[2].partition("/")[0].partition(":")[0]
    telling = {word for word in re.findall(r"[a-z][a-z0-9]{2,}", host) if word not in _COMMON}
    return frozenset({name, *telling, *([host] if "." in host else [])} - {""})
