"""Follows the control flow of a script, to see each command with the folders and values it may have."""

import fnmatch
from collections.abc import Callable, Sequence
from dataclasses import replace

from shall.analysis import simple
from shall.analysis.expansion import Expansion
from shall.analysis.scene import Scene
from shall.analysis.state import Ending, Frame, ShellState, merge
from shall.analysis.trace import Trace
from shall.bash import Refused, parse, tree
from shall.effects import Deed, marks
from shall.effects.steps import Command, Context, Notice, Step

_MAX_DEPTH = 24
_MAX_OUTPUT = 1024 * 1024
_SPARE_STEPS = 60_000


def walk(text: str, scene: Scene) -> Trace:
    """Everything that `text` may do. What cannot be followed ends in a notice, never in silence."""
    trace = Trace(scene, _SPARE_STEPS + 4 * len(text))
    state = ShellState((scene.cwd,), scene.variables, frozenset(scene.variables))
    try:
        if not marks.is_known(text):
            raise Refused("it holds Unicode noncharacters")
        Walker(trace).shell(parse(text), state, Frame())
    except (Refused, RecursionError) as error:
        cause = str(error) if isinstance(error, Refused) else "it is nested too deeply"
        trace.steps.append(Step(Notice("shell.unparsed", cause), Command(""), Context()))
    return trace


