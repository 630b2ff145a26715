"""Carrying out a plan. Every path is reached by folder descriptors, so no symlink is ever followed."""

import errno
import os
import re
import shutil
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial

from shall.core.errors import ShallError
from shall.snapshots.entries import CHUNK, Entry, EntryKind
from shall.snapshots.paths import folders_above, main_file, name_of, parent
from shall.snapshots.saving.scan import open_file, open_folder, reaching
from shall.snapshots.store import Damaged, Store, digest_of
from shall.snapshots.trees import Change

_CHANGED = "it changed during the restore"


class _Refused(Exception):
    pass


def check_room(store: Store, changes: Sequence[Change]) -> None:
    needed = sum((new.size if new else 0) - (old.size if old else 0) for _, old, new in changes)
    project = store.scope.project
    free = shutil.disk_usage(next(path for path in (project, *project.parents) if path.exists())).free
    if needed > free:
        raise ShallError(f"the disk has {free:,} bytes free and {needed:,} are needed. Nothing was changed")


def verify(store: Store, changes: Sequence[Change], advance: Callable[[], None]) -> None:
    """Read back both what will be written and what it will replace."""
    damaged = []
    for path, old, new in changes:
        advance()
        for entry in old, new:
            try:
                for _ in store.chunks(entry) if entry and entry.kind != EntryKind.FOLDER else ():
                    pass
            except Damaged:
                damaged.append((path, entry is new))
    if damaged:
        for_good = [path for path, in_snapshot in damaged if in_snapshot]
        names = for_good or [path for path, _ in damaged]
        more = f" and {len(names) - 1} more" if len(names) > 1 else ""
        remedy = "Name other paths, or pick another snapshot" if for_good else "Run this again to mend it"
        raise ShallError(f"the saved content of {names[0]}{more} is damaged. Nothing was changed. {remedy}")


def apply(store: Store, changes: Sequence[Change], advance: Callable[[], None]) -> list[tuple[str, str]]:
    """Returns the paths that could not be restored, each with the reason."""
    return _Restorer(store, changes, advance).run()


