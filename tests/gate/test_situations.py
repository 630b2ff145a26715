from pathlib import Path

import pytest

from tests.situations import stored


@pytest.mark.parametrize(
    "case",
    [case for file in sorted(Path(__file__).parent.glob("situations/*.jsonl")) for case in stored(file)],
)
def test_situation(world, case):
    world.check(case)
