"""`${v#pattern}`, `${v%pattern}` and `${v/pattern/text}`, on values that may be only partly known."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from shall.bash.limits import check_expansion
from shall.effects import marks

_ATOM = re.compile(r"\*+|\[[!^]?+\]?+(?>(?:\[:[a-z]+:\]|[^\]]){0,100})\]|\\?.", re.DOTALL)
_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": r" \t",
    "digit": "0-9",
    "lower": "a-z",
    "space": r" \t-\r",
    "upper": "A-Z",
}
_MEMBER = re.compile(r"\[:([a-z]+):\]|(.)-(.)|(.)", re.DOTALL)
_MARK = re.compile("[\ufdd0-\ufdef]")
_MARK_OR_GLOB = re.compile(r"[\ufdd0-\ufdef*?\[\]]")
_PATH = re.compile(r"[^\s;&|<>()$`'\"\\=]*")
_ANYTHING = ".*"
# Steps that a regular expression may take at worst. Past it the result is unknown.
_MAX_STEPS = 1_000_000


@dataclass(frozen=True, slots=True)
class Pattern:
    # A regular expression for each character or star.
    atoms: tuple[str, ...]
    # The character that each of those stands for, or "" for a wildcard.
    characters: tuple[str, ...]

    def regex(self, *, longest: bool = True, backwards: bool = False) -> re.Pattern[str]:
        atoms = [atom + "?" * (atom == _ANYTHING and not longest) for atom in self.atoms]
        return re.compile("".join(atoms[::-1] if backwards else atoms), re.DOTALL)

    def is_affordable(self, value: str, *, searching: bool = False) -> bool:
        return bool(len(value) ** (self.atoms.count(_ANYTHING) + searching) <= _MAX_STEPS)

    def stays_in_a_name(self) -> bool:
        return all(char and char != "/" for char in self.characters)


def pattern_of(pieces: Iterable[tuple[str, bool]]) -> Pattern | None:
    """From pieces of text and whether each is quoted. None if it is not certain what it matches."""
    glob = "".join(re.sub(r"(?s)(.)", r"\\\1", text[:501]) if quoted else text for text, quoted in pieces)
    if len(glob) > 1000 or not marks.is_known(glob):
        return None
    atoms, characters = [], []
    for atom in _ATOM.findall(glob):
        if atom[0] == "[" and len(atom) > 1:
            if not (members := _bracket(atom[1:-1])):
                return None
            atoms.append(members)
        elif atom in ("(", "[", "\\"):
            return None
        else:
            atoms.append({"*": _ANYTHING, "?": "."}.get(atom[0]) or re.escape(atom[-1]))
        characters.append("" if atom[0] in "*?[" else atom[-1])
    return Pattern(tuple(atoms), tuple(characters))


def _bracket(inside: str) -> str:
    negated = inside[0] in "!^"
    members = []
    for name, low, high, char in _MEMBER.findall(inside[negated:]):
        if (name and name not in _CLASSES) or low > high or "\\" in (low, high, char):
            return ""
        members.append(_CLASSES.get(name) or re.escape(char) or f"{re.escape(low)}-{re.escape(high)}")
    return f"[{'^' * negated}{''.join(members)}]"


def certain_ends(value: str) -> tuple[str, str] | None:
    """The text before the first uncertain character and after the last, or None if all is certain.

    A loop's variable holds the glob that it runs over, so in a path those characters are uncertain too.
    """
    pieces = (_MARK_OR_GLOB if _PATH.fullmatch(value) else _MARK).split(value)
    return (pieces[0], pieces[-1]) if len(pieces) > 1 else None


def trim(value: str, operator: str, pattern: Pattern) -> str:
    from_end, longest = operator[0] == "%", len(operator) == 2
    ends = certain_ends(value)
    certain = ends[from_end] if ends else value
    if not pattern.is_affordable(certain):
        return marks.derived(value)
    found = pattern.regex(longest=longest, backwards=from_end).match(certain[::-1] if from_end else certain)
    if not ends or (found and not (longest and _ANYTHING in pattern.atoms)):
        length = found.end() if found else 0
        return value[: len(value) - length] if from_end else value[length:]
    if marks.is_opaque(value):
        return marks.derived(value)
    parent, slash, name = value.rpartition("/")
    if operator == "##" and pattern.atoms == (_ANYTHING, "/"):
        return "*" + name.rpartition(marks.BELOW)[2] if marks.BELOW in name else name
    if operator == "%" and pattern.atoms == ("/", _ANYTHING) and slash and marks.BELOW not in name:
        return parent
    folder = ends[0][: ends[0].rfind("/") + 1]
    if from_end and (pattern.stays_in_a_name() or pattern.characters[0] not in folder):
        return _somewhere_in(folder, value[len(folder) :])
    return marks.derived(value)


def substitute(value: str, operator: str, pattern: Pattern, replacement: str) -> str:
    if not pattern.is_affordable(value, searching=True):
        return marks.derived(value, replacement)
    if not (ends := certain_ends(value)):
        return _replace(value, operator, pattern, replacement)
    plain = re.fullmatch(r"[\w.+@-]*", replacement) and ".." not in replacement and replacement != "."
    if not marks.is_opaque(value) and all(pattern.characters):
        replaced = _replace(ends[0], operator, pattern, replacement)
        if operator in ("/", "/#") and replaced != ends[0]:
            return replaced + value[len(ends[0]) :]
        if plain and pattern.stays_in_a_name():
            folder = ends[0][: ends[0].rfind("/") + 1]
            return _somewhere_in(_replace(folder, operator, pattern, replacement), value[len(folder) :])
    return marks.derived(value, replacement)


def _replace(value: str, operator: str, pattern: Pattern, replacement: str) -> str:
    regex = pattern.regex().pattern
    if operator in ("/#", "/%"):
        regex = rf"\A{regex}" if operator == "/#" else rf"{regex}\Z"
    elif not regex:
        return value
    everywhere = operator == "//" and regex != _ANYTHING
    kept = re.split(regex, value, maxsplit=0 if everywhere else 1, flags=re.DOTALL)
    check_expansion(0, len(kept) * len(replacement))
    return replacement.join(kept)


def _somewhere_in(folder: str, rest: str) -> str:
    if ".." in rest:
        return marks.UNKNOWN
    if "/" in rest or marks.BELOW in rest:
        return folder + marks.BELOW
    # A glob leaves out hidden names unless it starts with a dot itself.
    return folder + (".*" if rest.startswith(".") else "*")
