"""sed scripts, which act on more than their input only through `e`, `r`, `w` and two flags of `s`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from shall.effects import Read, Write, marks
from shall.languages.report import Report, Unreadable

_GAP = re.compile(r"[\s;]*")
# A line number that the shell fills in, as in `sed -n "$first,${last}p"`, is taken for one.
_LINE_NUMBER = re.compile(rf"[ \t]*[-+~$0-9{marks.TOKEN}{marks.UNKNOWN}]*[ \t]*")
_REGEX_START = re.compile(r"/|\\([^\n\\])")
_REGEX_FLAGS = re.compile(r"[IM \t]*")
_COMMAND = re.compile(r"[! \t]*(.)", re.DOTALL)
_BRACKETS = re.compile(r"\[\^?+\]?+(?>(?:\[:\w+:\]|\[[.=].[.=]\]|[^\]\n])*)\]")
_ESCAPE_OR_CHARACTER = re.compile(r"\\.|[^\n]", re.DOTALL)
_LINE = re.compile(r"[ \t]*([^\n]*)")
_TEXT = re.compile(r"((?>(?:[^\\\n]+|\\.?)*))", re.DOTALL)
_LABEL = re.compile(r"[ \t]*([^ \t\n;}]*)")
_FLAGS = re.compile(r"([gpiImMe0-9 \t\r]*)")
_ARGUMENTS = {
    **dict.fromkeys("{}=dDFgGhHnNpPxz", re.compile("()")),
    **dict.fromkeys("lqQ", re.compile(r"[ \t]*([0-9]*)")),
    **dict.fromkeys(":btTv", _LABEL),
    **dict.fromkeys("aice", _TEXT),
    **dict.fromkeys("#rRwW", _LINE),
}
_NOT_SED = "a sed script that the rules cannot read"


class SedCommand(NamedTuple):
    letter: str
    argument: str
    start: int
    end: int


def read(text: str, report: Report) -> None:
    for letter, argument, _, _ in _Script(text).commands():
        report.spend()
        if letter in "rR":
            report.add(Read(argument))
        elif letter in "wW" and argument not in ("/dev/stdout", "/dev/stderr"):
            # The file is emptied before the first line is read.
            is_input = report.key_of(argument) in map(report.key_of, report.arguments)
            report.add(Write(argument, "replace", "", argument) if is_input else Write(argument))
        elif letter == "e":
            # Without an argument it runs the line being edited.
            report.shell(argument.strip() or marks.derived(report.stdin))


def comments(text: str) -> list[tuple[int, int]]:
    found = [command for command in _Script(text).commands() if command.letter == "#"]
    # `#n` at the very start is an option.
    return [(start, end) for _, argument, start, end in found if start or argument != "n"]


class _Script:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0

    def commands(self) -> Iterator[SedCommand]:
        while self._take(_GAP).end() < len(self.text):
            self._address()
            if self.text.startswith(",", self.at):
                self.at += 1
                self._address()
            letter = self._take(_COMMAND)[1]
            start = self.at - 1
            if letter in "sy":
                delimiter = self._take(_ESCAPE_OR_CHARACTER)[0]
                self._up_to(delimiter, regex=letter == "s")
                self._up_to(delimiter, regex=False)
                if "e" in self._take(_FLAGS)[1]:
                    yield SedCommand("e", "", start, self.at)
            elif letter in _ARGUMENTS:
                yield SedCommand(letter, self._take(_ARGUMENTS[letter])[1], start, self.at)
            else:
                raise Unreadable(_NOT_SED)

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str]:
        if not (found := pattern.match(self.text, self.at)):
            raise Unreadable(_NOT_SED)
        self.at = found.end()
        return found

    def _address(self) -> None:
        if not self._take(_LINE_NUMBER)[0].strip() and _REGEX_START.match(self.text, self.at):
            self._up_to(self._take(_REGEX_START)[1] or "/", regex=True)
            self._take(_REGEX_FLAGS)

    def _up_to(self, delimiter: str, *, regex: bool) -> None:
        if len(delimiter) > 1 or not marks.is_known(delimiter):
            raise Unreadable(_NOT_SED)
        while not self.text.startswith(delimiter, self.at):
            self._take(_BRACKETS if regex and self.text.startswith("[", self.at) else _ESCAPE_OR_CHARACTER)
        self.at += 1
