"""The way in: from any action to its steps."""

from collections.abc import Sequence
from typing import NamedTuple

from shall.analysis.comments import for_model
from shall.analysis.scene import Scene
from shall.analysis.trace import Trace
from shall.analysis.walker import walk
from shall.bash import BASH, ZSH, Syntax
from shall.core.calls import Action, Files, Shell
from shall.effects import Delete, Effect, Read, Write
from shall.effects.paths import from_home
from shall.effects.steps import Command, Context, Step

_SYNTAXES: dict[str | None, Syntax] = {"bash": BASH, "zsh": ZSH}


class Analysis(NamedTuple):
    steps: Sequence[Step]
    # The action as a model may see it.
    for_model: str = ""
    # The files that it fills with text from the network.
    downloads: Sequence[str] = ()


def analyse(action: Action, scene: Scene) -> Analysis:
    match action:
        case Shell(text):
            syntax = _SYNTAXES.get(action.dialect)
            trace = walk(text, scene, syntax)
            shown = for_model(text, trace, lambda shorter: walk(shorter, scene, syntax))
            return Analysis(trace.steps, shown, trace.contents.downloads())
        case Files():
            return Analysis(_steps_of_files(action, scene))
    return Analysis(())  # Other tools have no reader, so nothing is said of them.


def _steps_of_files(action: Files, scene: Scene) -> list[Step]:
    trace = Trace(scene, 2 * len(action.accesses))
    for access in action.accesses:
        path = from_home(access.path, scene.variables["HOME"])
        effects: list[Effect] = [Read(path, recursive=True) if access.how == "read" else Write(path)]
        # What may not be overwritten may not be deleted either, and deleting can be worse.
        for effect in effects + [Delete(path)] * (access.how == "delete"):
            trace.add(effect, Command(action.tool), Context(), (scene.cwd,))
    return trace.steps
