import pytest


@pytest.fixture(autouse=True)
def _no_watcher(no_snapshots):
    """It would outlive the test."""
