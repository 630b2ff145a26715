"""Runs the pure rules on a call, with this machine's facts and the user's settings."""

import functools
import os
import shlex
import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import shall
from shall.agents import AGENTS, linked_paths, moved_folders
from shall.analysis.actions import analyse
from shall.analysis.scene import Scene
from shall.config import Settings, find_project, load_settings
from shall.config.folders import PROJECT_VARIABLE
from shall.config.load import PROJECT_FILE
from shall.config.policy import PolicySettings
from shall.config.section import not_known
from shall.core.calls import Call, Caller, Shell
from shall.core.errors import ShallError
from shall.effects.paths import is_within
from shall.history import sessions
from shall.host.deadline import SECONDS
from shall.host.machine import Host
from shall.policy import Assessment, Level
from shall.policy.assess import Policy, assess_guards
from shall.policy.assess import assess as assess_steps
from shall.policy.capabilities import CAPABILITIES
from shall.policy.kinds import KINDS
from shall.policy.levels import Combination, Levels, Rule
from shall.policy.names import AgentNames
from shall.policy.place import TEMP_FOLDERS, Place

_PASSED_VARIABLES = ("VIRTUAL_ENV", PROJECT_VARIABLE)
_AGENT_NAMES = AgentNames(
    *(
        " ".join(getattr(agent.footprint, part) for agent in AGENTS.values())
        for part in ("folders", "settings", "internals", "secrets", "notes")
    )
)


def settings_for(call: Caller) -> Settings:
    settings = load_settings(call.env, find_project(call.cwd, call.env, call.project_root))
    if call.preset:
        return replace(settings, options=settings.options.model_copy(update={"preset": call.preset}))
    return settings


def assess(call: Call, settings: Settings) -> Assessment:
    with host_for(call, settings) as host:
        return _assess(call, policy_for(call, settings, host))


def host_for(call: Caller, settings: Settings, seconds: float = SECONDS) -> Host:
    env = {**call.env, "HOME": os.path.realpath(settings.folders.home)}
    recall = functools.partial(sessions.recall, call)
    return Host(_root_of(call, settings), env, sandboxed=call.sandboxed, recall=recall, seconds=seconds)


def _root_of(call: Caller, settings: Settings) -> str | None:
    """The sandbox shows only the folder that it was started in."""
    root = settings.project if call.sandboxed else settings.root
    return str(root) if root else None


def _assess(call: Call, policy: Policy) -> Assessment:
    place, env = policy.place, call.env
    variables = {name: env[name] for name in _PASSED_VARIABLES if env.get(name)}
    variables |= {"TMPDIR": env.get("TMPDIR") or "/tmp", "HOME": place.home}
    if env.get("CONDA_DEFAULT_ENV", "base") != "base":
        variables.setdefault("VIRTUAL_ENV", env.get("CONDA_PREFIX", ""))
    cwd = place.facts.real_path(os.path.abspath(call.cwd))
    scene = Scene(cwd, place.project, variables, place.facts, functools.cache(place.is_secret))
    steps, for_model, downloads = analyse(call.action, scene)
    if not isinstance(call.action, Shell):
        return assess_guards(steps, policy)
    return replace(assess_steps(steps, policy, for_model), downloads=downloads)


def policy_for(call: Caller, settings: Settings, host: Host) -> Policy:
    env = call.env
    home = host.real_path(str(settings.folders.home))
    levels, limits = levels_of(settings)
    layers = [settings.options, *filter(None, [settings.untrusted])]

    def real(path: str) -> str:
        return host.real_path(os.path.join(home, path.removeprefix("~/")))

    temp = real(env.get("TMPDIR") or "/tmp")
    secret_globs = [glob.rstrip("/") for layer in layers for glob in layer.secret_paths]
    secret_globs = [
        real(glob) if glob.startswith(("~/", "/")) else f"*/{glob.removeprefix('./')}"
        for glob in secret_globs
    ]
    # These hold API keys and saved `.env` files.
    secret_globs += [real(str(settings.folders.config)), real(str(settings.folders.state))]
    place = Place(
        project=_root_of(call, settings),
        home=home,
        facts=host,
        agents=_AGENT_NAMES,
        temp_folders=TEMP_FOLDERS if is_within(home, temp) else (temp, *TEMP_FOLDERS),
        trusted_folders=tuple(map(real, settings.options.trusted_folders)),
        secret_paths=tuple(pattern for glob in secret_globs for pattern in (glob, f"{glob}/*")),
        protected_branches=tuple(branch for layer in layers for branch in layer.all_protected_branches),
        find_own_paths=lambda: (real(str(path)) for path in _own_paths(settings, env)),
        find_moved=lambda: ((real(moved), usual) for moved, usual in moved_folders(env)),
    )
    return Policy(place, levels, limits)


def _own_paths(settings: Settings, env: Mapping[str, str]) -> Iterable[str | Path]:
    yield from (settings.folders.config, settings.folders.config_file, settings.folders.state)
    yield os.path.dirname(shall.__file__)
    yield os.path.join(sys.prefix, "bin", "shall")
    yield f"/tmp/shall-{os.getuid()}"
    if runtime := env.get("XDG_RUNTIME_DIR"):
        yield os.path.join(runtime, "shall")
    yield from filter(None, [settings.history_file])
    yield from linked_paths(env)


@functools.lru_cache(maxsize=64)
def levels_of(settings: Settings) -> tuple[Levels, Levels | None]:
    """The user's levels, and an untrusted project's. Raises `ShallError` on a name that does not exist."""
    untrusted = _levels(settings.untrusted, {}) if settings.untrusted else None
    return _levels(settings.options, settings.sources), untrusted


def _levels(policy: PolicySettings, sources: Mapping[str, str]) -> Levels:
    combined = [name for combination in policy.combinations for name in combination.capabilities]
    for key, what, names, known in (
        ("kinds", "kind", policy.kinds, KINDS),
        ("capabilities", "capability", policy.capabilities, CAPABILITIES),
        ("combinations", "capability", combined, CAPABILITIES),
    ):
        for name in names:
            if name not in known:
                source = sources.get(f"{key}.{name}") or sources.get(key, PROJECT_FILE)
                raise ShallError(f"{source}: {key}: {not_known(what, name, known)}")
    return Levels(
        policy.preset == "yah",
        {KINDS[name]: Level[level.upper()] for name, level in policy.kinds.items()},
        {name: Level[level.upper()] for name, level in policy.capabilities.items()},
        tuple(Combination(c.capabilities, Level[c.level.upper()], c.message) for c in policy.combinations),
        tuple(Rule(tuple(shlex.split(r.command)), Level[r.level.upper()], r.message) for r in policy.rules),
    )
