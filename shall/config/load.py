"""Reading the settings: config.toml, the user's file for the project, `.shall.toml`, then variables."""

import functools
import hashlib
import itertools
import tomllib
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from shall.config.folders import Folders
from shall.config.policy import PolicySettings
from shall.config.settings import Options, Settings
from shall.core.errors import ShallError

PROJECT_FILE = ".shall.toml"
MAX_FILE_BYTES = 1024 * 1024
VARIABLES = {
    "SHALL_PROVIDER": "provider",
    "SHALL_FALLBACK": "fallback",
    "SHALL_JUDGE": "judge",
    "SHALL_HISTORY": "history",
    "GEMINI_API_KEY": "gemini.key",
    "GEMINI_MODEL": "gemini.model",
    "GEMINI_URL": "gemini.url",
    "OLLAMA_MODEL": "ollama.model",
    "OLLAMA_URL": "ollama.url",
    "SHALL_OPENAI_KEY": "openai.key",
    "SHALL_OPENAI_MODEL": "openai.model",
    "SHALL_OPENAI_URL": "openai.url",
}
_FOLDER_VARIABLES = ("HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME")

Table = dict[str, Any]
_Variables = tuple[tuple[str, str], ...]


def load_settings(env: Mapping[str, str], project: Path | None) -> Settings:
    """Cheap enough for every call: the files are read each time, but parsed only when they change."""
    variables = tuple((name, env[name]) for name in (*_FOLDER_VARIABLES, *VARIABLES) if env.get(name))
    folders = _folders(variables)
    roots = folders.roots_of(project) if project else ()
    return _assemble(variables, roots, tuple(map(read_file, _files(folders, roots))))


def read_file(path: Path) -> bytes:
    """A settings file's content, which is empty if there is no such file."""
    try:
        path.lstat()
        # A FIFO would hang, and ignoring a broken symlink would silently drop the user's stricter rules.
        if not path.is_file():
            raise ShallError(f"{path} is not a regular file, or is a broken symlink")
        with open(path, "rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError):
        return b""
    except OSError as error:
        raise ShallError(f"cannot read {path}: {error.strerror}") from error
    if len(content) > MAX_FILE_BYTES:
        raise ShallError(f"{path} is larger than 1 MB, the limit for a settings file")
    return content


def parse_table(content: bytes, source: object) -> Table:
    """The TOML in `content`, checked against the known keys and their types."""
    try:
        table = tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise ShallError(f"{source} is not UTF-8: save it again in that encoding") from error
    except tomllib.TOMLDecodeError as error:
        raise ShallError(f"{source} is not valid TOML: {error}") from error
    _validate(table, source)
    return table


def digest(content: bytes) -> bytes:
    """What `shall trust` pins."""
    return hashlib.sha256(content).hexdigest().encode()


def nested(dotted_key: str, value: object) -> Table:
    key, _, rest = dotted_key.partition(".")
    return {key: nested(rest, value) if rest else value}


@functools.lru_cache(maxsize=64)
def _folders(variables: _Variables) -> Folders:
    return Folders.of(dict(variables))


@functools.lru_cache(maxsize=64)
def _files(folders: Folders, roots: tuple[Path, ...]) -> tuple[Path, ...]:
    of_each = (
        (folders.config_file_of(root), root / PROJECT_FILE, folders.trust_file(root)) for root in roots
    )
    return tuple(dict.fromkeys(itertools.chain([folders.config_file], *of_each)))


@functools.lru_cache(maxsize=64)
def _assemble(variables: _Variables, roots: tuple[Path, ...], contents: tuple[bytes, ...]) -> Settings:
    folders = _folders(variables)
    content_of = dict(zip(_files(folders, roots), contents, strict=True))
    layers = [(str(folders.config_file), parse_table(contents[0], folders.config_file))]
    trusted = {content_of[folders.trust_file(root)].strip() for root in roots}
    limits: Table | None = None
    for root in dict.fromkeys(roots):
        own, shared = folders.config_file_of(root), root / PROJECT_FILE
        layers.append((str(own), parse_table(content_of[own], own)))
        # A worktree's own copy takes the place of the main one's.
        if not content_of[shared] or (root == roots[0] != roots[1] and content_of[roots[1] / PROJECT_FILE]):
            continue
        table = parse_table(content_of[shared], shared)
        if digest(content_of[shared]) not in trusted:
            limits = limits or {}
            _merge(
                limits,
                {key: table[key] for key in table if key in PolicySettings.model_fields},
                "",
                defaultdict(str),
            )
            table = {"on_deny": "block"} if PolicySettings(**limits).on_deny == "block" else {}
        layers.append((str(shared), table))
    untrusted = None if limits is None else PolicySettings(**limits)
    for name, value in variables:
        if name in VARIABLES:
            layers.append((f"${name}", nested(VARIABLES[name], value)))
            _validate(layers[-1][1], f"the variable {name}")
    merged: Table = {}
    sources: dict[str, str] = {}
    for source, table in layers:
        _merge(merged, table, source, sources)
    main, worktree, project = roots or (None, None, None)
    return Settings(
        _validate(merged, "the merged settings"), folders, project, worktree, main, untrusted, sources
    )


def _merge(merged: Table, table: Table, source: str, sources: dict[str, str], prefix: str = "") -> None:
    """Later values win, and lists add up."""
    for key, value in table.items():
        if isinstance(value, dict):
            _merge(merged.setdefault(key, {}), value, source, sources, f"{prefix}{key}.")
        elif isinstance(value, list) and key in merged:
            merged[key] = merged[key] + value
            sources[prefix + key] += f" and {source}"
        else:
            merged[key] = value
            sources[prefix + key] = source


def _validate(table: Table, source: object) -> Options:
    try:
        return Options.model_validate(table)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        problem = first["msg"].removeprefix("Value error, ")
        raise ShallError(f"{source}: {where}: {problem}" if where else f"{source}: {problem}") from None
