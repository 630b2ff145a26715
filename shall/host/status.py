"""The policy's questions about one worktree."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence

from dulwich.objects import Commit, ObjectID

from shall.core.checkouts import branch_in, git_folder
from shall.effects.facts import NotKnown, Stashed
from shall.host.deadline import Deadline, fact
from shall.host.worktree import Worktree

_STASH = "refs/stash"
_STASHED_ON = re.compile(r"(?:WIP on|On) ([^:]+):")
_MAX_TEXT = 1024 * 1024


class Status:
    """Implements `shall.effects.facts.GitFacts`."""

    def __init__(self, worktree: Worktree, deadline: Deadline, is_own_commit: Callable[[str], bool]) -> None:
        self.deadline = deadline
        self.root = worktree.root
        self.worktree = worktree
        self._repository = worktree.repository
        self._is_own_commit = is_own_commit

    @fact
    def settings(self, name: str) -> list[str]:
        return self._repository.settings(name)

    @fact
    def remotes(self) -> Mapping[str, Sequence[str]]:
        sections = (
            section for section in self._repository.config.sections() if section[0].lower() == b"remote"
        )
        names = [os.fsdecode(section[1]) for section in sections if section[1:]]
        read = self._repository.settings
        return {name: read(f"remote.{name}.url") + read(f"remote.{name}.pushurl") for name in names}

    @fact
    def has_ref(self, name: str) -> bool:
        return name in self._repository.refs

    @fact
    def tags(self, *, annotated_on_head: bool = False) -> list[str]:
        """With `annotated_on_head`, those on `HEAD` and on the commits that no remote has."""
        repository = self._repository
        tags = {
            name[10:]: target for name, target in repository.refs.items() if name.startswith("refs/tags/")
        }
        if not (annotated_on_head and tags and self.worktree.head):
            return list(tags)
        pushed = [target for name, target in repository.refs.items() if name.startswith("refs/remotes/")]
        new = [self.worktree.head, *repository.beyond([self.worktree.head.id], pushed).commits]
        ids = {commit.id for commit in new}
        return [
            name
            for name, target in tags.items()
            if (c := repository.commit(target)) and c.id != target and c.id in ids
        ]

    @fact
    def is_tracked(self, path: str) -> bool:
        index = self._repository.index
        return self.inner(path) in index.files or self.inner(path) in index.folders

    @fact
    def is_ignored(self, path: str) -> bool:
        return self._repository.is_ignored(self.inner(path))

    @fact
    def edited(self, path: str) -> list[str]:
        return self._outer(self.worktree.edited(self.inner(path)))

    @fact
    def staged(self, path: str) -> list[str]:
        return self._outer(self.worktree.staged(self.inner(path)))

    @fact
    def staged_only(self, path: str) -> list[str]:
        files, is_committed = self._repository.index.files, self.worktree.is_committed
        staged = ((each, files[each]) for each in self.worktree.staged(self.inner(path)))
        return self._outer(
            each for each, entry in staged if entry.blob and not is_committed(each, [entry.blob])
        )

    @fact
    def in_the_way(self, revision: str, path: str) -> list[str]:
        head, under = self.worktree.head, self.inner(path)
        incoming = self._repository.changes(
            head.tree if head else None, self._repository.resolve(revision).tree
        )
        # A file that `git rm --cached` left behind is untracked, though `HEAD` has it.
        incoming |= dict.fromkeys(self.worktree.staged_deletions(), ObjectID(b""))
        names = (name for name in incoming if not under or f"{name}/".startswith(under + "/"))
        return self._outer({found for name in names for found in self._untracked_at(name)})

    @fact
    def commits_only_on(self, refs: Sequence[str], staying: str = "") -> int:
        repository, branch = self._repository, branch_in(self._repository.checkout.git)
        going = {f"refs/heads/{branch}" if name == "HEAD" and branch else name for name in refs}
        # `HEAD` keeps nothing for long.
        others = [target for name, target in repository.refs.items() if name not in {*going, "HEAD", _STASH}]
        others += [repository.resolve(staying).id] if staying else []
        commits, certain = repository.beyond(
            (repository.refs[name] for name in going if name in repository.refs), others
        )
        if not certain:
            raise NotKnown("the history is too long")
        return 0 if commits and self._was_merged(commits, going, staying) else len(commits)

    @fact
    def commits_of_others(self, ref: str, revision: str) -> int:
        commits, certain = self._repository.beyond(
            [self._repository.refs[ref]], [self._repository.resolve(revision).id]
        )
        if not certain:
            raise NotKnown("the history is too long")
        return sum(not self._is_own_commit(commit.id.decode()) for commit in commits)

    @fact
    def stashes(self) -> list[Stashed]:
        elsewhere = {branch_in(git_folder(root)): root for root in self._repository.checkout.others()}
        branches = [
            found[1] if (found := _STASHED_ON.match(message)) else ""
            for _, message in self._repository.stashes()
        ]
        return [Stashed(branch, elsewhere.get(branch)) for branch in branches]

    @fact
    def only_in_stash(self, number: int) -> list[str]:
        repository, worktree = self._repository, self.worktree
        stash = repository.resolve(repository.stashes()[number][0].decode())
        base, *parts = (repository.resolve(name.decode()) for name in stash.parents)
        # Its own tree, the index as it was, and the untracked files if it took any.
        pairs = [
            (base.tree, stash.tree),
            *zip((base.tree, None), (part.tree for part in parts), strict=False),
        ]
        return self._outer(
            {
                path
                for old, new in pairs
                for path, blob in repository.changes(old, new).items()
                if not (os.path.lexists(f"{self.root}/{path}") and blob in worktree.blobs_of(path))
                and not worktree.is_committed(path, [blob], stashes=False)
            }
        )

    @fact
    def versions(self, path: str, *, staged: bool) -> tuple[str, str]:
        repository, head, inner = self._repository, self.worktree.head, self.inner(path)
        blobs = (
            head and repository.blob_at(head.tree, inner),
            repository.index.files[inner].blob if staged else None,
        )
        old, new = (repository.objects[blob].as_raw_string() if blob else b"" for blob in blobs)
        if not staged and not os.path.islink(path) and os.path.isfile(path):
            with open(path, "rb") as file:
                new = file.read(_MAX_TEXT + 1)
        return _text(old), _text(new)

    @fact
    def head_name(self) -> str:
        return self.worktree.head.id.decode() if self.worktree.head else ""

    @fact
    def commits_since(self, head: str) -> list[Commit]:
        tips = [self.worktree.head.id] if self.worktree.head else []
        return self._repository.beyond(tips, [ObjectID(head.encode())] if head else []).commits

    def inner(self, path: str) -> str:
        if not f"{path}/".startswith(self.root + "/"):
            raise NotKnown("the path is in another repository")
        return path[len(self.root) + 1 :]

    def _outer(self, paths: Iterable[str]) -> list[str]:
        return sorted(f"{self.root}/{path}" for path in paths)

    def _untracked_at(self, name: str) -> Iterable[str]:
        """What would have to go for a file of this name: itself, a folder there, or a file on the way."""
        files, place = self._repository.index.files, f"{self.root}/{name}"
        if os.path.isdir(place) and not os.path.islink(place):
            return (
                []
                if name in files
                else [path for path, _ in self.worktree.untracked(name, lambda _: False, ignored=True)]
            )
        while name and not os.path.lexists(f"{self.root}/{name}"):
            name = os.path.dirname(name)
        return [name] if name not in files and not os.path.isdir(f"{self.root}/{name}") else []

    def _was_merged(self, commits: list[Commit], going: set[str], staying: str) -> bool:
        """After a squash or a rebase: whether a branch that stays has each file as these commits left it."""
        repository, ids = self._repository, {commit.id for commit in commits}
        tips = ids - {parent for commit in commits for parent in commit.parents}
        bases = {parent for commit in commits for parent in commit.parents} - ids
        if len(tips) != 1 or len(bases) != 1:
            return False
        tip, base = (repository.resolve(each.pop().decode()) for each in (tips, bases))
        changed = repository.changes(base.tree, tip.tree)
        current = f"refs/heads/{branch_in(repository.checkout.git)}"
        usual = (
            current,
            *(f"refs/{place}/{name}" for place in ("heads", "remotes/origin") for name in ("main", "master")),
        )
        names = [name for name in usual if name in repository.refs and name not in going] + [staying] * bool(
            staying
        )
        trees = (repository.resolve(name).tree for name in names)
        return bool(changed) and any(
            all(repository.blob_at(tree, p) == blob for p, blob in changed.items()) for tree in trees
        )


def _text(content: bytes) -> str:
    return "" if len(content) > _MAX_TEXT or b"\0" in content else content.decode(errors="replace")
