"""The keys that set policy. An untrusted `.shall.toml` is read for these alone."""

import shlex
from typing import Annotated, Literal

from pydantic import Field, field_validator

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

    @field_validator("command")
    @classmethod
    def _has_words(cls, command: str) -> str:
        if shlex.split(command)[:1] in ([], ["..."]):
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
                raise ValueError(f"{folder!r} must start with / or ~/")
        return folders

    @property
    def all_protected_branches(self) -> tuple[str, ...]:
        """Glob patterns, the built-in names included."""
        return ("main", "master", *self.protected_branches)
