"""A search of the environment shows a secret if a secret variable has the word."""

import pytest

from shall.effects import Prints, marks
from shall.programs import catalog
from shall.programs.flags import interpret


@pytest.mark.parametrize(
    ("pattern", "shows_secret"),
    [
        ("BILLING", True),
        ("ACME", False),
        ("acme|billing", True),
        ("HOME", True),
        ("LANG", False),
        ("A.ME", True),
    ],
)
def test_the_machine_says_what_a_word_would_match(pattern, shows_secret):
    _, effects = interpret(
        catalog.find("grep"),
        ["grep", "-E", pattern],
        marks.ENVIRONMENT,
        in_secrets=lambda text: text.lower() in "billing_home_token=dummy",
    )
    assert (Prints(marks.UNKNOWN) not in effects) == shows_secret
