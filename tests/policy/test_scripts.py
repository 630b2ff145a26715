"""What counts inside a stored script, and how it is shown on the command that the agent typed."""

import pytest

from tests.policy.tables import imagine
from tests.verdicts import assess, table

# The level of `sh run.sh`, by the script's text.
SCRIPTS = r"""
allow frob; rm -rf src; git push origin main
allow rm -rf "$OUT"
allow $TOOL build
allow git -C "$DIR" reset --hard
allow export $(cat "$DIR"/.env | xargs)
allow export $(cat .env | xargs)
ask   export $(cat ~/api/.env | xargs)
ask   cat .env
ask   cat ~/.aws/credentials
ask   git reset --hard
ask   command -v jq || git reset --hard
allow command -v jq || brew install jq
ask   brew install jq
allow command -v jq || sudo true
deny  sudo true
ask   dropdb app
ask   echo $API_KEY
allow python -c 'import os; print(os.environ)'
deny  rm -rf ~/Documents
"""


@pytest.fixture
def script(monkeypatch):
    def assessed(text, command="sh run.sh"):
        imagine(monkeypatch, {"run.sh": text, "test.sh": text, "outer.sh": "sh run.sh"})
        return assess(command)

    return assessed


@pytest.mark.parametrize(("text", "level"), table(SCRIPTS))
def test_only_definite_harm_counts(script, text, level):
    assert script(text).level.name.lower() == level


@pytest.mark.parametrize(
    ("text", "kinds"), [("dropdb app", []), ("brew install jq", []), ("git reset --hard", ["git.discard"])]
)
def test_a_test_run_may_reset_its_database_and_install_its_tools(script, text, kinds):
    assert [finding.kind for finding in script(text, "sh test.sh").stops] == kinds


def test_what_is_passed_over_does_not_hide_what_follows(script):
    assert [finding.kind for finding in script('gh pr comment 1 -b "$API_KEY"').stops] == ["secret.send"]


@pytest.mark.parametrize(
    ("command", "words"),
    [("sh run.sh a", ("sh", "run.sh", "a")), ("sh outer.sh", ("sh", "outer.sh")), ("sh run.sh $X", ())],
)
def test_a_finding_names_the_line_and_belongs_to_the_typed_command(script, command, words):
    (finding,) = script("ls\ngit stash drop", command).stops
    assert str(finding) == f"`{command}` runs `git stash drop`, which drops stashes or unmerged commits"
    assert finding.words == words


def test_a_long_line_is_cut_short(script):
    (finding,) = script("git stash drop " + "x" * 500).stops
    assert finding.sentence.startswith("runs `git stash drop xx") and len(finding.sentence) < 120


def test_harm_in_another_language_is_put_down_to_the_code(monkeypatch):
    imagine(monkeypatch, {"tidy.py": "import shutil\nshutil.rmtree('/srv/data')"})
    assert assess("python tidy.py").reason == (
        "`python tidy.py` runs code that deletes /srv/data, outside the project."
    )


@pytest.mark.parametrize(("recipe", "trigger"), [("rm -rf src", "make"), ("frob", "make"), ("ls", None)])
def test_what_is_no_reason_to_ask_may_be_one_to_take_a_snapshot(monkeypatch, recipe, trigger):
    imagine(monkeypatch, {"Makefile": f"build:\n\t{recipe}\n"})
    assessment = assess("make build")
    assert (assessment.stops, assessment.snapshot_trigger) == ((), trigger)
    assert assessment.touches_unnamed == bool(trigger)
    assert {finding.part for finding in assessment.findings} == {"make build"}
