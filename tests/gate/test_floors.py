"""An organisation's policy, which nothing of the user's lowers. No command is ever run."""

import json

import pytest

from shall.config import organisation
from shall.gate import rules
from shall.history import approvals
from shall.history.store import History
from tests.cli.running import run
from tests.hooks import configure


@pytest.fixture
def floors(session, tmp_path, monkeypatch):
    (tmp_path / "shall").mkdir()
    monkeypatch.setattr(organisation, "POLICY_FILE", tmp_path / "shall/policy.toml")
    return organisation.POLICY_FILE.write_text


def rule(command, level):
    return f"[[rules]]\ncommand = '{command}'\nlevel = '{level}'\n"


ACME = "[[programs]]\nnames = 'acme'\ndoes = {}\n"


@pytest.mark.parametrize(
    ("theirs", "mine", "command", "level"),
    [
        ("kinds = {'git.push' = 'ask'}", "kinds = {'git.push' = 'allow'}", "git push", "ask"),
        ("kinds = {'forge.merge' = 'ask'}", rule("gh ...", "allow"), "gh pr merge 1", "ask"),
        ("kinds = {'forge.merge' = 'ask'}", "preset = 'yah'", "gh pr merge 1", "ask"),
        ("capabilities = {release = 'ask'}", "kinds = {'forge.merge' = 'allow'}", "gh pr merge 1", "ask"),
        (rule("npm install ...", "deny"), rule("npm ...", "allow"), "npm i zod", "deny"),
        (
            "[[combinations]]\ncapabilities = ['net-egress', 'package-install']\nlevel = 'ask'",
            "[[combinations]]\ncapabilities = ['net-egress', 'package-install']\nlevel = 'allow'",
            "curl example.com; npm i zod",
            "ask",
        ),
        ("secret_paths = ['*.vault']", rule("cat ...", "allow"), "cat a.vault", "ask"),
        ("protected_branches = ['live']", rule("git ...", "allow"), "git push -f origin live", "deny"),
        ("kinds = {'file.delete-outside' = 'deny'}", "trusted_folders = ['~/data']", "rm ~/data/a", "deny"),
        ("kinds = {'program.unknown' = 'ask'}", ACME.format("[]"), "acme wipe", "ask"),
        (
            "kinds = {'data.destroy' = 'ask'}\n" + ACME.format("'data.destroy'"),
            ACME.format("[]"),
            "acme wipe",
            "ask",
        ),
        # A floor is no ceiling, and leaves the rest to the user.
        ("kinds = {'forge.merge' = 'judge'}", "", "gh pr merge 1", "judge"),
        ("kinds = {'forge.merge' = 'judge'}", "kinds = {'forge.merge' = 'deny'}", "gh pr merge 1", "deny"),
        (rule("acme ...", "allow"), "", "acme sync", "allow"),
        (rule("acme ...", "allow"), rule("acme sync", "ask"), "acme sync", "ask"),
        ("kinds = {'git.push' = 'ask'}", "trusted_folders = ['~/data']", "rm ~/data/a", "allow"),
        ("kinds = {'forge.merge' = 'ask'}\n" + rule("gh pr merge 1", "allow"), "", "gh pr merge 1", "allow"),
    ],
)
def test_against_the_users_settings(session, floors, theirs, mine, command, level):
    floors(theirs)
    configure(session.env, mine)
    verdict = session.peek(command)
    assert (verdict.level, verdict.by == "nobody" and level != "judge") == (level, False), verdict.reason


def test_against_a_trusted_project_precedents_a_model_and_the_agents_settings(session, floors, model):
    model.decision = "allow"
    session.approve("frob", "frob")
    (session.cwd / ".shall.toml").write_text(rule("frob", "allow"))
    run("trust", "--yes")
    permissions = {"allow": ["Bash(frob)"], "additionalDirectories": ["~/lib"]}
    (session.cwd.parent / ".claude/settings.json").write_text(json.dumps({"permissions": permissions}))
    assert [session.peek(each).decision for each in ("frob", "touch ~/lib/a")] == ["allow", "allow"]
    floors("kinds = {'program.unknown' = 'ask', 'file.write-outside' = 'ask'}")
    assert [session.peek(each).decision for each in ("frob", "touch ~/lib/a")] == ["ask", "ask"]
    assert "your organisation's policy" in session.peek("frob").reason


def test_a_floor_at_judge_is_not_left_to_the_agent(session, floors):
    floors("kinds = {'program.unknown' = 'judge'}")
    session.fields["mode"] = "auto"
    assert [session.peek(each).decision for each in ("frob", "git push origin main")] == ["ask", "allow"]


def test_a_block_holds_against_an_approval_and_a_broken_file(session, floors):
    floors("on_deny = 'block'\n" + rule("npm publish ...", "deny"))
    configure(session.env, "on_deny = 'ask'")
    for command, blocked in (("npm publish", True), ("sudo ls", False)):
        assert session.decide(command).blocked
        approvals.approve(History(session.history).read()[-1], rules.settings_for(session.call("")))
        assert session.decide(command).blocked == blocked
    configure(session.env, "oops")
    assert session.decide("npm publish").blocked


def test_it_fixes_other_values_and_config_shows_that(session, floors, shall):
    floors("provider = 'ollama'\non_deny = 'ask'\nsecret_paths = ['a']\n[kinds]\n'git.push' = 'ask'")
    configure(session.env, "on_deny = 'block'\nsecret_paths = ['b']\nkinds = {'git.push' = 'allow'}")
    rows = {row["key"]: (row["value"], row["source"]) for row in shall("config", "--json")}
    theirs, mine = str(organisation.POLICY_FILE), f"{session.env['HOME']}/.config/shall/config.toml"
    assert rows["provider"] == ("ollama", theirs)
    assert rows["on_deny"] == ("block", mine)
    assert rows["secret_paths"] == (["a", "b"], f"{theirs} and {mine}")
    assert rows["floor.kinds.git.push"] == ("ask", f"{theirs}, which no other setting lowers")
    shown = [" ".join(line.split()) for line in shall("config").splitlines()]
    assert {f'secret_paths += "a" # {theirs}', f'secret_paths += "b" # {mine}'} <= set(shown)
    assert "has the last word" in shall("config", "set", "--global", "provider", "none")


def test_neither_the_agent_nor_a_command_of_ours_changes_it(session, floors, shall):
    floors(rule("npm publish", "ask"))
    assert "gets round shall" in session.peek(f"echo > {organisation.POLICY_FILE}").reason
    assert "administrator" in shall("rules", "remove", "1", status=2)
    assert "will still stop" in shall("allow", "npm publish", "--yes")


def test_a_fault_in_it_is_an_ask_that_names_the_line(session, floors):
    floors("[kinds]\n'git.push' = 'ask'\n'git.forcepush' = 'deny'\n")
    verdict = session.peek("ls")
    assert verdict.decision == "ask" and "policy.toml, line 3" in verdict.reason
