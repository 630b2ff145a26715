"""Events as the agents send them, and the hook as the agents run it."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from shall.agents import AGENTS
from shall.service import control

PAYLOADS = Path(__file__).parent / "agents/payloads"


def event(name, cwd, command=None, **fields):
    """A payload captured from a real agent, such as `claude-PreToolUse`, moved to the folder `cwd`."""
    text = (PAYLOADS / f"{name}.json").read_text().replace("/home/user/project", json.dumps(str(cwd))[1:-1])
    captured = json.loads(text)
    if command is not None:
        captured["tool_input"]["command"] = command
    return json.dumps(captured | fields).encode()


def before(agent, cwd, command=None, **fields):
    return event(f"{agent}-{AGENTS[agent].gate_event}", cwd, command, **fields)


def read_answer(answer):
    """The decision and its reason, in any agent's format. Silence is (None, "")."""
    if not answer:
        return None, ""
    fields = json.loads(answer)
    if "hookSpecificOutput" not in fields:
        decision = fields.get("decision") or fields.get("action") or fields.get("permission")
        reason = fields.get("reason") or fields.get("message") or fields.get("agent_message", "")
        return {"block": "deny", "pass": None}.get(decision, decision), reason
    specific = fields["hookSpecificOutput"]
    return specific["permissionDecision"], specific["permissionDecisionReason"]


def hook_settings(agent, command):
    """For an agent whose hooks are in JSON."""
    return json.loads(AGENTS[agent].hook_file(PAYLOADS / "absent").installing(command).after)


def registered(agent="claude", event=None, command=None):
    """The shell command that `shall install` writes for an event, by default the one that gates."""
    settings = hook_settings(agent, command or control.hook_command(agent))
    return settings["hooks"][event or AGENTS[agent].gate_event][0]["hooks"][0]["command"]


def run_hook(payload, env, command=None, cwd=None):
    shell = ["/bin/sh", "-c", command or registered()]
    run = subprocess.run(shell, input=payload, env=env, cwd=cwd, capture_output=True, timeout=60, check=True)
    return run.stdout


def run_shall(env, *arguments, typed=""):
    command = [sys.executable, "-m", "shall", *arguments]
    return subprocess.run(command, env=env, input=typed, capture_output=True, text=True, timeout=120)


def records(env):
    file = Path(env.get("SHALL_HISTORY") or Path(env["HOME"], ".claude/shall-history.jsonl"))
    return [json.loads(line) for line in file.read_bytes().splitlines()] if file.exists() else []


def configure(env, toml=""):
    """Write config.toml, with snapshots off so that no watcher outlives the test."""
    file = Path(env.get("XDG_CONFIG_HOME") or Path(env["HOME"], ".config"), "shall/config.toml")
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_suffix(".new")
    draft.write_text(f"{toml}\n[snapshot]\nenabled = false\n")
    draft.replace(file)


@contextlib.contextmanager
def resident(env):
    """The variables with the resident process on, in a folder of its own. It is stopped afterwards."""
    with tempfile.TemporaryDirectory(dir="/tmp") as runtime:
        variables = {**env, "SHALL_SERVICE": "on", "XDG_RUNTIME_DIR": runtime}
        try:
            yield variables
        finally:
            control.stop(variables)


def resident_pid(env):
    [process] = control.running(env)
    return process.pid


def is_alive(pid):
    try:
        os.kill(pid, 0)
        # In a container, nobody may be there to reap an orphan.
        return sys.platform != "linux" or ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except (ProcessLookupError, FileNotFoundError):
        return False


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.02)
    return result
