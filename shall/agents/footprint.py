"""Where an agent keeps its files."""

import functools
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from shall.config.folders import home_of

# Each call asks for the same few, and a path is slow to make.
_path = functools.lru_cache(maxsize=64)(Path)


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
    # What decides how it behaves, and the rest of what it must not change. A glob in the home folder is
    # taken to match `settings` even where they are absent, so those have hidden names alone.
    settings: str
    internals: str = ""
    secrets: str = ""
    # Its own scratch space.
    notes: str = ""
    moved_to: str = ""
    # Further variables that move its files, as in `XDG_DATA_HOME/name=.local/share/name`.
    also_moved: str = ""
    # Its folder in a project, if that has another name, and whether it loads hooks from there.
    project_folder: str = ""
    project_hooks: bool = True
    # Besides `folder`, those in the home folder or a project that hold nothing but its own files.
    more_folders: str = ""

    @property
    def in_project(self) -> str:
        return self.project_folder or self.folder

    @property
    def folders(self) -> str:
        """Those whose loss would take a hook along."""
        return f"{self.folder} {self.more_folders}".strip()

    @property
    def in_projects(self) -> str:
        """The places from which it takes code to run. The folder of a project's hook may be shared."""
        hooks = os.path.dirname(f"{self.in_project}/{self.hook_file}")
        return self.folders if self.in_project in self.folders.split() else f"{self.folders} {hooks}"

    def user_folder(self, env: Mapping[str, str]) -> Path:
        if moved := env.get(self.variable):
            return _path(os.path.abspath(moved), self.moved_to)
        return _path(home_of(env), self.folder)

    def moved(self, env: Mapping[str, str], home: str) -> Iterator[tuple[str, str]]:
        """Where a variable or a symlink has put a folder, with its usual name from the home folder."""
        usual = f"{home}/{self.folder}"
        if env.get(self.variable):
            yield str(self.user_folder(env)), self.folder
        # Most are absent, which `islink` learns by an exception.
        if os.access(usual, os.F_OK, follow_symlinks=False) and os.path.islink(usual):
            yield usual, self.folder
        for word in self.also_moved.split():
            place, _, name = word.partition("=")
            variable, _, below = place.partition("/")
            if value := env.get(variable):
                yield os.path.abspath(os.path.join(value, below)), name
