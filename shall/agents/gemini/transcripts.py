"""Gemini CLI's transcripts. It tells a hook no id, so its calls go by their command."""

from collections.abc import Iterator

from shall.agents.transcripts import Transcripts, row_of
from shall.core.calls import Origin, Outcome
from shall.core.redaction import redact

_NO = "User denied execution"


class GeminiTranscripts(Transcripts):
    def file_of(self, origin: Origin) -> str | None:
        return origin.transcript

    def known_as(self, id: str | None, command: str, *, ran: bool) -> str | None:
        """Only a rejection shows, and a call that ran was not rejected."""
        return None if ran else command

    def outcomes(self, line: bytes) -> Iterator[tuple[str, Outcome]]:
        if _NO.encode() in line and isinstance(calls := row_of(line).get("toolCalls"), list):
            for call in calls:
                match call:
                    case {"status": "cancelled", "args": {"command": str(command)}} if _NO in str(call):
                        yield redact(command), "rejected"
