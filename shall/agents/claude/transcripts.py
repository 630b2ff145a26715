"""Claude Code's transcripts."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import BinaryIO

from shall.agents.claude.footprint import FOOTPRINT, SHELL_TOOLS
from shall.agents.settings_file import Json
from shall.agents.transcripts import PastCall, Transcripts, lines, row_of
from shall.core.calls import Origin, Outcome


class ClaudeTranscripts(Transcripts):
    def file_of(self, origin: Origin) -> str | None:
        if origin.transcript and origin.subagent:
            return f"{origin.transcript.removesuffix('.jsonl')}/subagents/agent-{origin.subagent}.jsonl"
        return origin.transcript

    def outcomes(self, line: bytes) -> Iterator[tuple[str, Outcome]]:
        if b'"tool_result"' in line and (row := row_of(line)).get("type") == "user":
            for block in _blocks(row, "tool_result"):
                yield str(block.get("tool_use_id")), _outcome(row)

    def folder(self, env: Mapping[str, str]) -> Path:
        return FOOTPRINT.user_folder(env) / "projects"

    def past_calls(self, file: BinaryIO) -> Iterator[PastCall]:
        start = None
        for line in lines(file):
            if start and b'"tool_use"' not in line:
                continue
            row = row_of(line)
            if not isinstance(cwd := row.get("cwd"), str):
                continue
            start = start or cwd
            for block in _blocks(row, "tool_use"):
                match block:
                    case {"id": str(id), "name": name, "input": {"command": str(command)}} if (
                        name in SHELL_TOOLS
                    ):
                        yield PastCall(id, command, cwd, start)


def _outcome(row: Json) -> Outcome:
    match row:
        case {"permissionDecision": {"decision": "accept", "source": str(source)}}:
            return "approved" if source.startswith("user") else "automatic"
        case {"permissionDecision": {"decision": "reject", "source": str(source)}}:
            # A headless run marks its refusals `user-rejected` too; only the source tells them apart.
            return "rejected" if source.startswith("user") else "unanswered"
        case {"toolDenialByPerson": True} | {"toolUseResult": "User rejected tool use"}:
            return "rejected"
    return "unknown"


def _blocks(row: Json, kind: str) -> list[Json]:
    match row:
        case {"message": {"content": list(blocks)}}:
            return [block for block in blocks if isinstance(block, dict) and block.get("type") == kind]
    return []
