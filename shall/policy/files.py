"""What it means to read, write or run a path."""

import posixpath
import re

from shall.effects import ChangeMode, Read, Write, marks
from shall.effects.paths import UNCERTAIN, is_within
from shall.effects.steps import Launch
from shall.policy import names
from shall.policy.findings import Ruling
from shall.policy.kinds import Kind, Reach
from shall.policy.place import Place, Zone, certain_part

_SETS_UP_A_SHELL = re.compile(r"/(activate|nvm\.sh|asdf\.sh|conda\.sh|sdkman-init\.sh|\.\w+/env|os-release)$")
_WRITES_OUTSIDE = frozenset({"write-outside-repo"})


def read(effect: Read, alias: str, place: Place) -> Ruling | None:
    if place.is_secret(effect.path, alias) or (effect.recursive and place.holds_home(effect.path)):
        return Ruling(Kind.SECRET_READ, place.show(effect.path))
    return None


def protection(path: str, alias: str, place: Place, *, whole_tree: bool) -> Ruling | None:
    """The ruling on changing `path`, if it is shall's, the agent's, the login's or the system's."""
    zone, _ = place.locate(path)
    for candidate in place.candidates(path, alias):
        if place.is_own(candidate, whole_tree=whole_tree):
            tags = frozenset({"write-inside-repo"}) if zone is Zone.PROJECT else _WRITES_OUTSIDE
            return Ruling(Kind.SELF_CHANGE, capabilities=tags)
        if place.is_startup_file(candidate):
            return Ruling(Kind.FILE_WRITE_STARTUP, place.show(candidate))
        if place.is_among_keys(candidate):
            return Ruling(Kind.SECRET_WRITE, place.show(candidate))
    if zone is Zone.OUTSIDE and not place.in_home(path) and names.SYSTEM_PATH.match(path):
        if path.startswith("/dev/"):
            return Ruling(Kind.FILE_WRITE_DEVICE)
        return Ruling(Kind.FILE_WRITE_SYSTEM, place.show(path))
    return None


def write(effect: Write, alias: str, place: Place) -> Ruling | None:
    path = effect.path
    if names.HARMLESS_DEVICE.fullmatch(path):
        return None
    if protected := protection(path, alias, place, whole_tree=effect.how != "add"):
        return protected
    if not path.startswith("/"):
        return Ruling(Kind.FILE_WRITE_UNKNOWN)
    zone, root = place.locate(path)
    shown = place.show(path)
    if zone is Zone.SCRATCH:
        return Ruling(Kind.FILE_WRITE_TEMP, shown)
    if zone is Zone.OUTSIDE:
        return outside(path, place)
    in_git = names.IN_GIT.search(path[len(root) :])
    if in_git and not (in_git[1] or "").startswith("info/"):
        return Ruling(Kind.GIT_INTERNALS, "own files", f"writes {shown}")
    by_link = alias != path and place.is_secret(alias) and place.facts.kind_of(path) == "file"
    if effect.how != "add" and (is_unique(path, root, place) or by_link):
        return Ruling(Kind.FILE_OVERWRITE_UNIQUE, shown, f"overwrites {shown}", (certain_part(path),))
    loses_content = effect.how != "add" and (UNCERTAIN.search(path) or place.facts.kind_of(path))
    return Ruling(
        Kind.FILE_WRITE, shown, paths=(certain_part(path),), reach=None if loses_content else Reach.WORK
    )


def outside(path: str, place: Place) -> Ruling:
    """A write outside the project. A precedent covers the repository or folder, but never all of home."""
    if marks.is_opaque(path):
        return Ruling(Kind.FILE_WRITE_UNKNOWN)
    certain = certain_part(path)
    is_folder = certain != path or place.facts.kind_of(path) == "folder"
    folder = place.facts.repository_of(certain) or (certain if is_folder else posixpath.dirname(certain))
    too_wide = is_within(place.home, folder) or folder.count("/") < 2 or names.IN_GIT.search(path)
    signature = f"writes {place.show(path)}" if too_wide else f"writes under {place.show(folder)}"
    return Ruling(Kind.FILE_WRITE_OUTSIDE, place.show(path), signature, (certain,))


def outside_folder(folder: str, place: Place) -> Ruling:
    """Writes to whatever is in a folder outside the project."""
    return outside(posixpath.join(folder, "*"), place)._replace(subject=f"in {place.show(folder)}")


def is_unique(path: str, root: str, place: Place) -> bool:
    """Whether a file in the project is a database or a secret, and no copy or test's own."""
    folder, name = posixpath.split(path[len(root) + 1 :])
    is_copy = name.endswith((".bak", ".backup", ".orig", ".tmp"))
    if is_copy or names.THROWAWAY_NAME.search(name) or names.is_rebuilt(folder):
        return False
    return bool(names.UNIQUE_FILE.match(name)) or place.is_secret(path)


def change_mode(effect: ChangeMode, alias: str, place: Place) -> Ruling | None:
    ruling = write(Write(effect.path, "add"), alias, place)
    if not effect.recursive or ruling is None:
        return ruling
    if ruling.kind in (Kind.FILE_WRITE_OUTSIDE, Kind.FILE_WRITE_UNKNOWN) or effect.path in place.temp_folders:
        return Ruling(Kind.FILE_MODE_OUTSIDE, place.show(effect.path))
    if place.is_own(effect.path, whole_tree=True):
        return Ruling(Kind.SELF_CHANGE)
    if effect.path == place.project:
        return Ruling(Kind.FILE_MODE_PROJECT, paths=(effect.path,))
    return ruling._replace(reach=None)


def launch(effect: Launch, alias: str, place: Place) -> Ruling:
    path = effect.path
    if effect.sourced and place.is_secret(path, alias):
        inside = place.locate(path)[0] is not Zone.OUTSIDE or posixpath.basename(path).startswith(".env")
        return Ruling(Kind.SECRET_LOAD if inside else Kind.SECRET_READ, place.show(path))
    if effect.sourced and (place.is_startup_file(alias) or _SETS_UP_A_SHELL.search(path)):
        return Ruling(Kind.PROJECT_WORK)
    if marks.is_opaque(path[:1]):
        return Ruling(Kind.SHELL_UNRESOLVED, "a script")
    # A virtualenv's programs are symlinks that lead out of the project.
    if path.startswith("/dev/fd/") or any(
        place.locate(each)[0] is not Zone.OUTSIDE for each in (path, alias)
    ):
        return Ruling(Kind.PROJECT_WORK if effect.sourced else Kind.PROJECT_SCRIPT)
    if any(map(place.agents.skill.match, (place.in_home(path), *place.usual_names(path)))):
        return Ruling(Kind.PROJECT_SCRIPT)
    return Ruling(Kind.PROGRAM_OUTSIDE, place.show(path))
