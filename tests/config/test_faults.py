"""A fault in a settings file is named with its line and a way to mend it."""

import pytest

from shall.config.load import parse_table
from shall.core.errors import ShallError

START = "# mine\nsecret_paths = [\n  'a',  # why\n  'b',\n]\n\n"
RULE = "[[rules]]\ncommand = 'ls'\nlevel = 'ask'\n"


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
@pytest.mark.parametrize(
    ("text", "line", "advice"),
    [
        ("on_denny = 'block'", 1, "did you mean 'on_deny'"),
        ("on_deny = 'deny'", 1, "did you mean 'block'"),
        ("on_deny = block", 1, "in quotes"),
        ("on_deny = 'block\nfallback = true", 1, "Close the quotes"),
        ("fallback = true\nfallback = false\n", 2, "set twice"),
        ("protected_branches = 'live'", 1, "protected_branches = [...]"),
        ("protected_branches = [\n'a',\n3,\n]", 3, "in quotes"),
        ("[snapshot]\nkeep = 3\nkep = 3\n", 3, "did you mean 'keep'"),
        ("[kinds]\ngit.push = 'ask'\ngit.drop = 'denny'\n", 3, "did you mean 'deny'"),
        (RULE + "on_deny = 'block'", 4, "move it above"),
        (RULE + RULE.replace("ask", "never") + RULE, 6, "did you mean 'deny'"),
        (RULE + "[snapshot]\n[[rules]]\ncommand = 'a'\n", 5, "add a line `level = ...`"),
        (RULE + "until = 3", 4, "until = 2030-01-31"),
        (RULE.replace("'ls'", "'ls \"'"), 2, "quote its words"),
        (RULE.replace("[[rules]]", "[rules]"), 1, "[[rules]]"),
        ("rules = [\n{command = 'a', level = 'ask'},\n{comand = 'b'},\n]", 3, "did you mean 'command'"),
        ("rules = ['ls']", 1, "a table"),
    ],
)
def test_the_line_and_the_advice(saved, text, line, advice):
    with pytest.raises(ShallError) as raised:
        parse_table(saved(START + text).encode(), "a.toml")
    assert str(raised.value).startswith(f"a.toml, line {line + 6}: ") and advice in str(raised.value)


def test_endless_nesting_is_an_error():
    with pytest.raises(ShallError, match="nested too deeply"):
        parse_table(b"a = " + b"[" * 100_000, "a.toml")
