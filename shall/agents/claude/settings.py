"""The files that Claude Code's settings come from. A later one outranks an earlier one."""

import functools
import os
from collections.abc import Mapping
from pathlib import Path

from shall.agents.claude.footprint import FOOTPRINT
from shall.agents.settings_file import SettingsFile

MANAGED_FOLDERS = (Path("/etc/claude-code"), Path("/Library/Application Support/ClaudeCode"))


@functools.lru_cache(maxsize=64)
def of_project(project: Path) -> tuple[Path, Path]:
    return project / ".claude/settings.json", project / ".claude/settings.local.json"


def layers(env: Mapping[str, str], project: Path | None) -> list[SettingsFile]:
    """The user's, and then the project's."""
    paths = [FOOTPRINT.user_folder(env) / "settings.json", *(of_project(project) if project else ())]
    return list(map(SettingsFile.read, paths))


def managed(env: Mapping[str, str]) -> list[SettingsFile]:
    return list(map(SettingsFile.read, managed_paths(env)))


def managed_paths(env: Mapping[str, str]) -> list[Path]:
    """An organisation's: on this machine, and as last fetched from its server."""
    paths = []
    for folder in filter(os.path.isdir, MANAGED_FOLDERS):
        paths += [folder / "managed-settings.json", *sorted(folder.glob("managed-settings.d/*.json"))]
    return [*paths, FOOTPRINT.user_folder(env) / "remote-settings.json"]