class _Restorer:
    """The order is such that a kill at any point leaves each repository and each database sound."""

    def __init__(self, store: Store, changes: Sequence[Change], advance: Callable[[], None]) -> None:
        self._store = store
        self._changes = changes
        self._advance = advance
        self._failures: dict[str, str] = {}
        self._cleared: set[str] = set()

    def run(self) -> list[tuple[str, str]]:
        changes, in_git = self._changes, self._store.scope.in_git
        replaced = {path for path, old, new in changes if old and new and old.has_listing != new.has_listing}
        going = [
            change
            for change in reversed(changes)
            if change.old and (change.path in replaced or not change.new)
        ]
        last = {
            c.path: c
            for c in going
            if in_git(c.path) and replaced.isdisjoint((c.path, *folders_above(c.path)))
        }
        # A folder that holds a repository can go only after it.
        holding = {folder for path in last for folder in folders_above(path)}
        last = {change.path: change for change in going if change.path in last or change.path in holding}
        self._clear_databases()
        # Removals come first, which also makes a change of letter case work where case is ignored.
        self._remove_all([change for change in going if change.path not in last])
        for path, old, new in changes:
            if new and new.has_listing and not (old and old.has_listing):
                self._attempt(path, _make_folder, create=True)
        writes = [(path, old, new) for path, old, new in changes if new and not new.has_listing]
        for path, old, new in sorted(writes, key=lambda write: _turn(write[0], in_git(write[0]))):
            there = old if old and not old.has_listing and path not in self._cleared else None
            if self._may_go_on(path):
                self._attempt(path, partial(self._write, new, there, in_git(path)), create=True)
            self._advance()
        self._remove_all(sorted(last.values(), key=lambda c: 1 if c.of_folder else -_turn(c.path, True)))
        # Modes come last and inside out, as they may shut us out of a folder.
        for path, _, new in reversed(changes):
            if new and new.has_listing:
                self._attempt(path, partial(_set_mode, new.mode), writes=False)
                self._advance()
        return list(self._failures.items())

    def _clear_databases(self) -> None:
        """Where side files change, the database goes first and returns last. No mixed set is ever there."""
        by_path = {change.path: change for change in self._changes if not change.of_folder}
        sides = [path for path in by_path if main_file(path) != path and main_file(path) in by_path]
        for path in dict.fromkeys([*map(main_file, sides), *sides]):
            if (old := by_path[path].old) and not old.has_listing and self._may_go_on(path):
                self._attempt(path, partial(self._remove, old))
                self._cleared.add(path)

    def _remove_all(self, changes: Sequence[Change]) -> None:
        for path, old, new in changes:
            if old and self._may_go_on(path):
                self._attempt(path, partial(self._remove, old))
            if new is None:
                self._advance()

    def _may_go_on(self, path: str) -> bool:
        """Not if another part of the same database or repository has failed."""
        folder_of = self._store.scope.git_folder_of
        whole = folder_of(path) or main_file(path)
        return not any((folder_of(other) or main_file(other)) == whole for other in self._failures)

    def _attempt(
        self, path: str, action: Callable[[int, str], None], *, writes: bool = True, create: bool = False
    ) -> None:
        if path in self._failures:
            return
        try:
            with self._inside(parent(path), writes, create) as outer:
                action(outer, name_of(path) or ".")
        except _Refused:
            self._failures[path] = _CHANGED
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise ShallError(
                    f"the disk filled up at {path}. No file is half written: free some space and try again"
                ) from error
            raced = error.errno in (errno.ELOOP, errno.ENOTDIR, errno.ENOTEMPTY, errno.EEXIST)
            self._failures[path] = _CHANGED if raced else os.strerror(error.errno or 0).lower()

    @contextmanager
    def _inside(self, folder: str, writes: bool, create: bool) -> Iterator[int]:
        """A descriptor of `folder`, which is made writable for as long as it is needed."""
        with reaching(self._store.scope, folder, create=create) as descriptor:
            mode = stat.S_IMODE(os.fstat(descriptor).st_mode)
            closed = writes and not mode & stat.S_IWUSR
            if closed:
                os.fchmod(descriptor, mode | stat.S_IWUSR)
            try:
                yield descriptor
            finally:
                if closed:
                    os.fchmod(descriptor, mode)

    def _remove(self, old: Entry, outer: int, name: str) -> None:
        with suppress(FileNotFoundError):
            if old.has_listing:
                os.rmdir(name, dir_fd=outer)
            else:
                self._check_held(old, outer, name)
                os.unlink(name, dir_fd=outer)

    def _write(self, new: Entry, old: Entry | None, in_git: bool, outer: int, name: str) -> None:
        """By way of a new file, so that a kill tears nothing and the old file's hard links are untouched."""
        # The name is the same each time, so that a second try clears up. Git passes over one of this form.
        draft = f"shall-restoring-{digest_of(os.fsencode(name)).hex()[:16]}"
        draft = f"tmp_obj_{draft}.lock" if in_git else f".{draft}"
        with suppress(FileNotFoundError):
            os.unlink(draft, dir_fd=outer)
        try:
            if new.kind == EntryKind.LINK:
                os.symlink(self._store.get(new.digest), draft, dir_fd=outer)
            else:
                flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
                with open(os.open(draft, flags, 0o600, dir_fd=outer), "wb") as file:
                    file.writelines(self._store.chunks(new))
                    file.flush()
                    os.fchmod(file.fileno(), new.mode)
            with suppress(FileNotFoundError):
                self._check_held(old, outer, name)
            os.rename(draft, name, src_dir_fd=outer, dst_dir_fd=outer)
        except BaseException:
            with suppress(OSError):
                os.unlink(draft, dir_fd=outer)
            raise

    def _check_held(self, old: Entry | None, outer: int, name: str) -> None:
        """Refuse to replace anything but what the snapshot just taken holds."""
        status = os.lstat(name, dir_fd=outer)
        if old and old.kind == EntryKind.LINK and stat.S_ISLNK(status.st_mode):
            digests = [digest_of(os.fsencode(os.readlink(name, dir_fd=outer)))]
        elif (
            old and old.kind == EntryKind.FILE and stat.S_ISREG(status.st_mode) and status.st_size == old.size
        ):
            with open(open_file(name, outer), "rb") as file:
                digests = [digest_of(file.read(CHUNK) or b"") for _ in range(0, old.size or 1, CHUNK)]
        else:
            raise _Refused
        if digests != self._store.chunk_digests(old):
            raise _Refused


def _turn(path: str, in_git: bool) -> int:
    """What is named comes before what names it. Removals go the other way."""
    if not in_git:
        return 2 if main_file(path) != path else 3
    if re.search(r"(^|/)objects/(?!info/|pack/multi-pack-index)", path):
        return 1 if path.endswith(".idx") else 0
    return 5 if name_of(path) == "HEAD" and "/logs/" not in path else 4


def _make_folder(outer: int, name: str) -> None:
    # If it is not a folder that has appeared there, opening it will fail.
    with suppress(FileExistsError):
        os.mkdir(name, 0o700, dir_fd=outer)


def _set_mode(mode: int, outer: int, name: str) -> None:
    descriptor = open_folder(name, outer)
    try:
        os.fchmod(descriptor, mode)
    finally:
        os.close(descriptor)
