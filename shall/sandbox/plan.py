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
from shall.sandbox.base.outside import Outside
from shall.sandbox.base.requests import Door
from shall.sandbox.credentials.aws import Aws
from shall.sandbox.credentials.git import GitAccess
from shall.sandbox.credentials.git_http import GitOverHttp
from shall.sandbox.credentials.github import GitHub
from shall.sandbox.credentials.routes import injected_routes, model_route, model_routes
from shall.sandbox.jail.launch import SHARED_HOST, JailLaunch, inside_command
from shall.sandbox.jail.layout import plan_jail
from shall.sandbox.proxy.network import Credentials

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
    setups = staging.set_up(outside, door, kit)
    routes = [*model_routes(outside.env), *injected_routes(options.network.inject, outside.env)]
    routes += [model_route(api, api.default_url, outside.env) for setup in setups for api in setup.apis]
    github, aws = GitHub(outside, access), Aws(outside, door)
    credentials = Credentials(
        routes, GitOverHttp(outside, access, github), github, aws if aws.is_set_up else None
    )
    intercepted = _intercepted(outside)

    home_files = {name: text for setup in setups for name, text in setup.files.items()}
    sensitive = sensitive_paths(outside, repository)
    jail = plan_jail(
        outside,
        program=wish.command[0],
        cwd=wish.cwd,
        own_home=records_folder(outside).resolve() / "home",
        store=repository.store,
        sensitive=sensitive,
        shared={name: path for setup in setups for name, path in setup.shared.items()},
    )
    jail = replace(
        jail,
        readable=(*jail.readable, kit),
        placed={**jail.placed, **{name: kit / "home" / name for name in home_files}},
    )
    env = _variables(outside, kit, door, credentials)
    env |= {"HOME": str(jail.own_home if SHARED_HOST else jail.home), "PWD": str(wish.cwd)}
    env["TMPDIR"] = str(jail.own_home / "tmp") if SHARED_HOST else "/tmp"
    seeds = {name: text for setup in setups for name, text in setup.seeds.items()}
    launch = JailLaunch(
        launcher,
        jail,
        staging.without_prompts(wish.command),
        env,
        kit,
        ports=list(dict.fromkeys([door.port, *options.network.local_ports])),
        published=list(wish.published.values()),
        seeds=seeds | ({"tmp/.keep": ""} if SHARED_HOST else {}),
    )
    files = _kit_files(kit, intercepted) | {"gitconfig": access.config_inside(repository)}
    files |= {f"home/{name}": text for name, text in home_files.items()}
    roots = [path for path in jail.writable if path in (outside.project, repository.store)] or [
        outside.project
    ]
    return RunPlan(outside, launch, door, credentials, access, intercepted, files, roots, sensitive)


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
