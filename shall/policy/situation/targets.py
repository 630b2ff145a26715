"""The database, cluster, account or repository that a command really acts on."""

import re
from collections.abc import Iterator
from dataclasses import replace

from shall.effects import Target, intent, marks
from shall.effects.facts import NotKnown, System
from shall.effects.steps import Command
from shall.policy.findings import Ruling
from shall.policy.kinds import Kind
from shall.policy.situation.loss import Instant

_NOUNS = {
    "database": "database",
    "test database": "database",
    "cluster": "cluster",
    "aws": "AWS profile",
    "gcloud": "Google Cloud project",
    "azure": "Azure subscription",
    "workspace": "workspace",
}
_OWNER_AND_NAME = re.compile(
    r"(?:\w+://(?:[^/@]*@)?[^/]+/|[^/@]+@[^/:]+:|[\w-]+\.[\w.-]+/(?=.+/))?([^/]+/[^/]+?)(?:\.git)?(?:/.*)?"
)


def remote_database(sort: str, now: Instant) -> Iterator[Ruling]:
    """For ordinary work, such as tests and migrations, that is only ordinary on the developer's own data."""
    command = now.step.command
    if intent.only_reports(command.words[1:]):
        return
    for target, system in _systems(now):
        if target.sort == sort and not system.local:
            what = "tests" if sort == "test database" else "migrations"
            yield Ruling(
                Kind.DATA_REMOTE, system.name, f"{what} on {system.name}", fact=f"by {system.source}"
            )


def aimed(ruling: Ruling, now: Instant) -> Ruling:
    """With the remote systems that it acts on, which a precedent then holds for."""
    try:
        remote = [(target, system) for target, system in _systems(now) if not system.local]
    except NotKnown:
        return ruling._replace(target=marks.UNKNOWN)
    names = ", ".join(dict.fromkeys(f"{_NOUNS[target.sort]} {system.name}" for target, system in remote))
    return ruling._replace(target=names, fact=f"on the {names}") if names else ruling


def publication(now: Instant) -> Iterator[Ruling]:
    """For what is written on an issue or a pull request."""
    place, step = now.place, now.step
    named = [target.name for target in step.command.targets if target.sort == "repository"]
    if not (named and place.project):
        return
    ours = _repositories(place.project, now)
    name = next(filter(None, named), "") or step.command.exported.get("GH_REPO", "")
    if not marks.is_known(name or step.folder):
        raise NotKnown("the repository is not known")
    theirs = {_repository(name)} if name else _repositories(step.folder, now)
    if ours and theirs and ours.isdisjoint(theirs) and "{" not in name and ":owner" not in name:
        yield Ruling(Kind.FORGE_PUBLISH, min(theirs), fact=f"the project's is {min(ours)}")


def _repositories(folder: str, now: Instant) -> set[str]:
    return {
        _repository(address) for each in now.place.facts.git(folder).remotes().values() for address in each
    }


def _repository(address: str) -> str:
    found = _OWNER_AND_NAME.fullmatch(address)
    return (found[1] if found else address).lower()


def _systems(now: Instant) -> Iterator[tuple[Target, System]]:
    step, before = now.step, now.before
    for target in step.command.targets:
        if target.sort == "repository" or (target.selects and len(step.command.targets) > 1):
            continue
        if not target.name and (selected := before.selected.get(target.sort)):
            target = replace(target, name=selected.name, file=selected.file)
        if target.sort.endswith("database") and not target.file:
            target = replace(target, file=_file_of_callers(step.command) or before.sourced)
        if not marks.is_known(target.file + step.folder) or not marks.is_known(
            target.name.rpartition("@")[2]
        ):
            raise NotKnown("the target is not known")
        if system := now.place.facts.system(target, step.folder, step.command.exported):
            if not marks.is_known(system.name):
                raise NotKnown("the target is not known")
            yield target, system


def _file_of_callers(command: Command) -> str:
    """The `.env` file that a wrapper loads."""
    caller = command.caller
    while caller:
        if files := [
            target.file for target in caller.targets if target.sort.endswith("database") and target.file
        ]:
            return files[-1]
        caller = caller.caller
    return ""
