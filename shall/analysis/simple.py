"""One simple command: its words, its assignments, and what its name stands for."""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from shall.analysis import builtins, failures
from shall.analysis.conditions import tested
from shall.analysis.expansion import Expansion
from shall.analysis.launcher import Launcher
from shall.analysis.redirections import redirected
from shall.analysis.state import Ending, Frame, OneOf, ShellState, merge, text_of
from shall.bash import ZSH, tree
from shall.effects import Read, Unknown, Write, marks
from shall.effects.paths import is_within
from shall.effects.steps import Command, Launch, Notice, Ran, Step
from shall.programs import catalog, variables

if TYPE_CHECKING:
    from shall.analysis.walker import Walker

# Given the name `a[$(command)]`, these run the command, quoted or not.
_EVALUATE_INDEXES = frozenset(
    "let declare typeset local readonly export read unset printf test [ wait".split()
)
_CODE_IN_AN_INDEX = re.compile(r"[\w+ -]{0,100}\w\[[^\]]{0,200}(\$\(|`)")
_DOTENV = re.compile(r"/\.env[\w.-]*\Z")
_HIDDEN_CODE = Notice("shell.unresolved", "an array index")
# zsh's other names for variables, and those through which it runs or finds commands.
_ZSH_NAMES = {"path": "PATH", "cdpath": "CDPATH", "argv": "@"}
_ZSH_CODE = frozenset("NULLCMD READNULLCMD ZDOTDIR functions aliases galiases commands options".split())


def run(scope: Expansion, node: tree.Simple) -> Ending:
    walker, frame = scope.walker, scope.frame
    first, had_read = len(walker.trace.steps), walker.trace.read_secret_file
    words = _words(scope, node)
    if words[:1] != ("export",):
        first, had_read = len(walker.trace.steps), walker.trace.read_secret_file
    before = scope.state
    exports = "allexport" in walker.trace.options
    for assignment in node.assignments:
        _assign(scope, assignment, node.source, export=bool(words) or exports)
    for declaration in node.declarations:
        _assign(scope, declaration, node.source, export=words[:1] == ("export",) or "-x" in words or exports)
        if words[:1] != ("export",):
            walker.locals.append(declaration.name)
        refused = words[:1] == ("local",) and not frame.in_function and scope.syntax is not ZSH
        if refused or any(word.startswith("-") and set(word) & set("ilnuALRTZ") for word in words):
            scope.state = scope.state.assigning(declaration.name, marks.UNKNOWN)
    if walker.trace.read_secret_file and _count_as_loading(scope, walker.trace.steps[first:]):
        walker.trace.read_secret_file = had_read

    def start(inner: Frame) -> Ending:
        if words:
            return _dispatch(walker, Command(node.source, words, words[:1], frame.caller), scope.state, inner)
        state, statuses = scope.state, scope.statuses
        # `$(<file)` is a quick `cat`.
        output = inner.stdin or "" if node.redirects else ""
        return Ending(state if True in statuses else None, state if False in statuses else None, output)

    ending = redirected(scope, node.redirects, node.source, start)
    for assignment in node.assignments if words else ():
        passed, failed = (s and _restored(s, assignment.name, before) for s in ending[:2])
        ending = ending._replace(passed=passed, failed=failed)
    return ending


def _count_as_loading(scope: Expansion, steps: Sequence[Step]) -> bool:
    """Text that goes from a `.env` into variables and nowhere else is as safe as with `source .env`."""
    scene = scope.walker.trace.scene
    reads = [(step, step.effect.path) for step in steps if isinstance(step.effect, Read)]
    reads = [(step, path) for step, path in reads if scene.is_secret(path)]
    are_own = all(_DOTENV.search(path) and is_within(path, scene.project or "/") for _, path in reads)
    if scope.frame.context.remote or not (reads and are_own and all(map(_only_filters, steps))):
        return False
    for step, path in reads:
        step.effect = Launch(path, sourced=True)
        scope.state = scope.state.assigning("DOTENV", path.rpartition("/")[2], export=True)
    return True


def _only_filters(step: Step) -> bool:
    effect, is_redirected = step.effect, ">" in step.command.part.replace("2>/dev/null", "")
    return not is_redirected and (isinstance(effect, Read | Ran) or effect == Write("/dev/null"))


def _words(scope: Expansion, node: tree.Simple) -> tuple[str, ...]:
    words = scope.words(node.words)
    if scope.syntax is not ZSH or not any(_is_one_variable(word) for word in node.words):
        return tuple(words)
    # zsh leaves `$command $flags` whole, which no program takes. What was meant is the stricter reading.
    quoted = {part.text for word in node.words for part in word if isinstance(part, tree.Text)}
    return tuple(
        piece
        for position, word in enumerate(words)
        for piece in (word.split() if word not in quoted and _is_several(word, position) else [word])
    )


