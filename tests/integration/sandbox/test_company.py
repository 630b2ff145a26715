"""Private registries, private addresses and a company's proxy, with real clients and servers of our own."""

import json
import re
import sys
from urllib.parse import quote

import pytest

from tests.integration.sandbox.registry import PASSWORD, TOKEN, registry

HOST = "registry.example.test"
PIP = f"{sys.executable} -m pip install -q --disable-pip-version-check --target lib corp-lib"
PIP += f"; PYTHONPATH=lib {sys.executable} -m corp_lib"
NPM = "npm install --silent @corp/lib; node -e 'require(\"@corp/lib\")'"


@pytest.fixture
def company(stage):
    """pip is the tests' own."""
    stage.env["PATH"] += f":{sys.prefix}/bin"
    stage.write("code/app/package.json", '{"name": "mine", "version": "1.0.0"}')
    return stage


def follow_advice(stage, output):
    (command,) = re.findall("to allow it: shall (.*)", output)
    stage.sh(f"{sys.executable} -m shall {command}")


def test_npm_installs_and_publishes_only_when_allowed(company):
    server = company.serve(registry(), port=443, tls=True)
    npmrc = f"@corp:registry=https://{HOST}/npm/\n//{HOST}/npm/:_authToken=${{CORP_NPM}}\n"
    company.write(".npmrc", f"{npmrc}cafile={company.env.pop('SSL_CERT_FILE')}\n")
    company.env["CORP_NPM"] = TOKEN
    publish = f"npm publish --silent --registry https://{HOST}/npm/"
    output = company.inside(f"{NPM}; ! {publish}")
    assert output.startswith("private\n")
    assert (
        f'"https://{HOST}/npm/@corp/lib/-/lib-1.0.0.tgz"'
        in (company.project / "package-lock.json").read_text()
    )
    assert "PUT" not in {seen.method for seen in server.seen}
    follow_advice(company, output)
    company.inside(publish)
    assert (server.seen[-1].method, server.seen[-1].headers["authorization"]) == ("PUT", f"Bearer {TOKEN}")
    assert company.hunt(TOKEN) == []


def test_a_projects_npmrc_gets_a_secret_only_on_the_users_word(company):
    server = company.serve(registry(), port=443, tls=True)
    company.write(
        "code/app/.npmrc", f"registry=https://{HOST}/npm/\n//{HOST}/npm/:_authToken=${{NPM_TOKEN}}\n"
    )
    company.env["NPM_TOKEN"] = TOKEN
    company.configure(f'[network]\nprivate = ["{HOST}:443"]')
    company.inside(NPM, status=1)
    assert {seen.headers["authorization"] for seen in server.seen} == {"Bearer shall-dummy-npm-token-0"}
    company.shall("config", "set", f"network.registries.https://{HOST}/npm", "NPM_TOKEN")
    assert company.inside(NPM) == "private\n"


def test_pip_installs_with_a_password_in_the_address(company):
    company.serve(registry(), port=443, tls=True)
    url = f"https://me:{quote(PASSWORD, safe='')}@{HOST}/pypi/simple"
    company.write(
        ".config/pip/pip.conf", f"[global]\nindex-url = {url}\ncert = {company.env.pop('SSL_CERT_FILE')}\n"
    )
    assert company.inside(PIP) == "private\n"
    assert company.hunt(PASSWORD, quote(PASSWORD, safe="")) == []


def test_pip_installs_from_a_registry_on_this_machine_with_a_netrc(company):
    server = company.serve(registry("http"))
    company.env["PIP_INDEX_URL"] = f"{server.url}/pypi/simple"
    company.write(
        ".netrc", f"machine localhost login me password {TOKEN}\nmachine other.test password hunter2\n"
    )
    assert company.inside(f"{PIP}; grep -c machine ~/.netrc") == "private\n1\n"


def test_everything_goes_through_the_companys_proxy(company):
    server = company.serve(registry(), port=443, tls=True)
    plain = company.serve(port=8080)
    port, log = company.serve_proxy("staff proxy-word-77d1")
    proxy = f"http://staff:proxy-word-77d1@127.0.0.1:{port}"
    # The authority is named for one program alone, as it often is.
    company.env |= {
        "HTTPS_PROXY": proxy,
        "http_proxy": proxy,
        "NODE_EXTRA_CA_CERTS": company.env.pop("SSL_CERT_FILE"),
    }
    company.env |= {"OPENAI_BASE_URL": "https://model.outside.test/npm", "OPENAI_API_KEY": TOKEN}
    company.env["PIP_INDEX_URL"] = f"https://me:{TOKEN}@registry.outside.test/pypi/simple"
    output = company.inside(f"""
        curl -sS -H "Authorization: Bearer $OPENAI_API_KEY" $OPENAI_BASE_URL/mine
        curl -sS -o /dev/null -w ' %{{http_code}} ' https://www.outside.test; curl -sS http://www.outside.test:8080
        {PIP}; env | grep -c proxy-word || true
    """)
    assert output == "{} 401 okprivate\n0\n"
    assert all(f"CONNECT {name}.outside.test:443" in log.read_text() for name in ("www", "model", "registry"))
    assert not any("proxy-authorization" in seen.headers for seen in (*server.seen, *plain.seen))

    company.env["HTTPS_PROXY"] = f"127.0.0.1:{port}"
    output = company.inside(
        "curl -s $OPENAI_BASE_URL/mine >/dev/null; curl -s https://www.outside.test", status=56
    )
    assert output.count("the company's proxy answered 407") == 2
    (file,) = company.home.glob(".local/state/shall/sandbox/*/network.jsonl")
    assert "407" in json.loads(file.read_text().splitlines()[-1])["failed"]


def test_a_private_address_opens_with_the_command_that_the_summary_gives(stage):
    server = stage.serve()
    fetch = f"curl -s http://git.example.test:{server.port}"
    output = stage.inside(fetch)
    assert server.seen == []
    follow_advice(stage, output)
    assert stage.inside(fetch) == "ok"
