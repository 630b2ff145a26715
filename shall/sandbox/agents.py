"""Setting an agent up inside: its own prompts off, our hook on, and the user's settings without secrets."""

import json
import os
import shutil
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomlkit

from shall.config.load import read_file
from shall.core.errors import ShallError
from shall.sandbox.base.environment import dummy
from shall.sandbox.base.outside import Outside
from shall.sandbox.base.requests import Door
from shall.sandbox.credentials.routes import PROVIDERS, ModelApi, Route, model_route

Table = dict[str, Any]
# The settings that are copied in. Others may hold secrets, or name programs that are not there.
_CLAUDE_KEYS = "model permissions outputStyle language theme effortLevel alwaysThinkingEnabled attribution"
_CODEX_KEYS = "model model_provider model_reasoning_effort model_verbosity personality features analytics tui"
_CODEX_PROVIDER_KEYS = "name env_key wire_api query_params requires_openai_auth"
_GEMINI_KEYS = "model ui general context privacy"
_FLAGS = {
    "claude": ("--dangerously-skip-permissions", "--settings", '{"disableAllHooks":false}'),
    "codex": ("--dangerously-bypass-approvals-and-sandbox", "--dangerously-bypass-hook-trust"),
    "gemini": ("--approval-mode=yolo",),
}
# With one of these, the user has chosen how the agent asks.
_OWN_CHOICE = (
    *("--permission-mode", "--approval-mode", "--yolo", "-y"),
    *("--ask-for-approval", "-a", "--full-auto", "--approve-for-me"),
)


@dataclass(frozen=True)
class Setup:
    # Read-only in the home: text of ours, and the user's own files.
    files: Mapping[str, str]
    shared: Mapping[str, Path]
    # Written once, and the agent's to change afterwards.
    seeds: Mapping[str, str] = field(default_factory=dict)
    routes: Sequence[Route] = ()


def installed_agents(env: Mapping[str, str]) -> list[str]:
    return [name for name in _FLAGS if shutil.which(name, path=env.get("PATH", os.defpath))]


def without_prompts(command: Sequence[str]) -> list[str]:
    program, *arguments = command
    flags = list(_FLAGS.get(Path(program).stem, ()))
    given = {argument.partition("=")[0] for argument in arguments}
    if given & {*_OWN_CHOICE, *flags[:1]}:
        flags = flags[1:]
    if given & set(flags):
        flags = []
    return [program, *flags, *arguments]


def saved_variables(outside: Outside) -> dict[str, str]:
    """Model keys and addresses that the agents' own files hold, for the proxy to use."""
    wanted = {name for provider in PROVIDERS for name in (provider.url_variable, *provider.key_variables)}
    codex = _folder(outside, "codex")
    found = _read(codex / "auth.json") | {
        "OPENAI_BASE_URL": _read(codex / "config.toml").get("openai_base_url")
    }
    found |= _table(_read(_folder(outside, "claude") / "settings.json"), "env")
    return {name: value for name, value in found.items() if name in wanted and isinstance(value, str)}


def set_up(outside: Outside, door: Door, hooks: Callable[[str], Table]) -> list[Setup]:
    """For all three, so that one started from a shell inside is gated too."""
    return [
        _claude(outside, hooks("claude")),
        _codex(outside, hooks("codex"), door),
        _gemini(outside, hooks("gemini")),
    ]


def _claude(outside: Outside, hooks: Table) -> Setup:
    settings = _only(_read(_folder(outside, "claude") / "settings.json"), _CLAUDE_KEYS) | hooks
    settings |= {"skipDangerousModePermissionPrompt": True, "sandbox": {"enabled": False}}
    state = {
        "hasCompletedOnboarding": True,
        # Claude Code remembers a key that the user approved by its last 20 characters.
        "customApiKeyResponses": {"approved": [dummy("ANTHROPIC_API_KEY")[-20:]], "rejected": []},
        "projects": {str(outside.project): {"hasTrustDialogAccepted": True}},
    }
    return Setup(
        {".claude/settings.json": json.dumps(settings, indent=2)},
        _shared(outside, "claude", "CLAUDE.md", "commands", "agents", "skills"),
        {".claude.json": json.dumps(state)},
    )


def _codex(outside: Outside, hooks: Table, door: Door) -> Setup:
    own = _read(_folder(outside, "codex") / "config.toml")
    config = _only(own, _CODEX_KEYS) | {"check_for_update_on_startup": False}
    config["projects"] = {str(outside.project): {"trust_level": "trusted"}}
    providers, routes = {}, []
    for number, name in enumerate(_table(own, "model_providers")):
        table = _table(own["model_providers"], name)
        if isinstance(url := table.get("base_url"), str):
            keys = (str(table["env_key"]),) if "env_key" in table else ()
            routes.append(model_route(ModelApi(f"codex-{number}", "", url, keys), url, outside.env))
            providers[name] = _only(table, _CODEX_PROVIDER_KEYS) | {"base_url": door.url + routes[-1].path}
    key = next(filter(outside.env.get, ("CODEX_API_KEY", "OPENAI_API_KEY")), None)
    if key and config.get("model_provider", "openai") == "openai":
        # The built-in provider wants a saved login and a WebSocket.
        providers["shall"] = {"name": "OpenAI", "base_url": f"{door.url}/-/openai", "env_key": key}
        config["model_provider"] = "shall"
    files = {
        ".codex/config.toml": tomlkit.dumps(config | {"model_providers": providers}),
        ".codex/hooks.json": json.dumps(hooks, indent=2),
    }
    return Setup(files, _shared(outside, "codex", "AGENTS.md", "prompts"), routes=routes)


def _gemini(outside: Outside, hooks: Table) -> Setup:
    own = _read(_folder(outside, "gemini") / "settings.json")
    settings = _only(own, _GEMINI_KEYS) | hooks
    login = {"selectedType": "gemini-api-key"} if outside.env.get("GEMINI_API_KEY") else {}
    settings["security"] = {
        "auth": _only(_table(_table(own, "security"), "auth"), "selectedType") | login,
        "folderTrust": {"enabled": False},
    }
    settings["general"] = _table(own, "general") | {"enableAutoUpdate": False}
    files = {".gemini/settings.json": json.dumps(settings, indent=2)}
    return Setup(files, _shared(outside, "gemini", "GEMINI.md", "commands"))


def _folder(outside: Outside, agent: str) -> Path:
    moved = outside.env.get({"claude": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME"}.get(agent, ""))
    return Path(moved).absolute() if moved else outside.home / f".{agent}"


def _shared(outside: Outside, agent: str, *names: str) -> dict[str, Path]:
    return {f".{agent}/{name}": _folder(outside, agent) / name for name in names}


def _read(path: Path) -> Table:
    """Empty if it does not parse: the agent reports that itself, and most runs do not need the file."""
    try:
        text = read_file(path).decode("utf-8-sig")
        table = tomllib.loads(text) if path.suffix == ".toml" else json.loads(text)
    except (ValueError, ShallError):
        return {}
    return table if isinstance(table, dict) else {}


def _table(table: Table, key: str) -> Table:
    return table[key] if isinstance(table.get(key), dict) else {}


def _only(table: Table, keys: str) -> Table:
    return {key: table[key] for key in keys.split() if key in table}
