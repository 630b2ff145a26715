"""A plan in words, for `shall run --dry-run`. It shows no secret."""

import shlex
from collections.abc import Iterable, Iterator

from shall.core.text import printable
from shall.sandbox.base.environment import dummy
from shall.sandbox.jail.launch import SHARED_HOST
from shall.sandbox.plan import RunPlan, Wish


def describe(plan: RunPlan, wish: Wish) -> Iterator[str]:
    launch, jail, options = plan.launch, plan.launch.jail, plan.outside.settings.options
    allow, network = options.network.allow, plan.network
    routes = [f"{route.path} -> {route.upstream}" for route in plan.credentials.routes]
    dummies = sorted(name for name, value in launch.env.items() if value == dummy(name))
    sections: dict[str, Iterable[object]] = {
        "Command": [shlex.join(launch.command)],
        "Sandbox": [launch.launcher + (" (experimental)" if SHARED_HOST else "")],
        "Writable": jail.writable,
        "Frozen": [path for path in jail.frozen if SHARED_HOST or path.exists()],
        "Read-only": [path for path in jail.readable if path != launch.kit],
        "Hidden": jail.hidden,
        "Home": [jail.own_home],
        "Read-only in it": jail.placed,
        "Variables": [" ".join(sorted(launch.env.keys() - dummies))],
        "Dummy values": filter(None, [" ".join(dummies)]),
        "Routes": [*routes, *(["aws, signed again outside"] if plan.credentials.aws else [])],
        "Registries": [
            f"{each.origin}{each.path}{', with its login' if each.swaps else ''}"
            for each in network.registries.known
        ],
        "Repositories": sorted({*(r.name for r in plan.access.remotes.values()), *plan.access.patterns}),
        "ssh hosts": options.network.ssh_hosts,
        "Intercepted": [f"{program}, with {secret}" for program, secret in plan.intercepted.items()],
        "Other hosts": ["any public host"] if allow is None else allow or ["none"],
        "Private hosts": options.network.private,
        "Company proxy": sorted({server.url for server in network.egress.company.servers.values()}),
        "Authorities": network.authorities.files,
        "Local ports": launch.ports[1:],
        "Published": [f"localhost:{outer} -> {inner}" for outer, inner in wish.published.items()],
        "Not used": network.faults,
    }
    for title, items in sections.items():
        for number, item in enumerate(items):
            yield f"{'' if number else title:17}{printable(str(item))}"
    if SHARED_HOST:
        yield from map(printable, launch.confinement()[-1].splitlines())
