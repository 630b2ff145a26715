import pytest

from shall import snapshots
from shall.snapshots.saving import cover
from tests.situations import World


@pytest.fixture
def world(env, project, monkeypatch):
    """Snapshots are taken, with no watcher. On a busy machine the real time limits would fail at random."""
    monkeypatch.setattr(snapshots, "keep_watch", lambda settings: None)
    monkeypatch.setattr(cover, "READ_SECONDS", 60)
    monkeypatch.setattr(cover, "WAIT_SECONDS", 60)
    with World(env, project) as world:
        yield world
