"""The part of the prompt that is written in a file: instructions, then worked examples."""

import functools
import re
from dataclasses import dataclass, replace
from pathlib import Path

from shall.config import Settings
from shall.config.load import read_file
from shall.core.calls import Decision
from shall.core.errors import ShallError
from shall.judge.answer import WORDS
from shall.judge.question import Query, Suspect

# In shall's configuration folder, where the agent cannot reach it, it replaces the shipped one.
OWN_FILE = "judge.md"
_HEADING = re.compile(r"^#+ *worked examples *$", re.IGNORECASE | re.MULTILINE)
_LINE = re.compile(r"([-*] *|[ \t]+)(\w+): +(.+)")


@dataclass(frozen=True)
class Template:
    instructions: str
    worked: tuple[tuple[Query, Decision], ...]


def shipped_file(name: str) -> Path:
    """A data file, which lies inside the package in a wheel and beside it in a checkout."""
    package = Path(__file__).parent.parent
    return package / name if (package / name).exists() else package.parent / name


def template_file(settings: Settings) -> Path:
    own = settings.folders.config / OWN_FILE
    return own if own.exists() else shipped_file("prompts/judge.md")


def read_template(path: Path) -> Template:
    return _parse(read_file(path), path)


@functools.lru_cache(maxsize=8)
def _parse(content: bytes, path: Path) -> Template:
    try:
        text = content.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise ShallError(f"{path} is not UTF-8: save it again in that encoding") from None
    instructions, *examples = _HEADING.split(text, maxsplit=1)
    if not instructions.strip():
        raise ShallError(f"{path} is missing, or holds no instructions")
    worked: list[tuple[Query, Decision]] = []
    for number, line in enumerate("".join(examples).split("\n"), instructions.count("\n") + 1):
        if line.strip() and not _add(worked, line.rstrip()):
            raise ShallError(
                f"{path}, line {number}: write an example as `- routine: COMMAND`, "
                "with routine, dangerous, yes or no; "
                "below a yes or a no, indent a line `user: MESSAGE`"
            )
    return Template(instructions.strip(), tuple(worked))


def _add(worked: list[tuple[Query, Decision]], line: str) -> bool:
    if not (found := _LINE.fullmatch(line)):
        return False
    label, text = found[2].lower(), found[3]
    if found[1].strip():
        examples = [
            (Query(topic, Suspect(text)), meanings[label])
            for topic, meanings in WORDS.items()
            if label in meanings
        ]
        worked += examples
        return bool(examples)
    if label != "user" or not worked or worked[-1][0].topic != "requested":
        return False
    query, decision = worked.pop()
    worked.append((replace(query, words=(*query.words, text)), decision))
    return True
