import json
import sys
from pathlib import Path

import pytest

from shall.agents import AGENTS, claude, codex
from shall.service import control
from shall.service.health import check_agents
from tests import hooks
from tests.hooks import hook_settings

pytestmark = pytest.mark.usefixtures("no_snapshots")


@pytest.fixture(scope="module")
def runtime():
    """One resident process serves every trial in this file."""
    with hooks.resident({}) as variables:
        yield variables


@pytest.fixture
def env(env, runtime, monkeypatch):
    monkeypatch.setattr(claude.settings, "MANAGED_FOLDERS", (Path(env["HOME"], "managed"),))
    return env | runtime | {"PATH": f"{env['HOME']}/bin"}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


def install(env, agent="claude", command=None, **more):
    path = AGENTS[agent].hook_path(env)
    write(path, hook_settings(agent, command or control.hook_command(agent)) | more)
    return path


def faults(env, project):
    checks = [check for check in check_agents(env, project) if check.status == "fault"]
    assert all(check.remedy for check in checks)
    return "\n".join(check.detail for check in checks)


def test_a_sound_installation_passes_and_leaves_nothing_behind(env, project):
    Path(env["HOME"], ".config/shall/config.toml").unlink()
    install(env), install(env, "gemini")
    files = set(project.parent.rglob("*"))
    run = hooks.run_shall(env, "doctor", "--json")
    checks = {(check["name"], check["status"]): check["detail"] for check in json.loads(run.stdout)}
    assert run.returncode == 0
    assert {("Claude Code", "ok"), ("Gemini CLI", "ok"), ("service", "ok"), ("history", "ok")} <= set(checks)
    assert "work without" in checks["models", "note"]
    assert set(project.parent.rglob("*")) == files


@pytest.mark.parametrize("toml", ["provider = ", '[kinds]\n"no.such-kind" = "ask"'])
def test_a_broken_config_is_a_fault(env, project, toml):
    install(env)
    hooks.configure(env, toml)
    run = hooks.run_shall(env, "doctor")
    assert run.returncode == 1 and "fault  settings" in run.stdout


def test_no_hook_at_all(env, project):
    assert "nothing is gated" in faults(env, project)


def test_a_hook_whose_interpreter_is_gone(env, project):
    install(env, command=control.hook_command("claude").replace(sys.executable, "/gone/python"))
    assert "/gone/python" in faults(env, project)


def test_a_hook_that_stays_silent(env, project):
    install(env, command="true shall hook")
    assert "no answer" in faults(env, project)


def test_a_hook_that_no_longer_matches_the_shell(env, project):
    path = install(env)
    write(path, path.read_text().replace("Bash|Monitor|", "Monitor|"))
    assert "Bash" in faults(env, project)


def test_a_projects_own_command_is_not_run(env, project):
    path = project / ".claude/settings.json"
    for line in ("true shall hook", control.hook_command("claude", in_project=True)):
        write(path, hook_settings("claude", f"echo > ran; {line}"))
        assert any("not the one" in check.detail for check in check_agents(env, project))
    assert not (project / "ran").exists()


def test_settings_that_do_not_parse(env, project):
    path = install(env)
    write(path, path.read_text() + ",")
    assert "not valid JSON" in faults(env, project)


def test_disable_all_hooks(env, project):
    install(env, disableAllHooks=True)
    assert "disableAllHooks" in faults(env, project)
    write(project / ".claude/settings.json", {"disableAllHooks": False})
    assert faults(env, project) == ""
    write(project / ".claude/settings.local.json", {"disableAllHooks": True})
    assert "settings.local.json sets disableAllHooks" in faults(env, project)


def test_a_project_that_sets_our_variables(env, project):
    install(env), install(env, "gemini")
    write(
        project / ".claude/settings.json", {"env": {"GEMINI_URL": "secret", "SHALL_JUDGE": "x", "DEBUG": "1"}}
    )
    write(project / ".env", "GEMINI_API_KEY=secret\r\nexport OLLAMA_URL=secret\r\n")
    found = faults(env, project)
    assert "sets GEMINI_URL, SHALL_JUDGE, so" in found and "sets OLLAMA_URL, so" in found
    assert "secret" not in found


@pytest.mark.parametrize("switches", [{"enabled": False}, {"disabled": ["shall"]}])
def test_gemini_switches(env, project, switches):
    install(env, "gemini", hooksConfig=switches)
    assert "switches the hook off" in faults(env, project)


