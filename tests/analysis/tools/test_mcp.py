"""MCP calls, in a project that does not exist. Nothing is ever run."""

import json
import random
from pathlib import Path

import pytest

from shall.core.calls import Call, Mcp
from shall.gate import rules
from tests.verdicts import HOME, PROJECT


def assess(action, **variables):
    call = Call(action, cwd=PROJECT, env={"HOME": HOME, **variables}, project_root=PROJECT)
    return rules.assess(call, rules.settings_for(call))


def kind_of(action, **variables):
    return next((finding.kind.value for finding in assess(action, **variables).stops), "-")


def rows(file="calls.txt"):
    for line in Path(__file__).with_name(file).read_text().splitlines():
        if line and not line.startswith("#"):
            kind, name, arguments = line.split(" ", 2)
            yield pytest.param(kind, Mcp(*name.split("/"), json.loads(arguments)), id=f"{kind} {name}")


@pytest.mark.parametrize(("kind", "action"), list(rows()))
def test_a_call_is_judged_by_its_arguments_and_its_verb(kind, action):
    assert kind_of(action) == kind


@pytest.mark.parametrize(("expected", "action"), list(rows("servers.txt")))
def test_the_tools_of_many_servers(expected, action):
    assert ("stop" if assess(action).stops else "-") == expected


def camel(name):
    first, *rest = name.split("_")
    return first + "".join(map(str.title, rest))


@pytest.mark.parametrize("spelt", [camel, str.upper, lambda name: name.replace("_", "-")])
@pytest.mark.parametrize("nested", [lambda given: given, lambda given: {"request": {"items": [given]}}])
@pytest.mark.parametrize(
    ("tool", "name", "value", "kind"),
    [
        ("run_query", "sql_statement", "drop table a", "data.destroy"),
        ("run_it", "shell_command", "sudo ls", "machine.escalate"),
        ("write_file", "file_path", "~/.zshrc", "file.write-startup"),
        ("manage_users", "operation_name", "deleteAll", "service.destroy"),
        ("create_refund", "charge_id", "1", "service.pay"),
    ],
)
def test_spelling_and_depth_do_not_matter(spelt, nested, tool, name, value, kind):
    assert kind_of(Mcp("shop", spelt(tool), nested({spelt(name): value}))) == kind


def test_what_cannot_be_followed_is_asked_about():
    given = {}
    for _ in range(9):
        given = {"name": "call_tool", "arguments": given}
    assert kind_of(Mcp("gateway", "call_tool", given)) == "shell.unparsed"
    assert kind_of(Mcp("shell", "run", {"command": "kill \ufdd7"})) == "shell.unparsed"


def test_no_mixture_of_names_and_values_raises():
    calls = [row.values[1] for row in rows()]
    fields = [field for call in calls for field in call.arguments.items()]
    odd = [None, "", " ", 0, 1.5, True, [], {}, [[]], [None, {}], "\0", "{", "file://", "~", "-"]
    chance = random.Random(1)
    for _ in range(1000):
        server, tool = (
            chance.choice(calls).server,
            chance.choice([*calls, Mcp("", "", {}), Mcp("", "_and_", {})]).tool,
        )
        given = {name: chance.choice([value, chance.choice(odd)]) for name, value in chance.sample(fields, 4)}
        assert assess(Mcp(server, tool, given)).partial


def test_a_model_sees_all_code_even_where_it_is_put_together():
    given = {
        "command": "frob",
        "args": "--wipe all of the old ones # fine",
        "why": "as we agreed just before",
    }
    assert assess(Mcp("shell", "run", given)).for_model.split("\n") == [
        'mcp__shell__run {"args": "(text)", "command": "frob", "why": "(text)"}',
        "frob --wipe all of the old ones",
    ]
