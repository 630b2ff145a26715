"""What `shall run` tells the person, before the command starts and after it ends."""

import contextlib
import sys
import termios
import time
from collections.abc import Iterator

from shall import snapshots
from shall.config import Settings
from shall.core.text import printable, printable_lines
from shall.sandbox import audit
from shall.sandbox.base.keyboard import reads_lines
from shall.sandbox.base.terminal import RESET
from shall.sandbox.plan import RunPlan, records_folder

_LISTED = 20


def say(text: str) -> None:
    # The terminal may be gone by now.
    with contextlib.suppress(OSError):
        print(printable_lines(f"shall: {text}"), file=sys.stderr)


def take_baseline(settings: Settings) -> None:
    patience = [time.monotonic() + 2]

    def progress(files: int) -> None:
        if patience and time.monotonic() > patience[0]:
            patience.clear()
            say("saving the project before the command starts. The first time takes longest.")

    if not snapshots.take_baseline(settings, progress) and settings.options.snapshot.enabled:
        say("some files could not be saved (see `shall snapshots`), so risky commands will still ask.")
    snapshots.keep_watch(settings)


@contextlib.contextmanager
def auditing(plan: RunPlan) -> Iterator[None]:
    """The survey is kept on disk, so the next run audits one that was killed or left unanswered."""
    pending = records_folder(plan.outside) / "audit.json"
    before = audit.survey(plan.roots, plan.sensitive)
    if (earlier := audit.load_survey(pending)) is not None:
        _review(plan, earlier, before, "since an earlier run began")
        before = audit.survey(plan.roots, plan.sensitive)
    audit.save_survey(pending, before)
    try:
        yield
    finally:
        if _review(plan, before, audit.survey(plan.roots, plan.sensitive), "during this run"):
            pending.unlink(missing_ok=True)


def _review(plan: RunPlan, before: audit.Survey, after: audit.Survey, when: str) -> bool:
    """Whether the matter is closed."""
    changed = audit.changes(before, after, plan.outside)
    if not changed:
        return True
    if sys.stderr.isatty():
        sys.stderr.write(RESET.decode())
    project = f"{plan.outside.project}/"
    lines = [
        f"{'changed' if path in before else 'new':8}{printable(path.removeprefix(project))}"
        for path in changed
    ]
    more = [f"and {len(lines) - _LISTED} more"] if len(lines) > _LISTED else []
    heading = f"these files can run code outside the sandbox, and changed {when}:"
    say("\n  ".join([heading, *lines[:_LISTED], *more]))
    if not (reads_lines() and sys.stderr.isatty()):
        say("read them before you use git or an agent here, or undo the change with `shall rollback`.")
        return False
    termios.tcflush(0, termios.TCIFLUSH)
    print("Put them back as they were? [Y/n] ", end="", file=sys.stderr, flush=True)
    if not (answer := sys.stdin.readline()):
        return False
    if not answer.strip().lower().startswith("n"):
        held = audit.restore(changed, before, records_folder(plan.outside) / "held")
        say(f"restored. What was there is in {held}")
    return True
