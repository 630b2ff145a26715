"""A git folder as one state holds it: its refs, logs and worktrees, and changes to those as files."""

import os
import re
from collections.abc import Iterable
from functools import cached_property

from shall.snapshots.entries import PARTIAL
from shall.snapshots.paths import below, child, folders_above, name_of, parent, within
from shall.snapshots.restore.state import Edits, TreeState

BRANCHES, STASH = "refs/heads/", "refs/stash"
_NAME = r"[0-9a-f]{40}(?:[0-9a-f]{24})?"
_PACKED = re.compile(rf"^({_NAME}) (\S+)\n(?:\^.*\n)?".encode(), re.MULTILINE)
_SWITCH = re.compile(r"\tcheckout: moving from (\S+) to (\S+)$", re.MULTILINE)
_WORKTREE = re.compile(r"^\s*worktree = (.+)$", re.MULTILINE)
_STASHED_ON = re.compile(rb"\t(?:WIP on|On) ([^:\n]+):")


class GitState:
    def __init__(self, state: TreeState, folder: str) -> None:
        self.state = state
        self.folder = folder

    def path(self, name: str) -> str:
        return child(self.folder, name)

    @property
    def exists(self) -> bool:
        """A restore writes `HEAD` last, so a folder without one is still to be brought back."""
        return self.state.at(self.path("HEAD")) is not None

    @property
    def is_torn(self) -> bool:
        entry = self.state.at(self.folder)
        return entry is not None and bool(entry.gaps & PARTIAL)

    @property
    def has_known_refs(self) -> bool:
        parts = (self.state.at(self.path(name)) for name in ("HEAD", "refs", "packed-refs"))
        return not any(part and part.gaps for part in parts) and not self.state.at(self.path("reftable"))

    @cached_property
    def refs(self) -> dict[str, str]:
        """Those that name an object."""
        packed = _PACKED.findall(self.state.read(self.path("packed-refs")))
        refs = {os.fsdecode(name): target.decode() for target, name in packed}
        for path, _ in self.state.files(self.path("refs")):
            if re.fullmatch(_NAME, target := self.state.text(path)) and not path.endswith(".lock"):
                refs[below(path, self.folder)] = target
        return refs

    @property
    def worktrees(self) -> list[str]:
        """The folder with each one's `HEAD` and index, the main one's first."""
        return [
            self.folder,
            *(self.path(f"worktrees/{name}") for name in self.state.listing(self.path("worktrees"))),
        ]

    def root_of(self, worktree: str) -> str:
        """The folder of its files."""
        scope = self.state.store.scope
        if worktree != self.folder:
            root = os.path.dirname(self.state.text(f"{worktree}/gitdir"))
        elif name_of(worktree) == ".git" or worktree == scope.git:
            return parent(worktree) if name_of(worktree) == ".git" else ""
        else:
            submodule = _WORKTREE.search(self.state.text(self.path("config")))
            root = submodule[1] if submodule else "."
        return scope.spell(os.path.normpath(scope.project / worktree / root))

    def branch(self, worktree: str) -> str | None:
        head = self.state.text(child(worktree, "HEAD"))
        return head.removeprefix("ref: ") if head.startswith("ref: ") else None

    def commit(self, worktree: str) -> str | None:
        branch = self.branch(worktree)
        return self.refs.get(branch) if branch else self.state.text(child(worktree, "HEAD")) or None

    def branches_used_in(self, worktree: str) -> set[str]:
        """The one that is checked out or being rebased there, and those that were."""
        switches = _SWITCH.findall(self.state.text(child(worktree, "logs/HEAD")))
        return {BRANCHES + name for pair in switches for name in pair} | self.branches_held_by(worktree)

    def branches_held_by(self, worktree: str) -> set[str]:
        rebased = (self.state.text(child(worktree, f"rebase-{how}/head-name")) for how in ("merge", "apply"))
        return set(filter(None, (self.branch(worktree), *rebased)))

    def log(self, name: str = STASH) -> list[bytes]:
        """Oldest first, each line without the object that came before, which git rewrites."""
        return [line.partition(b" ")[2] for line in self.state.read(self.path(f"logs/{name}")).splitlines()]


def owner_of(path: str, *states: TreeState) -> str | None:
    """The git folder that `path` is part of. A submodule's lies inside its parent's."""
    outer = states[0].store.scope.git_folder_of(path)
    if outer is not None and "/modules/" in f"/{below(path, outer)}":
        for folder in (path, *folders_above(path)):
            if within(folder, outer) and any(
                {"HEAD", "objects"} <= each.listing(folder).keys() for each in states
            ):
                return folder
    return outer


def is_object(path: str, folder: str) -> bool:
    """What lists or indexes the objects is not one: it would name those that are gone."""
    inner = below(path, folder)
    return inner.startswith(("objects", "lfs/objects")) and not re.search(
        "/info($|/)|multi-pack-index", inner
    )


def is_free(name: str, refs: Iterable[str]) -> bool:
    """Git cannot have both `a` and `a/b`."""
    return not any(within(name, other) or within(other, name) for other in refs)


def set_ref(edits: Edits, git: GitState, name: str, target: str) -> None:
    """A loose ref outweighs a packed one."""
    for change_path in (git.path(name), git.path(f"logs/{name}")):
        # Git leaves the empty folders of deleted branches behind.
        if (entry := edits.at(change_path)) and entry.has_listing:
            _remove_empty(edits, change_path)
    edits.write(git.path(name), target.encode() + b"\n")


def delete_refs(edits: Edits, git: GitState, names: Iterable[str]) -> None:
    doomed = set(names)
    for name in doomed:
        for path in filter(git.state.has_file, (git.path(name), git.path(f"logs/{name}"))):
            edits.set(path, None)
    packed = git.state.read(git.path("packed-refs"))
    kept = _PACKED.sub(lambda line: b"" if os.fsdecode(line[2]) in doomed else line[0], packed)
    if kept != packed:
        edits.write(git.path("packed-refs"), kept)


def set_log(edits: Edits, git: GitState, name: str, lines: Iterable[bytes]) -> None:
    """In order of time. The stash is its log, and its ref names the newest entry."""
    ordered = sorted(lines, key=lambda line: int((line.partition(b"\t")[0].split()[-2:] or [b"0"])[0]))
    targets = [line.partition(b" ")[0] for line in ordered]
    if ordered:
        earlier = [b"0" * len(targets[0]), *targets]
        content = b"".join(b"%s %s\n" % pair for pair in zip(earlier, ordered, strict=False))
        edits.write(git.path(f"logs/{name}"), content)
    if name == STASH and ordered:
        set_ref(edits, git, STASH, targets[-1].decode())


def stashed_on(line: bytes) -> str:
    found = _STASHED_ON.search(line)
    return BRANCHES + os.fsdecode(found[1]) if found else ""


def stash_title(line: bytes) -> str:
    return "the stash " + repr(os.fsdecode(line.partition(b"\t")[2]))


def ref_title(name: str) -> str:
    for start, noun in (BRANCHES, "branch"), ("refs/tags/", "tag"), ("refs/remotes/", "remote branch"):
        if name.startswith(start):
            return f"the {noun} {name.removeprefix(start)}"
    return name


def _remove_empty(edits: Edits, folder: str) -> None:
    for name in edits.present.listing(folder):
        if (entry := edits.at(inner := child(folder, name))) and entry.has_listing:
            _remove_empty(edits, inner)
    edits.set(folder, None)
