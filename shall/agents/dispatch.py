"""From an agent's event to its answer."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace

from shall.agents.agent import Agent, Event, Json, Moment
from shall.agents.claude import CLAUDE
from shall.agents.codex import CODEX, GRANT, is_patch_by_shell
from shall.agents.gemini import GEMINI
from shall.core.calls import Call, Verdict
from shall.core.errors import ShallError
from shall.core.text import excerpt

AGENTS = {agent.name: agent for agent in (CLAUDE, CODEX, GEMINI)}
MAX_PAYLOAD = 16 * 1024 * 1024
# A key of the event that `shall doctor` sets: the answer is real, but nothing is recorded.
TRIAL_KEY = "shall_trial"
_HEADLINE = re.compile(rb'"(hook_event_name|tool_name|turn_id)"\s*:\s*"([\w-]+)"')


def respond(
    payload: bytes, env: Mapping[str, str], *, agent: str = "claude", sandboxed: bool = False
) -> bytes:
    """The whole answer to one event, which is empty for silence. Never raises."""
    named = AGENTS.get(agent, CLAUDE)
    try:
        event = Event(_parse(payload), env)
        answer = _handle(_sender(named, event), event, sandboxed)
    except Exception as error:
        answer = _handle_failure(named, Event(_headlines(payload), env), error)
    return b"" if answer is None else json.dumps(answer).encode()


def failure(cause: str) -> Verdict:
    reason = f"could not check this call ({cause}). Run `shall doctor`."
    return Verdict("", "ask", "ask", "nobody", reason, advice="Tell the user.")


def _parse(payload: bytes) -> Json:
    if len(payload) > MAX_PAYLOAD:
        raise ShallError("the event is larger than 16 MB")
    if not payload.strip():
        raise ShallError("the hook's input was empty")
    try:
        fields = json.loads(payload.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise ShallError("the event is not UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise ShallError(f"the event is not valid JSON: {error}") from None
    if not isinstance(fields, dict):
        raise ShallError("the event is not a JSON object")
    return fields


def _headlines(payload: bytes) -> Json:
    """What can still be told of an event that could not be handled. Agents put these keys first."""
    return {key.decode(): value.decode() for key, value in reversed(_HEADLINE.findall(payload[:65536]))}


def _sender(named: Agent, event: Event) -> Agent:
    """A hook that was copied to another agent must not answer in a format that lets the command run."""
    if event.text("hook_event_name") in (GEMINI.gate_event, "AfterTool"):
        return GEMINI
    if named is CODEX or "turn_id" in event.fields:
        return CODEX
    return CLAUDE if event.text("hook_event_name") == CLAUDE.gate_event else named


def _moment(agent: Agent, event: Event) -> Moment | None:
    """None for what is none of our business. An event that does not say what it is may be a command."""
    moment = agent.events.get(event.text("hook_event_name") or agent.gate_event)
    tool = event.text("tool_name")
    if moment is Moment.SESSION or tool is None or tool in agent.shell_tools:
        return moment
    tools = {Moment.BEFORE: agent.file_tools, Moment.AFTER: agent.writing_tools}
    return moment if moment in tools and tool in tools[moment] else None


def _handle(agent: Agent, event: Event, sandboxed: bool) -> Json | None:
    # Not at the top: `shall run` needs the agents' settings, and should not wait for the rules to load.
    from shall.gate import deciding

    moment = _moment(agent, event)
    if moment is None:
        return None
    call = agent.place(_call(agent, event, sandboxed), event)
    if moment is Moment.SESSION:
        deciding.note_event(call)
        return None
    tool = event.text("tool_name")
    if tool is None:
        raise ShallError("the event names no tool")
    if agent is CODEX and moment is not Moment.PERMISSION and is_patch_by_shell(event):
        tool = "apply_patch"
    if tool in agent.file_tools:
        accesses = agent.file_tools[tool](event)
        if moment is Moment.AFTER:
            deciding.note_ran(deciding.describing(call, accesses))
            return None
        verdict = deciding.decide_files(replace(call, command=tool), accesses)
        return None if verdict is None else agent.answer(verdict, event)
    if tool == "Monitor" and "ws" in event.tool_input and "command" not in event.tool_input:
        return None  # It listens to a WebSocket and runs nothing.
    background = tool == "Monitor" or any(
        event.tool_input.get(key) for key in ("run_in_background", "is_background")
    )
    call = replace(call, command=event.argument("command"), background=background)
    if moment is Moment.AFTER:
        deciding.note_ran(call)
        return None
    if moment is Moment.PERMISSION:
        return GRANT if _may_leave_sandbox(call) else None
    return agent.answer(deciding.decide(call, dry_run=event.fields.get(TRIAL_KEY) is True), event)


def _handle_failure(named: Agent, event: Event, error: Exception) -> Json | None:
    agent = _sender(named, event)
    if _moment(agent, event) is not Moment.BEFORE:
        return None
    cause = str(error) if isinstance(error, ShallError) else f"{type(error).__name__}: {error}"
    return agent.answer(failure(excerpt(cause, 300)), event)


def _call(agent: Agent, event: Event, sandboxed: bool) -> Call:
    return Call(
        "",
        event.cwd,
        event.env,
        id=event.text("tool_use_id"),
        agent=agent.name,
        session=event.text("session_id"),
        transcript=event.text("transcript_path"),
        subagent=event.text("agent_id"),
        sandboxed=sandboxed,
    )


def _may_leave_sandbox(call: Call) -> bool:
    """The call was decided and logged before this. No model has a say, so none is asked."""
    from shall.gate import deciding

    without_model = {**call.env, "SHALL_PROVIDER": "none", "SHALL_JUDGE": "uncertain"}
    verdict = deciding.decide(replace(call, env=without_model), dry_run=True)
    return verdict.decision == "allow" and verdict.vouched and verdict.by in ("rules", "precedent")
