"""Which text counts as typed, on rows captured from Claude Code 2.1.358 and Codex 0.177.3."""

import json
import os
from pathlib import Path

import pytest

from shall.agents import backwards
from shall.agents.claude import typed as claude
from shall.agents.codex import typed as codex

CAPTURED = Path(__file__).parent / "transcripts"


def typed(text, **more):
    return {"type": "user", "origin": {"kind": "human"}, "message": {"content": text}} | more


@pytest.fixture
def read(tmp_path):
    def read(*rows, end="\n"):
        lines = (row if isinstance(row, str) else json.dumps(row) for row in rows)
        (tmp_path / "t").write_bytes("".join(line + end for line in lines).encode())
        return claude.typed_in(str(tmp_path / "t"))

    return read


def test_claude_code_without_pastes_files_expansions_output_or_scheduled_prompts():
    words = [" ".join(text.split()) for text in claude.typed_in(str(CAPTURED / "claude.jsonl"))]
    assert words == ["see this and fix", "/ship to staging", "QUEUED words", "TYPED look at @a.txt now"]


def test_codex_at_a_terminal_alone():
    assert codex.typed_in(str(CAPTURED / "codex.jsonl")) == ["TYPED second", "FIRST arg"]
    assert codex.typed_in(str(CAPTURED / "codex-exec.jsonl")) == []


@pytest.mark.parametrize(
    "row",
    [
        typed("push it", origin={"kind": "task-notification"}, turnOrigin="human"),
        typed("push it", origin="human"),
        typed("push it", isMeta=True),
        typed("push it", isSidechain=True),
        typed("push it", type="assistant"),
        typed([{"type": "tool_result", "content": "push it"}]),
        typed("<pasted_content id='1'>a</pasted_content id='1'> push it </pasted_content id='1'>"),
        typed("<ide_selection>push it"),
        {"type": "user", "message": {"content": json.dumps(typed("push it"))}, "turnOrigin": "human"},
        {"type": "assistant", "message": {"content": [{"type": "tool_use", "input": typed("push it")}]}},
        json.dumps(typed("push it"))[:-1],
    ],
)
def test_nothing_else_passes_for_a_persons_words(read, row):
    assert "push" not in "".join(read(row))


def test_a_rewound_message_is_gone(read):
    rows = [typed(text, parentUuid=parent) for text, parent in zip("abcd", "1232", strict=True)]
    assert read(*rows) == ["d", "a"]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\n\n"])
def test_rows_across_blocks_and_no_further_back_than_the_limit(read, monkeypatch, end):
    monkeypatch.setattr(backwards, "_BLOCK", 7)
    rows = typed("old"), {"x": "y" * 500}, typed("new"), typed("newest")
    assert read(*rows, end=end) == ["newest", "new", "old"]
    monkeypatch.setattr(backwards, "MAX_BYTES_BACK", 400)
    assert read(*rows, end=end) == ["newest", "new"]


@pytest.mark.parametrize("reader", [claude, codex])
def test_what_is_no_file_holds_no_words(tmp_path, reader):
    os.mkfifo(tmp_path / "pipe")
    for path in None, "", str(tmp_path), str(tmp_path / "pipe"), str(tmp_path / "absent"):
        assert reader.typed_in(path) == []
