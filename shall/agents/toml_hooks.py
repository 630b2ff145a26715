"""Hooks in TOML: a `[[hooks]]` table for each. Comments and layout are kept."""

import contextlib
import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from shall.agents.hook_file import FileEdit, Hook, HookFile
from shall.agents.settings_file import Json, text_of
from shall.core.errors import ShallError

if TYPE_CHECKING:
    from shall.agents.hooked import HookedAgent


@dataclass(frozen=True)
class TomlHooks(HookFile):
    agent: "HookedAgent"
    file: Path
    content: bytes
    # The keys of a table that name its event and its matcher, and the keys that ours have for an event.
    event_key: str
    matcher_key: str
    keys_for: Callable[[str], Json] = lambda event: {}

    def __post_init__(self) -> None:
        self._tables()

    @property
    def path(self) -> Path:
        return self.file

    def hooks(self) -> list[Hook]:
        return [
            Hook(
                str(table.get(self.event_key)),
                table.get(self.matcher_key),
                {key: value for key, value in table.items() if key not in (self.event_key, self.matcher_key)},
            )
            for table in self._tables()
            if isinstance(table.get("command"), str)
        ]

    def rewritten(self, unwanted: Callable[[str], bool], hooks: list[Hook]) -> FileEdit:
        tables = self._tables()
        leaving = [number for number, table in enumerate(tables) if unwanted(str(table.get("command")))]
        wanted = [{self.event_key: hook.event, **hook.entry, **self.keys_for(hook.event)} for hook in hooks]
        if [tables[number] for number in leaving] == wanted:
            return FileEdit(self.path, self.content, self.content)
        text = text_of(self.path, self.content).replace("\r\n", "\n")
        text = _in_array(text, leaving, wanted) or _in_tables(text, unwanted, wanted)
        staying = [table for number, table in enumerate(tables) if number not in leaving]
        expected = toml_of(self.path, self.content) | {"hooks": staying + wanted}
        if {"hooks": []} | toml_of(self.path, text.encode()) != expected:
            raise ShallError(f"{self.path} is laid out in a way that cannot be changed safely")
        return FileEdit(self.path, self.content, text.replace("\n", self._newline).encode())

    @property
    def _newline(self) -> str:
        return "\r\n" if b"\r\n" in self.content else "\n"

    def _tables(self) -> list[Json]:
        tables = toml_of(self.path, self.content).get("hooks", [])
        if not (isinstance(tables, list) and all(isinstance(table, dict) for table in tables)):
            raise ShallError(f"{self.path}: hooks must be a list of tables, each headed [[hooks]]")
        return tables


def toml_of(path: Path, content: bytes) -> Json:
    try:
        return tomllib.loads(text_of(path, content))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ShallError(f"{path} is not valid TOML: {error}") from None


def _in_array(text: str, leaving: list[int], wanted: list[Json]) -> str | None:
    """For a file that says `hooks = [...]`."""
    import tomlkit

    document = tomlkit.parse(text)
    if not isinstance(array := document.get("hooks"), tomlkit.items.Array):
        return None
    for number in reversed(leaving):
        del array[number]
    array.extend(wanted)
    return document.as_string()


def _in_tables(text: str, unwanted: Callable[[str], bool], wanted: list[Json]) -> str:
    """By lines, since tomlkit would drop the comments below a table along with it."""
    import tomlkit

    kept = ""
    for section in re.split(r"(?m)^(?=[ \t]*\[)", text):
        with contextlib.suppress(tomllib.TOMLDecodeError, KeyError):
            if unwanted(str(tomllib.loads(section)["hooks"][0]["command"])):
                section = "".join(re.findall(r"(?m)^[ \t]*#.*\n?", section))
        kept += section
    parts = kept.rstrip("\n"), tomlkit.dumps({"hooks": wanted}).rstrip("\n") if wanted else ""
    return "\n\n".join(filter(None, parts)) + "\n"
