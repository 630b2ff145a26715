"""Follows the control flow of a script, to see each command with the folders and values it may have."""

import fnmatch
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from shall.analysis import conditions, lists, outputs, simple
from shall.analysis.expansion import Expansion, in_each_reading
from shall.analysis.redirections import redirected
from shall.analysis.scene import Scene
from shall.analysis.state import Ending, Frame, ShellState, merge
from shall.analysis.trace import Trace, interleaved
from shall.bash import BASH, ZSH, Refused, Syntax, may_differ, tree
from shall.effects import Deed, marks
from shall.effects.steps import Command, Context, Notice, Step

_MAX_DEPTH = 24
_SPARE_STEPS = 60_000
# The functions that a shell calls by itself.
_HOOK = re.compile(r"command_not_found_handler?|chpwd|zshexit|TRAP[A-Z0-9]+")


def walk(text: str, scene: Scene, syntax: Syntax | None) -> Trace:
    """Everything that `text` may do. Where a shell is not known, that is all that bash or zsh would."""
    trace = _walk(text, scene, syntax, BASH)
    if trace.guess_matters:
        other = _walk(text, scene, syntax, ZSH)
        trace.steps = interleaved(trace.steps, other.steps)
        trace.ran_text |= other.ran_text
    return trace


def _walk(text: str, scene: Scene, syntax: Syntax | None, guess: Syntax) -> Trace:
    """What cannot be followed ends in a notice, never in silence."""
    trace = Trace(scene, _SPARE_STEPS + 4 * len(text), guess)
    state = ShellState((scene.cwd,), scene.variables, frozenset(scene.variables))
    walker, frame = Walker(trace), Frame(syntax=syntax)
    try:
        if not marks.is_known(text):
            raise Refused("it holds Unicode noncharacters")
        walker.shell(walker.parse(text, frame), state, frame)
    except (Refused, RecursionError) as error:
        cause = str(error) if isinstance(error, Refused) else "it is nested too deeply"
        trace.steps.append(Step(Notice("shell.unparsed", cause), Command(""), Context()))
        trace.guess_matters = False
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
        # The state in which the shell may have ended early since it has had a trap.
        self._exited: ShellState | None = None

    def shell(self, script: tree.Node, state: ShellState, frame: Frame) -> Ending:
        """A whole shell process. Its traps run last, in whichever state it ends."""
        outer, self.traps, self._exited = (self.traps, self._exited), [], None
        outcome = self.node(script, state, frame)
        (traps, exited), (self.traps, self._exited) = (self.traps, self._exited), outer
        for handler, trap_frame in traps:
            self.node(handler, merge(outcome.either, exited) or state, trap_frame)
        return outcome

    def note_exit(self, state: ShellState | None) -> None:
        if self.traps:
            self._exited = merge(self._exited, state)

    def parse(self, text: str, frame: Frame) -> tree.Script:
        self.trace.guess_matters |= frame.syntax is None and may_differ(text)
        return (frame.syntax or self.trace.guess).parse(text)

    def nested(self, text: str, command: Command, state: ShellState, frame: Frame) -> tree.Script:
        """Shell text that a command runs. If it cannot be read, that is noted and nothing else is done."""
        try:
            if len(frame.running) > _MAX_DEPTH:
                raise Refused("it is nested too deeply")
            self.trace.spend(len(text) // 64)
            return self.parse(text, frame)
        except Refused as error:
            self.trace.add(Notice("shell.unparsed", str(error)), command, frame.context, state.folders[:1])
            return tree.Script(())

    def node(self, node: tree.Node, state: ShellState, frame: Frame) -> Ending:
        self.trace.spend()
        match node:
            case tree.Simple():
                return in_each_reading(self, state, frame, lambda scope: simple.run(scope, node))
            case tree.Script(commands):
                return lists.sequence(self, commands, state, frame)
            case tree.Pipeline():
                return lists.pipeline(self, node, state, frame)
            case tree.Chain():
                return lists.chain(self, node, state, frame)
            case tree.Subshell(body, background):
                inner = replace(frame.unordered(), forked=True) if background else frame
                outcome = self.shell(body, state, inner)
                return Ending(state, state, outcome.output, None if background else outcome.printed)
            case tree.If():
                return self._if(node, state, frame)
            case tree.While():
                inner = replace(frame.unordered().tested(), in_loop=True)
                return self._repeat(lambda start: self._round(node, start, inner), state)
            case tree.For():
                return in_each_reading(self, state, frame, lambda scope: self._for(node, scope))
            case tree.Case():
                return in_each_reading(self, state, frame, lambda scope: self._case(node, scope))
            case tree.Test():
                return in_each_reading(self, state, frame, lambda scope: _test(node, scope))
            case tree.Function(name, body):
                self.functions.setdefault(name, {})[body] = None
                if _HOOK.fullmatch(name):
                    self.node(body, state, frame)
                defined = (
                    replace(state, functions=state.functions | {name})
                    if len(state.functions) < 256
                    else state
                )
                return Ending(defined, None)
            case tree.Redirected():
                return in_each_reading(self, state, frame, lambda scope: self._redirected(node, scope))

    def _redirected(self, node: tree.Redirected, scope: Expansion) -> Ending:
        return redirected(
            scope, node.redirects, node.source, lambda frame: self.node(node.command, scope.state, frame)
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
        inner = replace(frame, running=(*frame.running, name), forked=False, in_function=True, in_loop=False)
        first_escape, first_local = len(self.escapes), len(self.locals)
        entry = state.assigning("@", tuple(arguments))
        outcomes = [self.node(body, entry, inner) for body in list(self.functions[name])]
        escapes = self._take_escapes(first_escape)
        after = merge(*(outcome.either for outcome in outcomes), *escapes)
        for variable in ("@", *self.locals[first_local:]):
            after = after and after.assigning(variable, state.held(variable))
        del self.locals[first_local:]
        if len(outcomes) == 1 and not escapes:
            return Ending(after, after, outcomes[0].output, outcomes[0].printed)
        return Ending(after, after, outputs.some_of([outcome.output for outcome in outcomes]))

    def _if(self, node: tree.If, state: ShellState, frame: Frame) -> Ending:
        ends: list[ShellState | None] = []
        texts = []
        for condition, body in node.branches:
            tested = self.node(condition, state, frame.tested())
            frame = frame.guarded() if tested.passed and tested.failed else frame
            if tested.passed or not frame.context.script:
                outcome = self.node(body, tested.passed or state, frame)
                ends.append(outcome.either)
                texts += [tested.output, outcome.output]
            if not tested.failed and frame.context.script:
                return Ending(merge(*ends), merge(*ends), outputs.some_of(texts))
            state = tested.failed or state
        outcome = self.node(node.otherwise, state, frame) if node.otherwise else Ending(state, None)
        after = merge(*ends, outcome.either)
        return Ending(after, after, outputs.some_of([*texts, outcome.output]))

    def _case(self, node: tree.Case, scope: Expansion) -> Ending:
        state, frame = scope.state, scope.frame
        subject = scope.text(node.subject)
        # A script's other modes (`deploy) ...`) are no reason to stop the one that was asked for.
        choosing = bool(frame.context.script) and marks.is_known(subject)
        after, texts = None, []
        for patterns, body in node.items:
            texts = [scope.text(pattern) for pattern in patterns]
            if choosing and all(
                marks.is_known(t) and "{" not in t and not fnmatch.fnmatchcase(subject, t) for t in texts
            ):
                continue
            # `;&` falls through, so a body may start where the one before it ended.
            outcome = self.node(body, merge(scope.state, after) or state, frame)
            after = merge(after, outcome.either)
            texts.append(outcome.output)
        after = merge(scope.state, after)
        return Ending(after, after, outputs.some_of(texts))

    def _for(self, node: tree.For, scope: Expansion) -> Ending:
        frame = replace(scope.frame, in_loop=True)
        words = scope.words(node.words)
        if not words and scope.lapsed:
            return Ending(scope.state, None)
        # What happens in the loop is not the lapse's doing.
        scope.lapsed = False
        if len(words) > 8 and all(map(str.isdecimal, words)):
            words = [marks.TOKEN]
        state, texts = scope.state, []
        for word in words or [marks.UNKNOWN]:
            # A glob or an unknown word stands for any number of rounds.
            single = marks.is_known(word) and not any(c in word for c in "*?[")

            def once(start: ShellState, word: str = word, single: bool = single) -> Ending:
                return self.node(
                    node.body, start.assigning(node.name, word), frame if single else frame.unordered()
                )

            first_escape = len(self.escapes)
            outcome = once(state) if single else self._repeat(once, state)
            state = merge(outcome.either, *self.escapes[first_escape:]) or state
            self._keep_escapes_merged(first_escape)
            texts.append(outcome.output)
        return Ending(state, state, outputs.some_of(texts))

    def _round(self, node: tree.While, state: ShellState, frame: Frame) -> Ending:
        """The loop may also end at its condition."""
        tested = self.node(node.condition, state, frame)
        entry = tested.failed if node.until else tested.passed
        outcome = self.node(node.body, entry or tested.either or state, frame)
        after = merge(outcome.either, tested.passed if node.until else tested.failed)
        return Ending(after, after, tested.output + outcome.output)

    def _repeat(self, once: Callable[[ShellState], Ending], state: ShellState) -> Ending:
        """Walks a loop's body until another round could teach nothing new."""
        texts = []
        while True:
            first_escape = len(self.escapes)
            outcome = once(state)
            texts.append(outcome.output)
            after = merge(state, outcome.either, *self.escapes[first_escape:]) or state
            self._keep_escapes_merged(first_escape)
            if marks.UNKNOWN in after.folders:
                after = after.inside((marks.UNKNOWN,))
            same_values = all(after.held(name) == state.held(name) for name in after.variables)
            if after.folders == state.folders and same_values:
                return Ending(after, after, outputs.some_of(texts))
            state = after

    def _keep_escapes_merged(self, first: int) -> None:
        """They may be meant for an outer loop or the function, so they stay, as one."""
        if merged := merge(*self._take_escapes(first)):
            self.escapes.append(merged)

    def _take_escapes(self, first: int) -> list[ShellState]:
        taken = self.escapes[first:]
        del self.escapes[first:]
        return taken


def _test(node: tree.Test, scope: Expansion) -> Ending:
    words = [scope.text(word) for word in node.words]
    if node.compound:
        return Ending(scope.state, scope.state)
    return conditions.tested(scope.walker.trace, words, scope.state, scope.frame)