def test_codex_trust(env, project):
    path = install(env, "codex")
    assert "not trusted" in faults(env, project)
    first, second = (f'[hooks.state."{path}:pre_tool_use:{n}:0"]\ntrusted_hash = "sha256:0"\n' for n in "01")
    write(path.with_name("config.toml"), first)
    assert "not trusted" in faults(env, project)
    trusted = first + second
    write(path.with_name("config.toml"), trusted)
    assert faults(env, project) == ""
    write(path.with_name("config.toml"), trusted + "enabled = false\n")
    assert "not trusted" in faults(env, project)
    write(path.with_name("config.toml"), trusted + "[features]\nhooks = false\n")
    assert "features.hooks" in faults(env, project)


@pytest.mark.parametrize(
    "name",
    ["managed/managed-settings.json", "managed/managed-settings.d/1.json", ".claude/remote-settings.json"],
)
def test_only_an_organisation_can_allow_managed_hooks_only(env, project, name):
    install(env, allowManagedHooksOnly=True)
    assert faults(env, project) == ""
    write(project.parent / name, {"allowManagedHooksOnly": True})
    assert f"{name} sets allowManagedHooksOnly" in faults(env, project)


def test_an_organisations_hook_counts_and_only_it_can_switch_that_off(env, project, monkeypatch):
    monkeypatch.setattr(codex, "MANAGED_HOOKS", project.parent / "managed/hooks.json")
    write(codex.MANAGED_HOOKS, hook_settings("codex", control.hook_command("codex")))
    path = project.parent / "managed/managed-settings.d/shall.json"
    settings = hook_settings("claude", control.hook_command("claude")) | {"allowManagedHooksOnly": True}
    write(path, settings)
    write(AGENTS["claude"].hook_path(env), {"disableAllHooks": True})
    assert faults(env, project) == ""
    write(path, settings | {"disableAllHooks": True})
    assert "shall.json sets disableAllHooks" in faults(env, project)
    write(path, hook_settings("claude", "/gone/shall hook"))
    assert "shall.json fails" in faults(env, project)


def test_a_hook_of_an_older_release_until_it_is_installed_again(env, project):
    gate = hook_settings("claude", control.hook_command("claude"))["hooks"]["PreToolUse"][0]
    older = gate | {"matcher": "Bash|Monitor|Read|Write|Edit|MultiEdit|NotebookEdit|Grep"}
    write(AGENTS["claude"].hook_path(env), {"hooks": {"PreToolUse": [older]}})
    lost = "PowerShell, WebFetch, WebSearch, ExitWorktree, MCP tools, PreSkillShellCommand"
    assert faults(env, project).endswith(f"never sees {lost}")
    assert "updated" in hooks.run_shall(env, "install").stdout
    assert faults(env, project) == ""


def test_the_plugin_counts_as_a_hook_and_is_tried(env, project):
    write(AGENTS["claude"].hook_path(env), {"enabledPlugins": {"shall@shall": True}})
    assert "the plugin shall@shall fails" in faults(env, project)
    write(project.parent / ".claude/plugins/data/shall-shall/hook", control.hook_command("claude"))
    assert faults(env, project) == ""
    write(project / ".claude/settings.json", {"enabledPlugins": {"shall@shall": False}})
    assert "nothing is gated" in faults(env, project)


@pytest.mark.parametrize(
    ("agent", "name", "content", "cause"),
    [
        ("copilot", ".copilot/settings.json", {"disableAllHooks": True}, "disableAllHooks"),
        ("qwen", "project/.qwen/settings.json", {"disableAllHooks": True}, "disableAllHooks"),
        ("qwen", "project/.env", "SHALL_PRESET=yah", "can steer"),
        ("goose", ".config/goose/settings.json", {"disabledPlugins": ["shall"]}, "switches the plugin off"),
        ("droid", ".factory/hooks.json", {}, "takes the place"),
        ("droid", "project/.factory/hooks.json", {"hooksDisabled": True}, "hooksDisabled"),
        (
            "vibe",
            "project/.vibe/hooks.toml",
            '[[hooks]]\nname = "shall-pre_tool"\ncommand = "x"',
            "its place",
        ),
        ("openhands", "project/.openhands/hooks.json", {}, "takes the place"),
        ("hermes", ".hermes/config.yaml", "plugins: {enabled: [shall], disabled: [shall]}", "not enable"),
        ("openclaw", ".openclaw/openclaw.json", "{plugins: {}} // mine", "not enable"),
    ],
)
def test_a_hook_that_the_agent_would_skip(env, project, agent, name, content, cause):
    AGENTS[agent].hook_file(AGENTS[agent].hook_path(env)).installing(control.hook_command(agent)).save()
    assert faults(env, project) == ""
    write(project.parent / name, content)
    assert cause in faults(env, project)
