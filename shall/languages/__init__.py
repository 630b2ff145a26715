"""What code in other languages than the shell's would do, as far as reading it can tell."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from shall.effects import Effect, Language
from shall.languages import awk, javascript, powershell, python, scripting, sed, sql
from shall.languages.report import MAX_CHARACTERS, Report, Unreadable

__all__ = ["comment_spans", "effects_of_code", "without_code_comments"]

_READERS: dict[Language, Callable[[str, Report], None]] = {
    "python": python.read,
    "javascript": javascript.read,
    "ruby": partial(scripting.read, scripting.RUBY),
    "perl": partial(scripting.read, scripting.PERL),
    "php": partial(scripting.read, scripting.PHP),
    "sed": sed.read,
    "awk": awk.read,
    "sql": sql.read,
    "powershell": powershell.read,
}
_COMMENTS: dict[Language, Callable[[str], Iterable[tuple[int, int]]]] = {
    "python": python.comments,
    "javascript": javascript.comments,
    "ruby": partial(scripting.comments, scripting.RUBY),
    "perl": partial(scripting.comments, scripting.PERL),
    "php": partial(scripting.comments, scripting.PHP),
    "sed": sed.comments,
    "awk": awk.comments,
    "sql": sql.comments,
    "powershell": powershell.comments,
}


def effects_of_code(
    language: Language, text: str, arguments: Sequence[str] = (), stdin: str | None = None, script: str = ""
) -> list[Effect]:
    """Never raises. `script` is the path of the file that holds `text`, if there is one.

    Paths are as the code wrote them, with a leading `~` for the home folder.
    """
    return Report(language, arguments, stdin, script).of(_READERS.get(language, _other), text)


def _other(text: str, report: Report) -> None:
    report.unknown("code in a language that the rules do not read")


def comment_spans(language: Language, text: str) -> list[tuple[int, int]]:
    """Where comments start and end, in order. Only those that are certain."""
    if language not in _COMMENTS or len(text) > MAX_CHARACTERS:
        return []
    try:
        return list(_COMMENTS[language](text))
    except (Unreadable, RecursionError):
        return []


def without_code_comments(language: Language, text: str) -> str:
    """The code as a model may see it."""
    pieces: list[str] = []
    at = 0
    for start, end in comment_spans(language, text):
        # A comment in mid-line keeps its neighbours apart, and its line break may end a statement.
        gap = "\n" if "\n" in text[start:end] else " " if text[end : end + 1].strip() else ""
        pieces += text[at:start].rstrip(" \t"), gap
        at = end
    return "".join(pieces) + text[at:]
