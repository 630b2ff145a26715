"""Everything about a run, worked out before anything starts."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import shall
from shall.agents import AGENTS
from shall.config import project_key
from shall.core.errors import ShallError
from shall.sandbox import staging
from shall.sandbox.base.environment import inherited
from shall.sandbox.base.frozen import GitFolders, sensitive_paths
from shall.sandbox.base.outside import Outside, within
from shall.sandbox.base.requests import Door
from shall.sandbox.credentials.aws import Aws
from shall.sandbox.credentials.git import GitAccess
from shall.sandbox.credentials.git_http import GitOverHttp
from shall.sandbox.credentials.github import GitHub
from shall.sandbox.credentials.routes import injected_routes, model_route, model_routes
from shall.sandbox.jail.launch import SHARED_HOST, JailLaunch, inside_command
from shall.sandbox.jail.layout import plan_jail
from shall.sandbox.jail.toolchains import Toolchains
from shall.sandbox.proxy.network import Credentials
from shall.sandbox.reach import NetworkPlan, plan_network

# These get their credentials on the connection, whether or not `commands.intercept` names them.
BUILT_IN = ("git", "gh", "ssh", "scp", "aws")


@dataclass(frozen=True)
class Wish:
    """What the user typed."""

    command: Sequence[str]
    cwd: Path
    # Ports inside, by the port outside that shows each.
    published: Mapping[int, int]


@dataclass(frozen=True)
class RunPlan:
    outside: Outside
    launch: JailLaunch
    door: Door
    credentials: Credentials
    network: NetworkPlan
    access: GitAccess
    # The programs that run in a second sandbox, each with the name of its secret.
    intercepted: Mapping[str, str]
    # What the kit holds, by relative path.
    files: Mapping[str, str]
    # Where the audit looks, and what it looks at besides.
    roots: Sequence[Path]
    sensitive: Sequence[Path]


def records_folder(outside: Outside) -> Path:
    """What lasts between a project's runs: the agent's home, the network log and the audit's files."""
    return outside.settings.folders.state / "sandbox" / project_key(outside.project)


def make_plan(outside: Outside, wish: Wish, launcher: str, kit: Path, door: Door) -> RunPlan:
    outside = replace(outside, env=staging.saved_variables(outside) | dict(outside.env))
    options = outside.settings.options
    repository = GitFolders.of(outside)
    access = GitAccess.of(outside, repository)
    setups = staging.set_up(outside, door, kit, wish.command[0])
    outside = replace(outside, env={**outside.env, **{n: key for s in setups for n, key in s.keys.items()}})
    routes = [*model_routes(outside.env), *injected_routes(options.network.inject, outside.env)]
    routes += [model_route(api, api.default_url, outside.env) for setup in setups for api in setup.apis]
    github, aws = GitHub(outside, access), Aws(outside, door)
    network = plan_network(outside, repository, door, kit)
    git = GitOverHttp(outside, access, github)
    credentials = Credentials(
        routes, git, github, aws if aws.is_set_up else None, network.registries, network.certificate
    )
    intercepted = _intercepted(outside)

    home_files = {name: text for setup in setups for name, text in setup.files.items()}
    toolchains = Toolchains(outside)
    sensitive = sensitive_paths(outside, repository)
    jail = plan_jail(
        outside,
        program=wish.command[0],
        cwd=wish.cwd,
        records=records_folder(outside).resolve(),
        store=repository.store,
        sensitive=sensitive,
        toolchains=toolchains,
        shared={name: path for setup in setups for name, path in setup.shared.items()} | toolchains.shared(),
    )
    # Where the user shows a file of their own, that one stands.
    shown = (*jail.readable, *jail.writable)
    carried = {**network.home_files, **toolchains.home_files()}
    home_files |= {name: text for name, text in carried.items() if not within(jail.home / name, shown)}
    jail = replace(
        jail,
        readable=(*jail.readable, kit),
        # In the kit, since a socket's path must be short.
        scratch=kit / "tmp" if SHARED_HOST else None,
        placed={**jail.placed, **{name: kit / "home" / name for name in home_files}},
    )
    env = _variables(outside, kit, door, credentials) | toolchains.variables() | dict(network.variables)
    env |= {"HOME": str(jail.own_home if SHARED_HOST else jail.home), "PWD": str(wish.cwd)}
    # What is written beside a project in /tmp is kept, and temporary files should not be.
    env |= temp_variables(
        kit / "tmp" if SHARED_HOST else "/var/tmp" if Path("/tmp") in jail.beside else "/tmp"
    )
    seeds = {name: text for setup in setups for name, text in setup.seeds.items()}
    launch = JailLaunch(
        launcher,
        jail,
        staging.without_prompts(wish.command),
        env,
        kit,
        ports=list(dict.fromkeys([door.port, *options.network.local_ports, *network.local_ports])),
        published=list(wish.published.values()),
        seeds=seeds,
    )
    files = _kit_files(kit, intercepted) | {"gitconfig": access.config_inside(repository)}
    files |= {f"home/{name}": text for name, text in home_files.items()} | dict(network.kit_files)
    roots = [path for path in jail.writable if path in (outside.project, repository.store)] or [
        outside.project
    ]
    return RunPlan(outside, launch, door, credentials, network, access, intercepted, files, roots, sensitive)


