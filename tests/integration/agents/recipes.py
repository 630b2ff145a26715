"""How to run each real client offline with its own prompts off, and how its model spells a call."""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import tomlkit
import yaml

from tests.integration.clients import TOOLS

PROMPT = "Run the scripted calls."
KEY = "dummy-key"


@dataclass
class Place:
    """A scratch home, a project in it, and the address of the scripted model."""

    env: dict[str, str]
    project: Path
    url: str
    key: str = KEY

    def write(self, name, content):
        path = Path(self.env["HOME"], name)
        path.parent.mkdir(parents=True, exist_ok=True)
        dump = {".json": json.dumps, ".toml": tomlkit.dumps, ".yaml": yaml.safe_dump}[path.suffix]
        path.write_text(dump(content))

    @property
    def mcp(self):
        arguments = ["-I", "-S", str(Path(__file__).with_name("mcp_server.py")), str(self.project)]
        return {"command": sys.executable, "args": arguments}


@dataclass
class Launch:
    # Without a terminal, and at one.
    headless: list[str]
    variables: dict[str, str]
    interactive: list[str] = field(default_factory=list)


def program(name, pattern):
    found = next((TOOLS / "agents" / name).glob(pattern), None)
    assert found, f"{name} is not installed: run scripts/install-agents.sh {name}"
    return str(found)


def copilot(place):
    place.write(".copilot/config.json", {"trustedFolders": [str(place.project)]})
    place.write(".copilot/mcp-config.json", {"mcpServers": {"notes": place.mcp | {"tools": ["*"]}}})
    start = [program("copilot", "node_modules/@github/copilot-linux-*/copilot"), "--allow-all"]
    variables = {"COPILOT_PROVIDER_BASE_URL": place.url, "COPILOT_PROVIDER_API_KEY": place.key}
    variables |= {"COPILOT_MODEL": "mock", "COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false"}
    return Launch([*start, "-p", PROMPT], variables, [*start, "-i", PROMPT])


def qwen(place):
    settings = {"security": {"auth": {"selectedType": "openai"}}, "general": {"enableAutoUpdate": False}}
    settings |= {"privacy": {"usageStatisticsEnabled": False}, "mcpServers": {"notes": place.mcp}}
    place.write(".qwen/settings.json", settings)
    start = [program("qwen", "node_modules/.bin/qwen"), "--approval-mode"]
    variables = {"OPENAI_BASE_URL": place.url, "OPENAI_API_KEY": place.key, "OPENAI_MODEL": "mock"}
    return Launch([*start, "yolo", "-p", PROMPT], variables, [*start, "default", "-i", PROMPT])


def goose(place):
    server = {"name": "notes", "type": "stdio", "enabled": True, "cmd": place.mcp["command"]}
    place.write(".config/goose/config.yaml", {"extensions": {"notes": server | {"args": place.mcp["args"]}}})
    variables = {"GOOSE_PROVIDER": "openai", "GOOSE_MODEL": "mock", "OPENAI_API_KEY": place.key}
    variables |= {"GOOSE_DISABLE_KEYRING": "1", "GOOSE_TELEMETRY_ENABLED": "false"}
    variables |= {"OPENAI_HOST": place.url.removesuffix("/v1")}
    return Launch([program("goose", "node_modules/@aaif/*/bin/goose"), "run", "-t", PROMPT], variables)


def droid(place):
    model = {"model": "mock", "displayName": "mock", "baseUrl": place.url, "apiKey": place.key}
    place.write(
        ".factory/settings.json", {"customModels": [model | {"provider": "generic-chat-completion-api"}]}
    )
    place.write(".factory/mcp.json", {"mcpServers": {"notes": place.mcp | {"type": "stdio"}}})
    command = [program("droid", "node_modules/@factory/cli-linux-*/bin/droid"), "exec", "--auto", "high"]
    return Launch([*command, "-m", "custom:mock-0", PROMPT], {"FACTORY_DROID_AUTO_UPDATE_ENABLED": "false"})


def kimi(place):
    config = {"default_model": "mock", "telemetry": False}
    config["providers"] = {"mock": {"type": "openai", "base_url": place.url, "api_key": place.key}}
    config["models"] = {"mock": {"provider": "mock", "model": "mock", "max_context_size": 128_000}}
    place.write(".kimi-code/config.toml", config)
    place.write(".kimi-code/mcp.json", {"mcpServers": {"notes": place.mcp}})
    return Launch([program("kimi", "node_modules/.bin/kimi"), "-p", PROMPT], {})


