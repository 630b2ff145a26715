"""The keys that set policy. An untrusted `.shall.toml` is read for these alone."""

import math
import shlex
from datetime import date, datetime, time
from typing import Annotated, Literal

from pydantic import Field, field_validator

from shall.config import spelling
from shall.config.programs import ProgramSettings
from shall.config.section import AnyCase, Section

LevelName = Annotated[Literal["allow", "judge", "ask", "deny"], AnyCase]


class CombinationSettings(Section):
    capabilities: tuple[str, ...] = Field(min_length=2)
    level: LevelName
    message: str = ""


class RuleSettings(Section):
    # Shell words, each of which may be a glob. A last `...` stands for any further words.
    command: str
    level: LevelName
    message: str = ""
    # When it stops counting. A day counts to its end, and a time with no offset is local.
    until: datetime | None = None

    @field_validator("until", mode="before")
    @classmethod
    def _to_end_of_day(cls, until: object) -> object:
        if isinstance(until, str):
            until = (date if len(until) == len("2000-01-01") else datetime).fromisoformat(until)
        if until is None:
            return None
        if not isinstance(until, date):
            raise ValueError("write a day, as in until = 2030-01-31")
        return until if isinstance(until, datetime) else datetime.combine(until, time(23, 59, 59))

    @property
    def ends(self) -> float:
        if self.until is None or self.until.year > 9000:
            return math.inf
        return self.until.timestamp() if self.until.year > 1970 else 0

    @field_validator("command")
    @classmethod
    def _has_words(cls, command: str) -> str:
        try:
            words = shlex.split(command)
        except ValueError as error:
            raise ValueError(f"{error}; quote its words as the shell would") from None
        if words[:1] in ([], ["..."]):
            raise ValueError("a rule must start with the name of a program")
        return command


class PolicySettings(Section):
    preset: Annotated[Literal["default", "yah"], AnyCase] = "default"
    on_deny: Annotated[Literal["ask", "block"], AnyCase] = "ask"
    trusted_folders: tuple[str, ...] = ()
    secret_paths: tuple[str, ...] = ()
    protected_branches: tuple[str, ...] = ()
    kinds: dict[str, LevelName] = Field(default_factory=dict)
    capabilities: dict[str, LevelName] = Field(default_factory=dict)
    combinations: tuple[CombinationSettings, ...] = ()
    rules: tuple[RuleSettings, ...] = ()
    programs: tuple[ProgramSettings, ...] = ()

    @field_validator("kinds", mode="before")
    @classmethod
    def _join_dotted_keys(cls, table: object) -> object:
        """Without quotes, TOML reads `git.push = "ask"` as a table inside the table."""
        if not isinstance(table, dict):
            return table
        nested = {
            f"{key}.{name}": level
            for key in table
            if isinstance(table[key], dict)
            for name, level in table[key].items()
        }
        return {key: level for key, level in table.items() if not isinstance(level, dict)} | nested

    @field_validator("trusted_folders")
    @classmethod
    def _are_absolute(cls, folders: tuple[str, ...]) -> tuple[str, ...]:
        for folder in folders:
            if not folder.startswith(("/", "~/")):
                meant = spelling.meant_folder(folder)
                advice = f"; write {meant!r}" if meant.startswith("~/") else ""
                raise ValueError(f"{folder!r} must start with / or ~/{advice}")
        return folders

    @property
    def all_protected_branches(self) -> tuple[str, ...]:
        """Glob patterns, the built-in names included."""
        meant = (glob for entry in self.protected_branches for glob in spelling.meant_branches(entry))
        return ("main", "master", *meant)
