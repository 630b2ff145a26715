"""What must be visible for the user's programs to start, wherever they are installed."""

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from shall.sandbox.base.outside import real, within

# The parts of an install prefix that hold code. The rest may hold logins: ~/.cargo/credentials.toml.
CODE = (
    *("bin", "sbin", "lib", "lib64", "libexec", "include", "share", "ssl", "pyvenv.cfg"),
    *("versions", "version", "plugins", "pyenv.d", "rbenv.d", "installs", "Cellar", "opt"),
)
# What more of a prefix is code, by a path that marks the kind of install. ~/go has a `pkg` and a `src` too.
_MARKED = {
    "pkg/tool": ("pkg", "src", "api", "misc", "go.env", "VERSION"),
    "lib/modules": ("conf", "jmods", "release"),
    "bin/m2.conf": ("boot", "conf/logging", "conf/toolchains.xml"),
    "bin/volta-shim": ("tools",),
    "conda-meta": ("conda-meta/history", "etc/conda", "etc/profile.d", "*-conda-*"),
}
BIN_NAMES = ("bin", "sbin", "shims", "condabin")


class Installs:
    """Collects real paths to show read-only, and the symlinks that lead to them."""

    def __init__(self, home: Path, visible: Sequence[Path], untrusted: Sequence[Path]) -> None:
        self.paths: set[Path] = set()
        self.links: dict[Path, str] = {}
        self._home = home
        self._visible = visible
        # The agent can write here, so a link or a first line in it says nothing of what the user wants.
        self._untrusted = untrusted
        self._shared = {home / name for name in (".local", ".local/share", ".config", ".cache")}
        self._seen: set[Path] = set()

    def follow(self, path: Path) -> Path | None:
        """The real path, noting each link on the way. None if it is absent or the agent could steer it."""
        # As text, since it is asked hundreds of times. The root is "".
        done, pending = "", list(reversed(path.parts[1:]))
        links: dict[Path, str] = {}
        for _ in range(1000):
            if not pending:
                self.links |= links
                return Path(done or "/") if os.path.exists(done or "/") else None
            part = pending.pop()
            step = done.rpartition("/")[0] if part == ".." else f"{done}/{part}"
            if not os.path.islink(step):
                done = step
            elif within(Path(step), self._untrusted):
                return None
            else:
                links[Path(step)] = target = os.readlink(step)
                done, pending = "", pending + list(reversed(Path(done or "/", target).parts[1:]))
        return None

    def show(self, path: Path) -> None:
        found = self.follow(path)
        if found and not self._too_wide(found) and not within(found, self._visible):
            self.paths.add(found)

    def show_all(self, folder: Path, pattern: str) -> None:
        for path in folder.glob(pattern):
            self.show(path)

    def add_search_path(self, search_path: str) -> None:
        for entry in filter(os.path.isabs, search_path.split(":")):
            folder = self.follow(Path(entry))
            if folder is None or self._too_wide(folder) or not os.access(folder, os.R_OK):
                continue
            if within(folder, self._untrusted):
                self.add_virtualenv(folder.parent)
                continue
            self.add_folder(folder)
            # Installers link their programs into folders such as ~/.local/bin.
            is_prefix = not self._too_wide(folder.parent) and (folder.parent / "lib").exists()
            if folder.is_dir() and not (is_prefix and within(folder, self._visible)):
                for program in _links_in(folder, leaving_prefix=is_prefix):
                    if not within(real(program), self._visible):
                        self.add_program(program, search_path)

    def add_program(self, path: Path, search_path: str) -> None:
        program = self.follow(path)
        if program is None or program in self._seen or within(program, self._untrusted):
            return
        self._seen.add(program)
        if not program.is_file() or not os.access(program, os.X_OK):
            return
        self.show(program)
        for hop in {real(path.parent) / path.name, program}:
            if "node_modules" in hop.parts:
                self.show(Path(*hop.parts[: hop.parts.index("node_modules") + 1]))
            elif hop.parent.name in BIN_NAMES:
                self.add_folder(hop.parent)
        if interpreter := shutil.which(_interpreter(program), path=search_path):
            self.add_program(Path(interpreter).absolute(), search_path)

    def add_virtualenv(self, folder: Path) -> None:
        """The Python behind one of the project's virtualenvs, provided that it is a Python install."""
        link = folder / "bin" / "python"
        if os.path.islink(link) and any(real(link).parent.parent.glob("lib/python3*/os.py")):
            for name in ("python3", "python"):
                if os.path.islink(hop := link.with_name(name)) and real(hop) == real(link):
                    self.add_program(hop.parent / os.readlink(hop), "")

    def add_folder(self, folder: Path) -> None:
        if folder in self._seen or within(folder, self._visible):
            return
        self._seen.add(folder)
        self.show(folder)
        prefix = folder.parent
        if folder.name in BIN_NAMES and not self._too_wide(prefix):
            for name in CODE:
                self.show(prefix / name)
            for marker, patterns in _MARKED.items():
                for pattern in patterns if os.path.exists(prefix / marker) else ():
                    self.show_all(prefix, pattern)

    def _too_wide(self, folder: Path) -> bool:
        return folder in self._shared or within(self._home, [folder]) or folder == Path("/tmp")


def _links_in(folder: Path, *, leaving_prefix: bool) -> list[Path]:
    """A prefix has hundreds of links to its own code, which is shown already."""
    with os.scandir(folder) as listing:
        links = {entry.path: os.readlink(entry) for entry in listing if entry.is_symlink()}
    stays = re.compile(rf"[^/]+|\.\./({'|'.join(CODE)})/.*")
    return [Path(link) for link, target in links.items() if not (leaving_prefix and stays.fullmatch(target))]


def _interpreter(program: Path) -> str:
    """The program that a script's first line names, or ""."""
    if not os.access(program, os.R_OK):
        return ""
    with open(program, "rb") as file:
        line = file.readline(1024)
    words = os.fsdecode(line[2:]).split() if line.startswith(b"#!") and b"\0" not in line else []
    if words and os.path.basename(words[0]) == "env":
        words = [word for word in words[1:] if not word.startswith("-") and "=" not in word]
    return words[0] if words else ""
