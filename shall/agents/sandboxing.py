"""An agent in the sandbox: its prompts off, our hook on, and the user's settings without secrets."""

import json
import re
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

    agent: str
    project: Path
    # The user's variables, and the agent's folder outside with its name inside the home.
    env: Mapping[str, str] = field(repr=False)
    folder: Path
    inside: str
    # The content of a hook file that has our hook alone, and all files that it takes, by their names inside.
    hooks: bytes
    hook_files: Mapping[str, str]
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
    # The keys that those settings hold, each under the variable that its API names. They stay outside.
    keys: Mapping[str, str] = field(default_factory=dict, repr=False)


@dataclass(frozen=True)
class Sandboxing:
    set_up: Callable[[Staging], Setup] = lambda staging: Setup(staging.hook_files, {})
    # The first turns its own prompts off, unless the user gives one of `own_choice`.
    flags: tuple[str, ...] = ()
    own_choice: tuple[str, ...] = ()
    apis: tuple[ModelApi, ...] = ()
    # The model keys and addresses in its folder, as variables, for the proxy to use.
    saved_variables: Callable[[Path], Json] = lambda folder: {}
    # Patterns of the user's variables that it may keep, and variables that it needs. Among those, a value
    # of "$TMPDIR" stands for the sandbox's temporary folder.
    kept_variables: tuple[str, ...] = ()
    variables: Mapping[str, str] = field(default_factory=dict)
    # The one variable that its hook may pass out: "0" there says that nobody is watching.
    attended_variable: str = ""
    # Whether it is set up even where the user lacks it, and whether a bare `shall run` may start it.
    always: bool = False
    offered: bool = True


def read_table(path: Path) -> Json:
    """Empty if it does not parse: the agent reports that itself, and most runs do not need the file."""
    try:
        text = read_file(path).decode("utf-8-sig")
        table = _PARSERS.get(path.suffix, _from_json)(text) if text else {}
    except (ValueError, RecursionError, ShallError):
        return {}
    return table if isinstance(table, dict) else {}


def _from_json(text: str) -> object:
    """Many agents allow comments, and a comma before a closing bracket."""
    for extra in r"//.*|/\*(?s:.*?)\*/", r",(?=\s*[]}])":
        text = re.sub(rf'("(?:[^"\\]|\\.)*")|{extra}', r"\1", text)
    return json.loads(text)


def _from_yaml(text: str) -> object:
    import yaml

    try:
        return yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise ValueError from error


_PARSERS: dict[str, Callable[[str], object]] = {".toml": tomllib.loads, ".yaml": _from_yaml}


def only(table: Json, keys: str) -> Json:
    """Other settings may hold secrets, or name programs that are not there."""
    return {key: table[key] for key in keys.split() if key in table}
