import subprocess
from pathlib import Path

import pytest

from shall.service import control
from tests import hooks

SOURCE = Path(control.__file__).with_name("client.c")
_STRICT = ["-std=c11", "-O1", "-Wall", "-Wextra", "-Wconversion", "-Werror"]
_SANITIZERS = ["-g", "-fsanitize=address,undefined", "-fsanitize-undefined-trap-on-error"]
# A crash would pass for a refusal, since the shell's guard answers for it. So reports go to files.
_OPTIONS = "log_path={}/report:handle_sigill=1:disable_coredump=0"


@pytest.fixture(scope="session")
def compiled(tmp_path_factory):
    """Builds the native client, once for each set of arguments."""
    built = {}

    def build(kind, *flags):
        if (kind, flags) not in built:
            folder = tmp_path_factory.mktemp(kind)
            options = f'const char *__asan_default_options() {{ return "{_OPTIONS.format(folder)}"; }}'
            (folder / "options.c").write_text(options)
            checked = [*_SANITIZERS, folder / "options.c"] if kind == "sanitized" else []
            subprocess.run(
                ["cc", *_STRICT, *flags, *checked, SOURCE, "-o", folder / "shall-hook"], check=True
            )
            built[kind, flags] = folder / "shall-hook"
        return built[kind, flags]

    return build


@pytest.fixture(params=["python", "native", "sanitized"])
def each_client(request, compiled, monkeypatch):
    """Makes it the one that hooks are registered with. It can be built anew with more of cc's flags."""

    def choose(*flags):
        program = Path("/absent/shall-hook") if request.param == "python" else compiled(request.param, *flags)
        monkeypatch.setattr(control, "NATIVE", str(program))

    choose()
    yield choose
    reports = list(Path(control.NATIVE).parent.glob("report.*"))
    assert not reports, reports[0].read_text()


@pytest.fixture(autouse=True)
def _no_snapshots(env):
    hooks.configure(env)


@pytest.fixture
def served(env):
    with hooks.resident(env) as variables:
        yield variables
