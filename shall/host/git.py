"""A repository's state, read with dulwich.

Never import its `porcelain`, nor build a `Repo`: they run the filters and hooks that the configuration names.
"""

import functools
import heapq
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import BinaryIO, NamedTuple

from dulwich.config import ConfigFile, StackedConfig
from dulwich.ignore import IgnoreFilter, IgnoreFilterManager
from dulwich.index import ConflictedIndexEntry, IndexEntry, read_index_dict_with_version
from dulwich.object_format import ObjectFormat, get_object_format
from dulwich.object_store import DiskObjectStore
from dulwich.objects import Commit, ObjectID, Tag
from dulwich.refs import DiskRefsContainer

from shall.host.checkouts import Checkout

Index = dict[bytes, IndexEntry | ConflictedIndexEntry]

_MAX_COMMITS = 20_000


class Beyond(NamedTuple):
    """The commits that some tips reach and others do not, newest first."""

    commits: list[Commit]
    # False if the history was too long to walk, so that there may be more, or fewer.
    certain: bool


class Repository:
    """Each fact is read when first asked for. Use it in a `with`, which closes the packs."""

    def __init__(self, checkout: Checkout, env: Mapping[str, str]) -> None:
        self.checkout = checkout
        self._home = env.get("HOME", "/")
        self._settings = env.get("XDG_CONFIG_HOME") or f"{self._home}/.config"

    def __enter__(self) -> "Repository":
        return self

    def __exit__(self, *error: object) -> None:
        if "objects" in self.__dict__:
            self.objects.close()

    @cached_property
    def config(self) -> StackedConfig:
        paths = (
            f"{self.checkout.git}/config.worktree",
            f"{self.checkout.common}/config",
            f"{self._home}/.gitconfig",
            f"{self._settings}/git/config",
        )
        return StackedConfig([ConfigFile.from_path(path) for path in paths if os.path.isfile(path)])

    def setting(self, name: str, default: str = "") -> str:
        """By its dotted name, as `git config` takes it."""
        section, _, rest = os.fsencode(name).partition(b".")
        subsection, _, key = rest.rpartition(b".")
        try:
            return os.fsdecode(self.config.get((section, subsection) if subsection else (section,), key))
        except KeyError:
            return default

    @cached_property
    def object_format(self) -> ObjectFormat:
        return get_object_format(self.setting("extensions.objectformat") or None)

    @cached_property
    def objects(self) -> DiskObjectStore:
        return DiskObjectStore(f"{self.checkout.common}/objects", object_format=self.object_format)

    @cached_property
    def refs(self) -> dict[str, ObjectID]:
        """With this worktree's `HEAD`."""
        found = DiskRefsContainer(self.checkout.common, self.checkout.git).as_dict()
        return {os.fsdecode(name): target for name, target in found.items()}

    @cached_property
    def index(self) -> Index:
        """Shared with later callers, so it must not be changed."""
        path = f"{self.checkout.git}/index"
        if not os.path.isfile(path):
            return {}
        status = os.stat(path)
        return _index_at(path, (status.st_ino, status.st_size, status.st_ctime_ns), self.object_format)

    def is_ignored(self, path: str) -> bool:
        """`path` is relative to the worktree's root."""
        return bool(self._ignore_rules.is_ignored(path))

    @cached_property
    def _ignore_rules(self) -> IgnoreFilterManager:
        personal = self.setting("core.excludesfile", f"{self._settings}/git/ignore")
        paths = os.path.join(self._home, personal.removeprefix("~/")), f"{self.checkout.common}/info/exclude"
        filters = [IgnoreFilter.from_path(path) for path in paths if os.path.isfile(path)]
        return IgnoreFilterManager(self.checkout.root, filters, self.setting("core.ignorecase") == "true")

    def commit(self, name: ObjectID) -> Commit | None:
        """None if it is missing, as beyond the edge of a shallow clone, or leads to no commit."""
        with suppress(KeyError):
            found = self.objects[name]
            while isinstance(found, Tag):
                found = self.objects[found.object[1]]
            return found if isinstance(found, Commit) else None
        return None

    def beyond(self, tips: Iterable[ObjectID], others: Iterable[ObjectID]) -> Beyond:
        """Walks newest first, as git does. Wrong dates can add to the answer, but never hide a commit."""
        known = set(others)
        commits: dict[ObjectID, Commit] = {}
        reached: dict[ObjectID, bool] = {}
        queue: list[tuple[int, ObjectID]] = []
        own: dict[ObjectID, Commit] = {}

        def visit(name: ObjectID, by_others: bool) -> None:
            if commit := commits.get(name) or self.commit(name):
                commits[name] = commits[commit.id] = commit
                if commit.id not in reached or by_others > reached[commit.id]:
                    reached[commit.id] = by_others
                    heapq.heappush(queue, (-commit.commit_time, commit.id))
                    if by_others:
                        own.pop(commit.id, None)
                    else:
                        own[commit.id] = commit

        for name in set(tips) - known:
            visit(name, False)
        for name in known if own else ():
            visit(name, True)
        oldest = min((commit.commit_time for commit in own.values()), default=0)
        while queue and own and -queue[0][0] >= oldest and len(commits) < _MAX_COMMITS:
            name = heapq.heappop(queue)[1]
            for parent in commits[name].parents:
                visit(parent, reached[name])
                if parent in own:
                    oldest = min(oldest, own[parent].commit_time)
        newest_first = sorted(own.values(), key=lambda commit: -commit.commit_time)
        return Beyond(newest_first, len(commits) < _MAX_COMMITS)


def read_index(file: BinaryIO, object_format: ObjectFormat) -> Index:
    return read_index_dict_with_version(file, object_format)[0]


def subject_of(commit: Commit) -> str:
    return str(commit.message.partition(b"\n")[0], errors="replace")


@functools.lru_cache(maxsize=4)
def _index_at(path: str, stamp: tuple[int, ...], object_format: ObjectFormat) -> Index:
    with open(path, "rb") as file:
        return read_index(file, object_format)
