"""What each agent finds in its home in the sandbox, given the user's settings outside."""

import json
from pathlib import Path

import pytest

from shall.agents import AGENTS
from shall.agents.routing import rendered
from shall.config import load_settings
from shall.sandbox import staging
from shall.sandbox.base.outside import Outside
from shall.sandbox.base.requests import Door

KEY, OTHER = "real-key-4f1c9a7e", "other-secret-9a7e4f1c"
URL = "https://models.example.com/api/v1"
UPSTREAM = URL.removesuffix("/v1")
PRIVATE = {"headers": {"X-Login": OTHER}, "accessToken": OTHER, "env": {"A": OTHER}}
OPTIONS = {"baseURL": URL, "apiKey": KEY}


@pytest.fixture
def set_up(env, project):
    def run(name, files=(), **variables):
        for file, content in dict(files).items():
            (path := Path(env["HOME"], file)).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(rendered(file, content))
        outside = outside_of(env | variables, project)
        return staging._set_up(AGENTS[name], outside, Door(1), project / "kit")

    return run


def outside_of(env, project):
    return Outside(load_settings(env, project), project, env)


def routes(setup, variables=()):
    known = setup.keys | dict(variables)
    return [(api.default_url, *filter(None, map(known.get, api.key_variables))) for api in setup.apis]


@pytest.mark.parametrize("name", AGENTS)
def test_its_hook_is_where_it_looks(set_up, name):
    footprint = AGENTS[name].footprint
    assert f"--agent {name} --socket" in set_up(name).files[f"{footprint.folder}/{footprint.hook_file}"]


@pytest.mark.parametrize(
    ("name", "file", "settings"),
    [
        ("qwen", ".qwen/settings.json", {"security": {"auth": {"baseUrl": URL, "apiKey": KEY, **PRIVATE}}}),
        (
            "qwen",
            ".qwen/settings.json",
            {"modelProviders": {"openai": [{"baseUrl": URL, "envKey": "K"}]}, "env": {"K": KEY, "L": OTHER}},
        ),
        ("qwen", ".qwen/.env", f"\ufeffOPENAI_BASE_URL={URL}\r\nOPENAI_API_KEY='{KEY}'\r\nL={OTHER}"),
        ("droid", ".factory/settings.json", {"customModels": [{"baseUrl": URL, "apiKey": KEY, **PRIVATE}]}),
        (
            "kimi",
            ".kimi-code/config.toml",
            {"providers": {"a": {"base_url": URL, "api_key": KEY, **PRIVATE}}},
        ),
        (
            "openhands",
            ".openhands/agent_settings.json",
            {"llm": {"base_url": URL, "api_key": KEY, **PRIVATE}},
        ),
        ("opencode", ".config/opencode/opencode.json", {"provider": {"a": {"options": OPTIONS | PRIVATE}}}),
        (
            "kilo",
            ".config/kilo/kilo.jsonc",
            f'// mine\n{{"provider": {{"a": {{"options": {json.dumps(OPTIONS)}, /* too */ }},}}}}',
        ),
        ("pi", ".pi/agent/models.json", {"providers": {"a": {"baseUrl": URL, "apiKey": KEY, **PRIVATE}}}),
        (
            "cline",
            ".cline/data/settings/providers.json",
            {"providers": {"a": {"settings": {"baseUrl": URL, "apiKey": KEY}}, "b": {"apiKey": OTHER}}},
        ),
        ("hermes", ".hermes/config.yaml", f"model:\n  base_url: {URL}\n  api_key: {KEY}\nmcp: {OTHER}\n"),
        (
            "openclaw",
            ".openclaw/openclaw.json",
            {"models": {"providers": {"a": {"baseUrl": URL, "apiKey": KEY}}}, "channels": {"a": OTHER}},
        ),
    ],
)
def test_a_key_in_its_settings_stays_outside(set_up, name, file, settings):
    setup = set_up(name, {file: settings})
    inside = "".join(setup.files.values())
    assert routes(setup) == [(UPSTREAM, KEY)]
    assert f"{Door(1).url}/-/{name}-0/v1" in inside
    assert [text for text in (KEY, OTHER, "example.com") if text in inside] == []


@pytest.mark.parametrize("reference", ["$MINE", "${MINE}", "{env:MINE}"])
def test_a_key_may_be_named_by_its_variable(set_up, reference):
    files = {".factory/settings.json": {"customModels": [{"baseUrl": URL, "apiKey": reference}]}}
    setup = set_up("droid", files, MINE=KEY)
    assert routes(setup, {"MINE": KEY}) == [(UPSTREAM, KEY)]
    assert "shall-dummy-mine-0" in setup.files[".factory/settings.json"]


@pytest.mark.parametrize(
    ("name", "files", "upstream"),
    [
        ("opencode", {".local/share/opencode/auth.json": {"anthropic": {"key": KEY}}}, "api.anthropic.com"),
        ("pi", {".pi/agent/auth.json": {"openrouter": {"key": KEY}}}, "openrouter.ai/api"),
        ("vibe", {".vibe/.env": f"MISTRAL_API_KEY={KEY}"}, "api.mistral.ai"),
        ("goose", {".config/goose/secrets.yaml": {"ANTHROPIC_API_KEY": KEY}}, "api.anthropic.com"),
        (
            "hermes",
            {
                ".hermes/config.yaml": "model: {provider: openrouter}",
                ".hermes/.env": f"OPENROUTER_API_KEY={KEY}",
            },
            "openrouter.ai/api",
        ),
    ],
)
def test_a_saved_key_of_a_known_service_serves_this_agent_alone(set_up, name, files, upstream):
    setup = set_up(name, files)
    assert routes(setup) == [(f"https://{upstream}", KEY)]
    assert list(setup.keys) == [f"{name.upper()}_0_KEY"] and KEY not in "".join(setup.files.values())


@pytest.mark.parametrize("provider", [{"baseUrl": f"https://me:{KEY}@example.com"}, {"baseUrl": [KEY]}, 7])
def test_settings_that_cannot_be_routed_stop_no_run_and_show_no_key(set_up, provider):
    setup = set_up("pi", {".pi/agent/models.json": {"providers": {"a": provider}}})
    assert not setup.apis and KEY not in "".join(setup.files.values())


def test_only_agents_in_use_are_set_up(env, project):
    def homes(program):
        setups = staging.set_up(outside_of(env, project), Door(1), project / "kit", program)
        return {name.split("/")[0] for setup in setups for name in setup.files}

    assert homes("bash") == {".claude", ".codex", ".gemini"}
    Path(env["HOME"], ".qwen/tmp").mkdir(parents=True)
    assert homes("/opt/pi") - homes("bash") == {".pi"} and ".qwen" in homes("bash")
