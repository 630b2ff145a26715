"""Where an agent keeps its files."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from shall.config.folders import home_of


@dataclass(frozen=True)
class Footprint:
    """Each list is of globs, separated by spaces, from the home folder or a project."""

    # Its folder, the variable that moves that, and the way from the variable's value to the folder.
    folder: str
    variable: str
    # In that folder: the file that our hook goes in, and all whose real place is protected too, since a
    # dotfile manager may keep them elsewhere behind a symlink.
    hook_file: str
    linked: str
    # What decides how it behaves, and the rest of what it must not change.
    settings: str
    internals: str = ""
    secrets: str = ""
    # Its own scratch space.
    notes: str = ""
    moved_to: str = ""

    def user_folder(self, env: Mapping[str, str]) -> Path:
        if moved := env.get(self.variable):
            return Path(os.path.abspath(moved), self.moved_to)
        return Path(home_of(env), self.folder)
