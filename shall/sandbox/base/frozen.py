"""The files through which a project can later run code outside the sandbox."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from shall.agents import AGENTS
from shall.config.load import PROJECT_FILE
from shall.core.checkouts import checkout_at
from shall.sandbox.base.outside import Outside, real, within

SETTINGS_NAMES = (
    PROJECT_FILE,
    *(name for agent in AGENTS.values() for name in agent.footprint.in_projects.split()),
    ".mcp.json",
    ".vscode",
    ".envrc",
)
GIT_NAMES = ("config", "config.worktree", "commondir", "hooks")


@dataclass(frozen=True)
class GitFolders:
    """What git's files say of the project, read without running git in it."""

    # Where the history is kept. For a worktree or a submodule, that is outside the project.
    store: Path | None
    # The store, and the folders of its worktrees and submodules.
    git_folders: tuple[Path, ...]
    config: tuple[tuple[str, str], ...]
    user_config: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, outside: Outside) -> "GitFolders":
        store = _store(outside)
        folders = tuple(_git_folders(store)) if store else ()
        config = [entry for folder in folders for entry in outside.git_config(folder / "config")]
        return cls(store, folders, tuple(config), tuple(outside.git_config()))


def sensitive_paths(outside: Outside, repository: GitFolders) -> list[Path]:
    """Those that the project's own tools would read, whether or not they exist yet."""
    project = outside.project
    paths = [project / name for name in SETTINGS_NAMES]
    paths += [folder / name for folder in repository.git_folders for name in GIT_NAMES]
    if repository.store not in (None, project / ".git"):
        paths.append(project / ".git")
    for key, value in (*repository.user_config, *repository.config):
        if key == "core.hookspath":
            hooks = project / value
            # Husky's hooks are stubs in .husky/_ that run the scripts one folder up.
            paths.append(hooks.parent if hooks.name == "_" else hooks)
        elif key.startswith("include") and key.endswith(".path") and repository.store:
            paths.append(repository.store / value)
    # A hook is often a link to a script in the project.
    links = [
        entry for path in paths if path.name == "hooks" and os.path.isdir(path) for entry in path.iterdir()
    ]
    located = [real(path.parent) / path.name for path in paths if path.name != ".."]
    located += [real(path) for path in (*paths, *links) if os.path.islink(path)]
    roots = [project, *filter(None, [repository.store])]
    return [path for path in dict.fromkeys(located) if within(path, roots) and path not in roots]


def _store(outside: Outside) -> Path | None:
    marker = outside.project / ".git"
    if marker.is_symlink():
        return None
    if marker.is_dir():
        return marker
    checkout = checkout_at(str(outside.project))
    own, common = Path(checkout.git), Path(checkout.common)
    # The agent could have written that file, so the folder that it names must point back.
    if within(own, [outside.project]):
        return None
    if own != common:
        return common if common == own.parent.parent else None
    worktree = dict(outside.git_config(own / "config")).get("core.worktree")
    return own if worktree and real(own / worktree) == outside.project else None


def _git_folders(store: Path) -> Iterator[Path]:
    yield store
    for kind in ("worktrees", "modules"):
        if (store / kind).is_symlink():
            continue
        for folder, subfolders, files in os.walk(store / kind):
            if "HEAD" in files:
                subfolders.clear()
                yield from _git_folders(Path(folder))
