"""What a person typed to Codex, whose transcript gives the provenance of each piece of a message."""

import itertools
from collections.abc import Iterator

from shall.agents.backwards import rows_backwards
from shall.agents.settings_file import Json
from shall.agents.transcripts import MAX_ROW_BYTES, row_of

_MAX_ROWS = 20


def typed_in(transcript: str | None) -> list[str]:
    """The latest messages, newest first."""
    messages = filter(None, (" ".join(_texts(row)) for row in rows_backwards(transcript, b'"user.text"')))
    latest = list(itertools.islice(messages, _MAX_ROWS))
    return latest if transcript and latest and _is_at_a_terminal(transcript) else []


def _is_at_a_terminal(transcript: str) -> bool:
    """The task of `codex exec` or of a subagent counts as the user's too, whoever wrote it."""
    with open(transcript, "rb") as file:
        match row_of(file.readline(MAX_ROW_BYTES)):
            case {"type": "session_meta", "payload": {"source": "cli", "thread_source": "user"}}:
                return True
    return False


def _texts(row: Json) -> Iterator[str]:
    match row.get("payload") if row.get("type") == "response_item" else None:
        case {
            "role": "user",
            "content": list(pieces),
            "internal_chat_message_metadata_passthrough": {"content_item_metadata": list(sources)},
        }:
            for pair in zip(pieces, sources, strict=False):
                match pair:
                    case {"type": "input_text", "text": str(text)}, {"provenance": {"type": "user"}}:
                        yield text
