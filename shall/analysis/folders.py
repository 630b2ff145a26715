"""`cd`, `pushd` and `popd`."""

import re
from collections.abc import Sequence

from shall.analysis.launcher import Launcher
from shall.analysis.state import Ending, OneOf, text_of
from shall.effects import marks
from shall.effects.paths import absolute

_IN_THE_STACK = re.compile(r"[-+]\d+|-n")
_PHYSICAL = {"physical", "chaselinks", "chasedots"}


def change_folder(run: Launcher, words: Sequence[str]) -> Ending:
    state, trace, context = run.state, run.trace, run.context
    target = _target(run, words)
    folders = [place for folder in state.folders for place in trace.places.of(target, folder, context)]
    # The shell remembers the links that led here, and `..` goes back over them.
    ways = map(text_of, state.values("PWD")) if "PWD" in state.variables else state.folders
    shown = [absolute(target, way) for way in ways]
    if ".." in target.split("/") and "-P" not in words:
        logical = [trace.resolve(way, "/", context) for way in shown]
        # Only where that way leads nowhere does the shell try the other.
        exists = not context.remote and all(map(trace.contents.exists, logical))
        folders = logical if exists and not trace.options & _PHYSICAL else folders + logical
    certain = target in (".", "..") or all(
        (folder,) == state.folders or (not context.remote and trace.contents.is_folder(folder, state.made))
        for folder in folders
    )
    # `cd` stays where it is if an unknown value is empty, and goes home if a glob vanishes.
    if marks.is_opaque(target[:1]):
        folders += state.folders
    if re.search(r"[*?]", run.command.part) and ("nullglob" in trace.options or "N" in _qualifiers(run)):
        folders.append(text_of(state.value("HOME")))
    moved = state.inside(tuple(folders)).assigning("OLDPWD", state.value("PWD"))
    if not set(shown) <= set(folders) and "-P" not in words:
        moved = moved.assigning("PWD", OneOf.among(shown))
    prints = words[0] in ("pushd", "popd")
    if prints:
        moved = moved.assigning("pushd", state.value("PWD") if words[0] == "pushd" else marks.UNKNOWN)
    return Ending(moved, None if certain else state, marks.UNKNOWN if prints or "-" in words else "")


def _qualifiers(run: Launcher) -> str:
    return "".join(re.findall(r"(?<!\$)\(([^()]*)\)", run.command.part[:1000]))


def _target(run: Launcher, words: Sequence[str]) -> str:
    state = run.state
    operands = [word for word in words[1:] if word == "-" or not word.startswith("-")]
    target = operands[0] if operands else state.value("HOME")
    if words[0] == "popd" or target == "-":
        target = state.value("OLDPWD" if target == "-" else "pushd")
    unsure = len(operands) > 1 or (words[0] == "pushd" and not operands)
    if unsure or not isinstance(target, str) or any(map(_IN_THE_STACK.fullmatch, words[1:])):
        return marks.UNKNOWN
    return target
