import json
import subprocess
import sys
from pathlib import Path

import pytest

from shall.config import load_settings
from shall.sandbox.base.vault import stored_secrets, vault_files


@pytest.fixture
def config(env, project):
    def run(*arguments, stdin=b"", status=0):
        command = [sys.executable, "-m", "shall", "config", *arguments]
        variables = env | {"PYTHONPATH": str(Path(__file__).parents[2])}
        result = subprocess.run(command, input=stdin, env=variables, capture_output=True)
        assert result.returncode == status, result.stderr
        return (result.stdout + result.stderr).decode()

    return run


def test_settings_get_their_types_and_keep_the_templates_comments(config, env, project):
    config("init")
    config("set", "snapshot.enabled", "False")
    config("set", "network.local_ports", "5432,6379")
    config("set", "network.allow", "[]", "--global")
    settings = load_settings(env, project)
    assert settings.options.network.allow == ()
    text = settings.folders.project_config_file(project).read_text()
    assert all(line in text for line in ("enabled = false", "local_ports = [5432, 6379]", "# keep = 50"))
    assert list(project.iterdir()) == []


def test_secrets_are_private_and_masked_and_the_projects_win(config, env, project):
    config("set", "TOKEN", "global-secret", "--global")
    config("set", "TOKEN", stdin=b"\xef\xbb\xbfproject-secret\r\n")
    for value in ("first-secret", "second-secret"):
        config("inject", "--upstream", "https://a.test", "--path", "a", "--header", f"X-Key: {value}")
    settings = load_settings(env, project)
    assert stored_secrets(settings) == {"TOKEN": "project-secret"}
    assert [route.headers for route in settings.options.network.inject] == [{"X-Key": "second-secret"}]
    assert [path.stat().st_mode & 0o777 for path in vault_files(settings)] == [0o600, 0o600]
    assert "-secret" not in config("list")
    assert json.loads(config("list", "--json"))["secrets"] == {"TOKEN": "********"}
    config("set", "TOKEN", "--unset")
    assert stored_secrets(settings) == {"TOKEN": "global-secret"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["network.alow", "x"], "did you mean 'allow'"),
        (["network.allow", "https://example.com"], "is not a host"),
        (["kinds.git.forcepush", "ask"], "unknown kind"),
        (["TOKEN"], "not empty"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(config, env, arguments, cause):
    assert cause in config("set", *arguments, status=2)
    assert not Path(env["HOME"], ".config").exists()


def test_add_keeps_what_a_list_holds(config, env, project):
    for hosts in (["a.test"], ["B.test", "a.test"]):
        config("set", "--add", "network.allow", *hosts)
    assert load_settings(env, project).options.network.allow == ("a.test", "b.test")
    assert "a list" in config("set", "--add", "sandbox.allow_publishing", "true", status=2)
