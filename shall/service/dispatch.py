"""From an agent's event to its answer."""

import json
import re
from collections.abc import Mapping

from shall import agents
from shall.agents.agent import Agent, Event, Moment
from shall.agents.settings_file import Json
from shall.core.calls import Call, unchecked
from shall.core.errors import ShallError, cause_of
from shall.core.text import excerpt
from shall.gate import events
from shall.gate.deciding import decide
from shall.gate.modes import DRY_RUN, LIVE, WITHOUT_MODEL
from shall.service.client import MAX_PAYLOAD

# A key of the event that `shall doctor` sets: the answer is real, but nothing is recorded.
TRIAL_KEY = "shall_trial"
_HEADLINE = re.compile(rb'"(hook_event_name|tool_name|turn_id)"\s*:\s*"([\w-]+)"')


def respond(payload: bytes, env: Mapping[str, str], *, agent: str = "", sandboxed: bool = False) -> bytes:
    """The whole answer to one event, which is empty for silence. Never raises."""
    registered_for = agents.named(agent)
    try:
        event = Event(_parse(payload), env, sandboxed)
        answer = _handle(agents.sender(registered_for, event), event)
    except Exception as error:
        events.diagnostics_of(env).note("reading an event", error)
        event = Event(_headlines(payload), env, sandboxed)
        answer = _handle_failure(agents.sender(registered_for, event), event, error)
    return b"" if answer is None else json.dumps(answer).encode()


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


def _handle(agent: Agent, event: Event) -> Json | None:
    moment = agent.moment_of(event)
    if moment is None:
        return None
    caller = agent.caller_of(event)
    if moment is Moment.SESSION:
        events.note_session(caller)
    elif action := agent.action_of(event):
        return _handle_call(agent, event, moment, caller.doing(action))
    return None


def _handle_call(agent: Agent, event: Event, moment: Moment, call: Call) -> Json | None:
    if moment is Moment.AFTER:
        events.note_ran(call)
        return None
    if moment is Moment.PERMISSION:
        # The call was decided and logged before this. A model's word would not be enough, so none is asked.
        verdict = decide(call, WITHOUT_MODEL).verdict
        return agent.grant(event) if verdict.decision == "allow" and verdict.vouched else None
    verdict = decide(call, DRY_RUN if event.fields.get(TRIAL_KEY) is True else LIVE).verdict
    return None if verdict.silent else agent.answer(verdict, event)


def _handle_failure(agent: Agent, event: Event, error: Exception) -> Json | None:
    if agent.moment_of(event) is not Moment.BEFORE:
        return None
    return agent.answer(unchecked(excerpt(cause_of(error), 300)), event)
