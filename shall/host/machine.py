"""All facts about the machine, as one call's caller sees it."""

import filecmp
import fnmatch
import glob
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from shall.core.checkouts import checkout_at, root_of
from shall.core.redaction import holds_password
from shall.effects import Processes, Target
from shall.effects.facts import NotKnown, Process, System, Unsaved
from shall.effects.intent import names_a_secret
from shall.effects.paths import is_within
from shall.host import processes
from shall.host.caches import is_cache
from shall.host.deadline import SECONDS, Deadline, fact
from shall.host.disk import Disk
from shall.host.session import Made, stamp_of

if TYPE_CHECKING:
    from shall.host.status import Status

_MAX_PATHS = 100_000
# Past this many, files are taken to have no copy: the verdict is a stop by then, whichever have one.
_MAX_COMPARED = 500
# With one of these, git acts on another repository than the one that we would read.
MOVE_GIT = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY")


class Host(Disk):
    """Implements `shall.effects.facts.Facts`. Use it in a `with`."""

    def __init__(
        self,
        project: str | None,
        env: Mapping[str, str],
        *,
        sandboxed: bool = False,
        recall: Callable[[], Made] = Made,
        seconds: float = SECONDS,
    ) -> None:
        """`env` has the real home folder. `recall` gives what the caller's session has made."""
        super().__init__(project if sandboxed and project else "/")
        self.deadline = Deadline(seconds)
        self._project = project
        self._env = env
        self._sandboxed = sandboxed
        self._recall = recall
        self._statuses: dict[str, Status] = {}

    def __enter__(self) -> "Host":
        return self

    def __exit__(self, *error: object) -> None:
        for status in list(self._statuses.values()):
            status.worktree.repository.__exit__()

    @cached_property
    def _made(self) -> Made:
        return self._recall()

    def worktrees(self, repository: str) -> Iterator[str]:
        yield from checkout_at(repository).others()
        # What has taken the place of one since is no worktree.
        yield from (root for root in self._made.worktrees if not os.path.lexists(root))

    def was_downloaded(self, path: str) -> bool:
        return path in self._made.downloads

    def in_secret_variables(self, text: str) -> bool | None:
        if self._sandboxed:
            return None
        showing = (pair for pair in self._env.items() if text.lower() in "=".join(pair).lower())
        return any(names_a_secret(name) or holds_password(value) for name, value in showing)

    def made_by_session(self, path: str) -> bool:
        return self._made.owns(path)

    def made_from(self, path: str, source: str) -> bool:
        return self._made.owns(path) and source in self._made.sources.get(path, ())

    def moved_places(self) -> Sequence[str]:
        return self._made.moved

    def written_during_a_call(self, path: str) -> bool:
        stamp = stamp_of(path) if self._made.starts else None
        return stamp is not None and any(start.spans(stamp[2] / 1e9) for start in self._made.starts)

    @fact
    def expand(self, pattern: str) -> list[str]:
        self._check(pattern)
        found = [""]
        for part in pattern.strip("/").split("/"):
            found = list(dict.fromkeys(path for folder in found for path in self._matches(folder, part)))
            if len(found) > _MAX_PATHS:
                raise NotKnown("it names too many files")
        # `app/[id]` is a name as well as a glob.
        return found + [pattern] * (pattern not in found and os.path.lexists(pattern))

    @fact
    def members(self, archive: str) -> list[str]:
        import tarfile
        import zipfile

        self._check(archive)
        if os.path.isdir(archive):
            return [
                path[len(archive) + 1 :] for path in self._matches(archive, "**") if not os.path.isdir(path)
            ]
        if not os.path.isfile(archive):
            raise NotKnown("it is no file")
        if zipfile.is_zipfile(archive):
            with zipfile.ZipFile(archive) as zipped:
                return [name for name in zipped.namelist() if not name.endswith("/")]
        with tarfile.open(archive) as packed:
            return [member.name for member in packed if self.deadline.left() and not member.isdir()]

    @fact
    def unsaved(self, path: str, skip: Callable[[str], bool], *, ignored: bool = True) -> list[Unsaved]:
        self._check(path)
        return list(self._unsaved(path, skip, ignored, path)) if os.path.lexists(path) else []

    @fact
    def without_copies(self, paths: Sequence[str], doomed: Callable[[str], bool]) -> list[str]:
        alone = [path for path in paths[:_MAX_COMPARED] if not self._has_copy(path, doomed)]
        return [*alone, *paths[_MAX_COMPARED:]]

    @fact
    def git(self, folder: str) -> "Status":
        self._check(folder)
        root = root_of(folder, self._env["HOME"]) if os.path.isdir(folder) else None
        if root is None or any(map(self._env.get, MOVE_GIT)):
            raise NotKnown("the repository is not known")
        return self._status(root)

    @fact
    def processes(self, wanted: Processes) -> list[Process]:
        self._check(self._project or "/")
        if self._sandboxed or not self._project:
            raise NotKnown("the caller has other processes")
        hook = self._env.get("SHALL_HOOK_PID", "")
        folders = [self._project, *self.worktrees(self._project), "/tmp", "/private/tmp"]
        return processes.find(wanted, self._made.starts, folders, int(hook) if hook.isdecimal() else None)

    @fact
    def system(self, target: Target, folder: str, variables: Mapping[str, str]) -> System | None:
        from shall.host.contexts import READERS
        from shall.host.databases import database_of

        # The sandbox has neither the user's variables nor their files.
        variables = {**({"HOME": self._env["HOME"]} if self._sandboxed else self._env), **variables}
        if target.sort in READERS:
            return READERS[target.sort](target, folder, variables, self.text_of)
        return database_of(
            target, list(dict.fromkeys([folder, self._project or folder])), variables, self.text_of
        )

    def _check(self, path: str) -> None:
        if self._project is None or not os.path.isdir(self._project):
            raise NotKnown("the project's folder does not exist")
        if not self._is_visible(f"{path}/x"):
            raise NotKnown("the sandbox has other files there")

    def _status(self, root: str) -> "Status":
        from shall.host.git import Repository
        from shall.host.status import Status
        from shall.host.worktree import Worktree

        if root not in self._statuses:
            worktree = Worktree(Repository(checkout_at(root), self._env), self.deadline)
            self._statuses[root] = Status(worktree, self.deadline, lambda name: name in self._made.commits)
        return self._statuses[root]

    def _matches(self, folder: str, part: str) -> Iterator[str]:
        """With `dotglob` a wildcard matches a leading dot too, so here it always does."""
        self.deadline.left()
        if part == "**":
            yield folder
            for inner, folders, files in os.walk(folder):
                self.deadline.left()
                yield from (f"{inner}/{name}" for name in folders + files)
        elif not glob.has_magic(part):
            yield from [f"{folder}/{part}"] * os.path.lexists(f"{folder}/{part}")
        elif os.path.isdir(folder or "/"):
            wanted = part.replace("[^", "[!").lower()
            yield from (
                f"{folder}/{name}"
                for name in os.listdir(folder or "/")
                if fnmatch.fnmatchcase(name.lower(), wanted)
            )

    def _unsaved(self, path: str, skip: Callable[[str], bool], ignored: bool, top: str) -> Iterator[Unsaved]:
        is_folder = os.path.isdir(path) and not os.path.islink(path)
        root = root_of(path if is_folder else os.path.dirname(path), self._env["HOME"])
        if root is None:
            yield from self._outside_git(path, skip, top) if is_folder else [Unsaved(path, "untracked")]
            return
        status = self._status(root)
        worktree, inner = status.worktree, status.inner(path)
        repository_goes = root == path and root != self._project
        yield from (
            Unsaved(f"{root}/{each}", "edited")
            for each in {*worktree.edited(inner), *worktree.staged(inner)}
            if os.path.lexists(f"{root}/{each}")
        )
        if (
            repository_goes
            and is_within(worktree.repository.checkout.common, top)
            and worktree.has_unpushed_work()
        ):
            yield Unsaved(root, "commits")
        if not is_folder:
            is_ignored = inner not in worktree.repository.index.files and worktree.repository.is_ignored(
                inner
            )
            if inner not in worktree.repository.index.files and (ignored or not is_ignored):
                yield Unsaved(path, "ignored" if is_ignored else "untracked")
            return
        for each, is_ignored in worktree.untracked(inner, skip, ignored=ignored):
            if each.endswith("/.git"):
                yield from self._unsaved(f"{root}/{each.removesuffix('/.git')}", skip, True, top)
            else:
                yield Unsaved(f"{root}/{each}", "ignored" if is_ignored else "untracked")

    def _outside_git(self, path: str, skip: Callable[[str], bool], top: str) -> Iterator[Unsaved]:
        for folder, folders, files in os.walk(path, onerror=_raise):
            self.deadline.left()
            if ".git" in folders + files:
                yield from self._unsaved(folder, skip, True, top)
            elif not is_cache(folders + files):
                yield from (Unsaved(f"{folder}/{name}", "untracked") for name in files)
                folders[:] = [name for name in folders if not skip(f"{folder}/{name}")]
                continue
            folders.clear()

    def _has_copy(self, path: str, doomed: Callable[[str], bool]) -> bool:
        """A link or an empty file has no content to lose."""
        if os.path.islink(path) or (not os.path.isdir(path) and not os.path.getsize(path)):
            return True
        if not os.path.isfile(path):
            return False
        folder = os.path.dirname(path)
        nearby = [f"{folder}/{name}" for name in os.listdir(folder)[:_MAX_COMPARED]]
        if root := root_of(folder, self._env["HOME"]):
            worktree, inner = self._status(root).worktree, path[len(root) + 1 :]
            checkout = worktree.repository.checkout
            if not doomed(checkout.common) and worktree.is_committed(inner, worktree.blobs_of(inner)):
                return True
            nearby += [f"{other}/{inner}" for other in checkout.others()]
        size = os.path.getsize(path)
        same_size = (
            each for each in nearby if each != path and os.path.isfile(each) and os.path.getsize(each) == size
        )
        return any(
            not (doomed(each) or os.path.islink(each)) and filecmp.cmp(path, each, shallow=False)
            for each in same_size
        )


def _raise(error: OSError) -> None:
    raise error
