"""A precedent is as wide as what was approved: no wider, and no narrower."""

import pytest

from shall.policy.steady import steady_words
from tests.verdicts import signatures


@pytest.mark.parametrize(
    ("approved", "other"),
    [
        ("frob sync --limit staging", "frob sync --limit prod"),
        ("frob sync --limit=web", "frob sync --limit=all"),
        ("frob send --limit 5", "frob send --limit 0"),
        ("frob send --limit 5", "frob send"),
        ("frob sync --since v1.2", "frob sync --since main"),
        ("frob scale web --replicas 3", "frob scale web --replicas 0"),
        ("frob scale web 3", "frob scale web 0"),
        ("frob set status 1", "frob set status 0"),
        ("frob job resize --size 1", "frob job resize --size 90"),
        ("frob job --workers 1", "frob job --workers 90"),
        ("frob refund order 7", "frob refund order 8"),
        ("frob ticket kill 7", "frob ticket kill 8"),
        ("frob rollback --to 2026-01-01", "frob rollback --to 2020-01-01"),
        ("frob purge --until 2020-01-01", "frob purge --until 2026-01-01"),
        ("frob sync -o a", "frob sync -o b"),
        ("frob sync", "frob sync -v"),
        ("frob sync", "frob sync --force"),
        ("frob sync --message a", "frob sync --message --force"),
        ("kill 123", "kill 456"),
        ("pkill vite", "pkill -v vite"),
        ("chmod -R 755 .", "chmod -R 000 ."),
    ],
)
def test_it_does_not_cover(approved, other):
    assert None not in signatures(approved)
    assert signatures(approved) != signatures(other)


@pytest.mark.parametrize(
    ("approved", "other"),
    [
        ("frob report --since 1d", "frob report --since 2d --json"),
        ("frob report --since '3 days ago'", "frob report --since=yesterday"),
        ("frob export --day 2026-01-02", "frob export --day 2026-11-30"),
        ("frob export --from=2026-01-02T10:00:00Z", "frob export --from=2026-02-03"),
        ("frob import sales-20260102.csv", "frob import sales-20260103.csv"),
        ("frob sync users", "frob --verbose sync users --no-color"),
        ("frob sync users", "frob sync users -o json"),
        ("frob sync users --format yaml", "frob sync users --output=table"),
        ("frob rm 7", "frob rm 7 --json"),
        ("frob sync --timeout 30s", "frob sync --timeout 5m"),
        ("frob user show 7", "frob user show 8"),
        ("frob get --id 7", "frob get --id 8"),
        ("frob ticket comment 7 --body a", "frob ticket comment 8 --body b"),
        ("kill 123", "kill -9 123"),
    ],
)
def test_it_covers(approved, other):
    assert signatures(approved) == signatures(other) != [None]


def test_the_last_releases_spelling_is_still_known():
    words = ["frob", "ps", "2026-01-02", "--json", "-o", "json", "--format", "{{.A}}", "--tail", "5"]
    assert steady_words(words, bool, as_typed=True) == [*words[:7], "--tail"]
