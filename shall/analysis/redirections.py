"""A command's redirections: what it is fed, and where its output ends up."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from shall.analysis.expansion import Expansion
from shall.analysis.files import losses
from shall.analysis.state import Ending, Frame, merge
from shall.bash import ZSH, tree
from shall.effects import Connect, Deed, Delete, Read, Write, marks
from shall.effects.steps import Command, Step

_SOCKETS = ("/dev/tcp/", "/dev/udp/")
_TERMINAL = ("/dev/stdout", "/dev/stderr", "/dev/tty")


def redirected(
    scope: Expansion, redirects: Sequence[tree.Redirect], part: str, start: Callable[[Frame], Ending]
) -> Ending:
    """Runs a command with its redirections."""
    if not redirects and not scope.readers:
        return start(scope.frame)
    streams = _Streams(scope, Command(part, caller=scope.frame.caller))
    for redirect in redirects:
        for target in _targets(scope, redirect):
            streams.open(redirect, target)
    steps = scope.walker.trace.steps
    first = len(steps)
    ending = start(streams.frame)
    inside = steps[first:]
    streams.close(ending.output)
    losses.mark_emptied(scope.walker.trace, streams.opened, [*streams.opened, *inside, *scope.concurrent])
    losses.mark_emptied(scope.walker.trace, [s for s in inside if s.command.part == part], streams.opened)
    # The redirection itself may fail, and then the command does not run.
    risky = any(
        redirect.target != (tree.Text("/dev/null", False),)
        and redirect.operator[:2] not in ("<<", "<&", ">&")
        for redirect in redirects
    )
    failed = merge(ending.failed, scope.state) if risky else ending.failed
    if streams.diverted:
        return Ending(ending.passed, failed)
    return Ending(ending.passed, failed, ending.output, None if risky else ending.printed)


def _targets(scope: Expansion, redirect: tree.Redirect) -> list[str]:
    """zsh opens every word that the target expands to. Bash gives up unless there is one."""
    braces = any(isinstance(p, tree.Text) and not p.quoted and "{" in p.text for p in redirect.target)
    if not redirect.operator.startswith("<<") and (braces or scope.syntax is ZSH):
        return list(filter(None, scope.words([redirect.target])))
    target = scope.text(redirect.target)
    return [target] if target or redirect.operator.startswith("<<") else []


class _Streams:
    def __init__(self, scope: Expansion, command: Command) -> None:
        self.scope = scope
        self.trace = scope.walker.trace
        self.command = command
        # The frame that the command runs in.
        self.frame = replace(scope.frame, pipes="")
        self.diverted = False
        # The steps that open files, and those of them that get the standard output.
        self.opened: list[Step] = []
        self._outputs: list[Step] = []
        self._files: list[tuple[str, bool]] = []
        self._sockets: list[str] = []
        self._has_input = "<" in scope.frame.pipes

    def open(self, redirect: tree.Redirect, target: str) -> None:
        operator, contents = redirect.operator, self.trace.contents
        is_input = operator.startswith("<") and redirect.descriptor in ("", "0")
        is_output = not operator.startswith("<") and redirect.descriptor in ("", "1")
        if operator.startswith("<<"):
            body = target + "\n" if operator == "<<<" else target
            if is_input:
                self._feed(body)
            contents.note(f"/dev/fd/{redirect.descriptor or 0}", body)
        elif target.startswith(_SOCKETS):
            self._sockets.append(target.split("/")[3])
            self.frame = replace(self.frame, stdin=marks.DOWNLOADED, captured=True)
        elif operator == "<&" or (operator == ">&" and (target.rstrip("-").isdecimal() or target == "-")):
            if is_input and target != "0":
                fed = marks.derived(self.frame.stdin or "", contents.written(f"/dev/fd/{target}") or "")
                self.frame = replace(self.frame, stdin=fed)
            elif is_output and target != "1":
                self._divert(captured=False)
        elif operator == "<":
            paths = self._add(Read(target))
            known = contents.written(paths[0]) if len(paths) == 1 else None
            text = "" if target == "/dev/null" else known or marks.derived(*map(contents.taints_of, paths))
            if is_input:
                self._feed(text, target)
        else:
            append, first = operator.endswith(">>") or operator == "<>", len(self.opened)
            paths = self._add(Write(target, "add" if append else "replace"))
            if is_output:
                self._files += [(path, append) for path in paths]
                self._outputs += self.opened[first:]
                self._divert(captured=target not in _TERMINAL)

    def _add(self, effect: Read | Write) -> list[str]:
        first = len(self.trace.steps)
        paths = self.trace.add(effect, self.command, self.frame.context, self.scope.state.folders)
        self.opened += self.trace.steps[first:]
        return paths

    def _feed(self, text: str, file: str = "") -> None:
        """Given several inputs, zsh reads them all."""
        self.trace.guess_matters |= self._has_input and self.frame.syntax is None
        if self._has_input and self.scope.syntax is ZSH:
            text, file = (self.frame.stdin or "") + text, ""
        self._has_input = True
        is_file = bool(file) and not file.startswith("/dev/")
        self.frame = replace(self.frame, stdin=text, stdin_source=file, stdin_is_file=is_file)

    def _divert(self, *, captured: bool) -> None:
        """In zsh a pipe gets the output as well as the file does."""
        is_piped = ">" in self.scope.frame.pipes
        self.trace.guess_matters |= is_piped and self.frame.syntax is None
        self.diverted = not (is_piped and self.scope.syntax is ZSH)
        self.frame = replace(self.frame, captured=captured)

    def close(self, output: str) -> None:
        trace, context, folder = self.trace, self.frame.context, self.scope.state.folders[:1]
        for step in self._outputs if marks.is_known(output) else ():
            if isinstance(step.effect, Write):
                step.effect = replace(step.effect, content=output)
        for path, append in self._files:
            trace.contents.note(path, output, append=append)
            # As in `for f in *; do > "$f"; done`.
            if not output and not append and ("*" in path or marks.BELOW in path):
                trace.add(Delete(path), self.command, context, folder)
        for host in self._sockets:
            request = Connect(host, "SEND" if output.strip() else "GET", output)
            kept_open = self.command.part.split()[0] == "exec"
            trace.add(Deed.LISTEN if kept_open else request, self.command, context, folder)
        self.scope.feed(marks.derived(output, self.frame.stdin or ""))
