"""Expands words against the walker's state, once for each combination of the values that they may have."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from shall.analysis import outputs
from shall.analysis.state import Ending, Frame, OneOf, ShellState, Value, merge
from shall.analysis.trace import interleaved
from shall.bash import Syntax, tree
from shall.effects import Connect, Deed, Unknown, marks
from shall.effects.steps import Launch, Notice, Step

if TYPE_CHECKING:
    from shall.analysis.walker import Walker

# Past this many readings of one command, a further value that is in doubt is unknown.
_MAX_READINGS = 16


def in_each_reading(
    walker: Walker, state: ShellState, frame: Frame, run: Callable[[Expansion], Ending]
) -> Ending:
    steps = walker.trace.steps
    scope, first = Expansion(walker, state, frame), len(steps)
    endings = [run(scope)]
    if not scope.choices:
        return endings[0]
    while following := scope.next_reading():
        scope, start = following, len(steps)
        ending = run(scope)
        endings.append(Ending(None, None, printed=()) if scope.aborted else ending)
        added = [step for step in steps[start:] if not scope.lapsed or _counts_after_a_lapse(step)]
        steps[first:] = interleaved(steps[first:start], [] if scope.aborted else added)
    # What flows on is the usual output: a lapse shows only in what else it may print.
    texts = list(dict.fromkeys(ending.output for ending in endings if ending.printed != ()))
    return Ending(
        merge(*(ending.passed for ending in endings)),
        merge(*(ending.failed for ending in endings)),
        "".join(texts) if all(map(outputs.is_listing, texts)) or len(texts) == 1 else marks.derived(*texts),
        tuple(each for ending in endings for each in outputs.possible(ending)),
    )


def _counts_after_a_lapse(step: Step) -> bool:
    """With a word missing, as in `$python a.py`, a command is mostly nonsense that fails."""
    if isinstance(step.effect, Notice):
        return step.effect.kind == "code.fetched"
    return step.effect is not Deed.INTERACTIVE and not isinstance(step.effect, Unknown | Launch | Connect)


class Expansion:
    """The `Expander` that `shall.bash` expands in. Expanding can assign, so `state` moves on."""

    def __init__(self, walker: Walker, state: ShellState, frame: Frame, plan: Sequence[int] = ()) -> None:
        self.walker = walker
        self.state = self._start = state
        self.frame = frame
        # The bodies of `>(...)`, which can be walked only once it is known what they are fed.
        self.readers: list[tree.Script] = []
        # The steps of each `<(...)`, which runs at the same time as its command.
        self.concurrent: list[Step] = []
        # Wherever there was a choice of values: which this reading took, and of how many.
        self.choices: list[tuple[int, int]] = []
        self._plan = plan
        self._walked: dict[int, tuple[ShellState, Ending]] = {}
        # Whether a value is empty because a step failed, and whether `${name:?}` has stopped the command.
        self.lapsed = self.aborted = False
        # How the latest substitution may have ended, which is how an assignment ends.
        self.statuses = {True}

    def next_reading(self) -> Expansion | None:
        for position, (taken, count) in reversed(list(enumerate(self.choices))):
            if taken + 1 < count:
                plan = [*(earlier for earlier, _ in self.choices[:position]), taken + 1]
                following = Expansion(self.walker, self._start, self.frame, plan)
                following._walked = self._walked
                return following
        return None

    def _choose(self, count: int) -> int | None:
        if count == 1:
            return 0
        if count * math.prod(each for _, each in self.choices) > _MAX_READINGS:
            return None
        taken = self._plan[len(self.choices)] if len(self.choices) < len(self._plan) else 0
        self.choices.append((taken, count))
        return taken

    @property
    def syntax(self) -> Syntax:
        return self.frame.syntax or self.walker.trace.guess

    def words(self, words: Sequence[tree.Word]) -> list[str]:
        expanded = self.syntax.expansion(self).words(words)
        self.walker.trace.spend(len(expanded))
        return expanded

    def text(self, word: tree.Word, *, assignment: bool = False) -> str:
        text = self.syntax.expansion(self).text(word, assignment=assignment)
        self.walker.trace.spend(len(text) // 256)
        return text

    def variable(self, name: str) -> Value:
        held = self.state.variables.get(name)
        # In a stored script only what is definite counts.
        if isinstance(held, OneOf) and not self.frame.context.script:
            taken = self._choose(len(held.values) + held.may_lapse)
            if taken is not None and taken < len(held.values):
                self.assign(name, held.values[taken])
            elif taken is not None:
                self.lapsed, self.state = True, self.state.assigning(name, OneOf((), may_lapse=True))
        return self.state.value(name)

    def assign(self, name: str, value: Value) -> None:
        self.state = self.state.assigning(name, value)

    def require(self, name: str) -> None:
        self.aborted |= self.lapsed

    def real_path(self, path: str) -> str:
        return self.walker.trace.resolve(path, "/", self.frame.context)

    def substitute(self, node: tree.Substitution) -> str:
        contents = self.walker.trace.contents
        if node.sigil == ">":
            self.readers.append(node.script)
            self.feed(marks.UNKNOWN, keep=True)
            return contents.new_pipe("")
        state, ending = self._walked.get(id(node), (None, None))
        if state is not self.state or ending is None:
            # Bash switches `set -e` off in a substitution.
            frame = replace(self.frame, captured=True, substituted=True, can_exit_on_error=False)
            first = len(steps := self.walker.trace.steps)
            ending = self.walker.shell(node.script, self.state, frame)
            self.concurrent += steps[first:] if node.sigil == "<" else ()
            self._walked[id(node)] = self.state, ending
        if node.sigil == "<":
            return contents.new_pipe(ending.output)
        texts = outputs.by_text(ending, only_usual=bool(self.frame.context.script))
        if (taken := self._choose(len(texts))) is None:
            self.statuses = {True, False}
            return marks.derived(*texts)
        text, self.statuses = list(texts.items())[taken]
        self.lapsed |= taken > 0 and not text
        return text

    def feed(self, text: str, *, keep: bool = False) -> None:
        for script in self.readers[-1:] if keep else self.readers:
            self.walker.node(script, self.state, replace(self.frame, stdin=text))
