"""What is saved, where, and within which limits."""

import json
import os
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from shall.core.checkouts import checkout_at, root_of
from shall.snapshots import paths

if TYPE_CHECKING:
    from shall.config import Settings

MEGABYTE = 1024 * 1024
DATABASE = "store.sqlite"


@dataclass(frozen=True)
class Scope:
    """The settings as plain values, so that the watcher starts without loading the configuration code."""

    # The folder that the store is named after: a repository's main worktree, or a folder in no repository.
    project: Path
    # The project's store: the database, its locks and the heartbeats.
    folder: Path
    home: Path
    keep: int
    quiet_seconds: float
    file_threshold: int
    budget: int
    total: int
    max_file: int
    pin_days: int
    # The worktree in use, and the folder that git shares among them, as snapshots spell paths.
    checkout: str = ""
    git: str | None = None
    # Other stores that hold snapshots of this folder: 0.1.0 made one for each subfolder and worktree.
    siblings: tuple[Path, ...] = ()

    @classmethod
    def of(cls, settings: "Settings", folder: Path) -> "Scope":
        """A repository has one store, whichever of its subfolders or worktrees `folder` is."""
        home = os.path.realpath(settings.folders.home)
        root = root_of(str(folder), home)
        if root is None:
            return cls.stored(settings, folder)
        checkout = checkout_at(root)
        if Path(home).is_relative_to(checkout.main):
            return replace(cls.stored(settings, Path(root)), git=".git")
        scope = cls.stored(settings, Path(checkout.main))
        earlier = {cls.stored(settings, each) for each in {folder, Path(root)} - {scope.project}}
        return replace(
            scope,
            checkout=scope.spell(root),
            git=scope.spell(checkout.common) if _is_git_folder(checkout.common) else ".git",
            siblings=tuple(each.folder for each in earlier if each.database.exists()),
        )

    @classmethod
    def stored(cls, settings: "Settings", project: Path) -> "Scope":
        """The store of exactly this folder."""
        from shall.config import project_key

        options = settings.options.snapshot
        total = options.total_mb or max(4096, options.budget_mb)
        return cls(
            project,
            stores_folder(settings) / project_key(project),
            settings.folders.home,
            options.keep,
            options.quiet_seconds,
            options.file_threshold,
            min(options.budget_mb, total) * MEGABYTE,
            total * MEGABYTE,
            options.max_file_mb * MEGABYTE,
            options.pin_days,
        )

    @classmethod
    def if_enabled(cls, settings: "Settings") -> "Scope | None":
        if settings.project is None or not settings.options.snapshot.enabled:
            return None
        return cls.of(settings, settings.project)

    @classmethod
    def from_json(cls, text: bytes) -> "Scope":
        values = json.loads(text)
        folders = {name: Path(values[name]) for name in ("project", "folder", "home")}
        return cls(**values | folders | {"siblings": tuple(map(Path, values["siblings"]))})

    def as_json(self) -> bytes:
        return json.dumps(asdict(self), default=str).encode()

    def prepare(self) -> None:
        from shall.config import private_folder

        private_folder(self.folder)

    @property
    def root(self) -> Path:
        """The folder of the worktree in use."""
        return self.project / self.checkout

    @property
    def everything(self) -> tuple[str, ...]:
        """What a whole snapshot holds."""
        return paths.outermost([self.checkout] if self.git is None else [self.checkout, self.git])

    @property
    def database(self) -> Path:
        return self.folder / DATABASE

    @property
    def state(self) -> Path:
        return self.folder.parent.parent

    @property
    def problem_file(self) -> Path:
        """Why the watcher's last snapshot failed, for `shall snapshots` to pass on."""
        return self.folder / "problem"

    def spell(self, path: str | Path) -> str:
        """An absolute path as snapshots spell it."""
        project, path = str(self.project), str(path)
        return paths.below(path, project) if paths.within(path, project) else path

    def show(self, path: str) -> str:
        """For a person who is in the worktree."""
        if paths.within(path, self.checkout):
            return paths.below(path, self.checkout) or "."
        return str(self.project / path)

    def in_git(self, path: str) -> bool:
        """Whether it is part of git's own state. A bare repository's folder may have any name."""
        return self.git_folder_of(path) is not None

    def git_folder_of(self, path: str) -> str | None:
        if self.git is not None and paths.within(path, self.git):
            # Some people keep their worktrees inside a bare repository.
            in_a_worktree = paths.within(self.checkout, self.git) and paths.within(path, self.checkout)
            if not in_a_worktree:
                return self.git
        return paths.repository_of(path) if paths.in_git(path) else None


def stores_folder(settings: "Settings") -> Path:
    return settings.folders.state / "snapshots"


def _is_git_folder(folder: str) -> bool:
    """The agent can write a `.git` that points anywhere."""
    return os.path.isfile(f"{folder}/HEAD") and os.path.isdir(f"{folder}/objects")
