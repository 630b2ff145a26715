"""An agent's JSON settings on disk. They are the user's, so what we cannot keep intact we do not touch."""

import itertools
import json
import re
import stat
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from shall.agents.agent import Json
from shall.config import replace_file
from shall.config.load import read_file
from shall.core.errors import ShallError


@dataclass(frozen=True)
class SettingsFile:
    path: Path
    # Empty if there is no file.
    content: bytes
    settings: Json

    @classmethod
    def read(cls, path: Path) -> "SettingsFile":
        if path.exists() and not path.is_file():
            raise ShallError(f"{path} is not a file")
        content = read_file(path)
        try:
            text = content.decode("utf-8-sig").rstrip() or "{}"
            settings = json.loads(text, object_pairs_hook=_unique, parse_constant=_not_json)
            _check_shape(settings)
        except UnicodeDecodeError:
            raise ShallError(f"{path} is not UTF-8: save it again in that encoding") from None
        except json.JSONDecodeError as error:
            comment = error.doc[error.pos :].startswith(("//", "/*"))
            problem = "has a comment, which writing it would lose" if comment else "is not valid JSON"
            raise ShallError(f"{path} {problem} (line {error.lineno}, column {error.colno})") from None
        except (ValueError, RecursionError) as error:
            raise ShallError(f"{path}: {error}") from None
        return cls(path, content, settings)

    def render(self, settings: Json) -> bytes:
        """With the indentation and line ends that the file has now."""
        indented = re.search(rb'\n([ \t]+)"', self.content)
        text = json.dumps(settings, indent=indented[1].decode() if indented else 2, ensure_ascii=False) + "\n"
        # Half a surrogate pair comes out as the same JSON escape that it went in as.
        data = text.encode(errors="backslashreplace")
        return data.replace(b"\n", b"\r\n") if b"\r\n" in self.content else data

    def save(self, settings: Json) -> Path | None:
        """Returns the backup, if there was anything to back up."""
        try:
            backup = self._back_up() if self.content else None
            mode = stat.S_IMODE(self.path.stat().st_mode) if self.path.exists() else 0o600
            replace_file(self.path, self.render(settings), mode)
        except OSError as error:
            raise ShallError(f"cannot write {self.path}: {error.strerror}") from error
        return backup

    def _back_up(self) -> Path:
        """Never over an earlier backup that differs."""
        names = (self.path.with_name(f"{self.path.name}.shall-{n}.bak") for n in itertools.count(1))
        backup = next(b for b in names if not b.is_symlink() and read_file(b) in (b"", self.content))
        replace_file(backup, self.content)
        return backup


def _unique(pairs: list[tuple[str, Any]]) -> Json:
    seen: Json = {}
    for key, value in pairs:
        if key in seen:
            raise ValueError(f"the key {key!r} appears twice; merge the two")
        seen[key] = value
    return seen


def _not_json(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not valid JSON")


def _check_shape(settings: object) -> None:
    if not isinstance(settings, dict):
        raise ValueError("the settings must be a JSON object")
    hooks = settings.get("hooks", {})
    if not isinstance(hooks, dict):
        raise ValueError('"hooks" must be an object')
    for event, groups in hooks.items():
        # Gemini CLI once kept switches, in lower case, beside the events.
        if event[:1].isupper() and not (
            _is_list_of_objects(groups) and all(_is_list_of_objects(g.get("hooks", [])) for g in groups)
        ):
            raise ValueError(f'"hooks.{event}" must be a list of objects, each with a list of "hooks"')


def _is_list_of_objects(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)