class Walker:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        # Every definition seen under each name, whether or not it certainly ran.
        self.functions: dict[str, dict[tree.Node, None]] = {}
        # The states in which `break`, `continue` or `return` left a construct that is still being walked.
        self.escapes: list[ShellState] = []
        self.locals: list[str] = []
        self.traps: list[tuple[tree.Script, Frame]] = []

    def shell(self, script: tree.Script, state: ShellState, frame: Frame) -> Ending:
        """A whole shell process. Its traps run last, with the values that variables have by then."""
        outer, self.traps = self.traps, []
        outcome = self.node(script, state, frame)
        traps, self.traps = self.traps, outer
        for handler, trap_frame in traps:
            self.node(handler, outcome.either or state, trap_frame)
        return outcome

    def nested(self, text: str, command: Command, state: ShellState, frame: Frame) -> tree.Script:
        """Shell text that a command runs. If it cannot be read, that is noted and nothing else is done."""
        try:
            if len(frame.running) > _MAX_DEPTH:
                raise Refused("it is nested too deeply")
            self.trace.spend(len(text) // 64)
            return parse(text)
        except Refused as error:
            self.trace.add(Notice("shell.unparsed", str(error)), command, frame.context, state.folders[:1])
            return tree.Script(())

    def node(self, node: tree.Node, state: ShellState, frame: Frame) -> Ending:
        self.trace.spend()
        match node:
            case tree.Simple():
                return simple.run(self, node, state, frame)
            case tree.Script(commands):
                return self._sequence(commands, state, frame)
            case tree.Pipeline():
                return self._pipeline(node, state, frame)
            case tree.Chain():
                return self._chain(node, state, frame)
            case tree.Subshell(body, background):
                output = self.node(
                    body, state, replace(_unordered(frame), forked=True) if background else frame
                ).output
                return Ending(state, state, output)
            case tree.If():
                return self._if(node, state, frame)
            case tree.While(condition, body):
                return self._repeat(
                    lambda s: self._sequence((condition, body), s, _tested(_unordered(frame))), state
                )
            case tree.For():
                return self._for(node, state, frame)
            case tree.Case():
                return self._case(node, state, frame)
            case tree.Test(words):
                scope = Expansion(self, state, frame)
                return simple.tested([scope.text(word) for word in words], scope.state, frame)
            case tree.Function(name, body):
                self.functions.setdefault(name, {})[body] = None
                if name == "command_not_found_handle":
                    self.node(body, state, frame)
                defined = (
                    replace(state, functions=state.functions | {name})
                    if len(state.functions) < 256
                    else state
                )
                return Ending(defined, None)
            case tree.Redirected(command, redirects, source):
                scope = Expansion(self, state, frame)
                return simple.redirected(
                    scope, redirects, source, lambda f: self.node(command, scope.state, f)
                )

    def call(
        self, name: str, arguments: Sequence[str], command: Command, state: ShellState, frame: Frame
    ) -> Ending:
        if name in frame.running or len(frame.running) > _MAX_DEPTH:
            effect = (
                Deed.FORK_BOMB if frame.forked else Notice("shell.unresolved", "a function that calls itself")
            )
            self.trace.add(effect, command, frame.context, state.folders[:1])
            return Ending(state, state, marks.UNKNOWN)
        inner = replace(frame, running=(*frame.running, name), forked=False)
        first_escape, first_local = len(self.escapes), len(self.locals)
        entry = state.assigning("@", tuple(arguments))
        outcomes = [self.node(body, entry, inner) for body in list(self.functions[name])]
        escapes = self._take_escapes(first_escape)
        after = merge(*(outcome.either for outcome in outcomes), *escapes)
        for variable in ("@", *self.locals[first_local:]):
            after = after and after.assigning(variable, state.value(variable))
        del self.locals[first_local:]
        certain = len(outcomes) == 1 and not escapes
        return Ending(after, after, outcomes[0].output if certain else _some_of([o.output for o in outcomes]))

    def _sequence(self, commands: Sequence[tree.Node], state: ShellState, frame: Frame) -> Ending:
        last, outputs, ended = Ending(state, None), [], False
        for command in commands:
            last = self.node(command, state, frame)
            outputs.append(last.output)
            stops = state.exits_on_error and frame.can_exit_on_error and not isinstance(command, tree.Chain)
            after = last.passed if stops and last.passed else last.either
            # What follows `exit` is walked all the same, in case we are wrong that it is the end.
            ended |= after is None
            state = after or state
        output = "".join(outputs)
        output = output if len(output) < _MAX_OUTPUT else marks.derived(output)
        return Ending(None, None, output) if ended else Ending(last.passed, last.failed, output)

    def _pipeline(self, node: tree.Pipeline, state: ShellState, frame: Frame) -> Ending:
        if len(node.commands) == 1:
            only = self.node(node.commands[0], state, _tested(frame))
            return Ending(only.failed, only.passed, only.output) if node.negated else only
        flowing, source = frame.stdin, frame.stdin_source
        for position, command in enumerate(node.commands, 1):
            captured = frame.captured or position < len(node.commands)
            flowing = self.node(
                command,
                state,
                replace(
                    frame,
                    stdin=flowing,
                    stdin_source=source,
                    stdin_is_file=frame.stdin_is_file and position == 1,
                    captured=captured,
                    forked=True,
                ),
            ).output
            stage = command.source if isinstance(command, tree.Simple) else marks.UNKNOWN
            source = f"{source} | {stage}" if 0 < len(source) < 1000 else marks.UNKNOWN if source else stage
        return Ending(state, state, flowing or "")

    def _chain(self, node: tree.Chain, state: ShellState, frame: Frame) -> Ending:
        frame = _tested(frame)
        passed, failed, output = self.node(node.first, state, frame)
        outputs, certain = [output], True
        for operator, command in node.rest:
            taken, skipped = (passed, failed) if operator == "&&" else (failed, passed)
            certain &= skipped is None
            if taken is None and frame.context.script:
                continue
            right = self.node(
                command, taken or skipped or state, _guarded(frame) if operator == "||" else frame
            )
            outputs.append(right.output)
            if taken is None:
                continue
            if operator == "&&":
                passed, failed = right.passed, merge(skipped, right.failed)
            else:
                passed, failed = merge(skipped, right.passed), right.failed
        return Ending(passed, failed, "".join(outputs) if certain else _some_of(outputs))

    def _if(self, node: tree.If, state: ShellState, frame: Frame) -> Ending:
        ends: list[ShellState | None] = []
        outputs = []
        for condition, body in node.branches:
            tested = self.node(condition, state, _tested(frame))
            frame = _guarded(frame) if tested.passed and tested.failed else frame
            if tested.passed or not frame.context.script:
                outcome = self.node(body, tested.passed or state, frame)
                ends.append(outcome.either)
                outputs += [tested.output, outcome.output]
            if not tested.failed and frame.context.script:
                return Ending(merge(*ends), merge(*ends), _some_of(outputs))
            state = tested.failed or state
        outcome = self.node(node.otherwise, state, frame) if node.otherwise else Ending(state, None)
        after = merge(*ends, outcome.either)
        return Ending(after, after, _some_of([*outputs, outcome.output]))

    def _case(self, node: tree.Case, state: ShellState, frame: Frame) -> Ending:
        scope = Expansion(self, state, frame)
        subject = scope.text(node.subject)
        # A script's other modes (`deploy) ...`) are no reason to stop the one that was asked for.
        choosing = bool(frame.context.script) and marks.is_known(subject)
        after, outputs = None, []
        for patterns, body in node.items:
            texts = [scope.text(pattern) for pattern in patterns]
            if choosing and all(marks.is_known(t) and not fnmatch.fnmatchcase(subject, t) for t in texts):
                continue
            # `;&` falls through, so a body may start where the one before it ended.
            outcome = self.node(body, merge(scope.state, after) or state, frame)
            after = merge(after, outcome.either)
            outputs.append(outcome.output)
        after = merge(scope.state, after)
        return Ending(after, after, _some_of(outputs))

    def _for(self, node: tree.For, state: ShellState, frame: Frame) -> Ending:
        scope = Expansion(self, state, frame)
        words = scope.words(node.words)
        if len(words) > 8 and all(map(str.isdecimal, words)):
            words = [marks.TOKEN]
        state, outputs = scope.state, []
        for word in words or [marks.UNKNOWN]:
            # A glob or an unknown word stands for any number of rounds.
            single = marks.is_known(word) and not any(c in word for c in "*?[")

            def once(start: ShellState, word: str = word, single: bool = single) -> Ending:
                return self.node(
                    node.body, start.assigning(node.name, word), frame if single else _unordered(frame)
                )

            first_escape = len(self.escapes)
            outcome = once(state) if single else self._repeat(once, state)
            state = merge(outcome.either, *self.escapes[first_escape:]) or state
            self._keep_escapes_merged(first_escape)
            outputs.append(outcome.output)
        return Ending(state, state, _some_of(outputs))

    def _repeat(self, once: Callable[[ShellState], Ending], state: ShellState) -> Ending:
        """Walks a loop's body until another round could teach nothing new."""
        outputs = []
        while True:
            first_escape = len(self.escapes)
            outcome = once(state)
            outputs.append(outcome.output)
            after = merge(state, outcome.either, *self.escapes[first_escape:]) or state
            self._keep_escapes_merged(first_escape)
            if marks.UNKNOWN in after.folders:
                after = after.inside((marks.UNKNOWN,))
            same_values = all(after.value(name) == state.value(name) for name in after.variables)
            if after.folders == state.folders and same_values:
                return Ending(after, after, _some_of(outputs))
            state = after

    def _keep_escapes_merged(self, first: int) -> None:
        """They may be meant for an outer loop or the function, so they stay, as one."""
        if merged := merge(*self._take_escapes(first)):
            self.escapes.append(merged)

    def _take_escapes(self, first: int) -> list[ShellState]:
        taken = self.escapes[first:]
        del self.escapes[first:]
        return taken


def _tested(frame: Frame) -> Frame:
    """`set -e` does nothing where a command's status is being tested."""
    return replace(frame, can_exit_on_error=False) if frame.can_exit_on_error else frame


def _unordered(frame: Frame) -> Frame:
    return replace(frame, context=replace(frame.context, unordered=True))


def _guarded(frame: Frame) -> Frame:
    return replace(frame, context=replace(frame.context, guarded=True)) if frame.context.script else frame


def _some_of(outputs: Sequence[str]) -> str:
    return marks.derived(*outputs) if any(outputs) else ""
