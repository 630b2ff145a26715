"""From the policy as the user and their organisation wrote it to what the pure layers take."""

import functools
import os
import re
import shlex
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace

from shall.config import Settings, spelling
from shall.config.faults import fault_at
from shall.config.load import read_file
from shall.config.policy import PolicySettings, RuleSettings
from shall.config.section import not_known
from shall.config.settings import Layer
from shall.policy import Kind, Level
from shall.policy.capabilities import CAPABILITIES
from shall.policy.kinds import KINDS
from shall.policy.levels import Combination, Levels
from shall.policy.patterns import Rule, Words
from shall.programs import aliases, catalog
from shall.programs.spec import Program
from shall.programs.taught import BadDescription, program_from

# A list of an organisation's would be no floor if a user could allow what it leads to.
_KEPT_BY = {
    "secret_paths": (Kind.SECRET_READ, Kind.SECRET_STAGE, Kind.SECRET_SEND),
    "protected_branches": (Kind.GIT_PUSH_PROTECTED, Kind.GIT_FORCE_PUSH_PROTECTED),
}


def levels_of(settings: Settings) -> tuple[Levels, Levels | None]:
    """The user's levels, and an untrusted project's. Raises `ShallError` on a fault in any file."""
    levels, limits, _ = _all_levels(settings)
    return _current(levels), limits and _current(limits)


def floors_of(settings: Settings) -> Levels | None:
    floors = _all_levels(settings)[2]
    return floors and _current(floors)


@functools.lru_cache(maxsize=64)
def taught_of(settings: Settings) -> Mapping[str, Program]:
    """A later description of a program takes the place of an earlier one."""
    programs = (program for layer in settings.layers if layer.trusted for program in programs_in(layer))
    return {name: program for program in programs for name in program.names.split()}


def of_organisation(settings: Settings) -> Settings:
    """Without the user's folders and programs, by which a finding would be of another kind."""
    folders = settings.floors.trusted_folders if settings.floors else ()
    options = settings.options.model_copy(update={"trusted_folders": folders})
    return replace(settings, options=options, layers=tuple(each for each in settings.layers if each.floor))


def programs_in(layer: Layer) -> Iterator[Program]:
    for number, description in enumerate(layer.policy.programs):
        try:
            yield program_from(description.model_dump())
        except BadDescription as error:
            raise _fault(layer, ("programs", number, *error.where), str(error)) from None


def rule_from(rule: RuleSettings, settings: Settings) -> Rule:
    plain = Rule(tuple(shlex.split(rule.command)), Level[rule.level.upper()], rule.message, rule.ends)
    if plain.level is Level.ALLOW:
        return plain
    parts = spelling.meaning_of(rule.command, os.path.realpath(settings.folders.home)).parts
    parts = tuple(filter(None, parts))
    if len(parts) == 1:
        return _widened(plain, (plain.words, *parts[0]), settings)
    chain = (_widened(replace(plain, words=part[0]), part, settings) for part in parts)
    return replace(plain, chain=tuple(chain))


def _widened(rule: Rule, readings: tuple[Words, ...], settings: Settings) -> Rule:
    taught = taught_of(settings)
    name = os.path.basename(readings[-1][0])
    program = taught.get(name) or catalog.find(name)
    clusters = not (program and (program.single_dash or program.flags_end_at == -1 or name == "find"))
    if clusters:
        readings += tuple(map(_with_flags_apart, readings))
    same = [", ".join(taught[name].names.split())] if name in taught else []
    spellings = (each for words in dict.fromkeys(readings) for each in aliases.spellings_of(words, same))
    return replace(rule, readings=tuple(dict.fromkeys(spellings)), clusters=clusters)


def _with_flags_apart(words: Words) -> Words:
    apart: list[str] = []
    for word in words:
        if re.fullmatch(r"-[A-Za-z]{2,3}", word):
            apart += (f"-{letter}" for letter in word[1:])
        else:
            apart += word.split("=", 1) if word.startswith("-") else [word]
    return tuple(apart)


def _current(levels: Levels) -> Levels:
    now = time.time()
    if all(rule.ends > now for rule in levels.rules):
        return levels
    return replace(levels, rules=tuple(rule for rule in levels.rules if rule.ends > now))


@functools.lru_cache(maxsize=64)
def _all_levels(settings: Settings) -> tuple[Levels, Levels | None, Levels | None]:
    for layer in settings.layers:
        _check_names(layer)
    taught_of(settings)
    limits = _levels(settings.untrusted, settings) if settings.untrusted else None
    floors = None
    if settings.floors:
        floors = _levels(settings.floors, settings)
        kept = {k: k.level for key, kinds in _KEPT_BY.items() if getattr(settings.floors, key) for k in kinds}
        floors = replace(floors, yah=False, kept=kept, floor=True)
    return _levels(settings.options, settings), limits, floors


def _check_names(layer: Layer) -> None:
    policy = layer.policy
    names: list[tuple[tuple[str | int, ...], str, str]] = [
        *((("kinds", name), "kind", name) for name in policy.kinds),
        *((("capabilities", name), "capability", name) for name in policy.capabilities),
    ]
    for number, combination in enumerate(policy.combinations):
        names += (
            (("combinations", number, "capabilities"), "capability", n) for n in combination.capabilities
        )
    for where, what, name in names:
        known = KINDS if what == "kind" else CAPABILITIES
        if name not in known:
            raise _fault(layer, where, not_known(what, name, known))


def _fault(layer: Layer, where: tuple[str | int, ...], problem: str) -> Exception:
    return fault_at(layer.file, read_file(layer.file), where, problem)


def _levels(policy: PolicySettings, settings: Settings) -> Levels:
    return Levels(
        policy.preset == "yah",
        {KINDS[name]: Level[level.upper()] for name, level in policy.kinds.items()},
        {name: Level[level.upper()] for name, level in policy.capabilities.items()},
        tuple(Combination(c.capabilities, Level[c.level.upper()], c.message) for c in policy.combinations),
        tuple(rule_from(rule, settings) for rule in policy.rules),
    )
