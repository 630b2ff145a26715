"""The events that need no verdict. No failure here may stop the agent, so each goes to the diagnostic log."""

from collections.abc import Mapping
from contextlib import suppress

from shall import history, judge, snapshots
from shall.config import Folders, Settings
from shall.core.calls import Call, Caller
from shall.core.diagnostics import Diagnostics
from shall.gate import memory, rules


def note_ran(call: Call, *, held_back: bool = False) -> None:
    """`held_back`: it failed in the agent's own sandbox, so the agent may try it again outside."""
    diagnostics = diagnostics_of(call.env)
    with diagnostics.passing_over("saving the state after a call"):
        snapshots.note_end(Folders.of(call.env).state, history.call_key(call))
    with diagnostics.passing_over("noting what a call made"):
        memory.note_ran(call, rules.settings_for(call))
    with diagnostics.passing_over("noting that a call ran"):
        settings = rules.settings_for(call)
        catch_up(call, settings, diagnostics)
        history.end_approval(call, settings, held_back=held_back)
        history.mark_ran(call, settings)


def note_rejected(call: Call) -> None:
    with diagnostics_of(call.env).passing_over("noting that the user said no"):
        history.mark_rejected(call, rules.settings_for(call))


def note_session(caller: Caller) -> None:
    """A session started, paused or ended."""
    diagnostics = diagnostics_of(caller.env)
    with diagnostics.passing_over("noting a session's event"):
        catch_up(caller, rules.settings_for(caller), diagnostics)
    if not caller.sandboxed:
        with diagnostics.passing_over("warming the model"):
            judge.warm(rules.settings_for(caller), caller.env, caller.origin.session)


def catch_up(caller: Caller, settings: Settings, diagnostics: Diagnostics) -> None:
    """What every real event does first."""
    with diagnostics.passing_over("starting the snapshot watcher"):
        snapshots.keep_watch(settings)
    with diagnostics.passing_over("reading the transcript"):
        history.settle(caller, settings)


def diagnostics_of(env: Mapping[str, str]) -> Diagnostics:
    # A user with no home folder has nowhere to keep one.
    with suppress(KeyError):
        return Diagnostics(Folders.of(env).state)
    return Diagnostics(None)
