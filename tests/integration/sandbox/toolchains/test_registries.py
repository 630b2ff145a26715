"""uv, Cargo and Go against a private registry. `make toolchains` installs them."""

import sys

import pytest

from tests.integration.sandbox.registry import PASSWORD, TOKEN, registry
from tests.integration.sandbox.stage import TOOLCHAINS

URL = "https://registry.example.test"


@pytest.fixture
def company(stage):
    stage.env["PATH"] += f":{TOOLCHAINS}/bin:{sys.prefix}/bin"
    stage.serve(registry(), port=443, tls=True)
    return stage


def test_uv_locks_the_real_address(company):
    company.write(
        ".config/uv/uv.toml", f'[[index]]\nname = "corp"\nurl = "{URL}/pypi/simple"\ndefault = true\n'
    )
    company.env |= {"UV_INDEX_CORP_USERNAME": "me", "UV_INDEX_CORP_PASSWORD": PASSWORD}
    company.write(
        "code/app/pyproject.toml", '[project]\nname = "a"\nversion = "1"\ndependencies = ["corp-lib"]\n'
    )
    assert company.inside("uv run -q python -m corp_lib") == "private\n"
    assert f'registry = "{URL}/pypi/simple"' in (company.project / "uv.lock").read_text()
    assert company.hunt(PASSWORD) == []


def test_uv_uses_an_index_of_the_project_once_the_user_pairs_it_with_its_secret(company):
    company.env |= {"UV_INDEX_CORP_USERNAME": "me", "UV_INDEX_CORP_PASSWORD": PASSWORD}
    company.write(
        "code/app/uv.toml", f'[[index]]\nname = "corp"\nurl = "{URL}/pypi/simple"\ndefault = true\n'
    )
    company.configure(f'[network.registries]\n"{URL}/pypi/simple" = "UV_INDEX_CORP_PASSWORD"')
    assert company.inside("uv run -q --with corp-lib python -m corp_lib") == "private\n"


def test_cargo_builds_with_a_private_crate(company):
    company.write(".cargo/config.toml", f'[registries.my-corp]\nindex = "sparse+{URL}/cargo/"\n')
    company.write(".cargo/credentials.toml", f'[registries.my-corp]\ntoken = "Bearer {TOKEN}"\n')
    manifest = '[package]\nname = "a"\nedition = "2021"\n[dependencies]\n'
    manifest += 'corp = { version = "1", registry = "my-corp" }'
    company.write("code/app/Cargo.toml", manifest)
    company.write("code/app/src/main.rs", 'fn main() { println!("{}", corp::WORD) }')
    assert company.inside("cargo run -q") == "private\n"
    assert f'source = "sparse+{URL}/cargo/"' in (company.project / "Cargo.lock").read_text()
    assert company.hunt(TOKEN) == []


@pytest.mark.parametrize("login", ["netrc", "address"])
def test_go_builds_with_a_private_module(company, login):
    if login == "netrc":
        company.write(".netrc", f"machine registry.example.test\n  login me\n  password {TOKEN}\n")
        company.sh(f"go env -w GOPROXY={URL}/go,off GONOSUMDB=corp.test")
    else:
        company.env |= {"GOPROXY": URL.replace("//", f"//me:{TOKEN}@") + "/go", "GONOSUMDB": "corp.test"}
    company.write(
        "code/app/main.go", 'package main\nimport "corp.test/lib"\nfunc main() { println(lib.Word) }'
    )
    assert company.inside("go mod init app; go mod tidy; go run .").endswith("private\n")
    assert company.hunt(TOKEN) == []
