"""One worktree's files beside what git holds of them. Paths are relative to its root."""

import itertools
import os
import stat
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from dulwich.objects import Commit, ObjectID

from shall.host.caches import is_cache
from shall.host.deadline import Deadline
from shall.host.git import Repository

_SUBMODULE = 0o160000
_MAX_HASHED = 200 * 1024 * 1024
# How many refs, and how many of the latest commits, are searched for a file's content.
_MAX_SEARCHED = 40


class Worktree:
    def __init__(self, repository: Repository, deadline: Deadline) -> None:
        self.repository = repository
        self.root = repository.checkout.root
        self._deadline = deadline
        moved = repository.setting("core.worktree")
        if moved and os.path.realpath(os.path.join(repository.checkout.git, moved)) != self.root:
            raise ValueError("git is set to work in another folder")
        if not os.path.isfile(f"{repository.checkout.git}/HEAD"):
            raise ValueError("it is no repository")

    @cached_property
    def head(self) -> Commit | None:
        """None before the first commit."""
        return self.repository.resolve("HEAD") if "HEAD" in self.repository.refs else None

    def tracked(self, under: str) -> Iterable[str]:
        files = self.repository.index.files
        if not under or under in files:
            return [under] if under else files
        return [path for path in files if path.startswith(under + "/")]

    def edited(self, under: str) -> Iterator[str]:
        """As git does, it reads only the files whose size or times have changed."""
        index = self.repository.index
        files, written, lstat = index.files, index.written, os.lstat
        root = os.open(self.root, os.O_RDONLY | os.O_DIRECTORY)
        try:
            for path in self.tracked(under):
                try:
                    now = lstat(path, dir_fd=root)
                except (FileNotFoundError, NotADirectoryError):
                    continue
                entry = files[path]
                if (
                    entry.looks == (now.st_size, now.st_mtime_ns, now.st_ctime_ns)
                    and now.st_mtime_ns < written
                ):
                    continue
                if entry.mode == _SUBMODULE or (
                    stat.S_ISDIR(now.st_mode) and not os.listdir(f"{self.root}/{path}")
                ):
                    continue
                if stat.S_ISDIR(now.st_mode) or entry.blob not in self.blobs_of(path):
                    yield path
        finally:
            os.close(root)

    def staged(self, under: str) -> list[str]:
        files = self.repository.index.files
        return [
            path
            for path in self._differing()
            if path in files and (not under or f"{path}/".startswith(under + "/"))
        ]

    def staged_deletions(self) -> list[str]:
        return [path for path in self._differing() if path not in self.repository.index.files]

    def _differing(self) -> list[str]:
        """Between the index and `HEAD`."""
        index, tree = self.repository.index, self.head.tree if self.head else None
        if (found := index.staged.get(tree)) is None:
            committed = self.repository.changes(None, tree) if tree else {}
            found = [
                p
                for p, e in index.files.items()
                if e.blob not in (None, committed.get(p)) and e.mode != _SUBMODULE
            ]
            found += sorted(committed.keys() - index.files.keys())
            index.staged = {tree: found}
        return found

    def untracked(
        self, folder: str, skip: Callable[[str], bool], *, ignored: bool
    ) -> Iterator[tuple[str, bool]]:
        """Each file with whether it is ignored. A nested repository is given as its `.git`."""
        repository, files = self.repository, self.repository.index.files
        pending = [(folder, bool(folder) and repository.is_all_ignored(folder))]
        while pending:
            self._deadline.left()
            folder, all_ignored = pending.pop()
            with os.scandir(f"{self.root}/{folder}") as listing:
                entries = {entry.name: entry.is_dir(follow_symlinks=False) for entry in listing}
            if folder and ".git" in entries:
                yield f"{folder}/.git", all_ignored
                continue
            if folder and is_cache(entries):
                continue
            start = folder and folder + "/"
            for name, is_folder in entries.items():
                path = start + name
                if (
                    (path in files and not is_folder)
                    or path == ".git"
                    or (is_folder and skip(f"{self.root}/{path}"))
                ):
                    continue
                is_ignored = all_ignored or self._matches_ignore_rule(path, is_folder)
                if is_folder and (ignored or not is_ignored):
                    pending.append((path, is_ignored))
                elif not is_folder and (ignored or not is_ignored):
                    yield path, is_ignored

    def _matches_ignore_rule(self, path: str, is_folder: bool) -> bool:
        """A folder with tracked files is entered anyway, and its untracked files are then asked about."""
        if is_folder:
            return path not in self.repository.index.folders and self.repository.is_all_ignored(path)
        return self.repository.is_ignored(path)

    def has_unpushed_work(self) -> bool:
        refs = self.repository.refs
        # A tag is usually the remote's own, even where no branch leads to it.
        pushed = [target for name, target in refs.items() if name.startswith("refs/remotes/")]
        pushed += [target for name, target in refs.items() if pushed and name.startswith("refs/tags/")]
        return bool(self.repository.beyond(refs.values(), pushed).commits)

    def blobs_of(self, path: str) -> list[ObjectID]:
        """The names that git would give its content, with and without a change of line ends."""
        self._deadline.left()
        file = f"{self.root}/{path}"
        status = os.lstat(file)
        if stat.S_ISLNK(status.st_mode):
            content = os.fsencode(os.readlink(file))
        elif stat.S_ISREG(status.st_mode) and status.st_size <= _MAX_HASHED:
            with open(file, "rb") as stream:
                content = stream.read()
        else:
            return []
        forms = {content, content if b"\0" in content else content.replace(b"\r\n", b"\n")}
        digest = self.repository.object_format.hash_object_hex
        return [ObjectID(digest(b"blob %d\0%s" % (len(form), form))) for form in forms]

    def is_committed(self, path: str, blobs: list[ObjectID], *, stashes: bool = True) -> bool:
        """Whether `HEAD` has this content under any name, or a recent commit or a tip under this one."""
        repository = self.repository
        if not any(blob in repository.objects for blob in blobs):
            return False
        commits = [*self._recent, *(self._stashed if stashes else ())]
        if any(repository.blob_at(commit.tree, path) in blobs for commit in commits):
            return True
        return not self._blobs_in_head.isdisjoint(blobs)

    @cached_property
    def _blobs_in_head(self) -> set[ObjectID]:
        return set(self.repository.changes(None, self.head.tree).values()) if self.head else set()

    @cached_property
    def _recent(self) -> list[Commit]:
        repository, commit = self.repository, self.head
        found: list[Commit] = []
        while commit and len(found) < _MAX_SEARCHED:
            found.append(commit)
            commit = repository.commit(commit.parents[0]) if commit.parents else None
        tips = (target for name, target in sorted(repository.refs.items()) if name != "refs/stash")
        return found + list(filter(None, map(repository.commit, itertools.islice(tips, _MAX_SEARCHED))))

    @cached_property
    def _stashed(self) -> list[Commit]:
        stashes = filter(
            None, (self.repository.commit(name) for name, _ in self.repository.stashes()[:_MAX_SEARCHED])
        )
        return [
            each
            for stash in stashes
            for each in (stash, *map(self.repository.commit, stash.parents[1:]))
            if each
        ]
