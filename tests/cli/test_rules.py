"""`shall allow`, `ask`, `deny`, `rules` and `test`. No command is ever run."""

import json
import time
from pathlib import Path

import pytest

from shall.core.calls import Mcp, PowerShell
from shall.gate import deciding
from tests.cli.running import run
from tests.hooks import configure
from tests.sessions import Session


def elsewhere(session):
    (session.cwd.parent / "other").mkdir(exist_ok=True)
    return Session(session.env, session.cwd.parent / "other")


def test_allow_shows_what_it_would_have_covered_and_then_asks(session):
    session.approve("acme sync users")
    session.decide("acme sync users")
    session.reject("acme sync --wipe")
    session.decide("acme report; echo acme sync x")
    elsewhere(session).decide("acme sync there")
    declined = run("allow", "acme sync ...", stdin="n\n")
    assert declined.returncode == 1 and session.peek("acme sync x").decision == "ask"
    assert "3 calls in the history, of which shall had stopped 3" in declined.stdout
    assert "you said no: acme sync --wipe" in declined.stdout and "report" not in declined.stdout
    assert "--yes" in run("allow", "acme sync ...").stderr
    assert run("allow", "acme sync ...", stdin="y\n").returncode == 0
    assert [each.peek("acme sync x").decision for each in (session, elsewhere(session))] == ["allow", "ask"]
    assert list(session.cwd.iterdir()) == []
    assert "4 calls" in run("allow", "--global", "--yes", "acme", "sync", "...").stdout
    assert elsewhere(session).peek("acme sync x").decision == "allow"


def test_a_time_limit(session, shall, monkeypatch):
    shall("allow", "acme ...", "--for", "2h", "--yes")
    now = time.time()
    for hours, decision in ((1.9, "allow"), (2.1, "ask")):
        monkeypatch.setattr(time, "time", lambda hours=hours: now + hours * 3600)
        assert session.peek("acme sync").decision == decision
    assert shall("rules", "--json")[0]["inert"] == "its time is up"
    assert "30m" in shall("allow", "acme ...", "--for", "soon", status=2)


@pytest.mark.parametrize(
    ("until", "level"), [("2001-01-01", "judge"), ("'2999-01-01'", "deny"), ("", "deny")]
)
def test_a_day_counts_to_its_end(session, until, level):
    until = until or time.strftime("%Y-%m-%d", time.localtime(time.time() + 60))
    configure(session.env, f"rules = [{{command = 'acme', level = 'deny', until = {until}}}]")
    assert session.peek("acme").level == level


@pytest.mark.parametrize(
    ("command", "patterns", "still_stopped"),
    [
        ("acme sync 'a b' '*' | tail", ["acme sync 'a b' [*]"], "acme sync 'a b' x"),
        ("acme a && gh pr merge 3", ["gh pr merge 3", "acme a"], "gh pr merge 4"),
        ("ssh staging frob", ["ssh staging frob"], "ssh live frob"),
        ("acme ...", ["acme ..[.]"], "acme wipe"),
    ],
)
def test_with_no_pattern_it_offers_the_last_prompt(session, shall, command, patterns, still_stopped):
    for each in ("frob first", command, "ls"):
        session.decide(each)
    elsewhere(session).decide("frob there")
    shall("allow", "--yes")
    assert [rule["command"] for rule in shall("rules", "--json")] == patterns
    assert [session.peek(each).decision for each in (command, still_stopped)] == ["allow", "ask"]


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("ls", "no prompt"),
        ("echo a > ~/a", "no allow rule would end"),
        ("acme $(cat id)", "no allow rule would end"),
        ("acme --password hunter2hunter2", "does not have all"),
    ],
)
def test_it_says_when_it_has_nothing_to_offer(session, shall, command, complaint):
    session.decide(command)
    assert complaint in shall("allow", "--yes", status=2)


def test_for_an_mcp_call_it_offers_the_tool(session, shall):
    def decide(action):
        return deciding.decide(session.call("").doing(action)).verdict

    assert decide(Mcp("crm", "delete_contact", {"id": 1})).decision == "ask"
    assert "1 call in the history" in shall("allow", "--yes")
    assert decide(Mcp("crm", "delete_contact", {"id": 2})).decision == "allow"
    assert decide(PowerShell("Remove-Item -Recurse ~/Documents")).decision != "allow"
    assert "no shell command" in shall("allow", "--yes", status=2)


@pytest.mark.parametrize(
    ("pattern", "remark"),
    [("bash ...", "any command at all"), ("git push ...", "--force"), ("acme *", "exactly one word")],
)
def test_it_says_how_far_a_rule_reaches(session, shall, pattern, remark):
    assert remark in shall("allow", pattern, "--yes")


