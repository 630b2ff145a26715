import functools
import shutil

import pytest

from shall.config import Folders
from shall.snapshots.saving import cover
from tests import hooks
from tests.snapshots.agent import REPOSITORY, Agent
from tests.snapshots.trees import run_cli


@pytest.fixture
def shall(capsys):
    return functools.partial(run_cli, capsys)


@pytest.fixture(autouse=True)
def _no_hurry(monkeypatch):
    """On a busy machine, the real limits would make snapshots partial at random."""
    monkeypatch.setattr(cover, "READ_SECONDS", 60)
    monkeypatch.setattr(cover, "WAIT_SECONDS", 60)


@pytest.fixture(autouse=True)
def _end_watchers(env):
    """A watcher ends when its store is gone."""
    yield
    shutil.rmtree(Folders.of(env).state, ignore_errors=True)


@pytest.fixture
def agent(project, env):
    """In a repository with two commits, served by a resident process."""
    with hooks.resident(env) as variables:
        agent = Agent(variables, project)
        agent.sh(REPOSITORY)
        yield agent
