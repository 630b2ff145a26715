"""The shell line of a hook: whether it is ours, and what the user has added to it."""

import re
from dataclasses import dataclass

_WORD = r"""(?<!\S)(?>(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\])+)"""
# What `shall install` writes, from any installation, or a plain `shall hook`.
_OURS = re.compile(r"""/shall/service['"]? --agent |(^|[\s/'"])shall['"]? hook($|[\s;|'"])""")
_NUSHELL = re.compile(r"""(^|[\s/'"])shall\.nu\b""")
_NATIVE = rf"{_WORD}(?:(?<=/shall-hook)|(?<=/shall-hook'))"
_INSTALLED = re.compile(rf"(?:{_NATIVE} )?{_WORD}(?:(?: -[A-Z])* -c {_WORD})? {_WORD} --agent [\w@]+")
_BY_HAND = re.compile(rf"((?:env +|(?=\w+=){_WORD} +)*)(?:{_WORD} -m )?{_WORD} hook(?: --agent[ =][\w@]+)?")
_GUARD = re.compile(r"""( 2>/dev/null)? \|\| (true|echo '\{.*\}')\s*$""", re.DOTALL)


def is_ours(line: str) -> bool:
    return bool(_OURS.search(line))


def is_nushell(line: str) -> bool:
    return bool(_NUSHELL.search(line))


@dataclass(frozen=True)
class Additions:
    """The user's own words in a line of ours, such as `SHALL_PROVIDER=none` before the command."""

    before: str = ""
    after: str = ""
    # They start shall in a way of their own, such as `uvx shall hook`, so `before` is the whole command.
    whole: bool = False

    @classmethod
    def to(cls, line: str) -> "Additions":
        line = _GUARD.sub("", line).strip()
        if plain := _BY_HAND.fullmatch(line):
            return cls(plain[1])
        for ours in _INSTALLED.finditer(line):
            if is_ours(ours[0]):
                return cls(line[: ours.start()], line[ours.end() :])
        return cls(line, whole=True)

    def around(self, command: str) -> str:
        return self.before if self.whole else self.before + command + self.after

    def __bool__(self) -> bool:
        return bool(self.before or self.after)

    def __str__(self) -> str:
        return self.around("...")
