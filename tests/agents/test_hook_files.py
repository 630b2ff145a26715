"""The settings of each format, as users keep them, come back unharmed."""

import json
import tomllib

import pytest
import yaml

from shall.agents import AGENTS
from shall.core.errors import ShallError
from shall.service import control


def round_trip(name, env, file, content):
    """The file's content while the hook is installed, and afterwards."""
    agent = AGENTS[name]
    path = agent.footprint.user_folder(env) / file
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode())
    agent.hook_file(agent.hook_path(env)).installing(control.hook_command(name)).save()
    installed = path.read_bytes().decode()
    hooks = agent.hook_file(agent.hook_path(env))
    assert hooks.is_current(control.hook_command(name))
    hooks.uninstalling().save()
    return installed, path.read_bytes().decode()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "content",
    [
        '# mine\nmodel = "a" # why\n\n[providers.a]\nkey = "b"\n',
        '[[hooks]]\nevent = "Stop"\ncommand = "say"\n\n# about the next\n[other]\nlist = [\n  [1],\n]\n',
        'hooks = [{event = "Stop", command = "say"}]\n\n[other]\n',
        "hooks = []\n",
    ],
)
def test_toml(env, content, newline):
    content = content.replace("\n", newline)
    installed, after = round_trip("kimi", env, "config.toml", content)
    assert "PreToolUse" in [hook["event"] for hook in tomllib.loads(installed)["hooks"]] and after == content


def test_a_comment_below_our_table_stays(env):
    installed, _ = round_trip("vibe", env, "hooks.toml", "")
    path = AGENTS["vibe"].hook_path(env)
    path.write_text(f'{installed}\n# mine\n[[hooks]]\nname = "a"\ncommand = "say"\n')
    assert (
        AGENTS["vibe"].hook_file(path).uninstalling().after
        == b'# mine\n[[hooks]]\nname = "a"\ncommand = "say"\n'
    )


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("content", "restored"),
    [
        ("# mine\nmodel: a  # why\n", True),
        ("tools:\n  enabled: [web]\nplugins:\n  # mine\n  enabled:\n    # too\n    - other\n", True),
        ("plugins:\n  enabled:\n  - other\n  disabled: []\n", True),
        ("plugins:\n    disabled: [a]\nmodel: a\n", True),
        ("plugins: {enabled: [other]}\n", True),
        ("plugins:\n  enabled: []\n", False),
        ("plugins:\n  enabled:  # mine\nmodel: a\n", False),
        ("plugins: {}\nmodel: a\n", False),
        ("\ufeffmodel: a", False),
    ],
)
def test_yaml(env, content, restored, newline):
    content = content.replace("\n", newline)
    installed, after = round_trip("hermes", env, "config.yaml", content)
    assert "shall" in yaml.safe_load(installed)["plugins"]["enabled"] and "shall" not in after
    assert installed.count("#") == content.count("#") and (after == content or not restored)


@pytest.mark.parametrize(
    ("name", "file", "content", "cause"),
    [
        ("kimi", "config.toml", "a = ", "not valid TOML"),
        ("kimi", "config.toml", "[hooks]\na = 1", "list of tables"),
        ("hermes", "config.yaml", "a: [", "not valid YAML"),
        ("hermes", "config.yaml", "{model: a}", "hermes plugins enable shall"),
        ("cursor", "hooks.json", '{"hooks": {"stop": {}}}', "hooks.stop"),
    ],
)
def test_what_cannot_be_kept_intact_is_refused(env, name, file, content, cause):
    with pytest.raises(ShallError, match=cause):
        round_trip(name, env, file, content)
    assert (AGENTS[name].footprint.user_folder(env) / file).read_text() == content


THEIRS = [{"hooks": [{"command": "lint"}]}]


@pytest.mark.parametrize(
    ("name", "file", "settings", "gate"),
    [
        ("droid", "hooks.json", {"PreToolUse": THEIRS, "showHookOutput": True}, ["PreToolUse"]),
        ("droid", "settings.json", {"model": "a"}, ["hooks", "PreToolUse"]),
        ("openhands", "hooks.json", {"pre_tool_use": THEIRS}, ["pre_tool_use"]),
        ("openhands", "hooks.json", {"hooks": {"PreToolUse": THEIRS}}, ["hooks", "PreToolUse"]),
        (
            "cursor",
            "hooks.json",
            {"version": 1, "hooks": {"stop": [{"command": "a"}]}},
            ["hooks", "preToolUse"],
        ),
        ("openclaw", "openclaw.json", {"plugins": {"allow": ["other"]}}, ["plugins", "allow"]),
        ("openclaw", "openclaw.json", {"gateway": {}}, ["plugins", "entries"]),
    ],
)
def test_json_keeps_the_shape_that_the_user_chose(env, name, file, settings, gate):
    installed, after = map(json.loads, round_trip(name, env, file, json.dumps(settings)))
    for key in gate:
        installed = installed[key]
    assert "shall" in json.dumps(installed) and after == settings


def test_a_shim_is_backed_up_only_if_the_user_changed_it(env):
    agent, command = AGENTS["pi"], control.hook_command("pi")
    path = agent.hook_path(env)
    agent.hook_file(path).installing("/old/python /old/shall/service --agent pi").save()
    assert agent.hook_file(path).installing(command).save() == []
    path.write_text(path.read_text() + "// mine\n")
    [backup] = agent.hook_file(path).installing(command).save()
    assert "// mine" in backup.read_text() and "// mine" not in path.read_text()


@pytest.mark.parametrize(
    ("name", "key"), [("goose", "on_failure"), ("vibe", "strict"), ("cursor", "failClosed")]
)
def test_each_clients_own_setting_to_fail_closed_is_on(env, name, key):
    agent = AGENTS[name]
    agent.hook_file(agent.hook_path(env)).installing(control.hook_command(name)).save()
    gates = [hook for hook in agent.hook_file(agent.hook_path(env)).hooks() if hook.event == agent.gate_event]
    assert gates and all(hook.entry[key] in (True, "block") for hook in gates)
