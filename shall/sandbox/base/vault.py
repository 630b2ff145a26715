"""The secrets that `shall config set` keeps, in private files beside the settings."""

import json
from collections.abc import Mapping
from pathlib import Path

from shall.config import Folders, Settings, project_key, replace_file
from shall.config.load import read_file
from shall.core.errors import ShallError

VERSION = 1


def vault_file(folders: Folders, project: Path | None) -> Path:
    return folders.config / "secrets" / ("global.json" if project is None else f"{project_key(project)}.json")


def vault_files(settings: Settings) -> list[Path]:
    """The global file, then the project's, which overrides it."""
    return [vault_file(settings.folders, scope) for scope in dict.fromkeys([None, settings.project])]


def read_secrets(path: Path) -> dict[str, str]:
    content = read_file(path)
    if not content:
        return {}
    try:
        stored = json.loads(content)
    except ValueError:
        stored = None
    match stored:
        case {"version": 1, "secrets": dict(secrets)} if all(isinstance(v, str) for v in secrets.values()):
            return secrets
    raise ShallError(f"{path} is damaged, or from a newer shall: move it away and set the secrets again")


def write_secrets(path: Path, secrets: Mapping[str, str]) -> None:
    replace_file(path, json.dumps({"version": VERSION, "secrets": secrets}, indent=2).encode() + b"\n")


def stored_secrets(settings: Settings) -> dict[str, str]:
    return {name: value for path in vault_files(settings) for name, value in read_secrets(path).items()}
