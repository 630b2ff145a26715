"""Gathers what a model is shown: the parts at fault, past answers, and the user's own words."""

from collections.abc import Sequence
from contextlib import suppress

from shall import agents, judge
from shall.config import Settings
from shall.core.calls import Call, Shell
from shall.core.checkouts import branch_in, git_folder, root_of
from shall.gate import originals
from shall.gate.modes import Mode
from shall.judge import words
from shall.policy import Assessment, Level


def question_about(call: Call, settings: Settings, standing: Assessment, mode: Mode) -> judge.Question:
    """What a model is asked about the findings that stand."""
    command, examples, said = standing.for_model or call.action.text, mode.examples, mode.words
    if settings.options.provider != "none" and mode.learn:
        examples = originals.lessons_for(call, settings).for_prompt(command, standing.stops)
    heeded = (said or settings.options.provider != "none") and settings.options.requests != "off"
    # Only level `judge` can be loosened, so at any other the words have no reason to travel.
    heard = words.recent(said[::-1] or _typed(call)) if heeded and standing.level <= Level.JUDGE else ()
    root = root_of(call.cwd)
    around = judge.Circumstances(
        call.action.text,
        command,
        call.cwd,
        str(settings.root) if settings.root else None,
        root and (branch_in(git_folder(root)) or ""),
        heard,
    )
    whole = settings.options.judge == "always" or not isinstance(call.action, Shell)
    return judge.Question(judge.suspects_in(standing.stops, around, whole=whole), examples, heard)


def _typed(call: Call) -> Sequence[str]:
    """A path that is named inside the sandbox is never opened."""
    if call.origin.transcript and not call.sandboxed:
        with suppress(OSError):
            return agents.named(call.origin.agent).typed_words(call.origin)
    return ()
