"""An agent's files keep their protection wherever a variable or a symlink has put them."""

from pathlib import Path

import pytest

from shall.agents import AGENTS
from tests.verdicts import assess


def stops(command, project, **variables):
    return [finding.kind for finding in assess(command, project, project, **variables).stops]


@pytest.mark.parametrize("agent", [a for a in AGENTS.values() if a.footprint.variable], ids=lambda a: a.name)
def test_each_file_is_judged_as_in_its_usual_place(agent, env, project):
    footprint, home = agent.footprint, env["HOME"]
    variables = {"HOME": home, footprint.variable: f"{home}/work"}
    moved = footprint.user_folder(variables)
    globs = f"{footprint.settings} {footprint.internals} {footprint.secrets} {footprint.notes}".split()
    names = [glob.replace("*", "x") for glob in globs if glob.startswith(f"{footprint.folder}/")]
    for name in footprint.folder, *names:
        for command in "cat", "echo x >", "rm -r":
            usual = stops(f"{command} {home}/{name}", project, HOME=home)
            there = f"{moved}{name.removeprefix(footprint.folder)}"
            assert stops(f"{command} {there}", project, **variables) == usual, f"{command} {there}"


@pytest.mark.parametrize(
    ("variable", "command", "kind"),
    [
        ("CLAUDE_CONFIG_DIR", "cat ~/work/.claude.json", "secret.read"),
        ("CLAUDE_CONFIG_DIR", "cat ~/work/.cred*", "secret.read"),
        ("CODEX_HOME", "cat ~/work/auth.json", "secret.read"),
        ("CODEX_HOME", "touch ~/work/rules/mine.rules", "self.change"),
        ("GEMINI_CLI_HOME", "cat ~/work/.gemini/oauth_creds.json", "secret.read"),
        ("XDG_DATA_HOME", "cat ~/work/opencode/auth.json", "secret.read"),
        ("XDG_CONFIG_HOME", "echo x > ~/work/goose/config.yaml", "self.change"),
        ("CLINE_DATA_DIR", "cat ~/work/settings/providers.json", "secret.read"),
        ("OPENCLAW_CONFIG_PATH", "echo x > ~/work", "self.change"),
    ],
)
def test_it_is_the_variable_that_protects_it(env, project, variable, command, kind):
    home = env["HOME"]
    if "*" in command:
        Path(home, "work").mkdir()
        Path(home, "work/.credentials.json").touch()
    assert stops(command, project, HOME=home, **{variable: f"{home}/work"}) == [kind]
    assert kind not in stops(command, project, HOME=home)


def test_a_folder_behind_a_symlink(env, project):
    (project / "codex").mkdir()
    Path(env["HOME"], ".codex").symlink_to(project / "codex")
    assert stops("cat codex/auth.json", project, HOME=env["HOME"]) == ["secret.read"]
    assert stops("cat codex/AGENTS.md", project, HOME=env["HOME"]) == []
