"""The network's part of the plan: registries, the company's proxy, and who is trusted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from shall.sandbox.base.company import CompanyProxy, is_loopback
from shall.sandbox.base.egress import Egress
from shall.sandbox.base.frozen import GitFolders
from shall.sandbox.base.outside import Outside
from shall.sandbox.base.requests import Door
from shall.sandbox.base.trust import BUNDLE_VARIABLES, Authorities
from shall.sandbox.registries.logins import Registries
from shall.sandbox.registries.managers import carry_settings

if TYPE_CHECKING:
    from ssl import SSLContext

_BUNDLE = "authorities.pem"
# These win over a proxy that a file in /etc names.
_OWN_PROXY_VARIABLES = ("NPM_CONFIG_PROXY", "NPM_CONFIG_HTTPS_PROXY", "PIP_PROXY")


@dataclass(frozen=True)
class NetworkPlan:
    egress: Egress
    authorities: Authorities
    registries: Registries
    certificate: "SSLContext | None"
    # Those of registries on this machine.
    local_ports: Sequence[int]
    variables: Mapping[str, str]
    kit_files: Mapping[str, str]
    home_files: Mapping[str, str]
    # The user's settings that could not be used.
    faults: Sequence[str]


def plan_network(outside: Outside, repository: GitFolders, door: Door, kit: Path) -> NetworkPlan:
    options, carried, git = outside.settings.options, carry_settings(outside), dict(repository.user_config)
    carried.trust(git.get("http.sslcainfo"))
    registries, company = carried.registries(), CompanyProxy.of(outside.env)
    places = {registry.place for registry in registries.known}
    egress = Egress(
        options.network.allow, private=options.network.private, registries=places, company=company
    )
    authorities = Authorities(
        [*(outside.env.get(name, "") for name in BUNDLE_VARIABLES), *carried.certificates]
    )

    own, certificate = "", None
    if hosts := [registry.host for registry in registries.with_login if registry.scheme == "https"]:
        from shall.sandbox.proxy.authority import certify

        own, certificate = certify(hosts)
    variables = {name: value for name, value in carried.variables.items() if name not in options.env.keep}
    files = {_BUNDLE: authorities.bundle() + own} if own or authorities.files else {}
    if files:
        variables |= dict.fromkeys(BUNDLE_VARIABLES, str(kit / _BUNDLE))
    if carried.names_proxy:
        variables |= dict.fromkeys(_OWN_PROXY_VARIABLES, door.variables["https_proxy"])
    local = [r.port for r in registries.known if is_loopback(r.host) and egress.allows(r.host, r.port)]
    faults = [f"{fault}, so it is left out of the sandbox." for fault in dict.fromkeys(carried.faults)]
    faults += [
        f"{name} is not an http:// or https:// proxy, so shall connects directly."
        for name in company.unusable
    ]
    ports = [port for port in local if port >= 1024]
    return NetworkPlan(
        egress, authorities, registries, certificate, ports, variables, files, carried.files, faults
    )
