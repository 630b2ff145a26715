"""What parts of a command do, as far as that can change the facts for another part."""

import functools
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from shall.effects import (
    NEW_FOLDER,
    AddWorktree,
    Connect,
    Delete,
    Git,
    Mirror,
    Processes,
    Push,
    Read,
    Stage,
    SwitchBranch,
    Target,
    Write,
    marks,
)
from shall.effects.facts import Facts, NotKnown
from shall.effects.git import Clean, KeepsWork, MoveRefs, Overwrite, UseStash
from shall.effects.paths import UNCERTAIN, is_within
from shall.effects.steps import Command, Launch, Ran, Step
from shall.policy import names
from shall.policy.findings import Ruling
from shall.policy.kinds import Kind, Reach, Trait
from shall.policy.place import certain_part

# Every later step searches the lists, so past this many entries the rest counts as unseen.
_MAX_ENTRIES = 400
_WILDCARD = re.compile(r"(\*\*+|[*?]|\[[^/\]]+\]|[\ufdd0-\ufdef]+)")
_MAX_WILDCARDS = 3
_RUNS_CODE = (Kind.PROJECT_WORK, Kind.PACKAGE_INSTALL, Kind.NET_SERVE, Kind.CONTAINER_MANAGE)


class Carried(NamedTuple):
    """Content that a step copies or moves."""

    source: str
    destination: str
    command: Command


@dataclass
class Ledger:
    """Of the steps that were added. Each list is in their order."""

    writes: list[tuple[Write, Command]] = field(default_factory=list)
    reads: list[tuple[Read, Command]] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    carried: list[Carried] = field(default_factory=list)
    changes: list[tuple[Git, Command]] = field(default_factory=list)
    git_folders: set[str] = field(default_factory=set)
    stages: list[tuple[Stage, Command]] = field(default_factory=list)
    # The commands that run code, and so may change any file.
    unseen: list[Command] = field(default_factory=list)
    programs: set[str] = field(default_factory=set)
    # Something may go on running after the command has ended.
    lingers: bool = False
    fetched: bool = False
    # The branch that a switch made current, and those that may have new commits. None is the first one.
    branch: str | None = None
    advanced: set[str | None] = field(default_factory=set)
    switched_to: set[str] = field(default_factory=set)
    gone_refs: list[str] = field(default_factory=list)
    worktrees: dict[str, Step] = field(default_factory=dict)
    selected: dict[str, Target] = field(default_factory=dict)
    sourced: str = ""
    found: list[tuple[Processes, str]] = field(default_factory=list)

    def add(self, step: Step, rulings: Iterable[Ruling]) -> None:
        command, remote = step.command, step.context.remote
        self.lingers |= step.context.unordered
        full = len(self.writes) + len(self.reads) + len(self.deleted) + len(self.changes) > _MAX_ENTRIES
        if full or any(map(_runs_code, rulings)):
            self.unseen += [command] * (self.unseen[-1:] != [command])
            self.advanced.add(self.branch)
        if not (full or remote):
            self._note(step)

    def _note(self, step: Step) -> None:
        command = step.command
        match effect := step.effect:
            case Ran():
                self.programs.update(command.words[:1])
            case Read():
                self.reads.append((effect, command))
            case Write(path) if not names.HARMLESS_DEVICE.fullmatch(path):
                self.writes.append((effect, command))
                if effect.source and effect.how != "unpack":
                    self.carried.append(Carried(effect.source, path, command))
            case Delete(path, _, moved_to):
                self.deleted.append(path)
                # What `git rm` removes lives on in the repository that it lay in.
                if moved_to and not is_within(path, moved_to):
                    self.carried.append(Carried(path, moved_to, command))
            case Mirror(path):
                self.writes.append((Write(path, "unpack"), command))
            case Stage():
                self.stages.append((effect, command))
            case Git():
                self.git_folders.add(step.folder)
                self._note_change(effect, command)
            case SwitchBranch(branch):
                self.branch = branch
                self.switched_to.add(branch)
            case Push(remote, branch, how) if how != "plain":
                self.gone_refs.append(f"refs/remotes/{remote or 'origin'}/{branch}")
            case Connect():
                self.fetched = True
            case AddWorktree(path):
                self.worktrees[path] = step
            case Target(sort, selects=True):
                self.selected[sort] = effect
            case Launch(path, sourced=True) if ".env" in path.rpartition("/")[2]:
                self.sourced = path
            case Processes(prints=True):
                self.found.append((effect, step.folder))

    def _note_change(self, change: Git, command: Command) -> None:
        self.changes.append((change, command))
        if isinstance(change.detail, MoveRefs):
            self.gone_refs += change.detail.names
        elif change.detail is None and change.change != "branch-or-path":
            self.advanced.add(self.branch)

    @property
    def leaves_traces(self) -> bool:
        return bool(self.writes or self.carried or self.changes or self.unseen or self.lingers)

    @property
    def reworks_files(self) -> bool:
        return any(_reworks_files(change) for change, _ in self.changes)

    def git_changes(self, but: Command) -> Iterator[Git]:
        return (change for change, command in self.changes if command is not but)

    def require_settled(self, path: str, but: Command) -> None:
        """Raises `NotKnown` unless what git lacks of the files at `path` is still what it is now."""
        if any(command is not but for command in self.unseen):
            raise NotKnown("another part runs code")
        # Staging an untracked file exposes it to a reset.
        if any(map(_reworks_files, self.git_changes(but))) or any(c is not but for _, c in self.stages):
            raise NotKnown("another part changes what git holds")
        written = [write.path for write, command in self.writes if command is not but]
        written += [each.destination for each in self.carried if each.command is not but]
        if any(overlap(each, path) for each in written):
            raise NotKnown("another part writes there")

    def moves_head(self, but: Command) -> bool:
        """Whether other files may be tracked, staged or ignored by then."""
        return bool(self.switched_to) or not all(map(_leaves_head, self.git_changes(but)))

    def may_have_saved(self, path: str, but: Command, doomed: Sequence[str], facts: Facts) -> bool:
        """Whether another part may have put the content of a file in git, or in a file that stays."""
        if any(change.detail == UseStash("push") for change in self.git_changes(but)):
            return True
        if any(
            stage.takes != "staged" and (stage.whole or overlap(stage.path, path)) for stage, _ in self.stages
        ):
            return True
        copies = (each for each in self.carried if each.command is not but and covers(each.source, path))
        if any(self._has_a_folder(each.destination, facts) for each in copies):
            return True
        kept = (write for write, _ in self.writes if not any(covers(each, write.path) for each in doomed))
        made = (write.path for write in kept if write.content is None and not write.source)
        return self.has_read(path, but) and any(self._has_a_folder(each, facts) for each in made)

    def _has_a_folder(self, path: str, facts: Facts) -> bool:
        """Without one, writing `path` fails."""
        folder = posixpath.dirname(path)
        if UNCERTAIN.search(folder) or self.unseen or facts.kind_of(folder) == "folder":
            return True
        made = (write.path for write, _ in self.writes if write.content == NEW_FOLDER)
        return any(is_within(each, folder) for each in (*made, *self.worktrees))

    def has_read(self, path: str, but: Command | None = None) -> bool:
        return any(
            command is not but and not read.committed and covers(read.path, path, below=read.recursive)
            for read, command in self.reads
        )

    def tags(self) -> list[str]:
        details = (change.detail for change, _ in self.changes)
        return [detail.tag for detail in details if isinstance(detail, KeepsWork) and detail.tag]


