"""A repository's state, read with dulwich.

Never import its `porcelain`, nor build a `Repo`: they run the filters and hooks that the configuration names.
"""

import functools
import heapq
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import BinaryIO, NamedTuple

from dulwich.config import ConfigFile, StackedConfig
from dulwich.diff_tree import tree_changes
from dulwich.errors import NotTreeError
from dulwich.ignore import IgnoreFilter, IgnoreFilterManager
from dulwich.index import ConflictedIndexEntry, IndexEntry, read_index_dict_with_version
from dulwich.object_format import ObjectFormat, get_object_format
from dulwich.object_store import DiskObjectStore, tree_lookup_path
from dulwich.objects import Commit, ObjectID, SubmoduleEncountered, Tag
from dulwich.reflog import read_reflog
from dulwich.refs import DiskRefsContainer

from shall.core.checkouts import Checkout, branch_in

Index = dict[bytes, IndexEntry | ConflictedIndexEntry]

_MAX_COMMITS = 20_000
_REVISION = re.compile(r"((?:[^~^:@]|@(?!\{))*)(@\{u(?:pstream)?\})?((?:[~^]\d{0,3}){0,20})")
# In the order in which git tries them.
_REF_FORMS = ("{}", "refs/{}", "refs/tags/{}", "refs/heads/{}", "refs/remotes/{}", "refs/remotes/{}/HEAD")


class Tracked(NamedTuple):
    # None while a merge has left it in conflict.
    blob: ObjectID | None
    mode: int
    # The size, mtime and ctime that it had when git last looked.
    looks: tuple[int, ...]


class ParsedIndex:
    def __init__(self, files: dict[str, Tracked], written: int) -> None:
        self.files = files
        # A file that is no older than this may have changed unseen in the same tick.
        self.written = written
        # What was worked out from it, kept for as long as it is: the differences from a tree, by the tree.
        self.staged: dict[ObjectID | None, list[str]] = {}

    @cached_property
    def folders(self) -> set[str]:
        """Those that have tracked files of their own."""
        return {path.rpartition("/")[0] for path in self.files}


class Beyond(NamedTuple):
    """The commits that some tips reach and others do not, newest first."""

    commits: list[Commit]
    # False if the history was too long to walk, so that there may be more, or fewer.
    certain: bool


