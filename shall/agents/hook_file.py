"""The file in which an agent's hook is registered, whatever its format."""

import itertools
import re
import stat
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from shall.config import replace_file
from shall.config.load import read_file
from shall.core.errors import ShallError

# What `shall install` writes, from any installation, or a plain `shall hook`.
_OURS = re.compile(r"""/shall/service['"]? --agent |(^|[\s/'"])shall['"]? hook($|[\s;|'"])""")
_NUSHELL = re.compile(r"""(^|[\s/'"])shall\.nu\b""")


@dataclass(frozen=True)
class FileEdit:
    path: Path
    # Empty if there is no file.
    before: bytes
    after: bytes

    def save(self) -> Path | None:
        """Returns the backup, if there was anything to back up."""
        try:
            backup = self._back_up() if self.before else None
            mode = stat.S_IMODE(self.path.stat().st_mode) if self.path.exists() else 0o600
            replace_file(self.path, self.after, mode)
        except OSError as error:
            raise ShallError(f"cannot write {self.path}: {error.strerror}") from error
        return backup

    def _back_up(self) -> Path:
        """Never over an earlier backup that differs."""
        names = (self.path.with_name(f"{self.path.name}.shall-{n}.bak") for n in itertools.count(1))
        backup = next(b for b in names if not b.is_symlink() and read_file(b) in (b"", self.before))
        replace_file(backup, self.before)
        return backup


class HookFile(ABC):
    @property
    @abstractmethod
    def path(self) -> Path: ...

    @abstractmethod
    def commands(self) -> list[str]:
        """Those of all hooks, whoever's they are."""

    @abstractmethod
    def gate_command(self) -> str | None:
        """The shell command of ours that the agent runs before a shell command of its own."""

    @abstractmethod
    def is_current(self, command: str) -> bool:
        """Whether our hooks are just those that `installing` would write."""

    @abstractmethod
    def installing(self, command: str, *, replace_nushell: bool = False) -> FileEdit | None:
        """None if there is nothing to change."""

    @abstractmethod
    def uninstalling(self) -> FileEdit: ...

    @property
    def has_ours(self) -> bool:
        return any(map(is_ours, self.commands()))

    @property
    def has_nushell(self) -> bool:
        return any(map(is_nushell, self.commands()))


def is_ours(command: str) -> bool:
    return bool(_OURS.search(command))


def is_nushell(command: str) -> bool:
    return bool(_NUSHELL.search(command))
