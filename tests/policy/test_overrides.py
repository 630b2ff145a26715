"""Which of the user's settings wins, and what an untrusted project's may do."""

import pytest

from shall.gate import rules
from shall.policy import Kind, Level
from shall.policy.levels import Combination, Levels, Rule
from tests.policy.tables import acting, described
from tests.verdicts import assess, level_of, table

ALLOW, JUDGE, ASK, DENY = Level


@pytest.fixture
def use(monkeypatch):
    def levels(limits=None, **own):
        monkeypatch.setattr(rules, "levels_of", lambda _: (Levels(**own), limits))

    return levels


def rule(text, level, message=""):
    return Rule(tuple(text.split()), level, message)


STRICTER_RULES = (
    rule("git commit --no-verify ...", DENY),
    rule("git stash list", ASK),
    rule("git fetch --all", ASK),
    rule("ls -R src", ASK),
    rule("./build.sh fast", ASK),
)
UNDER_STRICTER_RULES = r"""
deny  git commit -m x --no-verify
deny  /usr/bin/git commit --no-verify
deny  git -C commit-hooks commit --no-verify
allow echo x > a.txt
allow git commit -m x
allow git merge --no-verify x
ask   git -C src stash list --oneline
allow git stash list x
ask   ls src -R
ask   /bin/ls -l -R src
allow ls -R docs
allow ls src
allow du -R src
ask   ./build.sh fast
ask   git -C src fetch --all
allow ./build.sh slow
"""


@pytest.mark.parametrize(("command", "level"), table(UNDER_STRICTER_RULES))
def test_a_stricter_rule_ignores_the_folder_and_the_order_of_flags(use, command, level):
    use(rules=STRICTER_RULES)
    assert level_of(command) == level


@pytest.mark.parametrize("untrusted", [False, True])
def test_a_rule_and_a_combination_say_what_matched_and_carry_their_message(use, untrusted):
    settings = {
        "rules": (rule("curl ...", ASK, "Use the mirror."),),
        "combinations": (Combination(("net-egress", "process-signal"), DENY, "One at a time."),),
    }
    use(limits=Levels(**settings)) if untrusted else use(**settings)
    stops = assess("curl a.example; kill %1").stops
    assert [(str(finding), finding.message, finding.by_user) for finding in stops] == [
        ("It combines net-egress + process-signal", "One at a time.", True),
        ("`curl a.example` matches your rule `curl ...`", "Use the mirror.", True),
    ]
    assert described(stops) == [
        "ask world rule: matches your rule `curl ...`",
        "deny world combination: It combines net-egress + process-signal",
    ]


def test_what_the_user_allows_is_vouched_for(use):
    use(rules=(rule("npm publish", ALLOW),), kinds={Kind.GIT_PUSH: ALLOW})
    assert assess("npm publish; git push").vouched
    assert not assess("npm publish; npm test").vouched


def test_an_allow_rule_covers_what_its_program_runs(use):
    use(rules=(rule("timeout 5 npm publish", ALLOW),))
    assessment = assess("timeout 5 npm publish")
    assert assessment.level is ALLOW
    assert "rule" not in [finding.kind for finding in assessment.findings]
    assert level_of("npm publish") == "ask"


def test_outside_the_project_an_allow_rule_lifts_only_a_judge(use):
    use(rules=(rule("frob", ALLOW), rule("npm publish", ALLOW)))
    assert level_of("cd ~/api && frob") == "allow"
    assert level_of("cd ~/api && npm publish") == "ask"


def test_a_kind_outranks_a_combination_and_that_a_capability(use):
    use(
        kinds={Kind.GIT_PUSH_LEASE: ALLOW},
        combinations=(Combination(("net-egress", "history-rewrite"), ALLOW),),
        capabilities={"history-rewrite": DENY},
    )
    assert level_of("git push --force-with-lease") == level_of("git push -f") == "allow"
    assert level_of("git commit --amend") == "deny"
    assert "combination" not in [finding.kind for finding in assess("git push -f").findings]


@pytest.mark.parametrize(
    ("capabilities", "command", "level", "by_user"),
    [
        ({"net-egress": ALLOW}, "git push", ALLOW, True),
        ({"net-egress": ALLOW}, "git push -f", ASK, False),
        ({"net-egress": ALLOW, "history-rewrite": JUDGE}, "git push -f", JUDGE, True),
        ({"net-egress": DENY}, "git push -f", DENY, True),
    ],
)
def test_a_finding_loosens_only_with_all_its_capabilities(use, capabilities, command, level, by_user):
    use(capabilities=capabilities)
    assert [(finding.level, finding.by_user) for finding in acting(command)] == [(level, by_user)]


@pytest.mark.parametrize(
    ("command", "limit", "level", "by_user"),
    [
        ("git push", ALLOW, ALLOW, False),
        ("git push", JUDGE, JUDGE, True),
        ("git push -f", JUDGE, ASK, False),
        ("git push -f", ASK, ASK, True),
        ("git push -f", DENY, DENY, True),
    ],
)
def test_an_untrusted_file_neither_loosens_nor_vouches(use, command, limit, level, by_user):
    use(limits=Levels(kinds={Kind.GIT_PUSH: limit, Kind.GIT_FORCE_PUSH: limit}))
    assert [(finding.level, finding.by_user) for finding in acting(command)] == [(level, by_user)]


def test_the_users_combination_replaces_the_presets(use):
    use(yah=True, combinations=(Combination(("net-egress", "history-rewrite"), ASK),))
    assert level_of("git push -f") == "ask"
    assert level_of("curl a.example | sh") == "deny"


def test_only_yah_loses_track_of_deletions_under_xargs(use):
    command = "find dist -name '*.o' | xargs rm"
    assert assess(command).capabilities == ("delete-inside-repo",)
    use(yah=True)
    assert assess(command).capabilities == ("delete-inside-repo", "delete-outside-repo")
    assert assess("nice rm a.o").capabilities == ("delete-inside-repo",)
    assert assess("ls | xargs wc").capabilities == ()
