"""A Claude Code session as the gate sees it. No command is ever run."""

import json
import re
import uuid
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from shall.core.calls import Call, FileAccess, Files, Origin, Shell
from shall.gate import deciding, events
from shall.gate.modes import DRY_RUN

# Transcript rows captured from Claude Code 2.1.358.
ROWS = Path(__file__).parent / "history/rows"


class Session:
    def __init__(self, env, cwd, **fields):
        self.env = dict(env)
        self.cwd = Path(cwd)
        self.id = uuid.uuid4().hex
        self.fields = {"agent": "claude"} | fields
        self.transcript = Path(env["HOME"], ".claude/projects/p", f"{self.id}.jsonl")
        self.history = Path(env.get("SHALL_HISTORY") or Path(env["HOME"], ".claude/shall-history.jsonl"))

    def call(self, command, **fields):
        where = {"session": self.id, "transcript": str(self.transcript), "id": f"toolu_{uuid.uuid4().hex}"}
        given = where | self.fields | fields
        origin = Origin(**{name: given.pop(name) for name in vars(Origin()) if name in given})
        return Call(Shell(command), cwd=str(self.cwd), env=self.env, origin=origin, **given)

    def decide(self, command):
        return deciding.decide(self.call(command)).verdict

    def use_file(self, how, path):
        return deciding.decide(self.call("").doing(Files("tool", (FileAccess(how, str(path)),)))).verdict

    def peek(self, command):
        return deciding.decide(self.call(command), DRY_RUN).verdict

    def play(self, command, row, *, ran, **fields):
        """One call from start to end: the verdict, the run, the transcript's row and the next event."""
        call = self.call(command, **fields)
        verdict = deciding.decide(call).verdict
        if ran:
            events.note_ran(call)
        if row:
            self.write(result_row(row, call.origin.id), call.origin.subagent)
        events.note_session(replace(call, origin=replace(call.origin, id=None, subagent=None)))
        return verdict

    def approve(self, *commands):
        return [self.play(command, "user-approved", ran=True) for command in commands][-1]

    def reject(self, command):
        return self.play(command, "user-rejected", ran=False)

    def write(self, text, subagent=None):
        file = self.transcript
        if subagent:
            file = file.with_suffix("") / f"subagents/agent-{subagent}.jsonl"
        file.parent.mkdir(parents=True, exist_ok=True)
        with open(file, "a") as transcript:
            transcript.write(text)

    def configure(self, text):
        file = Path(self.env["HOME"], ".config/shall/config.toml")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)

    def records(self):
        return [json.loads(line) for line in self.history.read_text().splitlines()]

    def age(self, days):
        """Move all that has happened into the past."""
        aged = [r | {"ts": str(datetime.fromisoformat(r["ts"]) - timedelta(days))} for r in self.records()]
        self.history.write_text("".join(json.dumps(record) + "\n" for record in aged))


def result_row(name, call_id):
    row = json.loads((ROWS / f"{name}.json").read_text())
    row["message"]["content"][0]["tool_use_id"] = call_id
    return json.dumps(row) + "\n"


def original_line(command, cwd, decision="ask", executed=True, **more):
    """A line as the Nushell shall writes it."""
    fields = {
        "ts": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.123456789+00:00"),
        "id": f"toolu_{uuid.uuid4().hex}",
        "command": command,
        "cwd": str(cwd),
        "ai_decision": decision,
        "ai_reason": "because",
        "executed": executed,
    }
    return json.dumps(fields | more) + "\n"


def examples_in(prompt):
    """The learned examples of a prompt, as pairs of command and decision."""
    turns = re.findall(r"^Earlier command: (.*)\n.*\n\n(.*)", prompt, re.MULTILINE)
    return [
        (command.replace("\\n", "\n"), "allow" if re.search("routine|allow", answer) else "ask")
        for command, answer in turns
    ]
