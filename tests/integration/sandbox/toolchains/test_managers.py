"""Real toolchains and version managers, installed under the scratch home.

The toolchains are conda-forge's, copied to where each manager would have put them. rustup, pyenv and a JDK
are this machine's own, and their tests are skipped without them.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.integration.clients import TOOLS
from tests.integration.sandbox.stage import GID, TOOLCHAINS, UID

GO = "echo 'package main; func main() { println(42) }' > a.go; go run a.go"
PYTHON = "python3 -c 'import json, sys; print(sys.executable)'"


@pytest.fixture
def place(stage):
    """Copies the named parts of an install into the home, or all of it."""
    stage.env["PATH"] = "/usr/bin:/bin"

    def copy(source, target, *parts):
        stage.run("mkdir", "-p", stage.home / target)
        for part in parts or os.listdir(source):
            (stage.home / target / part).parent.mkdir(parents=True, exist_ok=True)
            subprocess.run(["cp", "-a", Path(source, part), stage.home / target / part], check=True)
        subprocess.run(["chown", "-hR", f"{UID}:{GID}", stage.home], check=True)
        return stage.home / target

    return copy


def installed(program):
    return Path(shutil.which(program) or pytest.skip(f"{program} is not installed")).resolve()


def on_path(stage, *folders):
    stage.env["PATH"] = ":".join([*map(str, folders), stage.env["PATH"]])


def place_node(place, target):
    libraries = [
        f"lib/{path.name}" for path in (TOOLS / "conda/lib").glob("*.so*") if "ggml" not in path.name
    ]
    return place(TOOLS / "conda", target, "bin/node", "bin/npm", "lib/node_modules/npm", *libraries)


def place_python(place, target):
    version = f"python3.{sys.version_info.minor}"
    source = Path(sys.base_prefix, "lib", version)
    library = [
        f"lib/{version}/{name}" for name in os.listdir(source) if name not in ("site-packages", "test")
    ]
    return place(sys.base_prefix, target, "bin/python3", f"bin/{version}", *library)


def test_go_compiles_and_its_workspace_stays_private(stage, place):
    on_path(stage, place(TOOLCHAINS / "go", "sdk/go") / "bin", stage.home / "go/bin")
    stage.write("go/src/secret/main.go", "")
    stage.write("go/bin/tool", "")
    assert stage.inside(f"{GO}; ls ~/go; mkdir -p ~/go/pkg/mod") == "42\nbin\n"


def test_rustup_in_folders_of_the_users_choice(stage, place):
    rustup = installed("rustup")
    place(rustup.parent, "tools/cargo/bin", rustup.name)
    place(TOOLCHAINS, "tools/rustup/toolchains/mine", "bin/rustc", "bin/cargo", "lib")
    stage.env |= {
        "RUSTUP_HOME": str(stage.home / "tools/rustup"),
        "CARGO_HOME": str(stage.home / "tools/cargo"),
    }
    stage.write("tools/cargo/credentials.toml", "")
    on_path(stage, stage.home / "tools/cargo/bin")
    stage.sh(
        f"cd ~/tools/cargo/bin; for p in rustc cargo; do ln -s {rustup.name} $p; done; rustup default mine"
    )
    assert stage.inside("cargo init -q --vcs none; cargo run -q; ls ~/tools/cargo") == "Hello, world!\nbin\n"


def test_pyenv_follows_the_projects_version(stage, place):
    root = place(installed("pyenv").parents[1], ".pyenv", "bin", "libexec", "pyenv.d")
    place_python(place, ".pyenv/versions/3.99.0")
    on_path(stage, root / "shims", root / "bin")
    stage.sh("pyenv rehash; pyenv local 3.99.0")
    assert stage.inside(PYTHON) == f"{root}/versions/3.99.0/bin/python3\n"


def test_uv_finds_its_pythons_which_are_not_on_path(stage, place):
    on_path(stage, place(TOOLCHAINS / "bin", ".local/bin", "uv"))
    name = "cpython-{}.{}.{}-linux-{}-gnu".format(*sys.version_info[:3], os.uname().machine)
    python = place_python(place, f".local/share/uv/python/{name}")
    stage.write(".local/share/uv/credentials/credentials.toml", "")
    script = (
        f"uv venv -q --managed-python; readlink -f .venv/bin/python; .venv/bin/{PYTHON}; ls ~/.local/share/uv"
    )
    base, _, listing = stage.inside(script).splitlines()
    assert base.startswith(f"{python}/bin/")
    assert listing == "python"


@pytest.mark.parametrize("file", [".config/mise/config.toml", "code/app/mise.toml"])
def test_mise_starts_its_tools_through_shims(stage, place, file):
    on_path(stage, place(TOOLCHAINS, ".local", "bin/mise") / "bin", stage.home / ".local/share/mise/shims")
    place(TOOLCHAINS / "go", ".local/share/mise/installs/go/1.99.0")
    stage.write(file, '[tools]\ngo = "1.99.0"\n[env]\nWORD = "mine"\n')
    stage.sh("MISE_OFFLINE=1 MISE_YES=1 mise reshim")
    output = stage.inside("go env GOROOT; mise exec -- sh -c 'echo ${WORD-absent}'").splitlines()
    assert output[-2:] == [
        f"{stage.home}/.local/share/mise/installs/go/1.99.0",
        "mine" if "app" in file else "absent",
    ]


def test_fnm_switches_to_a_node_that_is_not_on_path(stage, place):
    on_path(stage, place(TOOLCHAINS / "bin", ".local/bin", "fnm"))
    node = place_node(place, ".local/share/fnm/node-versions/v99.0.0/installation")
    script = 'eval "$(fnm env --shell bash)"; fnm use 99 >/dev/null; node -p process.execPath'
    assert stage.inside(script) == f"{node}/bin/node\n"


def test_node_and_npm_as_nvm_lays_them_out(stage, place):
    node = place_node(place, ".nvm/versions/node/v99.0.0")
    script = f"PATH='{node}/bin':$PATH; npm prefix -g"
    assert stage.inside(script) == f"{node}\n"


def test_a_jdk_as_sdkman_lays_it_out(stage, place):
    jdk = installed("javac").parents[1]
    home = place(jdk, ".sdkman/candidates/java/99-tem")
    stage.sh("ln -s 99-tem ~/.sdkman/candidates/java/current")
    on_path(stage, home.with_name("current") / "bin")
    # The first needs conf/security.
    calls = (
        'java.security.MessageDigest.getInstance("MD5"); System.out.println(System.getProperty("java.home"));'
    )
    stage.write(
        "code/app/A.java", f"class A {{ public static void main(String[] a) throws Exception {{ {calls} }} }}"
    )
    assert stage.inside("javac A.java; java A") == f"{home}\n"
