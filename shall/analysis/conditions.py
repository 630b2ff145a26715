"""What `[`, `test` and `[[` tell about each of their two outcomes."""

import re
from collections.abc import Sequence

from shall.analysis.state import Ending, Frame, ShellState
from shall.analysis.trace import Trace
from shall.effects import NEW_FOLDER, marks
from shall.effects.paths import UNCERTAIN

_MAY_BE_EMPTY = re.compile(f"[{marks.UNKNOWN}{marks.TAINTS}{marks.FOUND_PROCESSES}{marks.OWN_PROCESS}]")


def tested(trace: Trace, words: Sequence[str], state: ShellState, frame: Frame) -> Ending:
    holds, text_is_known = None, not UNCERTAIN.search("".join(words))
    # A pattern or a token is not empty, but a stored script is followed with only the usual values.
    decidable = text_is_known or not (frame.context.script or _MAY_BE_EMPTY.search("".join(words)))
    match words:
        case ["!", *rest] if 0 < len(rest) < 4 and rest[0] != "!":
            opposite = tested(trace, rest, state, frame)
            return Ending(opposite.failed, opposite.passed)
        case ["-f" | "-e" | "-d" | "-s" | "-x" | "-r" | "-w" | "-n", ""] | [""] | []:
            holds = False
        case ["-f" | "-e", path]:
            return Ending(state, state.lacking(path))
        case ["-d", path] if len(state.folders) == 1 and not UNCERTAIN.search(path):
            folder = trace.resolve(path, state.folders[0], frame.context)
            trace.contents.note(folder, NEW_FOLDER)
            return Ending(state.having([folder]), state)
        case ["-z" | "-n" as operator, text] if decidable:
            holds = bool(text) == (operator == "-n")
        case [text, "=" | "==" | "!=" as operator, ""] if decidable:
            holds = bool(text) == (operator == "!=")
        case [text] if decidable and not text.startswith("-") and text != marks.TOKEN:
            holds = True
        # In a stored script, whose other modes should not stop this one.
        case [left, "=" | "==" | "!=" as operator, right] if frame.context.script and text_is_known:
            holds = (left == right) != (operator == "!=")
    return Ending(None if holds is False else state, None if holds else state)
