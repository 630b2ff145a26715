"""The way in: from any action to its steps."""

from collections.abc import Sequence
from typing import NamedTuple

from shall.analysis import tools
from shall.analysis.comments import for_model
from shall.analysis.scene import Scene
from shall.analysis.walker import walk
from shall.bash import BASH, ZSH, Syntax
from shall.core.calls import Action, Shell
from shall.effects.steps import Step

_SYNTAXES: dict[str | None, Syntax] = {"bash": BASH, "zsh": ZSH}


class Analysis(NamedTuple):
    steps: Sequence[Step]
    # The action as a model may see it.
    for_model: str = ""
    # The files that it fills with text from the network.
    downloads: Sequence[str] = ()
    # As in `ToolEffects`.
    in_part: bool = False
    edits: bool = False


def analyse(action: Action, scene: Scene, mask: tools.Mask = str) -> Analysis:
    if isinstance(action, Shell):
        syntax = _SYNTAXES.get(action.dialect)
        trace = walk(action.text, scene, syntax)
        shown = for_model(action.text, trace, lambda shorter: walk(shorter, scene, syntax))
        return Analysis(trace.steps, shown, trace.contents.downloads())
    trace, found = tools.follow(action, scene, mask)
    shown = tools.for_model(action, trace.nested)
    return Analysis(trace.steps, shown, trace.contents.downloads(), found.in_part, found.edits)
