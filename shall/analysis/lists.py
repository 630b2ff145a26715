"""Commands that are joined by `;`, `|`, `&&` and `||`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from shall.analysis import outputs
from shall.analysis.files import losses
from shall.analysis.state import Ending, Frame, Printed, ShellState, merge
from shall.bash import ZSH, tree
from shall.effects import marks

if TYPE_CHECKING:
    from shall.analysis.walker import Walker

_MAX_OUTPUT = 1024 * 1024


def sequence(walker: Walker, commands: Sequence[tree.Node], state: ShellState, frame: Frame) -> Ending:
    last, texts, ended = Ending(state, None), [], False
    printed: tuple[Printed, ...] = (Printed("", True),)
    for command in commands:
        last = walker.node(command, state, frame)
        texts.append(last.output)
        printed = outputs.followed(printed, last) if frame.substituted else printed
        # `set -e` passes over `! a`, `a && b` and whatever ends in one.
        if (
            state.exits_on_error
            and frame.can_exit_on_error
            and isinstance(command, tree.Simple)
            and last.passed
        ):
            walker.note_exit(last.failed)
            last = last._replace(failed=None)
        # What follows `exit` is walked all the same, in case we are wrong that it is the end.
        after = last.either
        ended |= after is None
        state = after or state
    output = "".join(texts)
    output = output if len(output) < _MAX_OUTPUT else marks.derived(output)
    if frame.substituted and len(commands) > 1 and _may_have_left(commands):
        printed += (Printed("", True), Printed("", False))
    passed, failed = (None, None) if ended else last[:2]
    return Ending(passed, failed, output, printed if frame.substituted else None)


def _may_have_left(commands: Sequence[tree.Node]) -> bool:
    """As in `$(cd a || exit; pwd)`."""
    return not all(isinstance(command, tree.Simple) for command in commands[:-1])


def pipeline(walker: Walker, node: tree.Pipeline, state: ShellState, frame: Frame) -> Ending:
    if len(node.commands) == 1:
        only = walker.node(node.commands[0], state, frame.tested())
        return Ending(only.failed, only.passed, only.output) if node.negated else only
    steps, stages = walker.trace.steps, []
    last, source = Ending(state, None, frame.stdin or ""), frame.stdin_source
    for position, command in enumerate(node.commands, 1):
        pipes, first = "<" * (position > 1) + ">" * (position < len(node.commands)), len(steps)
        inner = replace(
            frame,
            stdin=last.output if position > 1 else frame.stdin,
            stdin_source=source,
            stdin_is_file=frame.stdin_is_file and position == 1,
            captured=frame.captured or ">" in pipes,
            pipes=pipes,
            forked=True,
        )
        last = walker.node(command, state, inner)
        stage = command.source if isinstance(command, tree.Simple) else marks.UNKNOWN
        stages.append((getattr(command, "source", ""), steps[first:]))
        source = f"{source} | {stage}" if 0 < len(source) < 1000 else marks.UNKNOWN if source else stage
    losses.mark_emptied_in_pipeline(walker.trace, stages)
    # Unless the last stage sums its input up, it passes on nothing when an earlier one fails.
    texts = [last.output] if last.output.strip() == marks.TOKEN and not last.failed else [last.output, ""]
    printed = tuple(Printed(text, passed) for text in texts for passed in (True, False))
    # zsh runs the last stage in the shell itself.
    after = last.either or state
    walker.trace.guess_matters |= frame.syntax is None and after != state
    after = after if (frame.syntax or walker.trace.guess) is ZSH else state
    return Ending(after, after, last.output, printed)


def chain(walker: Walker, node: tree.Chain, state: ShellState, frame: Frame) -> Ending:
    frame = frame.tested()
    first = walker.node(node.first, state, frame)
    passed, failed, printed = first.passed, first.failed, outputs.possible(first)
    texts, certain = [first.output], True
    for operator, command in node.rest:
        taken, skipped = (passed, failed) if operator == "&&" else (failed, passed)
        certain &= skipped is None
        if taken is None and frame.context.script:
            continue
        right = walker.node(
            command, taken or skipped or state, frame.guarded() if operator == "||" else frame
        )
        texts.append(right.output)
        if taken is None:
            continue
        if frame.substituted:
            printed = outputs.followed(printed, right, after=operator == "&&")
        if operator == "&&":
            passed, failed = right.passed, merge(skipped, right.failed)
        else:
            passed, failed = merge(skipped, right.passed), right.failed
    output = "".join(texts) if certain else outputs.some_of(texts)
    return Ending(passed, failed, output, printed if frame.substituted else None)
