"""The address guard, with a substituted resolver and connector: no packet is sent."""

import pytest

from shall.sandbox.base.egress import Egress
from shall.sandbox.base.outside import Forbidden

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
