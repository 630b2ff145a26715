"""Starting the watcher and keeping it alive, from the gate and from `shall run`."""

import os
import subprocess
import sys
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import shall
from shall.snapshots import timeline
from shall.snapshots.locks import Lock, jail_running
from shall.snapshots.saving.capture import Progress, capture
from shall.snapshots.scope import Scope
from shall.snapshots.store import opened

if TYPE_CHECKING:
    from shall.config import Settings

_BEAT_SECONDS = 2
# After a break as long as this, the agent is starting work anew.
_NEW_BASELINE_SECONDS = 3600
# With -I nothing comes from the project or the environment.
_WATCHER = (
    "import sys; sys.path.append(sys.argv[1]); from shall.snapshots.upkeep import watcher; watcher.main()"
)

_next_beat: "WeakKeyDictionary[Settings, float]" = WeakKeyDictionary()
# The stores whose watchers end with this process.
_owned: set[Path] = set()


def keep_watch(settings: "Settings") -> None:
    """Tell the project's watcher that the agent is at work, and start one if there is none."""
    now = time.monotonic()
    if now < _next_beat.get(settings, 0):
        return
    _next_beat[settings] = now + _BEAT_SECONDS
    scope = Scope.if_enabled(settings)
    # A state folder that cannot be written is for `protect` to report, in the verdict.
    with suppress(OSError):
        if scope and scope.root.is_dir() and (_follows(scope) or scope.database.exists()):
            # One `shall run` has one baseline, even if the machine sleeps in between.
            fresh = _beat(scope) and scope.folder not in _owned
            with watch_lock(scope) as lock:
                if lock.take(wait=0):
                    _start(scope, lock, fresh)


def _follows(scope: Scope) -> bool:
    """Outside both a repository and the sandbox, the watcher only keeps the stores within their limits."""
    return scope.git is not None or scope.folder in _owned


def heartbeat_of(scope: Scope) -> Path:
    """Touched while an agent is at work in the worktree. It holds the scope, for the watcher."""
    return scope.folder / f"heartbeat{_suffix(scope)}"


def watch_lock(scope: Scope) -> Lock:
    return Lock(scope.folder, f"watch{_suffix(scope)}")


def take_baseline(settings: "Settings", progress: Progress | None = None) -> bool:
    """Save the whole project, however long that takes. Returns whether all of it could be."""
    scope = Scope.if_enabled(settings)
    if scope is None:
        return False
    _owned.add(scope.folder)
    _beat(scope)
    with opened(scope, create=True) as store:
        snapshot, _ = timeline.record(store, capture(store, progress=progress), timeline.BASELINE)
        return snapshot.whole


@contextmanager
def pausing_on_rollback(
    settings: "Settings", pause: Callable[[], None], resume: Callable[[], None]
) -> Iterator[None]:
    scope = Scope.if_enabled(settings)
    if scope is None:
        yield
        return
    scope.prepare()
    with jail_running(scope, pause, resume):
        yield


def _suffix(scope: Scope) -> str:
    return f"-{zlib.crc32(os.fsencode(scope.checkout)):08x}" if scope.checkout else ""


def _beat(scope: Scope) -> bool:
    """Returns whether this is the start of a spell of work."""
    from shall.config import replace_file

    content, heartbeat = scope.as_json(), heartbeat_of(scope)
    fresh = True
    with suppress(FileNotFoundError):
        fresh = time.time() - heartbeat.stat().st_mtime > _NEW_BASELINE_SECONDS
        if heartbeat.read_bytes() == content:
            os.utime(heartbeat)
            return fresh
    replace_file(heartbeat, content)
    return fresh


def _start(scope: Scope, lock: Lock, fresh: bool) -> None:
    """The watcher inherits the lock, so that there is never a second one."""
    installed_in = Path(shall.__file__).absolute().parents[1]
    owner = os.getpid() if scope.folder in _owned else 0
    arguments = installed_in, heartbeat_of(scope).absolute(), owner, time.time() if fresh else 0
    process = subprocess.Popen(
        [sys.executable, "-I", "-c", _WATCHER, *map(str, arguments)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        pass_fds=[lock.descriptor],
        start_new_session=True,
    )
    # A resident process would otherwise collect zombies.
    threading.Thread(target=process.wait, daemon=True).start()
