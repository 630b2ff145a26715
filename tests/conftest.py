import json
import os
from pathlib import Path

import pytest
from hypothesis import settings

from shall.cli import app
from tests import hooks
from tests.fake_providers import FakeOpenAI
from tests.sessions import Session

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def env(tmp_path_factory, monkeypatch):
    """A scratch home and no provider, in `os.environ` and as a dict, so that no test sees the real ones."""
    scratch = tmp_path_factory.mktemp("user")
    (scratch / "home").mkdir()
    (scratch / "run").mkdir(mode=0o700)
    prefixes = (
        "SHALL_",
        "GEMINI_",
        "GOOGLE_",
        "OLLAMA_",
        "CLAUDE",
        "CODEX_",
        "ANTHROPIC_",
        "OPENAI_",
        "XDG_",
        "GIT_",
    )
    for name in [name for name in os.environ if name.startswith(prefixes)]:
        monkeypatch.delenv(name)
    variables = {
        "HOME": str(scratch / "home"),
        "XDG_RUNTIME_DIR": str(scratch / "run"),
        "SHALL_PROVIDER": "none",
        "SHALL_SERVICE": "off",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    return dict(os.environ)


@pytest.fixture
def project(env, monkeypatch):
    """An empty project under the scratch home, which is also the current folder."""
    root = Path(env["HOME"]).resolve() / "project"
    root.mkdir()
    monkeypatch.chdir(root)
    return root


@pytest.fixture
def session(env, project):
    """Snapshots are off: their watcher would outlive the test."""
    session = Session(env, project)
    session.configure("[snapshot]\nenabled = false\n")
    return session


@pytest.fixture
def model(session):
    """A model that wants every command to be asked about."""
    with FakeOpenAI("ask") as fake:
        session.env |= fake.env
        yield fake


@pytest.fixture
def shall(capsys):
    """Runs a command of the CLI and returns its output, parsed if it is JSON."""

    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as end:
            app.run(list(arguments))
        out, err = capsys.readouterr()
        assert end.value.code == status, err
        return err if status else json.loads(out) if "--json" in arguments else out

    return run


@pytest.fixture
def no_snapshots(env):
    hooks.configure(env)
