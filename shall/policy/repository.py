"""What it means to change a git repository, or to push from it."""

import re
from collections.abc import Iterator

from shall.effects import Delete, Git, Push, marks
from shall.effects.paths import UNCERTAIN
from shall.policy import deletion, files
from shall.policy.findings import Ruling
from shall.policy.kinds import Kind, Reach
from shall.policy.place import Place, Zone, certain_part

_KINDS = {
    "record": Kind.GIT_RECORD,
    "rework": Kind.GIT_REWORK,
    "rewrite": Kind.GIT_REWRITE,
    "rewrite-all": Kind.GIT_REWRITE_ALL,
    "drop": Kind.GIT_DROP,
    "remote": Kind.GIT_REMOTE,
}


def change(effect: Git, folder: str, place: Place) -> Iterator[Ruling]:
    if effect.change == "branch-or-path":
        is_path = marks.is_known(effect.paths[0]) and place.facts.kind_of(effect.paths[0])
        effect = Git("restore", effect.paths) if is_path else Git("record")
    elif effect.change == "record":
        effect = Git("record")
    zone, root = place.locate(folder)
    if zone is Zone.SCRATCH and all(place.locate(path)[0] is zone for path in effect.paths):
        yield Ruling(Kind.GIT_RECORD)
        return
    repository = (marks.is_known(folder) and place.facts.repository_of(folder)) or root or folder
    if zone is Zone.OUTSIDE:
        yield files.outside_folder(repository, place)
    for ruling in _rulings(effect, repository, place):
        # No snapshot holds another repository.
        yield ruling._replace(reach=Reach.MACHINE) if zone is Zone.OUTSIDE and ruling.paths else ruling


def _rulings(effect: Git, repository: str, place: Place) -> Iterator[Ruling]:
    shown = place.show(repository)
    if effect.change in _KINDS:
        local = effect.change not in ("record", "remote")
        changed = f"{repository}/.git" if effect.change == "drop" else repository
        yield Ruling(_KINDS[effect.change], paths=(changed,) if local else ())
    elif effect.change in ("refs", "hooks"):
        yield Ruling(Kind.GIT_INTERNALS, effect.change)
    elif not effect.paths:
        yield Ruling(
            Kind.GIT_CLEAN if effect.change == "clean" else Kind.GIT_DISCARD, shown, paths=(repository,)
        )
    for path in effect.paths:
        shown = place.show(path)
        at_stake = (certain_part(path) if path.startswith("/") else repository,)
        if effect.change == "clean":
            deleting = deletion.delete(Delete(path, recursive=True), "", place)
            harmless = deleting and deleting.kind == Kind.FILE_DELETE
            yield deleting if deleting and harmless else Ruling(Kind.GIT_CLEAN, shown, paths=at_stake)
        elif effect.change == "restore" and _is_one_file(path, place):
            yield Ruling(Kind.GIT_RESTORE, shown, f"restores {shown}", at_stake)
        else:
            yield Ruling(Kind.GIT_DISCARD, shown, paths=at_stake)


def _is_one_file(path: str, place: Place) -> bool:
    if UNCERTAIN.search(path.replace("[", "")):
        return False
    looks_like_one = re.search(r"\.\w+$|file$|/[A-Z]+$", path) and path != place.project
    return (place.facts.kind_of(path) or ("file" if looks_like_one else "folder")) == "file"


def push(effect: Push, folder: str, place: Place) -> Iterator[Ruling]:
    branch = marks.shown(effect.branch) or "the current branch"
    protected = place.is_protected_branch(effect.branch)
    zone, _ = place.locate(folder)
    where = "" if zone is Zone.PROJECT else f" from {place.show(folder)}"
    target = f"{marks.shown(effect.remote) or 'origin'} {branch}{where}"
    if effect.how == "plain":
        yield Ruling(Kind.GIT_PUSH_PROTECTED if protected else Kind.GIT_PUSH, branch, f"git push {target}")
    elif protected:
        yield Ruling(Kind.GIT_FORCE_PUSH_PROTECTED, branch)
    elif effect.how == "lease" and not marks.is_opaque(effect.branch):
        yield Ruling(Kind.GIT_PUSH_LEASE, branch, f"git push --force-with-lease {target}")
    else:
        yield Ruling(Kind.GIT_DELETE_REMOTE if effect.how == "delete" else Kind.GIT_FORCE_PUSH, branch)
    if re.search("[:/]", effect.remote):
        yield Ruling(
            Kind.GIT_PUSH_ELSEWHERE, marks.shown(effect.remote), f"git push to {effect.remote}{where}"
        )
    elif zone is Zone.OUTSIDE and not protected:
        yield Ruling(Kind.GIT_PUSH_ELSEWHERE, f"the remote of {place.show(folder)}", f"git push {target}")
