"""Everything that a user can set, and the result of loading it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

from shall.config.folders import Folders
from shall.config.policy import PolicySettings
from shall.config.providers import GeminiSettings, JudgeSettings, OllamaSettings, OpenAISettings
from shall.config.sandbox import CommandSettings, EnvSettings, NetworkSettings, SandboxSettings
from shall.config.section import AnyCase, Text
from shall.config.snapshot import SnapshotSettings


class Options(PolicySettings, JudgeSettings):
    """The shape of config.toml."""

    provider: Annotated[Literal["gemini", "ollama", "openai", "none"], AnyCase] = "gemini"
    fallback: bool = True
    judge: Annotated[Literal["uncertain", "always"], AnyCase] = "uncertain"
    history: Text = "~/.claude/shall-history.jsonl"
    gemini: GeminiSettings = GeminiSettings()
    ollama: OllamaSettings = OllamaSettings()
    openai: OpenAISettings = OpenAISettings()
    snapshot: SnapshotSettings = SnapshotSettings()
    sandbox: SandboxSettings = SandboxSettings()
    network: NetworkSettings = NetworkSettings()
    env: EnvSettings = EnvSettings()
    commands: CommandSettings = CommandSettings()


@dataclass(frozen=True)
class Layer:
    """One settings file: all that it says, and the policy in that."""

    file: Path
    table: Mapping[str, Any]
    policy: PolicySettings
    # An untrusted one can only tighten. An organisation's sets floors.
    trusted: bool = True
    floor: bool = False


# Compared by identity: `load_settings` returns the same object until an input changes, so it keys caches.
@dataclass(frozen=True, eq=False)
class Settings:
    options: Options
    folders: Folders
    # Where the agent was started, the worktree that this lies in, and the repository's main worktree, to
    # which settings and precedents belong. Outside a repository they are one.
    project: Path | None
    root: Path | None
    shared: Path | None
    # An untrusted `.shall.toml`, which can only tighten.
    untrusted: PolicySettings | None
    # For each dotted key that was set, the files or the variable that it came from.
    sources: Mapping[str, str]
    # The files that have any content, in the order in which they are read.
    layers: tuple[Layer, ...] = ()

    @property
    def floors(self) -> PolicySettings | None:
        return next((layer.policy for layer in self.layers if layer.floor), None)

    @property
    def floors_block(self) -> bool:
        """Whether what the organisation puts at level `deny` is refused, whatever a person says."""
        return self.floors is not None and self.floors.on_deny == "block"

    @cached_property
    def history_file(self) -> Path | None:
        """None when logging and learning are off."""
        path = self.options.history
        # A relative path must not land in the project, where the agent could write approvals.
        return None if path == os.devnull else self.folders.home / path.removeprefix("~/")
