"""Reading the settings: config.toml, the user's file for the project, `.shall.toml`, then variables.

An organisation's file lies under all of them with its defaults, and over them with what it fixes.
"""

import functools
import hashlib
import itertools
import os
import stat
import time
import tomllib
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from shall.config import faults, organisation
from shall.config.folders import Folders
from shall.config.policy import PolicySettings
from shall.config.settings import Layer, Options, Settings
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
_CLOCK_TICK = 3
_FOLDER_VARIABLES = ("HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME")

Table = dict[str, Any]
_Variables = tuple[tuple[str, str], ...]


def load_settings(env: Mapping[str, str], project: Path | None) -> Settings:
    """Cheap enough for every call: the files are read and parsed only when they change."""
    variables = tuple((name, env[name]) for name in (*_FOLDER_VARIABLES, *VARIABLES) if env.get(name))
    folders = _folders(variables)
    roots = folders.roots_of(project) if project else ()
    files = _files(folders, roots, organisation.POLICY_FILE)
    return _assemble(variables, roots, files, tuple(map(read_cached, files)))


def floors_block() -> bool:
    """For when the settings do not load: a user's broken file must not turn a refusal into a prompt."""
    try:
        table = parse_table(read_cached(organisation.POLICY_FILE), organisation.POLICY_FILE)
    except ShallError:
        return False
    return Options(**table).on_deny == "block"


def read_cached(path: Path) -> bytes:
    """As `read_file`, for the price of a look at its status."""
    try:
        status = os.lstat(path)
    except FileNotFoundError:
        return b""
    except OSError:
        return read_file(path)
    try:
        status = path.stat() if stat.S_ISLNK(status.st_mode) else status
    except OSError:
        return read_file(path)
    # A second write within one tick of the file system's clock would leave the same status.
    if abs(time.time() - status.st_ctime) < _CLOCK_TICK:
        return read_file(path)
    return _read_as_of(path, (status.st_dev, status.st_ino, status.st_size, status.st_ctime_ns))


@functools.lru_cache(maxsize=256)
def _read_as_of(path: Path, status: tuple[int, ...]) -> bytes:
    return read_file(path)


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
        raise faults.syntax_fault(source, error, content.decode("utf-8-sig")) from error
    except RecursionError:
        raise ShallError(f"{source} is nested too deeply") from None
    _validate(table, source, content)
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
def _files(folders: Folders, roots: tuple[Path, ...], floors: Path) -> tuple[Path, ...]:
    of_each = (
        (folders.config_file_of(root), root / PROJECT_FILE, folders.trust_file(root)) for root in roots
    )
    return tuple(dict.fromkeys(itertools.chain([floors, folders.config_file], *of_each)))


@functools.lru_cache(maxsize=64)
def _assemble(
    variables: _Variables, roots: tuple[Path, ...], files: tuple[Path, ...], contents: tuple[bytes, ...]
) -> Settings:
    folders = _folders(variables)
    content_of = dict(zip(files, contents, strict=True))
    layers: list[Layer] = []

    def read(file: Path, *, trusted: bool = True, floor: bool = False) -> Table:
        table = parse_table(content_of[file], file)
        if table:
            layers.append(Layer(file, table, PolicySettings(**_policy_in(table)), trusted, floor))
        return table

    floors = read(files[0], floor=True)
    tables = [(str(files[0]), organisation.defaults(floors)), (str(files[1]), read(files[1]))]
    pins = {content_of[folders.trust_file(root)].strip() for root in roots}
    limits: Table | None = None
    for root in dict.fromkeys(roots):
        own, shared = folders.config_file_of(root), root / PROJECT_FILE
        tables.append((str(own), read(own)))
        # A worktree's own copy takes the place of the main one's.
        if not content_of[shared] or (root == roots[0] != roots[1] and content_of[roots[1] / PROJECT_FILE]):
            continue
        trusted = digest(content_of[shared]) in pins
        table = read(shared, trusted=trusted)
        if not trusted:
            limits = limits or {}
            _merge(limits, _policy_in(table), "", defaultdict(str))
            table = {"on_deny": "block"} if PolicySettings(**limits).on_deny == "block" else {}
        tables.append((str(shared), table))
    untrusted = None if limits is None else PolicySettings(**limits)
    for name, value in variables:
        if name in VARIABLES:
            tables.append((f"${name}", nested(VARIABLES[name], value)))
            _validate(tables[-1][1], f"the variable {name}")
    tables.append((str(files[0]), organisation.fixed(floors)))
    merged: Table = {}
    sources: dict[str, str] = {}
    for source, table in tables:
        _merge(merged, table, source, sources)
    main, worktree, project = roots or (None, None, None)
    options = _validate(merged, "the merged settings")
    return Settings(options, folders, project, worktree, main, untrusted, sources, tuple(layers))


def _policy_in(table: Table) -> Table:
    return {key: value for key, value in table.items() if key in PolicySettings.model_fields}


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


def _validate(table: Table, source: object, content: bytes = b"") -> Options:
    try:
        return Options.model_validate(table)
    except ValidationError as error:
        raise faults.value_fault(source, content, error, Options.model_fields) from None
