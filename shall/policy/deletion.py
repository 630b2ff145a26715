"""What it means to delete a path."""

import posixpath
import re

from shall.effects import Delete, Mirror, marks
from shall.effects.paths import ON_ANOTHER_HOST
from shall.policy import names
from shall.policy.files import is_unique
from shall.policy.findings import Ruling
from shall.policy.kinds import Kind
from shall.policy.place import Place, Zone, certain_part, may_contain

# Wildcards and nothing else: `*`, `.*`, `*.*`, `.[!.]*`, `**/*`.
_EVERYTHING = re.compile(rf"(?:[*?./{marks.BELOW}]|\[[!^]?\.\])*")
# Without one of these, what is left of `.git` is no repository.
_HISTORY = re.compile(r"$|\*|objects|refs/?$|refs/heads/?$|logs|modules|HEAD$|packed-refs")


def delete(effect: Delete, alias: str, place: Place) -> Ruling | None:
    path, shown = effect.path, place.show(effect.path)
    if marks.is_opaque(path) or not path.startswith("/"):
        return Ruling(Kind.FILE_DELETE_UNKNOWN)
    zone, root = place.locate(path)
    own = any(place.is_own(candidate, whole_tree=True) for candidate in place.candidates(path, alias))
    if zone is Zone.OUTSIDE and not own:
        return Ruling(Kind.FILE_DELETE_OUTSIDE, shown, paths=(certain_part(path),))
    below = path[len(root) + 1 :]
    wipes = _EVERYTHING.fullmatch(below) and not (zone is Zone.SCRATCH and place.in_home(path))
    if zone is Zone.PROJECT and wipes:
        return Ruling(Kind.FILE_WIPE_PROJECT, place.show(root), paths=(root,))
    if own or (
        any(may_contain(path, kept) for kept in place.own_paths) and not wipes and not place.holds_home(path)
    ):
        tag = "delete-inside-repo" if zone is Zone.PROJECT else "delete-outside-repo"
        return Ruling(Kind.SELF_CHANGE, capabilities=frozenset({tag}))
    if zone is Zone.PROJECT:
        return _delete_in_project(effect, root, place)
    if wipes or (root.endswith("/folders") and below.count("/") < 3):
        return Ruling(Kind.FILE_WIPE_TEMP, shown)
    if place.holds_home(path) or (place.project and may_contain(path, place.project)):
        return Ruling(Kind.FILE_DELETE_OUTSIDE, shown, paths=(certain_part(path),))
    return Ruling(Kind.FILE_DELETE_TEMP, shown, paths=(certain_part(path),))


def beside_own(path: str, place: Place) -> Ruling | None:
    """What a glob that may match shall's or an agent's files deletes besides."""
    zone, root = place.locate(path)
    if zone is Zone.OUTSIDE and certain_part(path) != path:
        return Ruling(Kind.FILE_DELETE_OUTSIDE, place.show(path), paths=(certain_part(path),))
    if zone is Zone.SCRATCH and _EVERYTHING.fullmatch(path[len(root) + 1 :]) and not place.in_home(path):
        return Ruling(Kind.FILE_WIPE_TEMP, place.show(path))
    return None


def mirror(effect: Mirror, alias: str, place: Place) -> Ruling | None:
    path = effect.path
    if ON_ANOTHER_HOST.match(path):
        return Ruling(
            Kind.REMOTE_DELETE,
            f"whatever differs in {marks.shown(path)}",
            capabilities=frozenset({"net-egress"}),
        )
    if path.startswith("/") and place.locate(path)[0] is Zone.OUTSIDE:
        return Ruling(Kind.FILE_MIRROR_OUTSIDE, place.show(path))
    ruling = delete(Delete(path, recursive=True), alias, place)
    is_output = effect.as_output and ruling and ruling.kind is Kind.FILE_DELETE_SOURCE
    return ruling._replace(kind=Kind.FILE_DELETE) if ruling and is_output else ruling


def _delete_in_project(effect: Delete, root: str, place: Place) -> Ruling:
    path, shown = effect.path, place.show(effect.path)
    kind = _kind_in_project(effect, root, place)
    subject = "own files" if kind == Kind.GIT_INTERNALS else shown
    return Ruling(kind, subject, f"deletes {shown}", (certain_part(path),))


def _kind_in_project(effect: Delete, root: str, place: Place) -> Kind:
    path = effect.path
    below, name = path[len(root) + 1 :], posixpath.basename(path)
    on_disk = place.facts.kind_of(path)
    if place.project and may_contain(path, place.project):
        return Kind.FILE_WIPE_PROJECT
    if on_disk != "file" and "/.git/" not in path and _is_build_output(below, root, place):
        return Kind.FILE_DELETE
    for candidate in place.candidates(path):
        if (in_git := names.IN_GIT.search(candidate[len(root) :])) and not name.endswith(".lock"):
            return Kind.FILE_WIPE_PROJECT if _HISTORY.match(in_git[1] or "") else Kind.GIT_INTERNALS
    # Under a plain name, a secret would no longer be protected.
    keeps_its_rules = effect.moved_to and place.is_secret(effect.moved_to) >= place.is_secret(path)
    if keeps_its_rules and place.locate(effect.moved_to)[0] is Zone.PROJECT:
        return Kind.FILE_DELETE
    if is_unique(path, root, place):
        return Kind.FILE_DELETE_UNIQUE
    if names.REBUILT_FILE.match(name) or names.is_throwaway_data(name):
        return Kind.FILE_DELETE
    # `app/[id]/page.tsx` is a name, though bash would try it as a glob.
    several = re.search(f"[*?{marks.BELOW}]", below) or (marks.TOKEN in name and effect.recursive)
    may_be_folder = on_disk == "folder" or (on_disk is None and not re.search(r".\.[A-Za-z]\w{0,7}$", name))
    return Kind.FILE_DELETE_SOURCE if several or (effect.recursive and may_be_folder) else Kind.FILE_DELETE


def _is_build_output(below: str, root: str, place: Place) -> bool:
    if names.is_rebuilt(below):
        return True
    found = names.SOMETIMES_BUILT.search(below.removesuffix("/*"))
    if not found:
        return False
    ignored = place.facts.text_of(root + "/.gitignore")
    if ignored is None:
        return found[2] == "bin"
    return found[2].lower() in (
        re.sub(r"\[\w(\w)\]", r"\1", line).strip("/* ").lower() for line in ignored.splitlines()
    )
