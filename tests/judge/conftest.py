import time

import pytest

from shall.config import Folders, load_settings, replace_file
from shall.judge import Question, consult
from shall.judge.question import Suspect
from tests.fake_providers import FakeGemini, FakeOllama, FakeOpenAI


@pytest.fixture
def gemini():
    with FakeGemini() as server:
        yield server


@pytest.fixture
def ollama():
    with FakeOllama() as server:
        yield server


@pytest.fixture
def openai():
    with FakeOpenAI() as server:
        yield server


@pytest.fixture
def configure(env):
    return lambda text: replace_file(Folders.of(env).config_file, text.encode())


@pytest.fixture
def ask(env, project):
    """Consults the judge with an empty PATH, on which no real Ollama can be found."""

    def ask(variables, command="frobnicate --x", *, seconds=25, dry_run=False, notes=(), **more):
        variables = env | {"PATH": ""} | variables
        question = Question((Suspect(command, notes),), **more)
        settings = load_settings(variables, project)
        return consult(
            question, settings, deadline=time.monotonic() + seconds, dry_run=dry_run, env=variables
        )

    return ask
