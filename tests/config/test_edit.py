"""A write to the user's settings changes its own lines and no others."""

import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest

from shall.config.edit import add_rule, editing, remove_rule

MINE = """\
# My settings.
on_deny = "block"   # for now

# The first.
[[rules]]
command = 'a'
level = "ask"

# Snapshots.
[snapshot]
keep = 3  # few

# The second.
[[rules]]
command = "b"  # why
level = "Deny"

# Kinds.
[kinds]
"git.push" = "ask"
# The end."""
NEW = {"command": "c ...", "level": "allow"}


@pytest.fixture(params=[str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["unix", "windows"])
def saved(request):
    return lambda text: request.param(text).encode()


@pytest.fixture
def file(tmp_path, saved):
    (tmp_path / "a.toml").write_bytes(saved(MINE))
    return tmp_path / "a.toml"


def test_a_rule_is_added_at_the_end_and_removed_without_a_trace(file, saved):
    add_rule(file, NEW)
    assert file.read_bytes() == saved(MINE + '\n\n[[rules]]\ncommand = "c ..."\nlevel = "allow"\n')
    remove_rule(file, *NEW.values())
    assert file.read_bytes() == saved(MINE + "\n")


def test_removing_a_rule_keeps_the_comments_around_it(file, saved):
    remove_rule(file, "b", "deny")
    assert file.read_bytes() == saved(MINE.replace('[[rules]]\ncommand = "b"  # why\nlevel = "Deny"\n', ""))


def test_a_value_changes_in_its_place(file, saved):
    with editing(file) as document:
        document["snapshot"]["keep"] = 9
        document["on_deny"] = "ask"
    assert file.read_bytes() == saved(MINE.replace("3", "9").replace("block", "ask") + "\n")


def test_new_keys_and_tables_leave_the_old_lines_in_order(file):
    with editing(file) as document:
        document["fallback"] = False
        document["snapshot"]["trust"] = True
        document["ollama"] = {"model": "x"}
    text = file.read_text("utf-8-sig")
    lines = iter(text.splitlines())
    assert all(line in lines for line in MINE.splitlines())
    table = tomllib.loads(text)
    assert (table["fallback"], table["snapshot"]["trust"], table["ollama"]) == (False, True, {"model": "x"})


def test_rules_in_brackets_stay_so(tmp_path):
    file = tmp_path / "a.toml"
    file.write_text('rules = [\n  # why\n  {command = "a", level = "ask"},\n]\non_deny = "block"\n')
    add_rule(file, NEW)
    remove_rule(file, "a", "ask")
    assert tomllib.loads(file.read_text()) == {"rules": [NEW], "on_deny": "block"}
    assert "# why" in file.read_text()


def test_writes_at_the_same_time_lose_nothing(tmp_path):
    file = tmp_path / "a.toml"
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: add_rule(file, {"command": f"c{n}", "level": "ask"}), range(16)))
    assert len(tomllib.loads(file.read_text())["rules"]) == 16
