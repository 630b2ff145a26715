import pytest

from shall.config import Folders, load_settings, replace_file
from shall.sandbox.base.outside import Outside


@pytest.fixture
def outside_with(env, project):
    """Makes the user's side from the text of config.toml and some variables, and none of the machine's."""

    def make(toml="", **variables):
        replace_file(Folders.of(env).config_file, toml.encode())
        own = {"HOME": env["HOME"], "PATH": env["PATH"], **variables}
        return Outside.of(load_settings(own, project), project, own)

    return make
