"""Finding the store that a snapshot command means, even when the project is in ruins."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import typer

from shall.cli.common import project_of, warn
from shall.config import Settings, find_project, load_settings
from shall.config.folders import PROJECT_VARIABLE
from shall.core.checkouts import checkout_at
from shall.core.errors import ShallError
from shall.snapshots import quota, timeline
from shall.snapshots.database import peek, project_in
from shall.snapshots.paths import under
from shall.snapshots.scope import Scope, stores_folder
from shall.snapshots.store import Store, opened
from shall.snapshots.trees import Trees

NumberArgument = Annotated[int, typer.Argument(metavar="N", help="A number from `shall snapshots`.")]


@dataclass(frozen=True)
class Site:
    settings: Settings
    # Where a new snapshot of this folder goes.
    scope: Scope
    # The stores that have snapshots of it, the likeliest to be meant first.
    stored: Sequence[Scope]
    # It may have been deleted.
    cwd: Path

    def require_stores(self) -> Sequence[Scope]:
        if not self.stored:
            raise ShallError(self.why_no_snapshots())
        return self.stored

    def scope_with(self, number: int) -> Scope:
        for scope in self.require_stores():
            if any(
                each == number for each, checkout in _snapshots_in(scope.folder) if checkout == scope.checkout
            ):
                return scope
        return self.stored[0]

    def why_no_snapshots(self) -> str:
        message = f"there are no snapshots of {self.scope.root}"
        if hint := _hint(self.settings, self.cwd):
            return f"{message}. {hint}"
        if not self.settings.options.snapshot.enabled:
            return f"{message}: snapshot.enabled is false"
        first = "first destructive command" if self.scope.git is None else "first call"
        return f"{message}: an agent's {first} takes one, and so does `shall snapshot`"

    def paths(self, scope: Scope, given: Sequence[Path] | None) -> tuple[str, ...]:
        """PATH arguments, which from outside the project are relative to its root."""
        base = self.cwd if self.cwd.is_relative_to(scope.root) else scope.root
        own = [*scope.everything, *map(scope.spell, checkout_at(str(scope.root)).others())]
        found = []
        for path in given or ():
            # As written first: what is now a symlink may be the very folder to restore.
            written = Path(os.path.normpath(base / path))
            resolved = Path(os.path.realpath(written.parent), written.name), Path(os.path.realpath(written))
            inside = [each for each in map(scope.spell, (written, *resolved)) if under(each, own)]
            if not inside:
                raise ShallError(f"{path} is outside the project, {scope.root}")
            found.append(inside[0])
        return tuple(found)


def find_site(project_root: Path | None) -> Site:
    cwd = current_folder()
    given = project_root and cwd / project_root
    project = find_project(str(cwd), os.environ, given)
    if given and project != Path(os.path.realpath(given)):
        raise ShallError(f"{given} is not a project: the home folder and what contains it never are")
    general = load_settings(os.environ, None)
    named = project if given or os.environ.get(PROJECT_VARIABLE) else None
    stored = _stores_of(general, named or cwd, upwards=named is None)
    project = named or (stored[0].root if stored else project)
    settings = settings_despite_damage(project)
    if project is None and (hint := _hint(settings, cwd)):
        raise ShallError(f"{cwd} is not a project. {hint}")
    # Again, with the project's own limits.
    stored = _stores_of(settings, named or cwd, upwards=named is None) if stored else []
    return Site(settings, Scope.of(settings, project_of(settings)), stored, cwd)


def settings_despite_damage(project: Path | None) -> Settings:
    try:
        return load_settings(os.environ, project)
    except ShallError as error:
        # The damage to be undone may be in the project's own settings file.
        settings = replace(load_settings(os.environ, None), project=project)
        warn(f"{error}; going on without this project's settings")
        return settings


@contextmanager
def opened_for(scope: Scope, trees: Trees | None = None) -> Iterator[Store]:
    """With git's folder where a snapshot has it, since the project may no longer show that."""
    with opened(scope) as store:
        if scope.git is None or not (scope.project / scope.git).is_dir():
            known = [trees] if trees else [snapshot.trees for snapshot in reversed(timeline.snapshots(store))]
            places = ((top, each.at(store, top)) for each in known for top in (".git", *each.tops))
            with suppress(ShallError):
                gits = (top for top, entry in places if {"HEAD", "objects"} <= store.listing(entry).keys())
                store.scope = replace(scope, git=next(gits, scope.git))
        yield store


def current_folder() -> Path:
    with suppress(FileNotFoundError):
        return Path.cwd()
    with suppress(OSError):
        return Path(os.readlink("/proc/self/cwd").removesuffix(" (deleted)"))
    return Path(os.path.realpath(os.environ.get("PWD") or "/"))


def _stores_of(settings: Settings, start: Path, *, upwards: bool) -> list[Scope]:
    """A folder that has lost its `.git`, or is gone, is still known by its snapshots."""
    folders = [start]
    while upwards and not os.path.lexists(folders[-1] / ".git") and folders[-1].parent != folders[-1]:
        folders.append(folders[-1].parent)
    scopes = [Scope.of(settings, start), *(Scope.stored(settings, folder) for folder in folders)]
    if not any(os.path.isfile(checkout_at(str(folder)).git + "/HEAD") for folder in folders):
        scopes += [scope for scope in _all_worktrees(settings) if scope.root in folders]
    distinct: dict[tuple[Path, str], Scope] = {}
    for scope in scopes:
        if scope.database.exists():
            distinct.setdefault((scope.folder, scope.checkout), scope)
    found = sorted(distinct.values(), key=_claim, reverse=True)
    return [
        replace(each, siblings=tuple(s.folder for s in found if s.folder != each.folder)) for each in found
    ]


def _claim(scope: Scope) -> tuple[bool, float]:
    """A folder that lost its `.git` beats the subfolder that an agent then took for the project."""
    with suppress(ShallError), opened(scope) as store:
        had_git = any(
            ".git" in store.listing(s.trees.at(store, scope.checkout)) for s in timeline.snapshots(store)
        )
        last_step = max((step.time for step in timeline.steps(store)), default=0)
        return had_git and not os.path.lexists(scope.root / ".git"), last_step
    return False, 0


def _snapshots_in(store: Path) -> list[tuple[int, str]]:
    """The number and the worktree of each."""
    return [
        (number, Trees.decode(root).checkout)
        for number, root in peek(store, "SELECT number, root FROM snapshots")
    ]


def _all_worktrees(settings: Settings) -> Iterator[Scope]:
    for each in quota.stores_in(stores_folder(settings)):
        if project := project_in(each.folder):
            for checkout in {checkout for _, checkout in _snapshots_in(each.folder)}:
                yield replace(Scope.stored(settings, project), checkout=checkout)


def _hint(settings: Settings, cwd: Path) -> str:
    known = (scope.root for scope in _all_worktrees(settings))
    near = sorted(path for path in known if cwd.is_relative_to(path) or path.is_relative_to(cwd))
    # One that is gone is the likeliest to be wanted.
    near.sort(key=Path.exists)
    return f"Pass --project-root for one of: {', '.join(map(str, near[:10]))}" if near else ""
