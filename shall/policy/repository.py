"""What it means to change a git repository, or to push from it."""

import re
from collections.abc import Iterator

from shall.effects import Delete, Git, Push, marks
from shall.effects.paths import UNCERTAIN
from shall.policy import deletion, files
from shall.policy.findings import Reach
from shall.policy.kinds import Ruling
from shall.policy.place import Place, Zone, certain_part

_KINDS = {
    "record": "git.record",
    "rework": "git.rework",
    "rewrite": "git.rewrite",
    "rewrite-all": "git.rewrite-all",
    "drop": "git.drop",
    "remote": "git.remote",
}


def change(effect: Git, folder: str, place: Place) -> Iterator[Ruling]:
    if effect.change == "branch-or-path":
        is_path = marks.is_known(effect.paths[0]) and place.facts.kind_of(effect.paths[0])
        effect = Git("restore", effect.paths) if is_path else Git("record")
    zone, root = place.locate(folder)
    if zone is Zone.SCRATCH and all(place.locate(path)[0] is zone for path in effect.paths):
        yield Ruling("git.record")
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
        yield Ruling("git.internals", effect.change)
    elif not effect.paths:
        yield Ruling("git.clean" if effect.change == "clean" else "git.discard", shown, paths=(repository,))
    for path in effect.paths:
        shown = place.show(path)
        at_stake = (certain_part(path) if path.startswith("/") else repository,)
        if effect.change == "clean":
            deleting = deletion.delete(Delete(path, recursive=True), "", place)
            harmless = deleting and deleting.kind == "file.delete"
            yield deleting if deleting and harmless else Ruling("git.clean", shown, paths=at_stake)
        elif effect.change == "restore" and _is_one_file(path, place):
            yield Ruling("git.restore", shown, f"restores {shown}", at_stake)
        else:
            yield Ruling("git.discard", shown, paths=at_stake)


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
        yield Ruling("git.push-protected" if protected else "git.push", branch, f"git push {target}")
    elif protected:
        yield Ruling("git.force-push-protected", branch)
    elif effect.how == "lease" and not marks.is_opaque(effect.branch):
        yield Ruling("git.push-lease", branch, f"git push --force-with-lease {target}")
    else:
        yield Ruling("git.delete-remote" if effect.how == "delete" else "git.force-push", branch)
    if re.search("[:/]", effect.remote):
        yield Ruling("git.push-elsewhere", marks.shown(effect.remote), f"git push to {effect.remote}{where}")
    elif zone is Zone.OUTSIDE and not protected:
        yield Ruling("git.push-elsewhere", f"the remote of {place.show(folder)}", f"git push {target}")
