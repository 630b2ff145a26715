"""Snapshots of a project, kept outside it.

For the gate:

- `keep_watch(settings)`, on every event, keeps the background watcher running.
- `protect(settings, risk)` saves the project before a call, and `would_cover(settings, paths)` foretells its
  answer without writing. Both give a `Cover`. `note_end(state, key)` saves what the call has left.

For the sandbox:

- `take_baseline(settings)` blocks until the whole project is saved, and raises `ShallError` if it cannot
  save anything. Call it before `keep_watch`: a watcher started after it ends with the calling process.
- `with pausing_on_rollback(settings, pause, resume):` goes around the jail's life. When any process rolls
  the project back, a thread calls `pause()` before a file is touched and `resume()` afterwards.

All of them do nothing when snapshots are off or there is no project.

The watcher should start quickly, so `shall.config` and the libraries are imported on use.
"""

from shall.snapshots.saving.cover import Cover, Risk, note_end, protect, would_cover
from shall.snapshots.upkeep.watch import keep_watch, pausing_on_rollback, take_baseline

__all__ = [
    "Cover",
    "Risk",
    "keep_watch",
    "note_end",
    "pausing_on_rollback",
    "protect",
    "take_baseline",
    "would_cover",
]
