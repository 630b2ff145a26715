import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from shall.agents import AGENTS
from shall.agents.hook_file import is_ours
from shall.agents.json_hooks import entries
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
    assert len(list(entries(settings, is_ours))) == len(AGENTS["claude"].events)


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
def test_a_file_that_cannot_be_kept_intact_stops_the_whole_install(file, content, cause):
    file.write_bytes(content)
    with pytest.raises(ShallError, match=cause):
        shall("install", "--agent", "codex", "--agent", "claude")
    assert file.read_bytes() == content and not (file.parent.parent / ".codex").exists()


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
    assert any(entries(json.loads(file.read_text()), is_ours))


def test_project_scope(file, project, monkeypatch):
    shall("install", "--scope", "project")
    assert json.loads((project / ".claude/settings.json").read_text()) == installed() and not file.exists()
    monkeypatch.chdir(project.parent)
    with pytest.raises(ShallError, match="not projects"):
        shall("install", "--scope", "project")
