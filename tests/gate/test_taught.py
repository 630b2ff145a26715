"""A program that the user describes in TOML. No command is ever run."""

import pytest

import shall
from tests.cli.running import run
from tests.hooks import configure
from tests.verdicts import table

ACME = """
[[programs]]
names = "acme acmectl"
switches = "--json -v"
values = ["--env", "--since"]
options = { "-o --output" = "write", "-C" = "enter" }
dry_run = "--dry-run"
subcommands = [
  { names = "list status", does = "service.query" },
  { names = "version", does = [] },
  { names = "sync", does = "service.change", when = { "--prune" = "service.destroy" } },
  { names = "token", does = "secret.print" },
  { names = "convert", operands = ["read", "...", "write"] },
  { names = "clean", operands = "delete-tree" },
  { names = "reset", does = "delete-tree ~/.acme" },
  { names = "query", operands = "sql" },
  { names = "with", operands = ["ignore", "command"] },
  { names = "db", subcommands = [{ names = "drop", does = "data.destroy" }] },
]

[programs.examples]
"acme list -o a.json" = ["service.query", "write a.json"]
"acme sync --prune --dry-run" = []
"acme with dev rm -r a" = "command rm -r a"
"acme frob" = "unknown"
"""
LEVELS = """
allow acme list --json | head
allow acmectl --env dev status -o out.json
allow ./tools/acme version
allow acme db drop --dry-run
allow acme convert a.md b.md out.pdf
allow acme clean dist
allow acme query 'select 1'
allow acme with dev ls -l
judge acme sync
judge acme frob
judge acme list --wipe
judge acme list -o ~/a.json
judge acme -C ~/other convert a b
ask   acme sync --prune
ask   acme db drop
ask   acme token
ask   acme convert .env out.pdf
ask   acme query 'drop table users'
ask   acme with dev git push -f
deny  acme clean ~/Documents
deny  acme reset
"""


@pytest.mark.parametrize(("command", "level"), table(LEVELS))
def test_it_is_judged_by_its_effects(env, project, command, level):
    configure(env, ACME)
    verdict = shall.decide(command)
    assert (verdict.level, "could not" in verdict.reason) == (level, False), verdict.reason


def test_a_rule_holds_for_its_other_names(env, project):
    configure(env, 'rules = [{command = "acme list ...", level = "deny"}]' + ACME)
    assert shall.decide("acmectl --env dev list").level == "deny"


def test_a_projects_description_counts_once_trusted(project):
    file = project / ".shall.toml"
    file.write_text(ACME.replace('"unknown"', "[]"))
    assert shall.decide("acme list").level == "judge"
    assert "acme frob" in run("trust", "--yes").stderr
    file.write_text(ACME)
    run("trust", "--yes")
    assert shall.decide("acme list").level == "allow"


def test_doctor_says_when_it_replaces_a_known_program(env, project):
    configure(env, "[[programs]]\nnames = 'cat'\ndoes = 'unknown'")
    assert shall.decide("cat a").level == "judge"
    assert "replaces the built-in" in run("doctor").stdout


@pytest.mark.parametrize(
    ("old", "new", "line", "complaint"),
    [
        ('"write a.json"]', '"read a.json"]', 22, "it does ['service.query', 'write a.json']"),
        ('"data.destroy"', '"data.destory"', 18, "did you mean 'data.destroy'"),
        ('= "write", ', '= "writes", ', 6, "did you mean 'write'"),
        ("dry_run", "dryrun", 7, "did you mean 'dry_run'"),
        (", does = [] }", " }", 10, "say what it does"),
        ("--json -v", "--json, -v", 4, "is no flag"),
        ('"acme frob"', '"frob"', 25, "must start with acme"),
        ("acme acmectl", "acme shall", 3, "shall's own commands"),
        ('["read", "...", "write"]', '["...", "write"]', 13, "may repeat"),
        ("delete-tree ~/.acme", "delete", 15, "needs what it acts on"),
    ],
)
def test_a_bad_description_is_an_ask_that_names_the_line(env, project, old, new, line, complaint):
    configure(env, ACME.replace(old, new))
    assert shall.decide("ls").decision == "ask"
    error = run("config").stderr
    assert f"config.toml, line {line}:" in error and complaint in error
