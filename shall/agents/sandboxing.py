"""An agent in the sandbox: its prompts off, our hook on, and the user's settings without secrets."""

import json
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from shall.agents.settings_file import Json
from shall.config.load import read_file
from shall.core.errors import ShallError


@dataclass(frozen=True)
class ModelApi:
    """A model server whose key the proxy adds."""

    name: str
    url_variable: str
    default_url: str
    key_variables: tuple[str, ...]

    @property
    def path(self) -> str:
        """Under the proxy's address."""
        return f"/-/{self.name}"


@dataclass(frozen=True)
class Staging:
    """What the sandbox tells an agent's set-up."""

    project: Path
    # The user's variables, and the agent's folder outside with its name inside the home.
    env: Mapping[str, str] = field(repr=False)
    folder: Path
    inside: str
    # The content of a hook file that has our hook alone.
    hooks: bytes
    proxy_url: str
    # What stands inside for a secret variable.
    dummy: Callable[[str], str]

    def shared(self, *names: str) -> dict[str, Path]:
        return {f"{self.inside}/{name}": self.folder / name for name in names}


@dataclass(frozen=True)
class Setup:
    # Read-only in the home: text of ours, and the user's own files.
    files: Mapping[str, str]
    shared: Mapping[str, Path]
    # Written once, and the agent's to change afterwards.
    seeds: Mapping[str, str] = field(default_factory=dict)
    # Those that the user's settings name.
    apis: Sequence[ModelApi] = ()


@dataclass(frozen=True)
class Sandboxing:
    set_up: Callable[[Staging], Setup]
    # The first turns its own prompts off, unless the user gives one of `own_choice`.
    flags: tuple[str, ...] = ()
    own_choice: tuple[str, ...] = ()
    apis: tuple[ModelApi, ...] = ()
    # The model keys and addresses in its folder, as variables, for the proxy to use.
    saved_variables: Callable[[Path], Json] = lambda folder: {}
    # Patterns of the user's variables that it may keep, and variables that it needs.
    kept_variables: tuple[str, ...] = ()
    variables: Mapping[str, str] = field(default_factory=dict)
    # The one variable that its hook may pass out: "0" there says that nobody is watching.
    attended_variable: str = ""


def read_table(path: Path) -> Json:
    """Empty if it does not parse: the agent reports that itself, and most runs do not need the file."""
    try:
        text = read_file(path).decode("utf-8-sig")
        table = tomllib.loads(text) if path.suffix == ".toml" else json.loads(text)
    except (ValueError, ShallError):
        return {}
    return table if isinstance(table, dict) else {}


def only(table: Json, keys: str) -> Json:
    """Other settings may hold secrets, or name programs that are not there."""
    return {key: table[key] for key in keys.split() if key in table}
