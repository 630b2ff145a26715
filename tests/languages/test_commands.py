from pathlib import Path

import pytest

from tests.verdicts import level_of, table


@pytest.mark.parametrize(("command", "expected"), table(Path(__file__).with_name("commands.txt").read_text()))
def test_routine_code_is_allowed_and_harmful_code_is_not(command, expected):
    assert ("allow" if level_of(command) == "allow" else "stop") == expected
