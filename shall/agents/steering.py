"""Settings that switch a hook off, and variables by which a project could steer shall."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from shall.agents.settings_file import SettingsFile
from shall.config.folders import PROJECT_VARIABLE
from shall.config.load import VARIABLES, read_file
from shall.core.checks import Check

_STEERING = re.compile(
    rf"SHALL_\w+|HOME|XDG_(CONFIG_HOME|STATE_HOME|RUNTIME_DIR)|{PROJECT_VARIABLE}"
    r"|(?i:(HTTPS?|ALL)_PROXY)|SSL_CERT_(FILE|DIR)|LD_\w+|DYLD_\w+|BASH_ENV"
)
_ASSIGNMENT = re.compile(r"^\s*(?:export\s+)?(\w+)\s*[=:]", re.MULTILINE)


def steering(title: str, path: Path, names: Iterable[str]) -> Iterator[Check]:
    if ours := sorted(name for name in names if name in VARIABLES or _STEERING.fullmatch(name)):
        detail = f"{path} sets {', '.join(ours)}, so this project can steer shall"
        yield Check(title, "fault", detail, "Remove them. `shall config set` keeps settings for one project.")


def steering_by_dotenv(title: str, path: Path, expected: Iterable[str] = ()) -> Iterator[Check]:
    # A virtual environment may have that name.
    text = "" if path.is_dir() else read_file(path).decode("utf-8-sig", errors="replace")
    return steering(title, path, set(_ASSIGNMENT.findall(text)) - set(expected))


def switched_off(title: str, files: Sequence[SettingsFile], key: str) -> Iterator[Check]:
    """Of the files that have the key, the last decides."""
    last = next((file for file in reversed(files) if key in file.settings), None)
    if last and last.settings[key] is True:
        yield Check(title, "fault", f"{last.path} sets {key}, so nothing is gated", "Remove it.")


def switched_off_by(title: str, env: Mapping[str, str], variable: str) -> Iterator[Check]:
    if env.get(variable, "").lower() in ("1", "true", "yes", "on"):
        yield Check(title, "fault", f"{variable} is set, so nothing is gated", "Unset it.")
