"""The package managers whose settings are carried in."""

from shall.sandbox.base.outside import Outside
from shall.sandbox.registries.cargo import carry_cargo
from shall.sandbox.registries.carried import CarriedSettings
from shall.sandbox.registries.go import carry_go
from shall.sandbox.registries.npm import carry_npm
from shall.sandbox.registries.python import carry_pip, carry_uv


def carry_settings(outside: Outside) -> CarriedSettings:
    carried = CarriedSettings(outside)
    for carry in (carry_npm, carry_pip, carry_uv, carry_cargo, carry_go):
        carry(carried)
    carried.add_netrc()
    carried.add_named()
    return carried
