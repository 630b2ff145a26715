import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from shall.agents import AGENTS
from shall.cli.app import build
from shall.core.errors import ShallError
from shall.service import control
from tests.hooks import configure, hook_settings

pytestmark = pytest.mark.usefixtures("no_snapshots")


def hooks_of(*commands):
    return {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"command": c} for c in commands]}]}}


THEIRS = {"model": "é", "permissions": {"allow": ["Bash(ls)"]}, **hooks_of("lint", "marshall hook")}
NUSHELL = hooks_of("nu ~/.claude/hooks/shall.nu")


@pytest.fixture
def file(env, monkeypatch):
    monkeypatch.setenv("PATH", f"{env['HOME']}/bin")
    path = Path(env["HOME"], ".claude/settings.json")
    path.parent.mkdir()
    return path


def shall(*arguments, typed=""):
    result = CliRunner().invoke(build({arguments[0]}), arguments, input=typed, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def installed(agent="claude"):
    return hook_settings(agent, control.hook_command(agent))


def test_with_no_agent_found_it_installs_for_claude_code(file):
    shall("install-hook")
    assert json.loads(file.read_text()) == installed()
    assert [path.name for path in file.parent.iterdir()] == ["settings.json"]
    assert not (file.parent.parent / ".codex").exists()


def test_each_agent_found_gets_the_hook_and_its_caveats(file):
    home = file.parent.parent
    (file.parent / "shall-history.jsonl").touch()
    (home / "bin").mkdir()
    (home / "bin/codex").touch(0o755)
    (home / ".gemini/tmp").mkdir(parents=True)
    output = shall("install")
    assert not file.exists()
    for name in ("codex", "gemini"):
        assert json.loads(AGENTS[name].hook_path({"HOME": str(home)}).read_text()) == installed(name)
    assert "trust" in output and "yolo" in output


@pytest.mark.parametrize(
    ("agent", "variable", "name"),
    [("claude", "CLAUDE_CONFIG_DIR", "settings.json"), ("codex", "CODEX_HOME", "hooks.json")],
)
def test_moved_folders(file, project, monkeypatch, agent, variable, name):
    monkeypatch.setenv(variable, str(project / "moved"))
    shall("install", "--agent", agent)
    assert json.loads((project / "moved" / name).read_text()) == installed(agent)


def test_it_says_whether_snapshots_are_on(file, env):
    assert "Snapshots are off" in shall("install")
    Path(env["HOME"], ".config/shall/config.toml").unlink()
    assert "shall config set --global snapshot.enabled false" in shall("install")


def test_a_broken_config_does_not_stop_it(file, env):
    configure(env, "provider = ")
    assert "config.toml" in shall("install") and file.exists()


@pytest.mark.parametrize("indent", [2, 4, "\t"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_round_trip_keeps_every_byte_and_the_mode(file, indent, newline):
    original = (json.dumps(THEIRS, indent=indent, ensure_ascii=False) + "\n").replace("\n", newline).encode()
    file.write_bytes(original)
    file.chmod(0o640)
    shall("install")
    assert json.loads(file.read_text())["hooks"]["PreToolUse"][0] == THEIRS["hooks"]["PreToolUse"][0]
    shall("uninstall-hook")
    assert file.read_bytes() == original and file.stat().st_mode & 0o777 == 0o640
    assert file.with_name("settings.json.shall-1.bak").read_bytes() == original


@pytest.mark.parametrize("content", [b"", b"\r\n", b"\xef\xbb\xbf{}\r\n", b'{"hooks": {}}'])
def test_files_that_say_nothing(file, content):
    file.write_bytes(content)
    shall("install")
    assert json.loads(file.read_text()) == installed()


def test_it_can_be_repeated(file):
    file.write_text(json.dumps(THEIRS))
    shall("install")
    state = {path: path.read_bytes() for path in file.parent.iterdir()}
    assert "already installed" in shall("install")
    assert {path: path.read_bytes() for path in file.parent.iterdir()} == state
    shall("uninstall")
    assert "not in the user settings" in shall("uninstall")


@pytest.mark.parametrize(
    "old",
    [
        "/usr/bin/shall hook",
        "'/a b/shall' hook --agent claude",
        "py -c x '/a b/shall/service' --agent claude",
    ],
)
def test_an_earlier_hook_of_ours_is_replaced(file, old):
    file.write_text(json.dumps(hooks_of("lint", old, old)))
    shall("install")
    settings = json.loads(file.read_text())
    assert settings["hooks"]["PreToolUse"][0]["hooks"] == [{"command": "lint"}]
    assert {**settings["hooks"], "PreToolUse": settings["hooks"]["PreToolUse"][1:]} == installed()["hooks"]


def test_it_writes_through_a_symlink(file, project):
    (project / "dotfile").write_text("{}")
    file.symlink_to(project / "dotfile")
    shall("install")
    assert file.is_symlink() and json.loads((project / "dotfile").read_text()) == installed()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"a": 1,}', "not valid JSON"),
        (b'{\n// mine\n"a": 1}', r"has a comment.*line 2"),
        (b'{"a": 1, "a": 2}', "appears twice"),
        (b'{"a": NaN}', "not valid JSON"),
        (b"[]", "must be a JSON object"),
        (b'{"hooks": []}', "must be an object"),
        (b'{"hooks": {"Stop": {}}}', "hooks.Stop"),
        (b'{"hooks": {"Stop": [{"hooks": ["x"]}]}}', "hooks.Stop"),
        ("{}".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_file_that_cannot_be_kept_intact_is_left_alone_and_holds_up_no_other(file, content, cause):
    file.write_bytes(content)
    with pytest.raises(ShallError, match=cause):
        shall("install", "--agent", "claude", "--agent", "codex")
    assert file.read_bytes() == content
    assert json.loads((file.parent.parent / ".codex/hooks.json").read_text()) == installed("codex")


def test_a_dry_run_shows_the_change_and_writes_nothing(file):
    file.write_text(json.dumps(NUSHELL))
    assert '+    "SessionStart": [' in shall("install", "--dry-run")
    assert json.loads(file.read_text()) == NUSHELL and len(list(file.parent.iterdir())) == 1
    shall("install", "--yes")
    assert '-    "SessionStart": [' in shall("uninstall", "--dry-run")
    assert json.loads(file.read_text()) == installed()


@pytest.mark.parametrize(("typed", "kept"), [("y\n", False), ("n\n", True), ("", True)])
def test_it_offers_to_replace_the_nushell_hook(file, typed, kept):
    file.write_text(json.dumps(NUSHELL))
    assert "Nushell" in shall("install", typed=typed)
    assert ("shall.nu" in file.read_text()) == kept
    assert AGENTS["claude"].hook_file(file).has_ours


def test_project_scope(file, project, monkeypatch):
    shall("install", "--scope", "project")
    wanted = hook_settings("claude", control.hook_command("claude", in_project=True))
    assert json.loads((project / ".claude/settings.json").read_text()) == wanted and not file.exists()
    monkeypatch.chdir(project.parent)
    with pytest.raises(ShallError, match="not projects"):
        shall("install", "--scope", "project")


def test_an_agent_with_no_hooks_of_a_project(file, project):
    (file.parent.parent / ".kimi-code/sessions").mkdir(parents=True)
    assert "Kimi" not in shall("install", "--scope", "project")
    with pytest.raises(ShallError, match="--scope user"):
        shall("install", "--scope", "project", "--agent", "kimi")


def test_unreadable_settings_do_not_stop_uninstalling_the_others(file):
    shall("install", "--agent", "claude", "--agent", "qwen")
    file.write_text(file.read_text() + ",")
    with pytest.raises(ShallError, match=r"Claude Code: .*not valid JSON"):
        shall("uninstall")
    assert "shall" not in (file.parent.parent / ".qwen/settings.json").read_text()


def test_uninstalling_names_each_hook_that_remains(file, project):
    file.write_text(json.dumps({"enabledPlugins": {"shall@shall": True}}))
    shall("install", "--agent", "claude")
    shall("install", "--agent", "pi", "--scope", "project")
    output = shall("uninstall")
    assert f"remains in {project}/.pi/extensions/shall.js. `shall uninstall --scope project`" in output
    assert "`claude plugin uninstall shall@shall`" in output
    shall("install", "--agent", "claude")
    assert f"remains in {file}. `shall uninstall --scope user`" in shall("uninstall", "--scope", "project")


OLD = "/old/python -I -S -c 'import x' '/old place/shall/service' --agent claude"


@pytest.mark.parametrize(
    ("line", "kept"),
    [
        (f"SHALL_PROVIDER=none {OLD} || echo '{{}}'", "SHALL_PROVIDER=none {}"),
        (
            f"env A='b c' nice -n 5 {OLD} --socket /s 2>/dev/null || true",
            "env A='b c' nice -n 5 {} --socket /s",
        ),
        (f"tee -a ~/log | {OLD}", "tee -a ~/log | {}"),
        ("SHALL_JUDGE=always /usr/bin/shall hook --agent claude", "SHALL_JUDGE=always {}"),
        ("uvx --from ~/shall shall hook", "uvx --from ~/shall shall hook"),
    ],
)
def test_the_users_edit_to_our_line_is_kept_and_named(file, line, kept):
    file.write_text(json.dumps(hooks_of(line)))
    assert f"is kept: {kept.format('...')}\n" in shall("install")
    assert json.loads(file.read_text()) == hook_settings(
        "claude", kept.format(control.hook_command("claude"))
    )
    assert "already installed" in shall("install")


def test_the_users_options_are_kept_unless_they_disarm_the_hook(file):
    entry = {"command": OLD, "timeout": 90, "statusMessage": "Checking", "async": True}
    file.write_text(json.dumps({"hooks": {"PreToolUse": [{"hooks": [entry]}]}}))
    assert "updated" in shall("install")
    [entry] = json.loads(file.read_text())["hooks"]["PreToolUse"][0]["hooks"]
    assert (entry["timeout"], entry["statusMessage"], "async" in entry) == (90, "Checking", False)


def test_an_update_moves_no_hook_that_codex_has_trusted(file):
    path = file.parent.parent / ".codex/hooks.json"
    path.parent.mkdir()
    groups = [installed("codex")["hooks"]["PreToolUse"][0], *THEIRS["hooks"]["PreToolUse"]]
    path.write_text(json.dumps({"hooks": {"PreToolUse": groups}}))
    shall("install", "--agent", "codex")
    assert json.loads(path.read_text())["hooks"]["PreToolUse"][:2] == groups


def test_a_dry_run_shows_no_key_from_the_lines_nearby(file):
    path = file.parent.parent / ".kimi-code/config.toml"
    path.parent.mkdir()
    path.write_text('[providers.a]\napi_key = "made-up-0123456789abcdef"\n')
    output = shall("install", "--agent", "kimi", "--dry-run")
    assert "api_key" in output and "0123456789" not in output


def test_it_warns_of_a_setting_that_switches_the_hook_off(file):
    file.write_text('{"disableAllHooks": true}')
    assert f"WARNING: {file} sets disableAllHooks" in shall("install")


def test_a_program_that_only_shares_an_agents_name_is_not_taken_for_it(file):
    (file.parent.parent / "bin").mkdir()
    for name in ("goose", "pi", "hermes", "opencode"):
        (file.parent.parent / "bin" / name).touch(0o755)
    output = shall("install")
    assert [agent.name for agent in AGENTS.values() if f"{agent.title}:" in output] == ["opencode"]
