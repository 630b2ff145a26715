"""The address guard, with a substituted resolver and connector: no packet is sent."""

import socket

import pytest

from shall.core.errors import ShallError
from shall.sandbox.base.company import CompanyProxy, ProxyServer
from shall.sandbox.base.egress import Egress
from shall.sandbox.base.outside import Forbidden
from shall.sandbox.base.requests import basic

PUBLIC = "93.184.216.34"
NOT_PUBLIC = """127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.100.100.200
224.0.0.1 255.255.255.255 ::1 :: fe80::1 fd00:ec2::254 ff02::1 ::ffff:10.0.0.1 64:ff9b::a9fe:a9fe 2002:a00:1::
::127.0.0.1 168.63.129.16""".split()


def guard(addresses, allow=None, own=()):
    steps = []

    def resolve(host):
        steps.append(host)
        return addresses

    return Egress(allow, resolve, lambda *place: steps.append(place), lambda address: address in own), steps


@pytest.mark.parametrize("address", NOT_PUBLIC)
def test_one_private_address_among_public_ones_is_refused(address):
    egress, steps = guard([PUBLIC, address])
    with pytest.raises(Forbidden, match="not a public address"):
        egress.open("example.test", 443)
    assert steps == ["example.test"]


def test_the_machines_own_public_address_is_refused():
    with pytest.raises(Forbidden):
        guard([PUBLIC], own=[PUBLIC])[0].open("example.test", 22)


def test_the_address_that_was_checked_is_the_one_that_is_used():
    egress, steps = guard([PUBLIC], ["*.example.test"])
    egress.open("WWW.Example.test.", 443)
    assert steps == ["www.example.test", (PUBLIC, 443)]


@pytest.mark.parametrize(
    "host", ["evilexample.test", "a.example.test.evil.test", "b.test", "x/.example.test"]
)
def test_a_host_that_is_not_allowed_is_not_even_looked_up(host):
    egress, steps = guard([PUBLIC], ["*.example.test", "b.test:8443"])
    with pytest.raises(Forbidden):
        egress.open(host, 443)
    assert steps == []


def listed(addresses, *private, allow=None, **more):
    return Egress(allow, lambda host: addresses, is_own=lambda address: False, private=private, **more)


@pytest.mark.parametrize("entry", ["wiki.corp.test", "*.corp.test:443", "10.1.0.0/16"])
def test_a_private_address_can_be_allowed(entry):
    assert listed(["10.1.2.3"], entry).addresses("wiki.corp.test", 443) == ["10.1.2.3"]
    with pytest.raises(Forbidden) as refusal:
        listed(["10.2.2.3"], entry).addresses("other.test", 443)
    assert refusal.value.remedy == ("network.private", "other.test:443")


@pytest.mark.parametrize("address", ["169.254.169.254", "100.100.100.200", "fd00:ec2::254", "0.0.0.0"])
def test_nothing_opens_a_clouds_metadata(address):
    with pytest.raises(Forbidden) as refusal:
        listed([address], "a.test:80", "0.0.0.0/0", "::/0").addresses("a.test", 80)
    assert refusal.value.remedy is None


def test_this_machine_is_opened_by_host_and_port_alone():
    with pytest.raises(Forbidden):
        listed(["127.0.0.1"], "*.test", "a.test", "127.0.0.0/8").addresses("a.test", 2375)
    assert listed(["127.0.0.1"], "a.test:3000").addresses("a.test", 3000) == ["127.0.0.1"]


def test_a_wildcard_that_any_domain_could_match_is_no_private_host(outside_with):
    with pytest.raises(ShallError, match="a range such as"):
        outside_with('[network]\nprivate = ["10.1.*"]')


def test_the_companys_proxy_gets_the_names_that_only_it_can_resolve():
    def resolve(host):
        if host == "wiki.test":
            return ["10.0.0.1"]
        raise socket.gaierror

    egress = Egress(
        None, resolve, is_own=lambda _: False, company=CompanyProxy.of({"HTTPS_PROXY": "proxy:3128"})
    )
    assert egress.addresses("example.test", 443) == ["example.test"]
    for host in ("wiki.test", "intranet", "a.localhost", "metadata.google.internal"):
        with pytest.raises(Forbidden, match="not a public address"):
            egress.addresses(host, 443)


@pytest.mark.parametrize(
    ("host", "direct"),
    [
        *((host, True) for host in ("corp.test", "a.corp.test", "b.test", "10.1.2.3", "localhost", "::1")),
        *((host, False) for host in ("evilcorp.test", "c.test", "11.1.2.3")),
    ],
)
def test_no_proxy(host, direct):
    env = {
        "https_proxy": "http://me:p%40ss@proxy:3128/",
        "NO_PROXY": ".Corp.test, b.test:443,c.test:80 10.0.0.0/8",
    }
    server = CompanyProxy.of(env).server_for("https", host, 443)
    assert server == (None if direct else ProxyServer("http", "proxy", 3128, basic("me", "p@ss")))


def test_a_proxy_of_another_sort_is_named():
    assert CompanyProxy.of({"ALL_PROXY": "socks5://proxy:1080"}) == CompanyProxy({}, [], ["ALL_PROXY"])