def _is_one_variable(word: tree.Word) -> bool:
    return isinstance(word[0], tree.Parameter) and not word[0].quoted


def _is_several(word: str, position: int) -> bool:
    return (
        bool(re.match(r"[\w./-]+ " if position == 0 else r"--?\w[\w-]*(=[\w.-]+ -| )", word))
        and ".." not in word
    )


def _restored(state: ShellState, name: str, before: ShellState) -> ShellState:
    return replace(state.assigning(name, before.held(name)), exported=before.exported)


def _assign(scope: Expansion, assignment: tree.Assignment, part: str, *, export: bool) -> None:
    name, trace = assignment.name, scope.walker.trace
    trace.guess_matters |= scope.frame.syntax is None and (name in _ZSH_NAMES or name in _ZSH_CODE)
    old = scope.variable(name) if assignment.append else scope.state.value(name)
    value: str | tuple[str, ...]
    if assignment.array:
        value = tuple(scope.words(assignment.values))
        if assignment.append:
            value = (
                old + value
                if isinstance(old, tuple) and len(old) < 256
                else (marks.derived(text_of(old), *value),)
            )
    else:
        value = "".join(scope.text(word, assignment=True) for word in assignment.values)
        if assignment.append:
            value = (
                old + value
                if isinstance(old, str) and len(old) < 4096
                else marks.derived(text_of(old), value)
            )
    if assignment.index is not None:
        value = marks.derived(scope.text(assignment.index), text_of(old), text_of(value))
    held = OneOf((), may_lapse=True) if scope.lapsed and not value else value
    scope.state = scope.state.assigning(name, held, export=export)
    if name == "GLOBIGNORE":
        trace.options.add("dotglob")
    command = Command(part, caller=scope.frame.caller)
    # Arithmetic reads a variable's value as an expression, indexes included.
    if _CODE_IN_AN_INDEX.match(text_of(value)):
        trace.add(_HIDDEN_CODE, command, scope.frame.context, scope.state.folders[:1])
    if scope.syntax is ZSH and name in _ZSH_NAMES:
        name = _ZSH_NAMES[name]
        scope.assign(name, marks.derived(text_of(value)))
    effects = variables.effects_of_setting(name, text_of(value))
    if scope.syntax is ZSH and name in _ZSH_CODE and (assignment.index or not name.islower()):
        effects.append(Unknown(f"the variable {name}, which changes what a name runs"))
    if effects:
        Launcher(scope.walker, command, scope.state, scope.frame).carry_out(effects)


def _dispatch(walker: Walker, command: Command, state: ShellState, frame: Frame) -> Ending:
    name, *arguments = command.words
    outcomes = []
    if name in walker.functions:
        outcomes.append(walker.call(name, arguments, command, state, frame))
        # Where the definition may not have run, the name may still mean the program.
        if name in state.functions or (
            frame.running and not catalog.find(name) and name not in builtins.BUILTINS
        ):
            return outcomes[0]
    words = command.words
    while words[0] in ("builtin", "command") and words[1:2] and words[1] in builtins.BUILTINS:
        words = words[1:]
    if words[0] in _EVALUATE_INDEXES and any(map(_CODE_IN_AN_INDEX.search, _variable_names(words))):
        walker.trace.add(_HIDDEN_CODE, command, frame.context, state.folders[:1])
    launcher = Launcher(walker, command, state, frame)
    if builtin := builtins.find(launcher, words):
        walker.trace.add(Ran(), command, frame.context, state.folders[:1])
        outcomes.append(builtin(launcher, words))
    elif name in ("[", "test"):
        walker.trace.add(Ran(), command, frame.context, state.folders[:1])
        return tested(walker.trace, arguments[:-1] if name == "[" else arguments, state, frame)
    else:
        outcomes.append(failures.ending_of(launcher, state, launcher.start()))
    if len(outcomes) == 1:
        return outcomes[0]
    after = merge(*(outcome.either for outcome in outcomes))
    return Ending(after, after, marks.derived(*(outcome.output for outcome in outcomes)))


def _variable_names(words: Sequence[str]) -> Sequence[str]:
    if words[0] in ("printf", "test", "["):
        return [f"{flag}{name}" for flag, name in itertools.pairwise([*words, ""]) if flag.startswith("-v")]
    return words[1:]
