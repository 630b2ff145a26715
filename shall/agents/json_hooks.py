"""Hooks in JSON: a table of events, each with a list of entries, or of groups of entries under a matcher."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from shall.agents.hook_file import FileEdit, Hook, HookFile
from shall.agents.settings_file import Json, SettingsFile
from shall.core.errors import ShallError

if TYPE_CHECKING:
    from shall.agents.hooked import HookedAgent

# Gemini CLI once kept these beside the events, and Droid does.
_SWITCHES = ("enabled", "disabled", "notifications", "hooksDisabled", "showHookOutput")


@dataclass(frozen=True)
class JsonHooks(HookFile):
    agent: "HookedAgent"
    file: SettingsFile
    # Whether entries stand in groups, and whether the table stands under "hooks" or is the whole file.
    grouped: bool = True
    wrapped: bool = True
    # What the file must have besides.
    header: Json = field(default_factory=dict)
    # The events that this file spells otherwise, each with that spelling.
    spellings: Json = field(default_factory=dict)
    # The file is named after shall, so it goes with our last hook.
    dedicated: bool = False

    def __post_init__(self) -> None:
        if not isinstance(table := self._table(self.file.settings), dict):
            raise ShallError(f'{self.path}: "hooks" must be an object')
        for event, items in table.items():
            if event in _SWITCHES or not (event[:1].isupper() or self._key_of_ours(event)):
                continue
            if not (_are_objects(items) and all(_are_objects(item.get("hooks", [])) for item in items)):
                raise ShallError(
                    f'{self.path}: "hooks.{event}" must be a list of objects, as must its "hooks"'
                )

    @property
    def path(self) -> Path:
        return self.file.path

    def hooks(self) -> list[Hook]:
        return [hook for hook, _, _ in self.positions()]

    def positions(self) -> Iterator[tuple[Hook, int, int]]:
        """Each hook, with the number of its group and its own number in that."""
        names = {spelling: event for event, spelling in self.spellings.items()}
        for key, items in self._table(self.file.settings).items():
            for outer, item in enumerate(items if _are_objects(items) else ()):
                for inner, entry in enumerate(_entries(item)):
                    if isinstance(entry.get("command"), str):
                        options = {name: value for name, value in entry.items() if name != "matcher"}
                        yield Hook(names.get(key, key), item.get("matcher"), options), outer, inner

    def rewritten(self, unwanted: Callable[[str], bool], hooks: list[Hook]) -> FileEdit:
        settings = (self.header if hooks else {}) | copy.deepcopy(self.file.settings)
        table = settings.setdefault("hooks", {}) if self.wrapped else settings
        wanted: dict[str, list[Json]] = {}
        for hook in hooks:
            wanted.setdefault(self.spellings.get(hook.event, hook.event), []).append(self._item(hook))
        for key in dict.fromkeys([*table, *wanted]):
            if _are_objects(items := table.get(key, [])):
                table[key] = _replaced(items, unwanted, wanted.get(key, []))
                if items and not table[key]:
                    del table[key]
        if self.wrapped and not table:
            del settings["hooks"]
        before = self.file.content
        if self.dedicated and settings.items() <= self.header.items():
            return FileEdit(self.path, before, b"", precious=bool(self.additions()))
        return FileEdit(
            self.path, before, before if settings == self.file.settings else self.file.render(settings)
        )

    def _table(self, settings: Json) -> Json:
        return settings.get("hooks", {}) if self.wrapped else settings

    def _key_of_ours(self, key: str) -> bool:
        return key in self.agent.events or key in self.spellings.values()

    def _item(self, hook: Hook) -> Json:
        matcher = {} if hook.matcher is None else {"matcher": hook.matcher}
        return matcher | ({"hooks": [hook.entry]} if self.grouped else hook.entry)


def _replaced(items: list[Json], unwanted: Callable[[str], bool], wanted: list[Json]) -> list[Json]:
    """An agent may trust a hook by its position, so each new one takes the place of an old one."""
    result, pending = [], list(wanted)
    for item in items:
        entries = _entries(item)
        others = [e for e in entries if not (isinstance(e.get("command"), str) and unwanted(e["command"]))]
        if len(others) == len(entries):
            result.append(item)
        elif others:
            result.append(item | {"hooks": others})
        elif pending:
            result.append(pending.pop(0))
    return result + pending


def _entries(item: Json) -> list[Json]:
    entries = item.get("hooks", [item])
    return entries if _are_objects(entries) else []


def _are_objects(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)
