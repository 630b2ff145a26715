"""Where shall's files live, and where the project is."""

import functools
import hashlib
import os
import pwd
import re
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from shall.core.checkouts import checkout_at, root_of

# Names the project. Claude Code sets it for its hooks, and other agents have followed.
PROJECT_VARIABLE = "CLAUDE_PROJECT_DIR"


@dataclass(frozen=True)
class Folders:
    home: Path
    config: Path
    state: Path

    @classmethod
    def of(cls, env: Mapping[str, str]) -> "Folders":
        return _folders_at(home_of(env), env.get("XDG_CONFIG_HOME", ""), env.get("XDG_STATE_HOME", ""))

    @property
    def config_file(self) -> Path:
        return self.config / "config.toml"

    def project_config_file(self, project: Path) -> Path:
        """The user's own settings for a repository, kept where the agent cannot reach them.

        Release 0.1 gave a subfolder or worktree a file of its own. That still has the last word.
        """
        files = [self.config_file_of(folder) for folder in self.roots_of(project)]
        return next(filter(Path.exists, reversed(files)), files[0])

    def config_file_of(self, folder: Path) -> Path:
        return self.config / "projects" / f"{project_key(folder)}.toml"

    def trust_file(self, folder: Path) -> Path:
        """Holds the digest of the `.shall.toml` that the user trusted."""
        return self.config / "projects" / f"{project_key(folder)}.trusted"

    def agent_trust_file(self, folder: Path) -> Path:
        """Holds a digest for each of the agent's settings in the repository that the user trusted."""
        return self.config / "projects" / f"{project_key(folder)}.trusted-agent"

    def roots_of(self, project: Path) -> tuple[Path, Path, Path]:
        """Its repository's main worktree, the worktree that it lies in, and itself."""
        # The usual case, for the price of two looks.
        if os.path.isdir(git := f"{project}/.git") and not os.access(f"{git}/commondir", os.F_OK):
            return project, project, project
        root = root_of(str(project), os.path.realpath(self.home)) if project.is_dir() else None
        return (Path(checkout_at(root).main), Path(root), project) if root else (project, project, project)


@functools.lru_cache(maxsize=64)
def _folders_at(home: str, config: str, state: str) -> Folders:
    def xdg(value: str, fallback: str) -> Path:
        # The XDG specification says to ignore a relative value.
        return Path(value if os.path.isabs(value) else Path(home, fallback), "shall")

    return Folders(Path(home), xdg(config, ".config"), xdg(state, ".local/state"))


def home_of(env: Mapping[str, str]) -> str:
    return os.path.normpath(env.get("HOME") or pwd.getpwuid(os.getuid()).pw_dir)


def project_key(project: Path) -> str:
    """A file name that stands for one project."""
    digest = hashlib.sha256(os.fsencode(project)).hexdigest()[:16]
    return f"{re.sub(r'[^A-Za-z0-9_-]', '_', project.name)[:32]}-{digest}"


def find_project(cwd: str, env: Mapping[str, str], given: str | Path | None = None) -> Path | None:
    """The project's real path. The home folder and what contains it are never a project."""
    home = os.path.realpath(home_of(env))

    def too_wide(folder: str) -> bool:
        return (home + "/").startswith(folder.rstrip("/") + "/")

    named = given or env.get(PROJECT_VARIABLE)
    if named and not too_wide(root := os.path.realpath(named)):
        return Path(root)
    folder = start = os.path.realpath(cwd)
    while not too_wide(folder):
        if os.path.lexists(folder + "/.git"):
            return Path(folder)
        folder = os.path.dirname(folder)
    # An agent started in the home folder does not turn each folder that it enters into a project.
    return None if named or too_wide(start) else Path(start)


def private_folder(path: Path) -> Path:
    """Create `path`, and any missing parents, for this user alone."""
    if not path.is_dir():
        private_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
    return path


def replace_file(path: Path, content: bytes, mode: int = 0o600) -> None:
    """Write a whole file or nothing, through a symlink if `path` is one."""
    target = Path(os.path.realpath(path))
    descriptor, draft = tempfile.mkstemp(dir=private_folder(target.parent), prefix=f".{target.name[:64]}.")
    try:
        with open(descriptor, "wb") as file:
            os.fchmod(descriptor, mode)
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        os.replace(draft, target)
    except BaseException:
        os.unlink(draft)
        raise
