"""Which files the sandbox has. One value, which bubblewrap.py and seatbelt.py each render."""

import os
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import shall
from shall.core.errors import ShallError
from shall.sandbox.base.outside import Outside, real, within
from shall.sandbox.jail.installs import Installs
from shall.sandbox.jail.toolchains import Toolchains

SYSTEM = (
    ("/usr", "/bin", "/sbin", "/opt", "/nix", "/System", "/Library", "/Applications", "/etc", "/var/select")
    if sys.platform == "darwin"
    else ("/usr", "/bin", "/sbin", "/opt", "/nix", "/lib", "/lib32", "/lib64", "/etc", "/sys/devices/system")
)
# These matter when the user is root, or when a folder above them is shown.
_SYSTEM_SECRETS = ("/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/ssl/private")
HOME_SECRETS = (".ssh", ".aws", ".gnupg", ".netrc", ".git-credentials", ".config/gh")
# The interpreter itself and not a virtualenv's link to it: what runs inside needs only the standard library.
PYTHON = real(sys.executable)


@dataclass(frozen=True)
class Jail:
    readable: tuple[Path, ...]
    writable: tuple[Path, ...]
    # Read-only islands in `writable`.
    frozen: tuple[Path, ...]
    # Holes in `readable`.
    hidden: tuple[Path, ...]
    links: Mapping[Path, str]
    # The user's home, and the folder that stands in for it.
    home: Path
    own_home: Path
    cwd: Path
    # Files and folders that appear read-only in the home, by their path relative to it.
    placed: Mapping[str, Path] = field(default_factory=dict)
    # Further folders that stand in for real ones, by the real one: the project's parent, outside the home.
    beside: Mapping[Path, Path] = field(default_factory=dict)
    # The temporary folder, where the sandbox cannot have a /tmp of its own.
    scratch: Path | None = None

    @property
    def stand_ins(self) -> dict[Path, Path]:
        return {self.home: self.own_home, **self.beside}

    def kept_at(self, path: Path) -> Path | None:
        """Where a write to `path` really lands, unless something is mounted there."""
        found = (kept / path.relative_to(top) for top, kept in self.stand_ins.items() if within(path, [top]))
        return next(found, None)

    @cached_property
    def pinned(self) -> list[Path]:
        """The folders above a frozen path, which could otherwise be renamed along with it."""
        above = {folder for path in self.frozen for folder in path.parents}
        return sorted(f for f in above if within(f, self.writable) and not within(f, self.frozen))


def plan_jail(
    outside: Outside,
    *,
    program: str,
    cwd: Path,
    records: Path,
    store: Path | None,
    sensitive: Iterable[Path],
    shared: Mapping[str, Path],
    toolchains: Toolchains,
) -> Jail:
    writable = _outermost([*outside.writable, *filter(None, [store])])
    private = _private_paths(outside)
    _check_writable(writable, private, outside.home)
    system = [real(path) for path in SYSTEM if os.path.exists(path)]
    installs = Installs(outside.home, [*system, *writable], writable)
    for path in (*SYSTEM, outside.settings.folders.home):
        installs.follow(Path(path))
    wanted = [_setting(outside, installs, path) for path in outside.settings.options.sandbox.readable]
    _check_readable(wanted, private[2:])
    for path in outside.settings.options.sandbox.writable:
        _setting(outside, installs, path)
    _add_programs(installs, outside, program, cwd)
    toolchains.show(installs)
    secrets = [*private, *map(Path, _SYSTEM_SECRETS), *Path("/etc/ssh").glob("*_key")]
    secrets += [real(outside.home / name) for name in HOME_SECRETS] + toolchains.secrets()
    found = [path for path in installs.paths if not within(path, secrets)]
    readable = _outermost(path for path in (*system, *wanted, *found) if not within(path, writable))
    # shall goes on importing its own code while the agent runs.
    own_code = [real(path) for path in (sys.prefix, sys.base_prefix, *shall.__path__)]
    frozen = [path for path in (*sensitive, *own_code) if within(path, writable) and path not in writable]
    shown = [*(path for path in readable if not outside.home.is_relative_to(path)), *writable]
    parent = outside.project.parent
    return Jail(
        readable=readable,
        writable=writable,
        frozen=_outermost(path for path in frozen if not path.is_symlink()),
        hidden=_outermost(
            path
            for path in secrets
            if within(path, shown) and os.access(path, os.R_OK) and (path in private or path not in wanted)
        ),
        links={path: target for path, target in installs.links.items() if not within(path, shown)},
        home=outside.home,
        own_home=records / "home",
        cwd=cwd,
        placed={name: source for name, path in shared.items() if (source := installs.follow(path))},
        beside={}
        if within(parent, [outside.home, *shown]) or parent == Path("/")
        else {parent: records / "beside"},
    )


def _private_paths(outside: Outside) -> list[Path]:
    """The config and state folders, then what comes and goes: the history and the resident's sockets."""
    settings = outside.settings
    paths = [settings.folders.config, settings.folders.state, settings.history_file]
    paths.append(Path(f"/tmp/shall-{os.getuid()}"))
    if runtime := outside.env.get("XDG_RUNTIME_DIR"):
        paths.append(Path(runtime, "shall"))
    return [real(path) for path in paths if path]


def _check_writable(writable: Sequence[Path], private: Sequence[Path], home: Path) -> None:
    for folder in writable:
        if home.is_relative_to(folder):
            raise ShallError(
                f"{folder} holds your whole home folder, so it cannot be writable in the sandbox"
            )
        for path in private:
            if path.is_relative_to(folder) or folder.is_relative_to(path):
                raise ShallError(
                    f"the agent could change shall's own files: {path} overlaps {folder}. "
                    "Choose a narrower folder, or move them with XDG_CONFIG_HOME, XDG_STATE_HOME, "
                    "XDG_RUNTIME_DIR or SHALL_HISTORY"
                )


def _check_readable(readable: Sequence[Path], unhideable: Sequence[Path]) -> None:
    for path in unhideable:
        if within(path, readable):
            raise ShallError(
                f"sandbox.readable would show {path}, which is shall's own: name a narrower folder"
            )


def _setting(outside: Outside, installs: Installs, path: str) -> Path:
    found = installs.follow(outside.expand(path))
    if found is None:
        raise ShallError(f"[sandbox] names {path}, which is missing or is a link that the agent can change")
    if outside.home.is_relative_to(found):
        raise ShallError(f"[sandbox] names {path}, which holds your whole home folder: name a part of it")
    return found


def _add_programs(installs: Installs, outside: Outside, program: str, cwd: Path) -> None:
    search_path = outside.env.get("PATH", os.defpath)
    installs.add_search_path(search_path)
    installs.add_program(PYTHON, search_path)
    installs.show(Path(os.__file__).parent)
    if found := (program if "/" in program else shutil.which(program, path=search_path)):
        installs.add_program(cwd / found, search_path)
    for name in (".venv", "venv"):
        installs.add_virtualenv(outside.project / name)
    for folder in filter(os.path.isabs, outside.env.get("SSL_CERT_DIR", "").split(":")):
        installs.show(Path(folder))


def _outermost(paths: Iterable[Path]) -> tuple[Path, ...]:
    kept: list[Path] = []
    for path in sorted(set(paths)):
        if not kept or not path.is_relative_to(kept[-1]):
            kept.append(path)
    return tuple(kept)