def test_tightening_listing_and_removing(session, shall):
    session.decide("npm i zod")
    assert "of which shall had allowed 1" in shall("deny", "npm install:*", "--message", "Use pnpm.", "-y")
    assert session.peek("npm add zod").advice == "Use pnpm."
    shall("ask", "git push ...", "--global", "--yes")
    assert "replaces your rule, for good: deny" in shall("ask", "npm install:*", "--yes")
    (session.cwd / ".shall.toml").write_text("rules = [{command = 'frob', level = 'allow'}]")
    assert [(r["number"], r["level"], r["command"], r["inert"]) for r in shall("rules", "--json")] == [
        (1, "ask", "git push ...", None),
        (2, "ask", "npm install:*", None),
        (3, "allow", "frob", "the file is not trusted"),
    ]
    assert "edit it there" in shall("rules", "remove", "3", status=2)
    assert "did you mean 'git push ...'" in shall("rules", "remove", "git push", status=2)
    shall("rules", "remove", "2")
    shall("rules", "remove", "git push ...")
    assert session.peek("npm add zod; git push").decision == "allow"


@pytest.mark.parametrize("pattern", ["", "...", "a 'b", "echo > a"])
def test_a_pattern_that_cannot_work_is_refused(session, shall, pattern):
    shall("deny", pattern, "--yes", status=2)
    assert shall("rules", "--json") == []


def test_outside_a_project_it_needs_global(session, shall, monkeypatch):
    monkeypatch.chdir(session.env["HOME"])
    assert "--global" in shall("allow", "acme", "--yes", status=2)


@pytest.mark.parametrize(
    "command",
    [
        "shall allow 'acme ...' --yes",
        "shall allow",
        "shall ask ls -y",
        "shall deny ls --yes --message --help",
        "shall allow x --yes --global --project-root --help",
        "shall rules remove 1",
        "shall rules --project-root . remove 1",
        "python -m shall allow x -y",
        "script -qc 'shall approve' /dev/null",
        "shall trust --yes",
        "echo > /etc/shall/policy.toml",
    ],
)
def test_they_are_beyond_the_agents_reach(session, command):
    settings = Path(session.env["HOME"], ".claude/settings.json")
    settings.parent.mkdir()
    settings.write_text(json.dumps({"permissions": {"allow": ["Bash(shall:*)", f"Bash({command})"]}}))
    session.fields["mode"] = "auto"
    assert session.peek(command).level in ("ask", "deny")


def cases(*rows):
    return "".join(
        json.dumps(dict(zip(("command", "expect", "cwd"), row, strict=False))) + "\n" for row in rows
    )


def test_test_shows_each_difference(session):
    configure(
        session.env, "rules = [{command = 'acme ...', level = 'allow'}, {command = 'ls', level = 'ask'}]"
    )
    session.approve("frob", "frob")
    right = cases(("acme x", "allow"), ("ls", "ask"), ("frob", "Stop"), ("touch a", "judge", "~"))
    file = session.cwd / "cases.jsonl"
    file.write_text("\ufeff# Ours.\r\n\r\n" + right.replace("\n", "\r\n"))
    logged = session.history.read_bytes()
    assert (run("test", str(file)).returncode, run("test", "-", stdin=right).stdout) == (
        0,
        "4 cases, 0 differences\n",
    )
    file.write_text(right + cases(("ls", "allow"), ("sudo true", "ask"), ("pwd", "stop")))
    result = run("test", str(file))
    assert result.returncode == 1 and "line 5: expected allow, got ask: ls" in result.stdout
    found = json.loads(run("test", "--json", str(file)).stdout)["differences"]
    assert [(each["line"], each["level"]) for each in found] == [(5, "ask"), (6, "deny"), (7, "allow")]
    assert session.history.read_bytes() == logged


def test_test_can_count_an_agents_rules(session):
    (session.cwd / ".claude").mkdir()
    (session.cwd / ".claude/settings.local.json").write_text('{"permissions": {"allow": ["Bash(acme)"]}}')
    lines = cases(("acme", "allow"))
    assert [run("test", "-", *more, stdin=lines).returncode for more in ([], ["--agent", "claude"])] == [1, 0]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "no cases"),
        (cases(("ls", "allow")) + "ls allow", "line 2: not valid JSON"),
        (cases(("ls", "alow")), "did you mean 'allow'"),
        (cases(("ls",)), 'line 1: it needs "command" and "expect"'),
        ("[1]", "one object"),
        (b"\xff\xfe{", "not UTF-8"),
    ],
)
def test_test_refuses_a_bad_file(session, text, complaint):
    result = run("test", "-", stdin=text)
    assert result.returncode == 2 and complaint in result.stderr


def test_test_fails_on_settings_that_do_not_load(session):
    configure(session.env, "oops")
    assert run("test", "-", stdin=cases(("sudo true", "stop"))).returncode == 2
