"""Which part of a command a model is shown, and what a request must name."""

import pytest

from shall.judge import Circumstances, suspects_in, words
from shall.judge.targets import targets_of
from shall.policy import Finding, Level, Reach
from shall.policy.kinds import Kind
from tests.fake_providers import question_in


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("git status && zorch a | tail -3; ls", ["zorch a | tail -3"]),
        ("zorch a; frob b", ["zorch a", "frob b"]),
        ("export MODE=wipe; ls; zorch", ["export MODE=wipe; zorch"]),
        ("cd sub && zorch", ["cd sub; zorch"]),
        ("zorch use eu; zorch sync", ["zorch use eu", "zorch use eu; zorch sync"]),
        ("echo wipe > plan.txt; ls; zorch plan.txt", ["echo wipe > plan.txt; zorch plan.txt"]),
        ("ls; for x in a b; do zorch $x; done", ["ls; for x in a b; do zorch $x; done"]),
        ("ls; ssh box 'zorch a'", ["ssh box 'zorch a'"]),
        ("a1; a2; a3; a4; a5", ["a1; a2; a3; a4; a5"]),
    ],
)
def test_the_statement_at_fault_with_what_bears_on_it(session, model, command, shown):
    model.default = "allow"
    session.decide(command)
    assert [question_in(prompt).splitlines()[0] for prompt in model.prompts] == [
        f"Command: {s}" for s in shown
    ]


@pytest.mark.parametrize(
    ("command", "decision"),
    [
        ("zorch site publish", "ask"),
        ("zorch-purge x", "ask"),
        ("make ship", "ask"),
        ("zorch teardown preview-12", "ask"),
        ("node -e \"require('./users').purgeAll()\"", "ask"),
        ("curl -X PUT https://api.example.com/a -d b", "ask"),
        ("zorch deploy status", "allow"),
        ("zorch open docs/deploy.md", "allow"),
        ("curl https://api.example.com/search -d b", "allow"),
    ],
)
def test_what_names_its_own_harm_is_never_called_harmless(session, model, command, decision):
    model.default = "allow"
    assert (session.decide(command).decision, model.calls) == (decision, decision == "allow")


@pytest.mark.parametrize(("folder", "known"), [("src/old", True), (".scratch", False)])
def test_what_lies_among_the_sources_is_source(folder, known):
    finding = Finding(Kind.FILE_DELETE_SOURCE, Level.JUDGE, "", Reach.PROJECT, subject=folder)
    assert suspects_in([finding], Circumstances("rm", "rm", "/p", "/p"))[0].known == known


def test_a_heredoc_stays_with_its_command(session, model):
    session.decide("ls\nzorch <<'EOF'\nwipe all\nEOF")
    assert "wipe all" in question_in(model.prompts[0])


@pytest.mark.parametrize(
    ("kind", "fields", "covers", "does_not"),
    [
        (Kind.SERVICE_CHANGE, {"target": "cluster acme-prod"}, "apply in production", "apply on acme"),
        (Kind.DATA_REMOTE, {"subject": "db-1.example.com/shop"}, "on db-1.example.com", "on example.com"),
        (Kind.PROCESS_SIGNAL, {"fact": "2 processes: vi (pid 71), go (pid 72)"}, "vi and go", "kill vi"),
        (Kind.PROCESS_SIGNAL, {"fact": "1 process: go (pid 72)", "signature": "port 80"}, "free 80", "pid"),
        (Kind.GIT_RESTORE, {"fact": "9 edited files: src/a.py, …"}, "drop all my changes", "revert a.py"),
        (Kind.GIT_PUSH_LEASE, {"fact": "2 commits there that this session did not make"}, None, "force push"),
    ],
)  # fmt: skip
def test_what_a_request_must_name(kind, fields, covers, does_not):
    targets = list(targets_of(Finding(kind, Level.JUDGE, "", Reach.WORLD, **fields), None))
    assert words.bearing_on([does_not], "x", targets) == ()
    assert covers is None or words.bearing_on([covers], "x", targets) == (covers,)


def test_the_last_four_messages_count_and_a_long_one_keeps_its_ends():
    recent = words.recent(["start " + "x " * 200_000 + "end", "ok", *(f"task {n}" for n in range(9))])
    assert recent[:3] == ("task 2", "task 1", "task 0")
    assert (recent[3][:5], recent[3][-3:]) == ("start", "end")
    assert len(recent[3]) <= words.MAX_MESSAGE_LENGTH
