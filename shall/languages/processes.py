"""Commands that code runs, with the folder, variables and input that it gives them."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from shall.effects import marks
from shall.languages import files
from shall.languages.contents import OpenFile
from shall.languages.operations import Application
from shall.languages.values import REST, Value

# These print a version of the file that they are given.
_FILTERS = frozenset(
    "cat sed awk jq yq sort uniq grep cut tr iconv expand prettier gofmt clang-format".split()
)
_SHELLS = re.compile(r"(/usr|/usr/local|/opt/homebrew)?(/bin/)?(ba|z|da|k)?sh")
_MAX_VARIANTS = 8


def is_shell(program: str) -> bool:
    return _SHELLS.fullmatch(program) is not None


def variants(items: Sequence[Value]) -> Iterator[list[str]]:
    """A word that may be missing may be `--force` or `--dry-run`, so the command counts with and without."""
    optional = [item for item in items if item.optional]
    choices = [optional, [], *([item] for item in optional[:_MAX_VARIANTS])] if optional else [optional]
    for chosen in choices:
        yield [item.text for item in items if not item.optional or item in chosen]


def runs(command: Sequence[Value], call: Application) -> Value:
    for words in variants(command):
        call.report.run(words, *_setting(call))
    return _output([word.text for word in command], call)


def runs_shell(call: Application) -> Value:
    text = call.text(0, "args cmd command")
    call.report.shell(text, *_setting(call))
    return _output([word.strip("'\"") for word in text[:2000].split()], call)


def _setting(call: Application) -> tuple[str, str | None, dict[str, str]]:
    folder, fed, environment = (
        value if (value := call.given(None, names)) and value.kind != "constant" else None
        for names in ("cwd chdir", "input stdin stdin_data", "env")
    )
    variables = {}
    if environment:
        variables = {name: value.text for name, value in environment.fields.items()}
        if REST in variables or not (
            variables or environment.kind == "environment" or environment.items == []
        ):
            variables[marks.UNKNOWN] = marks.UNKNOWN
    return folder.text if folder else "", fed.text if fed else None, variables


def _output(words: Sequence[str], call: Application) -> Value:
    output = call.keywords.get("stdout", Value())
    filters = words and posixpath.basename(words[0]) in _FILTERS
    for key in map(call.report.key_of, words[1:]):
        if filters or any(file.key == key for file in output.files):
            call.report.contents.take(OpenFile(key))
    files.use(call.report, [output])
    fetched = any(re.search(r"\b(curl|wget)\b", word) for word in words)
    return Value(marks.DOWNLOADED if fetched else marks.UNKNOWN, "file")