class _IgnoreRules(IgnoreFilterManager):
    def _is_dir(self, path: str) -> bool:
        """To git a link is no folder, so `node_modules/` does not match one."""
        return super()._is_dir(path) and not os.path.islink(os.path.join(self._top_path, path))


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

    def settings(self, name: str) -> list[str]:
        """Every value of a dotted name, as `git config` takes it. The one that wins is last."""
        section, _, rest = os.fsencode(name).partition(b".")
        subsection, _, key = rest.rpartition(b".")
        values: list[bytes] = []
        for file in reversed(self.config.backends):
            with suppress(KeyError):
                values += file.get_multivar((section, subsection) if subsection else (section,), key)
        return list(map(os.fsdecode, values))

    def setting(self, name: str, default: str = "") -> str:
        return (self.settings(name) or [default])[-1]

    @cached_property
    def object_format(self) -> ObjectFormat:
        return get_object_format(self.setting("extensions.objectformat") or None)

    @cached_property
    def objects(self) -> DiskObjectStore:
        return DiskObjectStore(f"{self.checkout.common}/objects", object_format=self.object_format)

    @cached_property
    def refs(self) -> dict[str, ObjectID]:
        """With this worktree's `HEAD`."""
        if self.setting("extensions.refstorage", "files") != "files":
            raise ValueError("the refs are in a reftable")
        found = DiskRefsContainer(self.checkout.common, self.checkout.git).as_dict()
        return {os.fsdecode(name): target for name, target in found.items()}

    @cached_property
    def index(self) -> ParsedIndex:
        """Shared with later callers, so it must not be changed."""
        path = f"{self.checkout.git}/index"
        if not os.path.lexists(path):
            return ParsedIndex({}, 0)
        if not os.path.isfile(path) or any(
            name.startswith("sharedindex.") for name in os.listdir(self.checkout.git)
        ):
            raise ValueError("the index is split, or is no file")
        status = os.stat(path)
        stamp = status.st_mtime_ns, status.st_ino, status.st_size, status.st_ctime_ns
        return _index_at(path, stamp, self.object_format)

    def is_ignored(self, path: str) -> bool:
        """`path` is relative to the worktree's root."""
        return bool(self._ignore_rules.is_ignored(path))

    def is_all_ignored(self, folder: str) -> bool:
        """Under `data/*` the folder counts as ignored, but a later rule can still bring a file back."""
        return self._ignore_rules.may_prune_directory(folder + "/")

    @cached_property
    def _ignore_rules(self) -> IgnoreFilterManager:
        personal = self.setting("core.excludesfile", f"{self._settings}/git/ignore")
        paths = os.path.join(self._home, personal.removeprefix("~/")), f"{self.checkout.common}/info/exclude"
        filters = [IgnoreFilter.from_path(path) for path in paths if os.path.isfile(path)]
        return _IgnoreRules(self.checkout.root, filters, self.setting("core.ignorecase") == "true")

    def resolve(self, revision: str) -> Commit:
        """Raises `LookupError` for what is absent, or is spelt in a way that this does not read."""
        found = _REVISION.fullmatch(revision)
        if found is None:
            raise LookupError(revision)
        name = self._upstream(found[1]) if found[2] else "HEAD" if found[1] == "@" else found[1]
        spellings = (form.format(name) for form in _REF_FORMS)
        target = next((self.refs[each] for each in spellings if each in self.refs), None)
        if target is None and re.fullmatch("[0-9a-f]{4,64}", name):
            matches = list(self.objects.iter_prefix(name.encode()))
            target = matches[0] if len(matches) == 1 else None
        commit = self.commit(target) if target else None
        for sign, digits in re.findall(r"([~^])(\d*)", found[3]):
            for parent in [0] * int(digits or 1) if sign == "~" else [int(digits or 1) - 1]:
                commit = commit and (commit if parent < 0 else self.commit(commit.parents[parent]))
        if commit is None:
            raise LookupError(revision)
        return commit

    def _upstream(self, branch: str) -> str:
        name = branch if branch not in ("", "HEAD", "@") else branch_in(self.checkout.git) or ""
        remote, merge = self.setting(f"branch.{name}.remote"), self.setting(f"branch.{name}.merge")
        return merge if remote == "." else f"refs/remotes/{remote}/{merge.removeprefix('refs/heads/')}"

    def blob_at(self, tree: ObjectID, path: str) -> ObjectID | None:
        with suppress(KeyError, NotTreeError, SubmoduleEncountered):
            return tree_lookup_path(self.objects.__getitem__, tree, os.fsencode(path))[1]
        return None

    def changes(self, old: ObjectID | None, new: ObjectID) -> dict[str, ObjectID]:
        """The files that the second tree has anew or with other content."""
        found = (change.new for change in tree_changes(self.objects, old, new))
        return {os.fsdecode(each.path): each.sha for each in found if each and each.path and each.sha}

    def stashes(self) -> list[tuple[ObjectID, str]]:
        """The commit and the message of each, newest first."""
        path = f"{self.checkout.common}/logs/refs/stash"
        if not os.path.isfile(path):
            return [(self.refs["refs/stash"], "")] if "refs/stash" in self.refs else []
        with open(path, "rb") as file:
            return [(ObjectID(each.new_sha), os.fsdecode(each.message)) for each in read_reflog(file)][::-1]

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
def _index_at(path: str, stamp: tuple[int, ...], object_format: ObjectFormat) -> ParsedIndex:
    with open(path, "rb") as file:
        entries = read_index(file, object_format)
    return ParsedIndex({os.fsdecode(name): _tracked(entries[name]) for name in entries}, stamp[0])


def _tracked(entry: IndexEntry | ConflictedIndexEntry) -> Tracked:
    if isinstance(entry, ConflictedIndexEntry):
        return Tracked(None, 0, (-1, 0, 0))
    times = (
        each[0] * 10**9 + each[1] if isinstance(each, tuple) else 0 for each in (entry.mtime, entry.ctime)
    )
    return Tracked(entry.sha, entry.mode, (entry.size, *times))
