"""Task files in JSON, TOML and YAML. One that is malformed runs nothing, so it reads as empty."""

import functools
import json
import re
from typing import Any

_COMMENT_OR_LAST_COMMA = re.compile(r'("(?>(?:[^"\\\n]+|\\.)*)"?)|//.*|/\*(?s:.*?)(?:\*/|\Z)|,(?=\s*[}\]])')


@functools.lru_cache(maxsize=16)
def parsed(text: str, extension: str) -> object:
    try:
        if extension == "json":
            return json.loads(text)
        if extension == "jsonc":
            for _ in ("comments", "the commas that stood before them"):
                text = _COMMENT_OR_LAST_COMMA.sub(r"\1", text)
            return json.loads(text)
        return _yaml(text) if extension == "yaml" else _toml(text)
    except (ValueError, RecursionError):
        return None


def _toml(text: str) -> object:
    import tomllib

    return tomllib.loads(text)


def _yaml(text: str) -> object:
    import yaml

    try:
        return yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError:
        return None


def at(value: object, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def items(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def texts(value: object) -> list[str]:
    return [item for item in items(value) if isinstance(item, str)]
