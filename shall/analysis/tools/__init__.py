"""Follows a call of any tool but the shell to its steps."""

from collections.abc import Iterator
from typing import assert_never

from shall.analysis.launcher import Launcher
from shall.analysis.scene import Scene
from shall.analysis.state import Frame, ShellState
from shall.analysis.tools.addresses import Mask, request_to
from shall.analysis.tools.mcp import ToolEffects, effects_of_call
from shall.analysis.tools.request import ToolRequest
from shall.analysis.tools.summary import for_model
from shall.analysis.trace import Trace
from shall.analysis.walker import Walker
from shall.bash import Refused
from shall.core.calls import DiscardWorktree, FileAccess, Files, Mcp, PowerShell, Web
from shall.effects import Connect, Delete, Effect, Git, Read, RunCode, Unknown, Write, marks
from shall.effects.git import BRANCHES, MoveRefs, RemoveWorktree
from shall.effects.steps import Command, Context, Notice, Ran, Step

__all__ = ["Mask", "follow", "for_model", "name_of"]

ToolAction = Files | Mcp | Web | PowerShell | DiscardWorktree

_SPARE_STEPS = 60_000


def follow(action: ToolAction, scene: Scene, mask: Mask) -> tuple[Trace, ToolEffects]:
    """What cannot be followed ends in a notice, never in silence."""
    text, name = action.text, name_of(action)
    trace, found = Trace(scene, _SPARE_STEPS + 4 * len(text)), ToolEffects()
    # Only an MCP tool's name is one that a rule can match: an agent may call its own tool `grep` or `write`.
    words = (name,) if isinstance(action, Mcp) else ()
    try:
        if not (marks.is_known(text) or isinstance(action, Files)):
            raise Refused("it holds Unicode noncharacters")
        found = _effects(action, scene, mask)
        for position, effects in enumerate(found.groups):
            state = ShellState((scene.cwd,), scene.variables, frozenset(scene.variables))
            launcher = Launcher(Walker(trace), Command(name, words, words), state, Frame())
            if words and not position:
                launcher.note(Ran())
            launcher.carry_out(effects, shown=False)
    except (Refused, RecursionError) as error:
        cause = str(error) if isinstance(error, Refused) else "it is nested too deeply"
        trace.steps.append(Step(Notice("shell.unparsed", cause), Command(name), Context()))
        found.in_part = False
    return trace, found


def name_of(action: ToolAction) -> str:
    match action:
        case Mcp(server, tool):
            return f"mcp__{server}__{tool}"
        case PowerShell() | DiscardWorktree():
            return action.text
    return action.tool


def _effects(action: ToolAction, scene: Scene, mask: Mask) -> ToolEffects:
    match action:
        case Files(_, accesses):
            return ToolEffects([[effect for each in accesses for effect in _of_access(each)]], edits=True)
        case Mcp(server, tool, arguments):
            return effects_of_call(ToolRequest(server, tool, arguments), name_of(action), scene, mask)
        case Web(_, addresses, query):
            searches = [Connect("a search service", body=mask(query))] if query else []
            return ToolEffects(
                [[effect] for effect in (*(request_to(a, mask) for a in addresses), *searches)]
            )
        case PowerShell(text):
            return ToolEffects([[RunCode("powershell", text)]], in_part=True)
        case DiscardWorktree(path):
            return ToolEffects([list(_of_discarding(path, scene))])
    assert_never(action)


def _of_access(access: FileAccess) -> Iterator[Effect]:
    if access.how == "read":
        yield Read(access.path, recursive=True)
    elif access.how == "delete":
        # What may not be overwritten may not be deleted either, and deleting can be worse.
        yield from (Write(access.path, "add"), Delete(access.path))
    else:
        content = access.content if marks.is_known(access.content or "") else None
        yield Write(access.path, "edit" if access.how == "edit" else "replace", content)


def _of_discarding(path: str, scene: Scene) -> Iterator[Effect]:
    facts = scene.facts
    root = facts.repository_of(facts.real_path(path))
    # The agent asks for this only when there is work to lose. With no worktree here, that work is elsewhere.
    if not (root and facts.kind_of(path) and facts.kind_of(f"{root}/.git") == "file"):
        yield from (Git("discard"), Unknown("a worktree that was not found"))
        return
    yield Git("discard", (root,), RemoveWorktree(forced=True))
    if branch := facts.branch(root):
        yield Git("drop", detail=MoveRefs((BRANCHES + branch,)))
