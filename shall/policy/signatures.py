"""What a precedent covers: a command's words, less what merely varies from one run to the next."""

import hashlib
import posixpath
import re
import shlex

from shall.effects import intent, marks
from shall.effects.steps import Command, Context, Step
from shall.policy.findings import Ruling
from shall.policy.kinds import Kind
from shall.policy.place import Place, Zone

_MAX_LENGTH = 300
# The value of one of these is prose or a bound on the output, and does not change what is acted on.
_VARYING_OPTIONS = frozenset(
    "--message --body --title --description --comment --notes --subject --reason --tail --limit --lines "
    "--since --until --timeout --max-count --jq".split()
)
_NUMBER = re.compile(rf"[\d{marks.TOKEN}]+")
_DOCUMENT = re.compile(r"[\w./-]+(\.(md|mdx|rst|txt|html|pdf|png|svg|log))")


class Signatures:
    def __init__(self, place: Place) -> None:
        self._place = place
        # One long command can have a finding for each of its words.
        self._known: dict[tuple[str, Command, Context, str], str | None] = {}

    def of(self, ruling: Ruling, step: Step) -> str | None:
        """None where part of the command is not known: an approval of that says nothing about the next."""
        if ruling.kind in (Kind.CODE_UNSEEN, Kind.FILE_WRITE_UNKNOWN):
            return None
        key = f"{ruling.signature}\0{ruling.target}", step.command, step.context, step.folder
        if key not in self._known:
            self._known[key] = self._work_out(ruling, step)
        return self._known[key]

    def _work_out(self, ruling: Ruling, step: Step) -> str | None:
        command, context = step.command, step.context
        signature = ruling.signature or self._of_command(step)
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

    def _of_command(self, step: Step) -> str:
        command = step.command
        if step.context.code:
            # Approving one inline script covers that script alone.
            whole = (*command.variables, *command.words, step.context.code, command.input)
            return f"{''.join(command.words[:1])} code {_fingerprint(chr(0).join(whole))}"
        words = [*command.variables, *self._steady_words(command, step.folder)]
        # `frob < file` does what it is fed, which its words do not show.
        return " ".join([*words, "<", _fingerprint(command.input)] if command.input else words)

    def _steady_words(self, command: Command, folder: str) -> list[str]:
        # In a deletion, the number or the file is the very thing that was approved.
        exact = any(intent.suggests_removal(word) for word in command.words[:6] if len(word) < 40)
        kept: list[str] = []
        skip = False
        for word in command.words:
            option, equals, _ = word.partition("=")
            if (skip and not word.startswith("-")) or (kept[-1:] == ["--format"] and "{{" in word):
                skip = False
                continue
            skip = option in _VARYING_OPTIONS and not equals and not exact
            if exact:
                kept.append(_quoted(word.replace(marks.TOKEN, marks.UNKNOWN)))
            elif option in _VARYING_OPTIONS:
                kept.append(option)
            elif _NUMBER.fullmatch(word):
                kept += ["N"] * (kept[-1:] != ["N"])
            elif kept and (document := _DOCUMENT.fullmatch(word)) and self._in_project(word, folder):
                kept.append(f"FILE{document[1]}")
            else:
                kept.append(_quoted(word))
        return kept

    def _in_project(self, word: str, folder: str) -> bool:
        return self._place.locate(posixpath.normpath(posixpath.join(folder, word)))[0] is Zone.PROJECT


def _quoted(word: str) -> str:
    return word if re.fullmatch(r"[^\s'\"]+", word) else shlex.quote(word)


def _fingerprint(text: str) -> str:
    if not marks.is_known(text.replace(marks.TOKEN, "")):
        return marks.UNKNOWN
    return "#" + hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:16]
