"""Whether calls are being logged."""

import os
import tempfile
from datetime import datetime
from pathlib import Path

from shall.config import Settings
from shall.core.diagnostics import Diagnostics
from shall.core.errors import ShallError, cause_of
from shall.history.store import history_of

WRITING = "writing the history"
# More than a line, and more than the unused end of the file's last block could take.
_TRIAL_BYTES = 64 * 1024


def why_unlogged(settings: Settings) -> str | None:
    """Tries a write, since a full disk cannot take the note of a failure either."""
    if (history := history_of(settings)) is None:
        return None
    folder = next(folder for folder in Path(os.path.realpath(history.path)).parents if folder.exists())
    try:
        with tempfile.TemporaryFile(dir=folder, buffering=0) as trial:
            for _ in range(2):  # A write that only partly fits raises nothing.
                trial.write(os.urandom(_TRIAL_BYTES // 2))
        history.amend(lambda records: {})
        last = max((record.time for record in history.read()), default=0)
    except (OSError, ShallError) as error:
        return cause_of(error)
    if history.path.exists() and not os.access(history.path, os.W_OK):
        return "Permission denied"
    # The hook may run under other limits than this command.
    failures = [each.split()[0] for each in Diagnostics(settings.folders.state).headings() if WRITING in each]
    if failures and datetime.fromisoformat(failures[-1]).timestamp() > last:
        return f"nothing was logged since the hook failed at {failures[-1]}"
    return None
