"""What `shall doctor` says of the policy: entries that do not do what they look like, and what counts."""

import os
import stat
import time
from collections.abc import Iterator
from dataclasses import replace

from shall.agents import AGENTS
from shall.config import Settings, spelling
from shall.config.policy import RuleSettings
from shall.config.settings import Layer
from shall.core.calls import Caller, Origin
from shall.core.checks import Check
from shall.core.permissions import PermissionFile
from shall.core.text import counted
from shall.gate.permitting import AgentSettings
from shall.programs import catalog

_TRUST = "`shall trust` shows what that would allow."


def check_policy(caller: Caller, settings: Settings) -> Iterator[Check]:
    for layer in settings.layers:
        yield from _check_layer(layer, settings)
    for agent, file in repository_settings(caller, settings):
        if not agent.counts(file):
            detail = f"{file.path} comes with the repository, so its allow rules and folders do not count"
            yield Check("policy", "note", detail, _TRUST)


def repository_settings(caller: Caller, settings: Settings) -> Iterator[tuple[AgentSettings, PermissionFile]]:
    """The agents' files that loosen something, and count only once they are trusted."""
    for name in AGENTS:
        agent = AgentSettings(replace(caller, origin=Origin(name)), settings)
        yield from ((agent, file) for file in agent.in_need_of_trust())


def fault_of(rule: RuleSettings, settings: Settings) -> tuple[str, str] | None:
    """Why a rule does not do what it looks like, and how to mend it."""
    meaning = spelling.meaning_of(rule.command, os.path.realpath(settings.folders.home))
    if not meaning.parts and meaning.fault:
        return meaning.fault, "To guard a file, list it in secret_paths, or set a level in [kinds]."
    if rule.level == "allow" and meaning.fault and not meaning.doubtful:
        return meaning.fault, meaning.advice
    return None


def loosens(layer: Layer) -> bool:
    """Whether trust may change what the file does."""
    policy = layer.policy
    entries = [rule.level for rule in policy.rules] + [each.level for each in policy.combinations]
    levels = {*policy.kinds.values(), *policy.capabilities.values()}
    return (
        "allow" in {*entries, *levels} or "judge" in levels or bool(policy.programs or policy.trusted_folders)
    )


def _check_layer(layer: Layer, settings: Settings) -> Iterator[Check]:
    file, policy = layer.file, layer.policy
    if layer.floor:
        yield _check_organisation(layer)
    if not layer.trusted and loosens(layer):
        yield Check("policy", "note", f"{file} is not trusted, so it can only tighten", _TRUST)
    for rule in policy.rules:
        if fault := fault_of(rule, settings):
            yield Check(
                "policy", "note", f"{file}: the rule `{rule.command}` matches nothing: {fault[0]}", fault[1]
            )
    if ended := sum(rule.ends <= time.time() for rule in policy.rules):
        detail = f"{file}: the time of {counted(ended, 'rule')} is up"
        yield Check("policy", "note", detail, "`shall rules` lists them.")
    for folder in policy.trusted_folders:
        if (meant := spelling.meant_folder(folder)) != folder:
            detail = f"{file}: the trusted folder {folder} matches nothing: it takes no glob"
            yield Check("policy", "note", detail, f"Write {meant}, which covers all that is in it.")
    for name in (name for each in policy.programs for name in each.names.split() if catalog.find(name)):
        yield Check("policy", "note", f"{file}: its description of {name} replaces the built-in one")


def _check_organisation(layer: Layer) -> Check:
    for path in (layer.file, layer.file.parent):
        status = path.stat()
        if status.st_uid or status.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
            detail = f"{path} can be changed by others than root, so its floors can be"
            return Check("policy", "note", detail, "Give it to root, with no write permission for others.")
    return Check("policy", "ok", f"{layer.file} sets floors for this machine")
