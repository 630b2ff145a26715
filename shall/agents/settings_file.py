"""An agent's JSON settings on disk. They are the user's, so what we cannot keep intact we do not touch."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from shall.config.load import read_file
from shall.core.errors import ShallError

Json = dict[str, Any]


@dataclass(frozen=True)
class SettingsFile:
    path: Path
    # Empty if there is no file.
    content: bytes
    settings: Json

    @classmethod
    def read(cls, path: Path) -> "SettingsFile":
        content = read_file(path)
        text = text_of(path, content).rstrip() or "{}"
        try:
            settings = json.loads(text, object_pairs_hook=_unique, parse_constant=_not_json)
        except json.JSONDecodeError as error:
            comment = error.doc[error.pos :].startswith(("//", "/*"))
            problem = "has a comment, which writing it would lose" if comment else "is not valid JSON"
            raise ShallError(f"{path} {problem} (line {error.lineno}, column {error.colno})") from None
        except (ValueError, RecursionError) as error:
            raise ShallError(f"{path}: {error}") from None
        if not isinstance(settings, dict):
            raise ShallError(f"{path}: the settings must be a JSON object")
        return cls(path, content, settings)

    def render(self, settings: Json) -> bytes:
        """With the indentation and line ends that the file has now."""
        indented = re.search(rb'\n([ \t]+)"', self.content)
        text = json.dumps(settings, indent=indented[1].decode() if indented else 2, ensure_ascii=False) + "\n"
        # Half a surrogate pair comes out as the same JSON escape that it went in as.
        data = text.encode(errors="backslashreplace")
        return data.replace(b"\n", b"\r\n") if b"\r\n" in self.content else data


def text_of(path: Path, content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ShallError(f"{path} is not UTF-8: save it again in that encoding") from None


def table_in(parent: Json, key: str) -> Json:
    value = parent.get(key)
    return value if isinstance(value, dict) else {}


def _unique(pairs: list[tuple[str, Any]]) -> Json:
    seen: Json = {}
    for key, value in pairs:
        if key in seen:
            raise ValueError(f"the key {key!r} appears twice; merge the two")
        seen[key] = value
    return seen


def _not_json(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not valid JSON")
