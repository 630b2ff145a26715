"""Logging a verdict, with the prompt that the model saw kept beside the history."""

import os
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from shall import agents
from shall.agents.transcripts import size_of
from shall.config import Settings, private_folder
from shall.core.calls import Call, Files, Verdict
from shall.core.redaction import redact
from shall.core.text import excerpt
from shall.history.record import VERSION, Record, digest_of, fingerprint
from shall.history.store import History, history_of
from shall.policy import Finding

MAX_COMMAND = 10_000
MAX_STOPS = 50


def log(
    call: Call,
    settings: Settings,
    verdict: Verdict,
    *,
    ref: str,
    seconds: float,
    stops: Sequence[Finding] = (),
    facts: Sequence[Finding] = (),
    for_model: str = "",
    prompt: str | None = None,
    words: Sequence[str] = (),
    saved: bool = False,
) -> str | None:
    """Returns the new record's ID."""
    history = history_of(settings)
    if history is None:
        return None
    text, origin = verdict.command, call.origin
    command = _kept(text, MAX_COMMAND)
    optional: dict[str, object] = {
        "project": settings.project and str(settings.project),
        "repository": settings.shared != settings.project and str(settings.shared),
        "agent": origin.agent,
        "session": origin.session,
        "sandboxed": call.sandboxed,
        "file_tool": isinstance(call.action, Files),
        "saved": saved,
        "omitted": max(0, len(text) - MAX_COMMAND),
        "stops": [stop_of(finding) for finding in stops[:MAX_STOPS]],
        "facts": [_kept(f"`{excerpt(_kept(f.part, 200))}`: {f.fact}", 500) for f in facts[:MAX_STOPS]],
        "words": list(words),
        "prompt": prompt and fingerprint(prompt),
    }
    fields: dict[str, object] = {
        "ts": datetime.now(UTC).isoformat(timespec="milliseconds"),
        "id": origin.id or ref,
        "command": command,
        "cwd": call.cwd,
        "ai_decision": verdict.decision,
        "ai_reason": verdict.reason,
        "v": VERSION,
        "ref": ref,
        "level": verdict.level,
        "by": verdict.by,
        "ms": round(seconds * 1000, 2),
        "digest": digest_of(call, settings.project),
        **{name: value for name, value in optional.items() if value},
    }
    if verdict.decision != "allow":
        if for_model and for_model != text:
            fields["for_model"] = _kept(for_model, MAX_COMMAND)
        # A path named inside the sandbox is never opened.
        if not call.sandboxed and (transcript := agents.named(origin.agent).transcripts.file_of(origin)):
            fields |= {"transcript": transcript, "transcript_size": size_of(transcript)}
        fields["outcome"] = None
    older_are_gone = history.append(fields | {"executed": None})
    try:
        if older_are_gone:
            _drop_prompts(settings, history)
        if prompt:
            _keep_prompt(settings, prompt)
    except OSError:
        pass  # The record stands without them.
    return ref


def prompt_of(record: Record, settings: Settings) -> str | None:
    if not (record.prompt and record.prompt.isalnum()):
        return None
    try:
        return (_prompts(settings) / record.prompt).read_text("utf-8", "replace")
    except FileNotFoundError:
        return None


def describe(finding: Finding) -> str:
    """The finding as one line. Its part is redacted before it is cut short, which could disguise a secret."""
    part, sentence = _kept(finding.part, 200), excerpt(_kept(finding.sentence, 700), 600)
    return str(replace(finding, part=part, sentence=sentence))


def _kept(text: str, limit: int) -> str:
    """Redaction sees well past the cut, so that the cut does not hide the end of a secret from it."""
    return redact(text[: limit * 10])[:limit]


def stop_of(finding: Finding) -> dict[str, str]:
    stop: dict[str, str] = {
        "kind": finding.kind,
        "level": finding.level.name.lower(),
        "text": describe(finding),
    }
    if finding.signature:
        stop |= {"signature": _kept(finding.signature, 1000), "key": fingerprint(finding.signature)}
    return stop


def _prompts(settings: Settings) -> Path:
    return settings.folders.state / "prompts" / fingerprint(settings.history_file)[:16]


def _keep_prompt(settings: Settings, prompt: str) -> None:
    # Not `replace_file`: waiting for the disk would cost more than the rest of the call.
    path = private_folder(_prompts(settings)) / fingerprint(prompt)
    with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(prompt.encode(errors="replace"))


def _drop_prompts(settings: Settings, history: History) -> None:
    # Listed first: a prompt is saved after its record, so one that arrives meanwhile is not lost.
    paths = list(_prompts(settings).glob("*"))
    wanted = {record.prompt for record in history.read()}
    for path in paths:
        if path.name not in wanted:
            path.unlink(missing_ok=True)
