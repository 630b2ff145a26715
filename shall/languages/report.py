"""Collects the effects of one piece of code, and bounds the work of finding them."""

import shlex
from collections.abc import Sequence
from dataclasses import fields, replace

from shall.effects import CURRENT_FOLDER, Deed, Effect, Enter, Language, Run, RunCode, Unknown, intent, marks

_MAX_STEPS = 150_000
_MAX_EFFECTS = 2_000
_FOLDERS = {"HOME": "~", "USERPROFILE": "~", "PWD": CURRENT_FOLDER, "TMPDIR": "/tmp"}


class Unreadable(Exception):
    """The rest of the code cannot be followed. The message is a noun phrase, as for `Unknown`."""


class Report:
    def __init__(self, language: Language, arguments: Sequence[str], stdin: str | None, script: str) -> None:
        self.language = language
        self.arguments = arguments
        self.stdin = marks.UNKNOWN if stdin is None else stdin
        self.script = script or marks.UNKNOWN
        self.effects: list[Effect] = []
        self._seen: set[Effect] = set()
        self._steps = _MAX_STEPS
        self._moved = False

    def spend(self, steps: int = 1) -> None:
        self._steps -= steps
        if self._steps < 0 or len(self.effects) > _MAX_EFFECTS:
            raise Unreadable("code that takes too many steps to follow")

    def add(self, effect: Effect) -> None:
        effect = self._placed(effect)
        if isinstance(effect, Enter):
            self._moved = True
            self._seen.clear()
        if effect not in self._seen:
            self._seen.add(effect)
            self.effects.append(effect)

    def _placed(self, effect: Effect) -> Effect:
        """A path made from the current folder is relative, until the code moves to another."""
        if isinstance(effect, Deed):
            return effect
        here = marks.UNKNOWN if self._moved else "."
        for field in fields(effect):
            value = getattr(effect, field.name)
            if isinstance(value, tuple):
                value = tuple(word.replace(CURRENT_FOLDER, here) for word in value)
            elif isinstance(value, str):
                value = value.replace(CURRENT_FOLDER, here)
            effect = replace(effect, **{field.name: value})
        return effect

    def unknown(self, what: str) -> None:
        self.add(Unknown(marks.shown(what[:100])))

    def prints(self, text: str) -> None:
        if marks.SECRET in text or marks.ENVIRONMENT in text:
            self.add(Deed.REVEAL_SECRET)

    def shell(self, text: str, folder: str = "") -> None:
        if folder and not marks.is_opaque(text[:1]):
            home, rest = ("~/", folder[2:]) if (folder + "/").startswith("~/") else ("", folder)
            text = f"cd {home}{shlex.quote(rest)} || exit\n{text}"
        self.add(RunCode("shell", text))

    def run(self, words: Sequence[str], folder: str = "", stdin: str | None = None) -> None:
        if words:
            self.add(Run(("env", "-C", folder, *words) if folder else tuple(words), stdin=stdin))

    def evaluates(self, text: str) -> None:
        """`eval` and its kin, or a part of the code that the shell fills in."""
        fetched = [mark for mark in (marks.DOWNLOADED, marks.DECODED) if mark in text]
        if fetched or marks.is_known(text):
            self.add(RunCode(self.language, fetched[0] if fetched else text))
        else:
            self.unknown("code that is put together as it runs")


def environment_variable(name: str) -> str:
    if marks.ENVIRONMENT in name:
        return marks.ENVIRONMENT
    return marks.SECRET if intent.names_a_secret(name[-200:]) else _FOLDERS.get(name, marks.UNKNOWN)
