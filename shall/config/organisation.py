"""An organisation's policy: a file that only an administrator can change, and that no variable moves."""

from pathlib import Path
from typing import Any

POLICY_FILE = Path("/etc/shall/policy.toml")

_LEVEL_TABLES = ("kinds", "capabilities")
_LEVEL_LISTS = ("rules", "combinations")


def defaults(table: dict[str, Any]) -> dict[str, Any]:
    """What goes under the user's settings. Its stricter rules are floors, and are applied apart."""
    loosening = {
        key: [entry for entry in table[key] if entry["level"].strip().lower() == "allow"]
        for key in _LEVEL_LISTS
        if key in table
    }
    return {key: value for key, value in (table | loosening).items() if value != [] or key not in loosening}


def fixed(table: dict[str, Any]) -> dict[str, Any]:
    """What goes over them: each single value, but for those that the user may make stricter."""
    free = {*_LEVEL_TABLES, *(["on_deny"] if table.get("on_deny", "").strip().lower() == "ask" else [])}
    return _single_values({key: value for key, value in table.items() if key not in free})


def _single_values(table: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _single_values(value) if isinstance(value, dict) else value
        for key, value in table.items()
        if not isinstance(value, list)
    }