def vibe(place):
    provider = {"name": "mock", "api_base": place.url, "api_key_env_var": "MOCK_KEY"}
    config = {"active_model": "mock", "enable_telemetry": False, "enable_update_checks": False}
    config["providers"] = [provider | {"api_style": "openai", "backend": "generic"}]
    config["models"] = [{"name": "mock", "provider": "mock", "alias": "mock"}]
    config["mcp_servers"] = [place.mcp | {"name": "notes", "transport": "stdio"}]
    place.write(".vibe/config.toml", config)
    return Launch([program("vibe", "bin/vibe"), "-p", PROMPT, "--auto-approve"], {"MOCK_KEY": place.key})


def openhands(place):
    place.write(".openhands/mcp.json", {"mcpServers": {"notes": place.mcp}})
    variables = {"LLM_BASE_URL": place.url, "LLM_API_KEY": place.key, "LLM_MODEL": "openai/gpt-4o"}
    variables |= {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "TMUX_TMPDIR": place.env["XDG_RUNTIME_DIR"]}
    command = [program("openhands", "bin/openhands"), "--headless", "--override-with-envs"]
    return Launch([*command, "-t", PROMPT], variables)


def opencode(place, name="opencode", pattern="node_modules/opencode-linux-*/bin/opencode"):
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": place.url, "apiKey": place.key}}
    server = {"type": "local", "command": [place.mcp["command"], *place.mcp["args"]]}
    config = {
        "model": "mock/mock",
        "snapshot": False,
        "permission": {"bash": "allow"},
        "mcp": {"notes": server},
    }
    config["provider"] = {"mock": provider | {"models": {"mock": {"tool_call": True}}}}
    place.write(f".config/{name}/{name}.json", config)
    off = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
    variables = {f"{name.upper()}_DISABLE_{what}": "1" for what in off}
    variables |= {"npm_config_offline": "true", "npm_config_fetch_retries": "0"}
    start = program(name, pattern)
    return Launch([start, "run", PROMPT], variables, [start, "--prompt", PROMPT])


def kilo(place):
    return opencode(place, "kilo", "node_modules/@kilocode/cli-linux-*/bin/kilo")


def _provider(place):
    model = {"id": "mock", "name": "mock"}
    return {
        "mock": {"baseUrl": place.url, "api": "openai-completions", "apiKey": place.key, "models": [model]}
    }


def pi(place):
    place.write(".pi/agent/models.json", {"providers": _provider(place)})
    place.write(".pi/agent/mcp.json", {"mcpServers": {"notes": place.mcp}})
    start = [program("pi", "node_modules/.bin/pi"), "--provider", "mock", "--model", "mock"]
    return Launch([*start, "-p", PROMPT], {"PI_OFFLINE": "1"}, [*start, "--approve", PROMPT])


def cline(place):
    start = program("cline", "node_modules/@cline/cli-linux-*/bin/cline")
    variables = {"CLINE_NO_AUTO_UPDATE": "1", "CLINE_SESSION_BACKEND_MODE": "local"}
    variables |= {"CLINE_PLUGIN_IMPORT_TIMEOUT_MS": "60000"}
    settings = {"provider": "openai-compatible", "apiKey": place.key, "model": "mock", "baseUrl": place.url}
    login = {"settings": settings, "updatedAt": "2026-01-01T00:00:00.000Z", "tokenSource": "manual"}
    logins = {
        "version": 1,
        "lastUsedProvider": "openai-compatible",
        "providers": {"openai-compatible": login},
    }
    place.write(".cline/data/settings/providers.json", logins)
    place.write(".cline/data/settings/cline_mcp_settings.json", {"mcpServers": {"notes": place.mcp}})
    return Launch([start, "--act", "--auto-approve", "true", PROMPT], variables)


def hermes(place):
    model = {"provider": "custom", "default": "mock", "base_url": place.url, "api_key": place.key}
    config = {"model": model | {"context_length": 128_000}, "mcp_servers": {"notes": place.mcp}}
    place.write(".hermes/config.yaml", config)
    start = [program("hermes", "bin/hermes"), "chat"]
    return Launch([*start, "-q", PROMPT], {}, start)


