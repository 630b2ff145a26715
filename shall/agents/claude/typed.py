"""What a person typed to Claude Code.

The `UserPromptSubmit` event cannot tell: a job that the model scheduled sends one too. The transcript marks
a person's rows with `origin.kind`.
"""

import itertools
import re
from collections.abc import Iterator

from shall.agents.backwards import rows_backwards
from shall.agents.settings_file import Json

_MAX_ROWS = 20
_SLASH_COMMAND = re.compile(r"<command-(name|args)>(.*?)(?:</command-|\Z)", re.DOTALL)
# What was pasted, or attached by the client or an editor, is someone else's text.
_ATTACHED = re.compile(r"<(pasted_content|system-reminder|ide_\w+)\b(?:.*</\1[^<>]*>|.*)", re.DOTALL)


def typed_in(transcript: str | None) -> list[str]:
    """The latest messages, newest first."""
    rows = (row for row in rows_backwards(transcript, b'"human"') if _content(row))
    kept: list[Json] = []
    for row in reversed(list(itertools.islice(rows, _MAX_ROWS))):
        # After a rewind a message takes the place of an earlier one, and of all that followed that.
        parents = [each.get("parentUuid") for each in kept]
        if row.get("parentUuid") and row["parentUuid"] in parents:
            del kept[parents.index(row["parentUuid"]) :]
        kept.append(row)
    return [" ".join(_texts(_content(row))) for row in reversed(kept)]


def _content(row: Json) -> object:
    if row.get("isMeta") or row.get("isSidechain") or row.get("isCompactSummary"):
        return None
    match row:
        case {"type": "user", "origin": {"kind": "human"}, "message": {"content": content}}:
            return content
        # Typed while a tool ran.
        case {"attachment": {"type": "queued_command", "origin": {"kind": "human"}, "prompt": content}}:
            return content
    return None


def _texts(content: object) -> Iterator[str]:
    match content:
        case str() if content.startswith("<command-"):
            yield from (text for _, text in _SLASH_COMMAND.findall(_ATTACHED.sub(" ", content)))
        case str():
            yield _ATTACHED.sub(" ", content)
        case {"type": "text", "text": str(text)}:
            yield from _texts(text)
        case list():
            for block in content:
                yield from _texts(block)
