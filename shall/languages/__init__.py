"""What code in other languages than the shell's would do, as far as reading it can tell."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from shall.effects import Effect, Language
from shall.languages import awk, javascript, python, scripting, sed, sql
from shall.languages.report import Report, Unreadable

__all__ = ["effects_of_code", "without_code_comments"]

_MAX_CHARACTERS = 300_000
_READERS: dict[Language, Callable[[str, Report], None]] = {
    "python": python.read,
    "javascript": javascript.read,
    "ruby": partial(scripting.read, scripting.RUBY),
    "perl": partial(scripting.read, scripting.PERL),
    "php": partial(scripting.read, scripting.PHP),
    "sed": sed.read,
    "awk": awk.read,
    "sql": sql.read,
}
_COMMENTS: dict[Language, Callable[[str], Iterable[tuple[int, int]]]] = {
    "python": python.comments,
    "javascript": javascript.comments,
    "sed": sed.comments,
    "awk": awk.comments,
    "sql": sql.comments,
}


def effects_of_code(
    language: Language, text: str, arguments: Sequence[str] = (), stdin: str | None = None, script: str = ""
) -> list[Effect]:
    """Never raises. `script` is the path of the file that holds `text`, if there is one.

    Paths are as the code wrote them, with a leading `~` for the home folder.
    """
    report = Report(language, arguments, stdin, script)
    try:
        if language not in _READERS:
            raise Unreadable("code in a language that the rules do not read")
        if len(text) > _MAX_CHARACTERS:
            raise Unreadable("code that is too long to read")
        _READERS[language](text.removeprefix("\ufeff"), report)
    except Unreadable as error:
        report.unknown(str(error))
    except RecursionError:
        report.unknown("code that is nested too deeply")
    return report.effects


def without_code_comments(language: Language, text: str) -> str:
    """The code as a model may see it. Unchanged unless it is certain where the comments are."""
    if language not in _COMMENTS or len(text) > _MAX_CHARACTERS:
        return text
    try:
        spans = list(_COMMENTS[language](text))
    except (Unreadable, RecursionError):
        return text
    pieces: list[str] = []
    at = 0
    for start, end in spans:
        # A comment in mid-line keeps its neighbours apart, and its line break may end a statement.
        gap = "\n" if "\n" in text[start:end] else " " if text[end : end + 1].strip() else ""
        pieces += text[at:start].rstrip(" \t"), gap
        at = end
    return "".join(pieces) + text[at:]
