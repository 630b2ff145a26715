"""Runs the pure rules on a call, with this machine's facts and the user's settings."""

import functools
import os
import shlex
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import shall
from shall.analysis.trace import Trace
from shall.config import Settings, find_project, load_settings
from shall.config.load import PROJECT_FILE
from shall.config.policy import PolicySettings
from shall.config.section import not_known
from shall.core.calls import Call, FileAccess
from shall.core.errors import ShallError
from shall.effects import Delete, Effect, Read, Write
from shall.effects.paths import from_home, is_within
from shall.effects.steps import Command, Context, Scene
from shall.host.files import Host
from shall.policy import Assessment, Level
from shall.policy.assess import Policy, findings_of
from shall.policy.assess import assess as assess_text
from shall.policy.kinds import CAPABILITIES, KINDS
from shall.policy.levels import Combination, Levels, Rule
from shall.policy.place import TEMP_FOLDERS, Place

_PROTECTIONS = frozenset(
    "secret.read secret.write self.change file.write-startup file.write-system file.write-device "
    "git.internals file.overwrite-unique file.delete-unique".split()
)
_PASSED_VARIABLES = ("VIRTUAL_ENV", "CLAUDE_PROJECT_DIR")


def settings_for(call: Call) -> Settings:
    settings = load_settings(call.env, find_project(call.cwd, call.env, call.project_root))
    if call.preset:
        return replace(settings, options=settings.options.model_copy(update={"preset": call.preset}))
    return settings


def assess(call: Call, settings: Settings) -> Assessment:
    policy = policy_for(call, settings)
    variables = {name: call.env[name] for name in _PASSED_VARIABLES if call.env.get(name)}
    variables["TMPDIR"] = call.env.get("TMPDIR") or "/tmp"
    if call.env.get("CONDA_DEFAULT_ENV", "base") != "base":
        variables.setdefault("VIRTUAL_ENV", call.env.get("CONDA_PREFIX", ""))
    return assess_text(
        call.command, policy.place.facts.real_path(os.path.abspath(call.cwd)), variables, policy
    )


def assess_files(call: Call, settings: Settings, accesses: Sequence[FileAccess]) -> Assessment:
    """The findings on protected paths alone: secrets, start-up files, the system, shall and the agent."""
    policy = policy_for(call, settings)
    place = policy.place
    trace = Trace(Scene(call.cwd, place.project, {}, place.facts, place.is_secret), 2 * len(accesses))
    for access in accesses:
        path = from_home(access.path, place.home)
        # What may not be overwritten may not be deleted either, and deleting can be worse.
        effects: dict[str, list[Effect]] = {
            "read": [Read(path, recursive=True)],
            "edit": [Write(path)],
            "write": [Write(path)],
            "delete": [Write(path), Delete(path)],
        }
        for effect in effects[access.action]:
            trace.add(effect, Command(call.command), Context(), (call.cwd,))
    findings = findings_of(trace.steps, policy)
    return Assessment(tuple(finding for finding in findings if finding.kind in _PROTECTIONS))


def policy_for(call: Call, settings: Settings) -> Policy:
    env = call.env
    host = Host(str(settings.project)) if call.sandboxed else Host()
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
        project=str(settings.project) if settings.project else None,
        home=home,
        facts=host,
        temp_folders=TEMP_FOLDERS if is_within(home, temp) else (temp, *TEMP_FOLDERS),
        trusted_folders=tuple(map(real, settings.options.trusted_folders)),
        secret_paths=tuple(pattern for glob in secret_globs for pattern in (glob, f"{glob}/*")),
        protected_branches=tuple(branch for layer in layers for branch in layer.all_protected_branches),
        find_own_paths=lambda: (real(str(path)) for path in _own_paths(settings, env)),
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
    # A dotfile manager may keep the real settings elsewhere, behind a symlink.
    for variable, folder, names in (
        ("CLAUDE_CONFIG_DIR", "~/.claude", ("settings.json",)),
        ("CODEX_HOME", "~/.codex", ("config.toml", "hooks.json")),
        ("", "~/.gemini", ("settings.json",)),
    ):
        yield from (os.path.join(env.get(variable) or folder, name) for name in names)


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
        {name: Level[level.upper()] for name, level in policy.kinds.items()},
        {name: Level[level.upper()] for name, level in policy.capabilities.items()},
        tuple(Combination(c.capabilities, Level[c.level.upper()], c.message) for c in policy.combinations),
        tuple(Rule(tuple(shlex.split(r.command)), Level[r.level.upper()], r.message) for r in policy.rules),
    )