def _intercepted(outside: Outside) -> dict[str, str]:
    commands = outside.settings.options.commands
    programs = [program for program in commands.intercept if program not in BUILT_IN]
    for program in programs:
        if program not in commands.secrets:
            raise ShallError(
                f"commands.intercept names {program} but not its secret: "
                f"run `shall config set commands.secrets.{program} NAME`"
            )
        if not outside.env.get(secret := commands.secrets[program]):
            raise ShallError(f"{program} needs {secret}: run `shall config set {secret}`")
    return {program: commands.secrets[program] for program in programs}


def _variables(outside: Outside, kit: Path, door: Door, credentials: Credentials) -> dict[str, str]:
    env = inherited(outside) | door.variables
    for route in credentials.routes:
        env |= route.variables(door)
    if credentials.github:
        env |= credentials.github.variables(kit / "gh")
    if credentials.aws:
        env |= credentials.aws.variables()
    return env | {
        "PATH": f"{kit / 'bin'}:{outside.env.get('PATH') or '/usr/local/bin:/usr/bin:/bin'}",
        "GIT_CONFIG_SYSTEM": str(kit / "gitconfig"),
        "GIT_SSH_COMMAND": shlex.quote(str(kit / "bin/ssh")),
        "GIT_SSH_VARIANT": "ssh",
        "SHALL_SANDBOX": "1",
        **{name: value for agent in AGENTS.values() for name, value in agent.sandboxing.variables.items()},
    }


def temp_variables(folder: str | Path) -> dict[str, str]:
    """zsh and some agents use /tmp whatever TMPDIR says, and on macOS that is closed."""
    wanted = (item for agent in AGENTS.values() for item in agent.sandboxing.variables.items())
    names = ["TMPDIR", *(name for name, value in wanted if value == "$TMPDIR")]
    return {**dict.fromkeys(names, str(folder)), "TMPPREFIX": f"{folder}/zsh"}


def _kit_files(kit: Path, intercepted: Mapping[str, str]) -> dict[str, str]:
    package = Path(shall.__file__).parent
    relay = shlex.join([*inside_command(kit, "inside.py"), "relay", str(kit / "relay.sock")])
    files = {f"bin/{name}": f'#!/bin/sh\nexec {relay} {name} "$@"\n' for name in ("ssh", *intercepted)}
    # These two start ssh by a fixed path unless they are told otherwise.
    for name in ("scp", "sftp"):
        ssh = shlex.quote(str(kit / "bin/ssh"))
        files[f"bin/{name}"] = (
            f'#!/bin/sh\nexec "$(command -pv {name} || echo /usr/bin/{name})" -S {ssh} "$@"\n'
        )
    return files | {
        "inside.py": (package / "sandbox/inside.py").read_text("utf-8"),
        "client.py": (package / "service/client.py").read_text("utf-8"),
        "gh/config.yml": f'version: "1"\nhttp_unix_socket: {kit / "gh.sock"}\n',
    }
