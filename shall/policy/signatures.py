"""What a precedent covers: a command's words, less what merely varies from one run to the next."""

import hashlib
import posixpath

from shall.effects import marks
from shall.effects.steps import Command, Context, Step
from shall.policy.findings import Ruling
from shall.policy.kinds import Kind
from shall.policy.place import Place, Zone
from shall.policy.steady import steady_words

_MAX_LENGTH = 300


class Signatures:
    def __init__(self, place: Place) -> None:
        self._place = place
        # One long command can have a finding for each of its words.
        self._known: dict[tuple[str, Command, Context, str, bool], str | None] = {}

    def former(self, ruling: Ruling, step: Step) -> tuple[str, ...]:
        """What release 0.1 would have written, where that differs and covers no more."""
        old = self.of(ruling._replace(signature=ruling.formerly or ruling.signature), step, as_typed=True)
        return (old,) if old and old != self.of(ruling, step) else ()

    def of(self, ruling: Ruling, step: Step, *, as_typed: bool = False) -> str | None:
        """None where part of the command is not known: an approval of that says nothing about the next."""
        if ruling.kind in (Kind.CODE_UNSEEN, Kind.FILE_WRITE_UNKNOWN):
            return None
        key = f"{ruling.signature}\0{ruling.target}", step.command, step.context, step.folder, as_typed
        if key not in self._known:
            self._known[key] = self._work_out(ruling, step, as_typed)
        return self._known[key]

    def _work_out(self, ruling: Ruling, step: Step, as_typed: bool) -> str | None:
        command, context = step.command, step.context
        signature = ruling.signature or self._of_command(step, as_typed)
        if context.remote:
            signature = f"{context.via} {context.remote.host}: {signature}"
        elif not ruling.signature and self._place.locate(step.folder)[0] is not Zone.PROJECT:
            signature += (
                f" (in {self._place.show(step.folder) if marks.is_known(step.folder) else marks.UNKNOWN})"
            )
        signature += f" (on the {ruling.target})" if ruling.target else ""
        if marks.is_opaque(signature) or marks.BELOW in signature or not (ruling.signature or command.words):
            return None
        if len(signature) > _MAX_LENGTH:
            signature = f"{signature[:120]}… {_fingerprint(signature)}"
        return marks.shown(signature)

    def _of_command(self, step: Step, as_typed: bool) -> str:
        command = step.command
        if step.context.code:
            # Approving one inline script covers that script alone.
            whole = (*command.variables, *command.words, step.context.code, command.input)
            return f"{''.join(command.words[:1])} code {_fingerprint(chr(0).join(whole))}"
        steady = steady_words(
            command.words, lambda word: self._in_project(word, step.folder), as_typed=as_typed
        )
        words = [*command.variables, *steady]
        # `frob < file` does what it is fed, which its words do not show.
        return " ".join([*words, "<", _fingerprint(command.input)] if command.input else words)

    def _in_project(self, word: str, folder: str) -> bool:
        return self._place.locate(posixpath.normpath(posixpath.join(folder, word)))[0] is Zone.PROJECT


def _fingerprint(text: str) -> str:
    if not marks.is_known(text.replace(marks.TOKEN, "")):
        return marks.UNKNOWN
    return "#" + hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:16]
