"""Runs the pure rules on a call, with this machine's facts and the user's settings."""

import functools
import os
import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import shall
from shall.agents import AGENTS, linked_paths, moved_folders
from shall.analysis.actions import analyse
from shall.analysis.scene import Scene
from shall.config import Settings, find_project, load_settings, organisation, spelling
from shall.config.folders import PROJECT_VARIABLE
from shall.core.calls import Call, Caller, Shell
from shall.effects.paths import is_within
from shall.gate import own_policy, tools
from shall.gate.own_policy import levels_of
from shall.gate.permitting import AgentSettings
from shall.history import sessions
from shall.host.deadline import SECONDS
from shall.host.machine import Host
from shall.policy import Assessment, Finding
from shall.policy.assess import Policy
from shall.policy.assess import assess as assess_steps
from shall.policy.names import AgentNames
from shall.policy.permits import Permits
from shall.policy.place import TEMP_FOLDERS, Place
from shall.programs.spec import Program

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


def assess(call: Call, settings: Settings, seconds: float = SECONDS) -> Assessment:
    agent = AgentSettings(call, settings)
    assessment, place = _assess_with(call, settings, seconds, agent.permits(call))
    # Finding the agent's further folders takes a look at its transcript, which most calls can do without.
    if folders := agent.folders(place) if assessment.stops else ():
        assessment, _ = _assess_with(call, settings, seconds, agent.permits(call), folders)
    own = (layer.policy for layer in settings.layers if layer.trusted and not layer.floor)
    if settings.floors and (folders or any(policy.trusted_folders or policy.programs for policy in own)):
        strict, _ = _assess_with(call, own_policy.of_organisation(settings), seconds, Permits())
        held = (replace(finding, level=finding.floor) for finding in strict.findings if finding.floor)
        missed = (each for each in held if not any(_holds(other, each) for other in assessment.findings))
        assessment = replace(assessment, findings=(*assessment.findings, *missed))
    return replace(assessment, reviewer=agent.title) if agent.permissions.reviews else assessment


def _holds(finding: Finding, held: Finding) -> bool:
    return (finding.kind, finding.part) == (held.kind, held.part) and finding.floor >= held.floor


def _assess_with(
    call: Call, settings: Settings, seconds: float, permits: Permits, folders: tuple[str, ...] = ()
) -> tuple[Assessment, Place]:
    """With a host of its own, since one whose time has run out would hide facts."""
    with host_for(call, settings, seconds) as host:
        policy = policy_for(call, settings, host, folders)
        return _assess(call, replace(policy, permits=permits), own_policy.taught_of(settings)), policy.place


def host_for(call: Caller, settings: Settings, seconds: float = SECONDS) -> Host:
    env = {**call.env, "HOME": os.path.realpath(settings.folders.home)}
    recall = functools.partial(sessions.recall, call)
    return Host(_root_of(call, settings), env, sandboxed=call.sandboxed, recall=recall, seconds=seconds)


def _root_of(call: Caller, settings: Settings) -> str | None:
    """The sandbox shows only the folder that it was started in."""
    root = settings.project if call.sandboxed else settings.root
    return str(root) if root else None


def _assess(call: Call, policy: Policy, taught: Mapping[str, Program]) -> Assessment:
    place, env = policy.place, call.env
    variables = {name: env[name] for name in _PASSED_VARIABLES if env.get(name)}
    variables |= {"TMPDIR": env.get("TMPDIR") or "/tmp", "HOME": place.home}
    if env.get("CONDA_DEFAULT_ENV", "base") != "base":
        variables.setdefault("VIRTUAL_ENV", env.get("CONDA_PREFIX", ""))
    cwd = place.facts.real_path(os.path.abspath(call.cwd))
    scene = Scene(cwd, place.project, variables, place.facts, functools.cache(place.is_secret), taught=taught)
    if not isinstance(call.action, Shell):
        return tools.assess(call, scene, policy)
    steps, for_model, downloads, *_ = analyse(call.action, scene)
    return replace(assess_steps(steps, policy, for_model), downloads=downloads)


def policy_for(call: Caller, settings: Settings, host: Host, folders: tuple[str, ...] = ()) -> Policy:
    env = call.env
    home = host.real_path(str(settings.folders.home))
    levels, limits = levels_of(settings)
    layers = [settings.options, *filter(None, [settings.untrusted])]

    def real(path: str) -> str:
        return host.real_path(os.path.join(home, path.removeprefix("~/")))

    temp = real(env.get("TMPDIR") or "/tmp")
    entries = [entry for layer in layers for entry in layer.secret_paths]
    variables = {**env, "HOME": home, "PWD": str(settings.project or call.cwd)} if entries else {}
    secret_globs = [glob.rstrip("/") for entry in entries for glob in spelling.meant_paths(entry, variables)]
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
        trusted_folders=(*map(real, settings.options.trusted_folders), *folders),
        secret_paths=tuple(pattern for glob in secret_globs for pattern in (glob, f"{glob}/*")),
        protected_branches=tuple(branch for layer in layers for branch in layer.all_protected_branches),
        find_own_paths=lambda: (real(str(path)) for path in _own_paths(settings, env)),
        find_moved=lambda: ((real(moved), usual) for moved, usual in moved_folders(env)),
    )
    return Policy(place, levels, limits, own_policy.floors_of(settings))


def _own_paths(settings: Settings, env: Mapping[str, str]) -> Iterable[str | Path]:
    yield from (settings.folders.config, settings.folders.config_file, settings.folders.state)
    yield organisation.POLICY_FILE.parent
    yield os.path.dirname(shall.__file__)
    yield os.path.join(sys.prefix, "bin", "shall")
    yield f"/tmp/shall-{os.getuid()}"
    if runtime := env.get("XDG_RUNTIME_DIR"):
        yield os.path.join(runtime, "shall")
    yield from filter(None, [settings.history_file])
    yield from linked_paths(env)