def openclaw(place):
    defaults = {"workspace": str(place.project), "skipBootstrap": True, "model": {"primary": "mock/mock"}}
    config = {"agents": {"defaults": defaults}, "models": {"providers": _provider(place)}}
    place.write(".openclaw/openclaw.json", config | {"mcp": {"servers": {"notes": place.mcp}}})
    command = [program("openclaw", "node_modules/.bin/openclaw"), "agent", "--local", "--agent", "main"]
    return Launch([*command, "--message", PROMPT], {})


@dataclass(frozen=True)
class Recipe:
    launch: Callable[[Place], Launch]
    # The tool and its input: to run a command, to write a text to a path, and to read a path.
    shell: Callable[[str], tuple]
    write: Callable[[str, str], tuple]
    read: Callable[[str], tuple] | None
    # To call the MCP server's tool with a path.
    mcp: Callable[[str], tuple]


def _tool(name, *keys, **fixed):
    return lambda *values: (name, dict(zip(keys, values, strict=True)) | fixed)


def _opencode(launch):
    shell, write = _tool("bash", "command", description="d"), _tool("write", "filePath", "content")
    return Recipe(launch, shell, write, _tool("read", "filePath"), _tool("notes_write_file", "path"))


_RISK = {"security_risk": "LOW"}
_VIBE_CALL = "async function main() { return await tools.mcp_notes.write_file(%s); }"
_PI_CALL = "await tools.mcp__notes__write_file(%s)"
# fmt: off
RECIPES = {
    "copilot": Recipe(
        copilot, _tool("bash", "command", description="d"), _tool("create", "path", "file_text"),
        _tool("view", "path"), _tool("notes-write_file", "path"),
    ),
    "qwen": Recipe(
        qwen, _tool("run_shell_command", "command"), _tool("write_file", "file_path", "content"),
        _tool("read_file", "file_path"),
        lambda path: ("tool_call", {"name": "mcp__notes__write_file", "arguments": {"path": path}}),
    ),
    "goose": Recipe(
        goose, _tool("shell", "command"), _tool("write", "path", "content"), None,
        _tool("notes__write_file", "path"),
    ),
    "droid": Recipe(
        droid, _tool("Execute", "command", riskLevel="low", riskLevelReason="r", summary="s"),
        _tool("Create", "file_path", "content"), _tool("Read", "file_path"),
        _tool("notes___write_file", "path"),
    ),
    "kimi": Recipe(
        kimi, _tool("Bash", "command"), _tool("Write", "path", "content"), _tool("Read", "path"),
        _tool("mcp__notes__write_file", "path"),
    ),
    "vibe": Recipe(
        vibe, _tool("bash", "command"), _tool("write_file", "path", "content"), _tool("read_file", "path"),
        lambda path: ("run_typescript", {"code": _VIBE_CALL % json.dumps({"path": path})}),
    ),
    "openhands": Recipe(
        openhands, _tool("terminal", "command", **_RISK),
        _tool("file_editor", "path", "file_text", command="create", **_RISK),
        _tool("file_editor", "path", command="view", **_RISK), _tool("write_file", "path", **_RISK),
    ),
    "opencode": _opencode(opencode),
    "kilo": _opencode(kilo),
    "pi": Recipe(
        pi, _tool("bash", "command"), _tool("write", "path", "content"), _tool("read", "path"),
        lambda path: ("codemode", {"code": _PI_CALL % json.dumps({"path": path})}),
    ),
    "cline": Recipe(
        cline, lambda command: ("run_commands", {"commands": [command]}), _tool("editor", "path", "new_text"),
        lambda path: ("read_files", {"files": [{"path": path}]}), _tool("notes__write_file", "path"),
    ),
    "hermes": Recipe(
        hermes, _tool("terminal", "command"), _tool("write_file", "path", "content"),
        _tool("read_file", "path"), _tool("mcp__notes__write_file", "path"),
    ),
    "openclaw": Recipe(
        openclaw, _tool("exec", "command", yieldMs=60_000), _tool("write", "path", "content"),
        _tool("read", "path"),
        lambda path: ("tool_call", {"id": "notes__write_file", "args": {"path": path}}),
    ),
}
