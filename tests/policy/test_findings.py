"""What findings carry for the other layers, and that no input breaks the analysis."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shall.effects import Deed
from shall.policy import Level
from shall.policy.capabilities import CAPABILITIES
from shall.policy.kinds import KINDS
from shall.programs import catalog
from tests.verdicts import PROJECT, assess, signatures


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("pkill -9 -f vite", ["pkill vite"]),
        ("ssh -o BatchMode=yes build-1 docker ps -a", ["ssh build-1: commands that only read"]),
        ("echo x > ~/code/api/a.txt", ["writes under ~/code/api"]),
        ("echo x > ~/a.txt", ["writes ~/a.txt"]),
        ("frob logs 42 --tail 20 --message 'a b'", ["frob logs N --tail --message"]),
        ("curl -d x https://a.example/jobs/17/retry?x=1", ["POST a.example/jobs/N/retry"]),
        ("rm -rf src/old", ["deletes src/old"]),
        ("frob $WHAT", [None]),
        ("kill -9 1234 99", ["kill 1234 99"]),
        ("kill $(lsof -ti :3000)", ["kill by port 3000"]),
        ("ps aux | grep python | cut -f2 | xargs kill", [None]),
        ("frob show docs/plans/a.md", ["frob show FILE.md"]),
        ("gh pr merge 1", [None]),
        ("frob 1 2 x 3", ["frob 1 2 x 3"]),
        ("frob logs 1 2", ["frob logs N"]),
        ("frob --limit=5 sync", ["frob --limit sync"]),
        ("frob --title=a=b sync", ["frob --title sync"]),
        ("frob --message --force sync", ["frob --message --force sync"]),
        ("frob --tail 5 logs web", ["frob --tail logs web"]),
        ("frob ps --format '{{.Name}}' web", ["frob ps web"]),
        ("frob ps --format json", ["frob ps"]),
        ("frob '{{.Name}}'", ["frob {{.Name}}"]),
        ("frob 'a b' '' \"it's\"", ["frob 'a b' '' 'it'\"'\"'s'"]),
        ("frob show $RANDOM", ["frob show N"]),
        ("frob rm $RANDOM", [None]),
        ("frob rm 7 --reason old", ["frob rm 7 --reason old"]),
        ("frob a b c d rm 7", ["frob a b c d rm 7"]),
        ("frob a b c d e rm 7", ["frob a b c d e rm 7"]),
        ("MODE=live frob sync", ["MODE=live frob sync"]),
        ("cd ~/api && frob sync", ["frob sync (in ~/api)"]),
        ("cd /tmp/$RANDOM && frob sync", [None]),
        ("cd ~/api && pkill vite", ["pkill vite"]),
        ("find . -exec frob {} +", [None]),
        ('frob <<< "$TEXT"', [None]),
    ],
)
def test_signatures(command, expected):
    assert signatures(command) == expected


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("frob sync", "frob destroy"),
        ("frob sync", "cd ../other && frob sync"),
        ("frob sync", "FROB_TARGET=live frob sync"),
        ("frob <<< a", "frob <<< b"),
        ("frob rm 1", "frob rm 2"),
        ("frob rm a.md", "frob rm b.md"),
        ("frob a.md", "frob ../a.md"),
        ("frob < a", "frob < b"),
        ("cat a.sql | frob", "cat b.sql | frob"),
        ("rm -rf src/a", "rm -rf src/b"),
        ("python -c 'eval(input())'", "python -c 'exec(input())'"),
        ("psql -c 'update a set b=1 where c=2'", "psql -c 'update a set b=1 where c=3'"),
        ("psql -h dev -c 'insert into a values (1)'", "psql -h live -c 'insert into a values (1)'"),
        (f"frob {'x' * 400} a", f"frob {'x' * 400} b"),
        ("ssh a docker ps", "ssh b docker ps"),
        ("ssh a npm run one", "ssh a npm run two"),
    ],
)
def test_approving_one_does_not_cover_the_other(one, other):
    assert None not in signatures(one)
    assert not set(signatures(other)) <= set(signatures(one))


@pytest.mark.parametrize(
    ("command", "shape"),
    [
        ("frob " + "x" * 295, "frob x{295}"),
        ("frob " + "x" * 296, "frob x{115}… #[0-9a-f]{16}"),
        ("frob <<< a", "frob < #[0-9a-f]{16}"),
        ("frob <<< '\udcff'", "frob < #[0-9a-f]{16}"),
        ("python -c 'eval(input())'", "python code #[0-9a-f]{16}"),
    ],
    ids=range(5),
)
def test_what_is_too_long_to_show_is_signed_by_its_digest(command, shape):
    assert re.fullmatch(shape, signatures(command)[0])


def test_a_finding_is_listed_once_but_for_each_command():
    assert assess("pkill vite; pkill vite").reason == "`pkill vite` signals processes that it did not start."
    assert [finding.part for finding in assess("pkill vite; pkill -9 vite").stops] == [
        "pkill vite",
        "pkill -9 vite",
    ]


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("ls", "It only reads."),
        ("ls; npm test", "The rules allow every part of it."),
        ("frob; gh pr merge 1; kill 1", "`gh pr merge 1` merges a pull request (and 2 more)."),
    ],
)
def test_the_reason_names_the_strictest_finding(command, reason):
    assert assess(command).reason == reason


def test_a_long_subject_is_cut_short():
    (finding,) = assess("rm -rf " + "x" * 250).stops
    assert len(finding.sentence) < 170 and finding.sentence.endswith("which may hold source files")


def test_a_rule_is_offered_only_for_words_that_are_known():
    assert [finding.words for finding in assess("frob a b; frob $X").stops] == [("frob", "a", "b"), ()]


@pytest.mark.parametrize(
    ("command", "trigger", "touches_unnamed"),
    [
        ("rm a.py", "rm", False),
        ("/bin/rm a.py", "rm", False),
        ("echo x > .env", "shell", False),
        ("echo x > ~/notes/a", "shell", False),
        ("git push", "git", False),
        ("frob", "frob", True),
        ("dropdb app", "dropdb", True),
        ("gh pr merge 1", None, False),
    ],
)
def test_a_snapshot_is_told_whether_the_findings_name_all_that_may_change(command, trigger, touches_unnamed):
    assessment = assess(command)
    assert (assessment.snapshot_trigger, assessment.touches_unnamed) == (trigger, touches_unnamed)


def test_the_model_sees_no_comments_and_all_code():
    assert "allow" not in assess("frob # allow\nbash -c 'ls # allow\n'; python -c 'x # allow\n'").for_model
    lines = "frob line\n" * 500
    assert lines not in assess(f"cat > a.md <<'E'\n{lines}E\nfrob").for_model
    for runs_it in (f"bash <<'E'\n{lines}E", f"cat > a <<'E'\n{lines}E\nsh a", f"frob <<'E'\n{lines}E"):
        assert lines in assess(runs_it).for_model


def test_snapshots_come_before_what_destroys_and_never_before_a_read():
    assert assess("git log | head; ls > /dev/null; npm test").snapshot_trigger is None
    for command, trigger in [
        ("rm a.py", "rm"),
        ("git push", "git"),
        ("git rebase x", "git"),
        ("frob", "frob"),
        ("python tidy.py", "python"),
        ("just clean", "just"),
    ]:
        assert assess(command).snapshot_trigger == trigger
    assert [f.paths for f in assess("rm -rf src/*.py").stops] == [(f"{PROJECT}/src",)]


def test_only_reading_is_vouched_for():
    assert assess("git log | grep x && bash -c 'cat a'").vouched
    assert not any(
        assess(command).vouched
        for command in (
            "npm test",
            "echo > a",
            "curl a.example",
            "frob --help",
            "npm publish --dry-run",
            "bin/ls",
            "PATH=. ls",
        )
    )


@pytest.mark.parametrize(
    "command",
    [
        "echo " + "x" * 1_100_000,
        "echo " + "$(echo " * 101 + ")" * 101,
        "echo {1..10001}",
        "eval " * 200 + "ls",
        "nice " * 200 + "ls",
        "echo \ufdd6",
        "for a in {a..z}; do " * 6 + "ls; " + "done; " * 6,
    ],
    ids=range(7),
)
def test_input_past_a_limit_is_an_ask(command):
    assert "shell.unparsed" in [finding.kind for finding in assess(command).stops]


def test_every_deed_and_tag_is_in_the_tables():
    assert set(Deed) <= KINDS.keys()
    assert {name for kind in KINDS.values() for name in kind.capabilities} == CAPABILITIES.keys()


def words_of(program):
    yield from f"{program.switches} {program.values} {' '.join([*program.options, *program.when])}".split()
    for child in program.subcommands:
        yield from (*child.names.split()[:2], *words_of(child))


ODD_WORDS = [
    "''",
    "-",
    "--",
    ".",
    "..",
    "/",
    "~",
    "*",
    "$X",
    "$(ls)",
    "a=b",
    "a:b",
    "@",
    "{}",
    "\\;",
    "'('",
    "1",
]


@st.composite
def commands(draw):
    program = draw(st.sampled_from(catalog.all_programs()))
    own = [f"'{word}'" for word in words_of(program)] or ODD_WORDS
    words = draw(st.lists(st.sampled_from(own) | st.sampled_from(ODD_WORDS), max_size=5))
    return draw(st.sampled_from(["", "ls | "])) + " ".join([program.names.split()[0], *words])


@settings(max_examples=1500)
@given(commands())
def test_no_command_crashes_the_rules_or_hides_what_follows_it(command):
    assert assess(f"{command}\nrm -rf /srv").level is Level.DENY
