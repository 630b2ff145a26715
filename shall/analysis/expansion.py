"""Expands words against the walker's state, walking each substitution on the way."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from shall.analysis.state import Frame, ShellState, Value
from shall.bash import expand_text, expand_words, tree
from shall.effects import marks

if TYPE_CHECKING:
    from shall.analysis.walker import Walker


class Expansion:
    """The `Scope` that `shall.bash` expands in. Expanding can assign, so `state` moves on."""

    def __init__(self, walker: Walker, state: ShellState, frame: Frame) -> None:
        self.walker = walker
        self.state = state
        self.frame = frame
        # The bodies of `>(...)`, which can be walked only once it is known what they are fed.
        self.readers: list[tree.Script] = []

    def words(self, words: Sequence[tree.Word]) -> list[str]:
        expanded = expand_words(words, self)
        self.walker.trace.spend(len(expanded))
        return [_unless_it_may_be_empty(word) for word in expanded]

    def text(self, word: tree.Word, *, assignment: bool = False) -> str:
        text = expand_text(word, self, assignment=assignment)
        self.walker.trace.spend(len(text) // 256)
        return text

    def variable(self, name: str) -> Value:
        return self.state.value(name)

    def assign(self, name: str, value: str) -> None:
        self.state = self.state.assigning(name, value)

    def substitute(self, node: tree.Substitution) -> str:
        if node.sigil == ">":
            self.readers.append(node.script)
            self.feed(marks.UNKNOWN, keep=True)
            return self.walker.trace.new_pipe("")
        output = self.walker.node(node.script, self.state, replace(self.frame, captured=True)).output
        return output if node.sigil == "$" else self.walker.trace.new_pipe(output)

    def feed(self, text: str, *, keep: bool = False) -> None:
        for script in self.readers[-1:] if keep else self.readers:
            self.walker.node(script, self.state, replace(self.frame, stdin=text))


def _unless_it_may_be_empty(word: str) -> str:
    """A search may find nothing, and then `"$(find . -name out)"/*` starts at the root."""
    return marks.derived(word) if marks.BELOW in word and word.endswith(("/*", "/")) else word
