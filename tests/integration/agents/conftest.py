import os

import pytest

from tests.integration.agents.recipes import RECIPES
from tests.integration.sandbox.conftest import bytecode, stage  # noqa: F401


def pytest_generate_tests(metafunc):
    """`TEST_AGENTS` names the clients that are installed. `only` narrows a test to some of them."""
    if "name" in metafunc.fixturenames:
        only = metafunc.definition.get_closest_marker("only")
        chosen = os.environ.get("TEST_AGENTS", " ".join(RECIPES)).split()
        metafunc.parametrize("name", [name for name in chosen if only is None or name in only.args])


@pytest.fixture
def env(env):
    return env | {"SHALL_SERVICE": "on"}
