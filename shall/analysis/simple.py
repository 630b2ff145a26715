"""One simple command: its assignments, its redirections, and what its name stands for."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from shall.analysis import builtins
from shall.analysis.expansion import Expansion
from shall.analysis.launcher import Launcher
from shall.analysis.state import Ending, Frame, ShellState, merge, text_of
from shall.bash import tree
from shall.effects import Connect, Deed, Delete, Read, Write, marks
from shall.effects.paths import UNCERTAIN
from shall.effects.steps import Command, Notice, Ran, Step
from shall.programs import catalog, variables

if TYPE_CHECKING:
    from shall.analysis.walker import Walker

# Given the name `a[$(command)]`, these run the command, quoted or not.
_EVALUATE_INDEXES = frozenset(
    "let declare typeset local readonly export read unset printf test [ wait".split()
)
_CODE_IN_AN_INDEX = re.compile(r"[\w+ -]{0,100}\w\[[^\]]{0,200}(\$\(|`)")
_HIDDEN_CODE = Notice("shell.unresolved", "an array index")
_SOCKETS = ("/dev/tcp/", "/dev/udp/")
_TERMINAL = ("/dev/stdout", "/dev/stderr", "/dev/tty")


def run(walker: Walker, node: tree.Simple, state: ShellState, frame: Frame) -> Ending:
    scope = Expansion(walker, state, frame)
    words = tuple(scope.words(node.words))
    before = scope.state
    for assignment in node.assignments:
        _assign(scope, assignment, node.source, export=bool(words))
    for declaration in node.declarations:
        _assign(scope, declaration, node.source, export=words[:1] == ("export",) or "-x" in words)
        if words[:1] != ("export",):
            walker.locals.append(declaration.name)
        if any(word.startswith("-") and set(word) & set("ilnu") for word in words):
            scope.state = scope.state.assigning(declaration.name, marks.UNKNOWN)

    def start(inner: Frame) -> Ending:
        if not words:
            substitutes = any(
                isinstance(p, tree.Substitution) for a in node.assignments for w in a.values for p in w
            )
            may_fail = substitutes or node.redirects or node.words
            # `$(<file)` is a quick `cat`.
            return Ending(
                scope.state, scope.state if may_fail else None, inner.stdin or "" if node.redirects else ""
            )
        return _dispatch(walker, Command(node.source, words, words[:1], frame.caller), scope.state, inner)

    passed, failed, output = redirected(scope, node.redirects, node.source, start)
    for assignment in node.assignments if words else ():
        passed, failed = (s and _restored(s, assignment.name, before) for s in (passed, failed))
    return Ending(passed, failed, output)


def _restored(state: ShellState, name: str, before: ShellState) -> ShellState:
    return replace(state.assigning(name, before.value(name)), exported=before.exported)


def _assign(scope: Expansion, assignment: tree.Assignment, part: str, *, export: bool) -> None:
    name = assignment.name
    old = scope.state.value(name)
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
    scope.state = scope.state.assigning(name, value, export=export)
    command = Command(part, caller=scope.frame.caller)
    # Arithmetic reads a variable's value as an expression, indexes included.
    if _CODE_IN_AN_INDEX.match(text_of(value)):
        scope.walker.trace.add(_HIDDEN_CODE, command, scope.frame.context, scope.state.folders[:1])
    if effects := variables.effects_of_setting(name, text_of(value)):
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
    if builtin := builtins.BUILTINS.get(words[0]):
        walker.trace.add(Ran(), command, frame.context, state.folders[:1])
        outcomes.append(builtin(Launcher(walker, command, state, frame), words))
    elif name in ("[", "test"):
        walker.trace.add(Ran(), command, frame.context, state.folders[:1])
        return tested(arguments[:-1] if name == "[" else arguments, state, frame)
    else:
        outcomes.append(Ending(state, state, Launcher(walker, command, state, frame).start()))
    if len(outcomes) == 1:
        return outcomes[0]
    after = merge(*(outcome.either for outcome in outcomes))
    return Ending(after, after, marks.derived(*(outcome.output for outcome in outcomes)))


def _variable_names(words: Sequence[str]) -> Sequence[str]:
    if words[0] in ("printf", "test", "["):
        return [f"{flag}{name}" for flag, name in itertools.pairwise([*words, ""]) if flag.startswith("-v")]
    return words[1:]


def tested(words: Sequence[str], state: ShellState, frame: Frame) -> Ending:
    """What a test tells about each of its two outcomes."""
    match words:
        case ["-f" | "-e", path]:
            return Ending(state, state.lacking(path))
        case ["!", "-f" | "-e", path]:
            return Ending(state.lacking(path), state)
    # A plain comparison is worked out in a stored script, whose other modes should not stop this one.
    holds = None
    if frame.context.script and not UNCERTAIN.search("".join(words)):
        match words:
            case [left, "=" | "==" | "!=" as operator, right]:
                holds = (left == right) != (operator == "!=")
            case ["-z" | "-n" as operator, text]:
                holds = bool(text) == (operator == "-n")
    return Ending(None if holds is False else state, None if holds else state)


def redirected(
    scope: Expansion, redirects: Sequence[tree.Redirect], part: str, start: Callable[[Frame], Ending]
) -> Ending:
    """Runs a command with its redirections, and notes where its output ends up."""
    if not redirects and not scope.readers:
        return start(scope.frame)
    trace, frame = scope.walker.trace, scope.frame
    command = Command(part, caller=frame.caller)
    stdin, diverted, captured = frame.stdin, False, frame.captured
    files: list[tuple[str, bool]] = []
    sockets, source, is_file = [], frame.stdin_source, frame.stdin_is_file
    writes: list[Step] = []
    for redirect in redirects:
        operator, target = redirect.operator, scope.text(redirect.target)
        folders = scope.state.folders
        is_input = operator.startswith("<") and redirect.descriptor in ("", "0")
        is_output = not operator.startswith("<") and redirect.descriptor in ("", "1")
        if operator in ("<<", "<<-", "<<<"):
            body = target + "\n" if operator == "<<<" else target
            stdin, source, is_file = (body, "", False) if is_input else (stdin, source, is_file)
            trace.note_content(f"/dev/fd/{redirect.descriptor or 0}", body)
        elif target.startswith(_SOCKETS):
            sockets.append(target.split("/")[3])
            stdin, captured = marks.DOWNLOADED, True
        elif operator in ("<&", ">&") and (
            target.rstrip("-").isdecimal() or target == "-" or operator == "<&"
        ):
            if is_input and target != "0":
                stdin = marks.derived(stdin or "", trace.written(f"/dev/fd/{target}") or "")
            elif is_output and target != "1":
                diverted, captured = True, False
        elif operator == "<":
            paths = trace.add(Read(target), command, frame.context, folders)
            known = trace.written(paths[0]) if len(paths) == 1 else None
            content = "" if target == "/dev/null" else known or marks.derived(*map(trace.taints_of, paths))
            if is_input:
                stdin, source, is_file = content, target, not target.startswith("/dev/")
        else:
            append = operator.endswith(">>") or operator == "<>"
            paths = trace.add(Write(target, "add" if append else "replace"), command, frame.context, folders)
            if is_output:
                files += [(path, append) for path in paths]
                writes += trace.steps[-len(paths) :]
                diverted, captured = True, target not in _TERMINAL
    passed, failed, output = start(
        replace(frame, stdin=stdin, stdin_source=source, stdin_is_file=is_file, captured=captured)
    )
    for step in writes if marks.is_known(output) else ():
        if isinstance(step.effect, Write):
            step.effect = replace(step.effect, content=output)
    for path, append in files:
        trace.note_content(path, output, append=append)
        # As in `for f in *; do > "$f"; done`.
        if not output and not append and ("*" in path or marks.BELOW in path):
            trace.add(Delete(path), command, frame.context, scope.state.folders[:1])
    for host in sockets:
        request = Connect(host, "SEND" if output.strip() else "GET", output)
        kept_open = part.split()[0] == "exec"
        trace.add(Deed.LISTEN if kept_open else request, command, frame.context, scope.state.folders[:1])
    scope.feed(marks.derived(output, stdin or ""))
    # The redirection itself may fail, and then the command does not run.
    risky = any(
        redirect.target != (tree.Text("/dev/null", False),) and "&" not in redirect.operator
        for redirect in redirects
    )
    return Ending(passed, merge(failed, scope.state) if risky else failed, "" if diverted else output)
