"""Variables by which a project's own settings could steer shall."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from shall.config.folders import PROJECT_VARIABLE
from shall.config.load import VARIABLES
from shall.core.checks import Check

_STEERING = re.compile(
    rf"SHALL_\w+|HOME|XDG_(CONFIG_HOME|STATE_HOME|RUNTIME_DIR)|{PROJECT_VARIABLE}"
    r"|(?i:(HTTPS?|ALL)_PROXY)|SSL_CERT_(FILE|DIR)|LD_\w+|DYLD_\w+|BASH_ENV"
)


def steering(title: str, path: Path, names: Iterable[str]) -> Iterator[Check]:
    if ours := sorted(name for name in names if name in VARIABLES or _STEERING.fullmatch(name)):
        detail = f"{path} sets {', '.join(ours)}, so this project can steer shall"
        yield Check(title, "fault", detail, "Remove them. `shall config set` keeps settings for one project.")
