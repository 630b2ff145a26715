"""Settings that keep an agent from running a registered hook, or that steer shall from inside a project."""

import os
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from shall.agents.agent import Json
from shall.agents.claude import CLAUDE
from shall.agents.codex import CODEX
from shall.agents.gemini import GEMINI
from shall.agents.registration import entries, is_ours
from shall.agents.settings_file import SettingsFile
from shall.config.load import VARIABLES, read_file
from shall.core.checks import Check
from shall.core.errors import ShallError

MANAGED_SETTINGS = (
    Path("/etc/claude-code/managed-settings.json"),
    Path("/Library/Application Support/ClaudeCode/managed-settings.json"),
)
_STEERING = re.compile(
    r"SHALL_\w+|HOME|XDG_(CONFIG_HOME|STATE_HOME|RUNTIME_DIR)|CLAUDE_PROJECT_DIR"
    r"|(?i:(HTTPS?|ALL)_PROXY)|SSL_CERT_(FILE|DIR)|LD_\w+|DYLD_\w+|BASH_ENV"
)
_ASSIGNMENT = re.compile(r"^\s*(?:export\s+)?(\w+)\s*[=:]", re.MULTILINE)

# From the files that hold our hook, the variables and the project.
Finder = Callable[[list[SettingsFile], Mapping[str, str], Path | None], Iterator[Check]]


def _of_claude(hooked: list[SettingsFile], env: Mapping[str, str], project: Path | None) -> Iterator[Check]:
    of_project = [project / CLAUDE.settings_file, project / ".claude/settings.local.json"] if project else []
    files = [SettingsFile.read(path) for path in (CLAUDE.user_settings(env), *of_project, *MANAGED_SETTINGS)]
    for key in ("disableAllHooks", "allowManagedHooksOnly"):
        # Of the files that have the key, the last decides.
        last = next((file for file in reversed(files) if key in file.settings), None)
        if last and last.settings[key] is True:
            yield Check(CLAUDE.title, "fault", f"{last.path} sets {key}, so nothing is gated", "Remove it.")
    for file in files:
        if file.path in of_project:
            yield from _steering(CLAUDE.title, file.path, _table(file.settings, "env"))


def _of_codex(hooked: list[SettingsFile], env: Mapping[str, str], project: Path | None) -> Iterator[Check]:
    path = CODEX.user_settings(env).with_name("config.toml")
    try:
        config = tomllib.loads(read_file(path).decode("utf-8-sig"))
    except ValueError as error:
        raise ShallError(f"{path} is not valid TOML: {error}") from None
    if _table(config, "features").get("hooks") is False:
        yield Check(CODEX.title, "fault", f"{path} sets features.hooks to false", "Remove that line.")
    states = _table(_table(config, "hooks"), "state")
    if not any(_is_trusted(file, states) for file in hooked):
        remedy = "Start `codex` and trust shall's hooks when it asks, or in /hooks."
        yield Check(CODEX.title, "fault", "the hook is not trusted yet, so Codex skips it", remedy)


def _is_trusted(file: SettingsFile, states: Json) -> bool:
    """Whether Codex has a record of trust. The hash in it is Codex's own, so a stale one passes."""
    for event, group, entry in entries(file.settings, is_ours):
        position = f":pre_tool_use:{file.settings['hooks'][event].index(group)}:{group['hooks'].index(entry)}"
        for key in states if event == CODEX.gate_event else ():
            if os.path.realpath(key.removesuffix(position)) == os.path.realpath(file.path):
                state = _table(states, key)
                return "trusted_hash" in state and state.get("enabled") is not False
    return False


def _of_gemini(hooked: list[SettingsFile], env: Mapping[str, str], project: Path | None) -> Iterator[Check]:
    for path in (GEMINI.user_settings(env), *([project / GEMINI.settings_file] if project else [])):
        switches = _table(SettingsFile.read(path).settings, "hooksConfig")
        disabled = switches.get("disabled")
        if switches.get("enabled") is False or (isinstance(disabled, list) and "shall" in disabled):
            yield Check(GEMINI.title, "fault", f"{path} switches the hook off", "Remove it from hooksConfig.")
    # Gemini CLI loads these into the environment of its hooks. Its own key and model are expected there.
    for path in (project / ".gemini/.env", project / ".env") if project else ():
        names = _ASSIGNMENT.findall(read_file(path).decode("utf-8-sig", errors="replace"))
        yield from _steering(GEMINI.title, path, set(names) - {"GEMINI_API_KEY", "GEMINI_MODEL"})


def _steering(title: str, path: Path, names: Iterable[str]) -> Iterator[Check]:
    if ours := sorted(name for name in names if name in VARIABLES or _STEERING.fullmatch(name)):
        detail = f"{path} sets {', '.join(ours)}, so this project can steer shall"
        yield Check(title, "fault", detail, "Remove them. `shall config set` keeps settings for one project.")


def _table(parent: Json, key: str) -> Json:
    value = parent.get(key)
    return value if isinstance(value, dict) else {}


OBSTACLES: Mapping[str, Finder] = {CLAUDE.name: _of_claude, CODEX.name: _of_codex, GEMINI.name: _of_gemini}
