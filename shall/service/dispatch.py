"""From an agent's event to its answer."""

import codecs
import json
from collections.abc import Mapping

from shall import agents
from shall.agents.agent import Agent, Event, Moment
from shall.agents.settings_file import Json
from shall.core.calls import Call, Verdict, unchecked
from shall.core.errors import ShallError, cause_of
from shall.core.text import excerpt
from shall.gate import events
from shall.gate.deciding import decide
from shall.gate.modes import DRY_RUN, LIVE, WITHOUT_MODEL
from shall.service import twins
from shall.service.client import MAX_PAYLOAD, headlines

# A key of the event that `shall doctor` sets: the answer is real, but nothing is recorded.
TRIAL_KEY = "shall_trial"


def respond(payload: bytes, env: Mapping[str, str], *, agent: str = "", sandboxed: bool = False) -> bytes:
    """The whole answer to one event, which is empty for silence. Never raises.

    `agent` is what the hook was registered with: a name, or `NAME@project` for a second hook.
    """
    registered_for = agents.named(agent.partition("@")[0])
    try:
        sender, event = agents.read(registered_for, Event(_parse(payload), env, sandboxed))
        answer = _handle(sender, event, agent or registered_for.name)
    except Exception as error:
        events.diagnostics_of(env).note("reading an event", error)
        sender, event = agents.read(registered_for, Event(headlines(payload), env, sandboxed))
        answer = _handle_failure(sender, event, error)
    answer = answer or sender.no_opinion
    return b"" if answer is None else json.dumps(answer).encode()


def _parse(payload: bytes) -> Json:
    if len(payload) > MAX_PAYLOAD:
        raise ShallError("the event is larger than 16 MB")
    if not payload or payload.isspace():
        raise ShallError("the hook's input was empty")
    try:
        fields = json.loads(payload.removeprefix(codecs.BOM_UTF8).decode())
    except UnicodeDecodeError:
        raise ShallError("the event is not UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise ShallError(f"the event is not valid JSON: {error}") from None
    if not isinstance(fields, dict):
        raise ShallError("the event is not a JSON object")
    return fields


def _handle(agent: Agent, event: Event, registration: str) -> Json | None:
    moment = agent.moment_of(event)
    if moment is None:
        return None
    caller = agent.caller_of(event)
    if moment is Moment.SESSION:
        events.note_session(caller)
        return None
    action = agent.action_of(event)
    call = action and caller.doing(action)
    if moment is Moment.AFTER:
        if call:
            events.note_ran(call, held_back=agent.was_held_back(event))
        agent.note_end(event)
    elif call and moment is Moment.REJECTED:
        events.note_rejected(call)
    elif call and moment is Moment.PERMISSION:
        # The call is decided and logged by another event, so no model is asked here.
        return agent.grant(decide(call, WITHOUT_MODEL).verdict, event)
    elif call:
        verdict = _verdict(call, agent, event, registration)
        return None if verdict.silent else agent.answer(verdict, event)
    return None


def _verdict(call: Call, agent: Agent, event: Event, registration: str) -> Verdict:
    if event.fields.get(TRIAL_KEY) is True:
        return decide(call, DRY_RUN).verdict
    return twins.once(call, agent.mark_of(event), registration, lambda: decide(call, LIVE).verdict)


def _handle_failure(agent: Agent, event: Event, error: Exception) -> Json | None:
    if agent.moment_of(event) is not Moment.BEFORE:
        return None
    return agent.answer(unchecked(excerpt(cause_of(error), 300)), event)