def overlap(one: str, other: str) -> bool:
    """Whether the two may name the same file."""
    if not (one.startswith("/") and other.startswith("/")):
        return True
    first, second = certain_part(one), certain_part(other)
    for path, pattern, start in (one, other, second), (other, one, first):
        # A name below where a glob starts can be held against the glob.
        if (
            not UNCERTAIN.search(path)
            and marks.is_known(pattern)
            and path.count("/") >= pattern.count("/") > start.count("/")
        ):
            return covers(pattern, path)
    return is_within(first, second) or is_within(second, first)


def covers(pattern: str, path: str, *, below: bool = True) -> bool:
    """Whether `pattern` may name `path` or, with `below`, a folder above it."""
    return (is_within(path, pattern) if below else path == pattern) or (
        UNCERTAIN.search(pattern) is not None and _as_regex(pattern, below).match(path) is not None
    )


@functools.lru_cache(maxsize=1024)
def _as_regex(pattern: str, below: bool) -> re.Pattern[str]:
    """Past a few wildcards the rest matches anything, which keeps a match from taking long."""
    parts = _WILDCARD.split(pattern.replace(f"/{marks.BELOW}/", f"/{marks.BELOW}"), _MAX_WILDCARDS)
    wild = {"*": "[^/]*", "?": "[^/]"}
    regex = "".join(
        wild.get(part, "[^/]" if part.startswith("[") else ".*") if position % 2 else re.escape(part)
        for position, part in enumerate(parts[:-1])
    )
    rest = ".*" if _WILDCARD.search(parts[-1]) else re.escape(parts[-1])
    return re.compile(regex + rest + ("(/|$)" if below else "$"), re.DOTALL)


def _runs_code(ruling: Ruling) -> bool:
    kind = ruling.kind
    if kind in _RUNS_CODE or Trait.UNSEEN in kind.traits:
        return True
    return kind.reach is Reach.MACHINE and not ruling.paths and kind is not Kind.PROCESS_SIGNAL


def _reworks_files(change: Git) -> bool:
    """Whether it may leave content in the worktree alone, or take away a copy that git had."""
    if isinstance(change.detail, Overwrite | Clean):
        return False
    return change.change not in ("record", "branch-or-path") and not isinstance(change.detail, MoveRefs)


def _leaves_head(change: Git) -> bool:
    detail = change.detail
    if isinstance(detail, Overwrite):
        return detail.revision in ("", "HEAD")
    return isinstance(detail, Clean | MoveRefs) or (isinstance(detail, KeepsWork) and bool(detail.tag))
