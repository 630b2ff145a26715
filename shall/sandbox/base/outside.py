"""The user's side of the wall: their variables and secrets, and the programs that hold credentials."""

import os
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from shall.config import Settings
from shall.core.errors import ShallError
from shall.sandbox.base.vault import stored_secrets


class Remedy(NamedTuple):
    """The setting that would allow what was refused, and its value. A list gets the value added."""

    key: str
    value: str = "true"


class Forbidden(ShallError):
    """A request from inside that is not carried out. The message goes back in, so it holds no secret."""

    def __init__(self, message: str, remedy: Remedy | None = None) -> None:
        super().__init__(message)
        self.remedy = remedy


def within(path: Path, folders: Iterable[Path]) -> bool:
    # As text, which is many times quicker than `is_relative_to`, and planning asks thousands of times.
    text = f"{path}/"
    return any(text.startswith(str(folder).rstrip("/") + "/") for folder in folders)


def real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


@dataclass(frozen=True, eq=False)
class Outside:
    settings: Settings
    project: Path
    # The user's variables, overlaid with the stored secrets.
    env: Mapping[str, str] = field(repr=False)
    stored: frozenset[str] = frozenset()

    @classmethod
    def of(cls, settings: Settings, project: Path, env: Mapping[str, str]) -> "Outside":
        stored = stored_secrets(settings)
        return cls(settings, project, {**env, **stored}, frozenset(stored))

    @cached_property
    def home(self) -> Path:
        return real(self.settings.folders.home)

    def expand(self, setting: str) -> Path:
        return self.home / setting.removeprefix("~/")

    @cached_property
    def writable(self) -> tuple[Path, ...]:
        return (self.project, *(real(self.expand(path)) for path in self.settings.options.sandbox.writable))

    @property
    def trusted_env(self) -> dict[str, str]:
        """For programs that run outside: nothing that the agent can write is on their PATH."""
        writable = self.writable
        folders = [
            folder
            for folder in self.env.get("PATH", os.defpath).split(":")
            if os.path.isabs(folder) and not within(Path(folder), writable)
            if not within(real(folder), writable)
        ]
        return {**self.env, "PATH": ":".join(folders) or os.defpath}

    def find(self, program: str) -> str | None:
        found = shutil.which(program, path=self.trusted_env["PATH"])
        return None if found is None or within(real(found), self.writable) else found

    def output(self, program: str, *arguments: str, stdin: str = "") -> str:
        """What a program prints, or "" if it fails. It runs in /, where no project's settings apply."""
        if (path := self.find(program)) is None:
            return ""
        env = {k: v for k, v in self.trusted_env.items() if k not in ("GIT_DIR", "GIT_WORK_TREE")}
        try:
            result = subprocess.run(
                [path, *arguments],
                input=os.fsencode(stdin),
                capture_output=True,
                cwd="/",
                env={**env, "GIT_TERMINAL_PROMPT": "0"},
                timeout=30,
                start_new_session=True,
            )
        except subprocess.TimeoutExpired:
            return ""
        return "" if result.returncode else os.fsdecode(result.stdout)

    def git_config(self, file: Path | None = None) -> list[tuple[str, str]]:
        """The entries of one file, or of the user's own configuration. Reading them runs nothing."""
        if file is not None and not file.is_file():
            return []
        source = ["--file", str(file)] if file else ["--global", "--includes"]
        entries = self.output("git", "config", *source, "--list", "-z").split("\0")
        return [(key, value) for key, _, value in (entry.partition("\n") for entry in entries) if key]
