"""The system's notice that something has changed in some folders."""

import sys
import time
from collections.abc import Generator
from contextlib import suppress

from shall.snapshots.scope import Scope

_MILLISECONDS = 250


class Notices:
    def __init__(self) -> None:
        self._folders: frozenset[str] | None = None
        self._changes: Generator[object, None, None] | None = None

    @property
    def work(self) -> bool:
        return self._changes is not None

    def watch(self, scope: Scope, folders: frozenset[str]) -> bool:
        """Returns whether the watches were set anew."""
        import watchfiles

        # inotify needs a watch for each folder, and recursion would spend them on `node_modules`.
        by_tree = sys.platform == "darwin"
        wanted = frozenset(scope.everything) if by_tree else folders
        if wanted == self._folders:
            return False
        self.close()
        self._folders = wanted
        self._changes = watchfiles.watch(
            *(scope.project / folder for folder in wanted),
            watch_filter=None,
            recursive=by_tree,
            debounce=_MILLISECONDS,
            step=_MILLISECONDS // 2,
            rust_timeout=_MILLISECONDS,
            yield_on_timeout=True,
            force_polling=False,
            ignore_permission_denied=True,
        )
        self.wait(0)
        return True

    def wait(self, seconds: float) -> bool:
        """Returns whether a notice came. With watches, it waits their own quarter of a second."""
        if self._changes is None:
            time.sleep(max(0, seconds))
            return False
        with suppress(Exception):
            return bool(next(self._changes))
        # The watches ran out, a folder went meanwhile, or a name is not UTF-8.
        self.close()
        return True

    def close(self) -> None:
        if self._changes:
            self._changes.close()
        self._changes = None
