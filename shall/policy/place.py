"""Where a path lies: in the project, a scratch folder, or among the things that are protected."""

import fnmatch
import functools
import posixpath
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto

from shall.effects import marks
from shall.effects.facts import Facts
from shall.effects.paths import UNCERTAIN, is_within
from shall.policy import names, secret_names

TEMP_FOLDERS = (
    "/tmp",
    "/private/tmp",
    "/var/tmp",
    "/private/var/tmp",
    "/var/folders",
    "/private/var/folders",
    "/dev/shm",
)
_SECRETS_IN_ANY_FOLDER = (".env", ".env.local", ".env.production", ".envrc")


class Zone(Enum):
    PROJECT = auto()
    SCRATCH = auto()
    OUTSIDE = auto()


@dataclass(frozen=True)
class Place:
    """All paths here are real ones."""

    project: str | None
    home: str
    facts: Facts
    agents: names.AgentNames
    temp_folders: tuple[str, ...] = TEMP_FOLDERS
    trusted_folders: tuple[str, ...] = ()
    # Globs on whole paths.
    secret_paths: tuple[str, ...] = ()
    protected_branches: tuple[str, ...] = ("main", "master")
    # shall's own files and the agents' settings, wherever they were moved to.
    find_own_paths: Callable[[], Iterable[str]] = tuple
    # Agents' folders that a variable or a symlink has moved, each with its usual name from the home folder.
    find_moved: Callable[[], Iterable[tuple[str, str]]] = tuple
    # Those that the command itself adds.
    new_worktrees: tuple[str, ...] = ()

    @functools.cached_property
    def own_paths(self) -> tuple[str, ...]:
        return tuple(self.find_own_paths())

    @functools.cached_property
    def _moved(self) -> tuple[tuple[str, str], ...]:
        return tuple(self.find_moved())

    def usual_names(self, path: str) -> list[str]:
        """What `path` would be from the home folder on, had its agent's folder not been moved."""
        return [f"/{usual}{path[len(moved) :]}" for moved, usual in self._moved if is_within(path, moved)]

    @functools.cached_property
    def _worktrees(self) -> tuple[str, ...]:
        found = self.facts.worktrees(self.project) if self.project else ()
        # Until it is there, one in a temp folder has the freedom of that.
        return tuple(
            folder
            for folder in (*found, *self.new_worktrees)
            if not is_within(self.home, folder)
            and (self.facts.kind_of(folder) or not self._scratch_folder(folder))
        )

    def locate(self, path: str) -> tuple[Zone, str]:
        """The zone of `path`, and the folder that puts it there."""
        if self.project and is_within(path, self.project):
            return Zone.PROJECT, self.project
        for folder in (*self.trusted_folders, *self._worktrees):
            if is_within(path, folder):
                return Zone.PROJECT, folder
        scratch = self._scratch_folder(path)
        return Zone.SCRATCH if scratch else Zone.OUTSIDE, scratch

    def _scratch_folder(self, path: str) -> str:
        in_home = self.in_home(path)
        if (notes := self.agents.note.match(in_home)) and is_within(path, self.home):
            return self.home + notes[0].rstrip("/")
        for usual in self.usual_names(path):
            if notes := self.agents.note.match(usual):
                return path.removesuffix(usual[len(notes[0].rstrip("/")) :])
        for folder in self.temp_folders:
            # The home folder and the project keep their rules when they lie in a temp folder.
            if is_within(path, folder) and (not in_home or len(folder) > len(self.home)):
                return folder
        return ""

    def in_home(self, path: str) -> str:
        """`path` from the home folder on, starting with a slash. Empty if it is elsewhere."""
        inside = is_within(path.lower(), self.home.lower())
        return (path[len(self.home.rstrip("/")) :] or "/") if inside else ""

    def show(self, path: str) -> str:
        if self.project and is_within(path, self.project):
            return marks.shown(path[len(self.project) + 1 :]) or "the project"
        return marks.shown(("~" + in_home).rstrip("/") if (in_home := self.in_home(path)) else path)

    def candidates(self, path: str, alias: str = "") -> Iterator[str]:
        """`path` and what it may stand for: a glob's matches on disk, and protected names that fit it."""
        yield path
        if alias and alias != path:
            yield alias
        if not any(wild in path for wild in "*?["):
            return
        folder, name = posixpath.split(path)
        if name.startswith((".", "[")):
            # Further down in the project, an agent's folder counts only if it is there.
            is_inner = self.project and folder.startswith(f"{self.project}/") and not UNCERTAIN.search(folder)
            usual = (*_SECRETS_IN_ANY_FOLDER, ".git", *(() if is_inner else self.agents.folders.split()))
            yield from (f"{folder}/{known}" for known in usual if fnmatch.fnmatchcase(known, name))
        if "/." in path or "/Library/" in path or not (self.project and is_within(path, self.project)):
            yield from filter(functools.partial(may_match, path), self._protected_paths)
        if marks.is_known(path):
            yield from self.facts.matches(path)

    @functools.cached_property
    def _protected_paths(self) -> list[str]:
        settings = self.agents.all_settings
        in_home = (
            secret_names.HOME_SECRETS,
            self.agents.secrets,
            names.HOME_STARTUP_FILES,
            settings,
            ".aws/credentials",
        )
        paths = [f"{self.home}/{path}" for path in " ".join(in_home).split()]
        paths += [f"{self.project}/{path}" for path in settings.split() if self.project]
        return [*paths, *self.own_paths, "/etc/shadow"]

    def is_secret(self, path: str, alias: str = "") -> bool:
        return any(map(self._is_secret_file, self.candidates(path, alias)))

    def _is_secret_file(self, path: str) -> bool:
        if any(fnmatch.fnmatchcase(path.lower(), pattern.lower()) for pattern in self.secret_paths):
            return True
        name = posixpath.basename(path)
        if self.is_among_keys(path) or secret_names.SYSTEM_SECRET.match(path):
            return not secret_names.is_public(self.in_home(path) or path)
        if not secret_names.SECRET_NAME.match(name) or secret_names.is_public(name):
            return False
        if secret_names.is_test_data(path[len(self._repository_of(path)) :]):
            return False
        return not secret_names.seems_harmless(name) or (
            name.lower().endswith((".pem", ".key")) and "PRIVATE KEY-" in (self.facts.text_of(path) or "")
        )

    def _repository_of(self, path: str) -> str:
        zone, root = self.locate(path)
        if zone is Zone.PROJECT or not path.startswith("/"):
            return root
        return self.facts.repository_of(posixpath.dirname(certain_part(path))) or root

    def is_among_keys(self, path: str) -> bool:
        """Whether it lies where a program keeps the user's logins, or where a link from there leads."""
        in_home = self.in_home(path)
        if in_home and secret_names.is_among_keys(in_home, self.agents.home_secret):
            return True
        if any(map(self.agents.home_secret.match, self.usual_names(path))):
            return True
        # Looking for links would slow every read in the project.
        if self.locate(path)[0] is Zone.PROJECT:
            return False
        if secret_names.is_login_file(in_home):
            return True
        return (bool(in_home) or not names.SYSTEM_PATH.match(path)) and any(
            is_within(path, real) for real in self._linked_secrets
        )

    @functools.cached_property
    def _linked_secrets(self) -> list[str]:
        paths = [
            f"{self.home}/{each}" for each in f"{secret_names.HOME_SECRETS} {self.agents.secrets}".split()
        ]
        paths += [f"{self.project}/{name}" for name in _SECRETS_IN_ANY_FOLDER if self.project]
        moved = (real for path in paths if (real := self.facts.real_path(path)) != path)
        return [real for real in moved if not is_within(self.home, real)]

    def holds_home(self, path: str) -> bool:
        return may_contain(path, self.home)

    def is_startup_file(self, path: str) -> bool:
        return names.HOME_STARTUP_FILE.match(self.in_home(path)) is not None

    def is_own(self, path: str, *, whole_tree: bool) -> bool:
        """Whether `path` is shall's or an agent's setting, or with `whole_tree` a folder that holds one."""
        known_as = (path, *self.usual_names(path))
        if any(map(self.agents.setting.search, known_as)):
            return True
        if any(is_within(path.lower(), own.lower()) for own in self.own_paths):
            return True
        return whole_tree and any(map(self.agents.folder.search, known_as))

    def is_protected_branch(self, branch: str) -> bool:
        return (
            any(fnmatch.fnmatchcase(branch, pattern) for pattern in self.protected_branches) or branch == "*"
        )


def may_match(pattern: str, path: str) -> bool:
    """Whether a shell glob matches `path`. As in bash, a wildcard does not match a leading dot."""
    globs, parts = pattern.split("/"), path.split("/")
    return len(globs) == len(parts) and all(
        fnmatch.fnmatchcase(part, glob) and (glob.startswith((".", "[")) or not part.startswith("."))
        for glob, part in zip(globs, parts, strict=True)
    )


def may_contain(pattern: str, path: str) -> bool:
    """Whether `pattern` may name `path` or a folder above it."""
    if not UNCERTAIN.search(pattern):
        return is_within(path, pattern)
    pattern = pattern.removesuffix("/" + marks.BELOW)
    return may_match(pattern, "/".join(path.split("/")[: pattern.count("/") + 1]))


def certain_part(path: str) -> str:
    """`path` if it is one certain name, and otherwise the deepest folder that certainly holds it."""
    uncertain = UNCERTAIN.search(path)
    return (path[: uncertain.start()].rpartition("/")[0] or "/") if uncertain else path
