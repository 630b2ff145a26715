"""`shall install` and `shall uninstall`."""

import contextlib
import difflib
import os
from collections.abc import Callable, Iterable
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from shall.agents import AGENTS, DEFAULT
from shall.agents.agent import Agent
from shall.agents.hook_file import FileEdit, HookFile
from shall.cli.common import current_settings, say
from shall.cli.hook import AgentName
from shall.config import find_project
from shall.config.load import read_file
from shall.core.errors import ShallError
from shall.core.redaction import redact
from shall.service import control


class InstallScope(StrEnum):
    user = "user"
    project = "project"


ScopeOption = Annotated[InstallScope, typer.Option(help="Your own settings, or the current project's.")]
DryRunOption = Annotated[bool, typer.Option("--dry-run", help="Show the change and write nothing.")]


def install(
    agent: Annotated[
        list[AgentName] | None, typer.Option(help="May be repeated. Default: each agent found.")
    ] = None,
    scope: ScopeOption = InstallScope.user,
    dry_run: DryRunOption = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Replace the Nushell hook unasked.")] = False,
    command_for: Annotated[
        AgentName | None, typer.Option(help="Only print the shell command that runs the hook for this agent.")
    ] = None,
) -> None:
    """Register the hook with your agents, or update it. The rest of their settings is kept, and backed up."""
    if command_for:
        print(control.hook_command(command_for))
        return
    project = _project(scope)
    found = [
        name
        for name, known in AGENTS.items()
        if known.hook_paths(os.environ, project) and _is_used(known, project)
    ]
    names = dict.fromkeys(agent or found or [DEFAULT.name])
    failures = _for_each(names, lambda known: _install(known, project, dry_run, yes))
    if len(failures) < len(names):
        if project:
            say("The hook names paths on this machine, so keep it out of your commits.")
        say(_snapshots_note())
    if failures:
        raise ShallError("\n".join(failures))
    if not dry_run:
        say("Next, `shall doctor` checks the hook and the models.")


def uninstall(
    agent: Annotated[list[AgentName] | None, typer.Option(help="May be repeated. Default: all.")] = None,
    scope: ScopeOption = InstallScope.user,
    dry_run: DryRunOption = False,
) -> None:
    """Remove the hook from your agents. Your history, settings and snapshots stay."""
    project, removed = _project(scope), []

    def remove(known: Agent) -> None:
        for file in _hooked(known, project):
            headline = f"{known.title}: {'would remove' if dry_run else 'removed'} from {file.path}"
            _change(file.uninstalling(), headline, dry_run)
            removed.append(file)

    failures = _for_each(agent or AGENTS, remove)
    if not removed and not failures:
        say(f"The hook is not in the {scope} settings.")
    # What cannot be read there is not this command's concern.
    _for_each(agent or AGENTS, lambda known: _name_remaining(known, scope))
    if removed and not dry_run:
        control.stop(os.environ)
    if failures:
        raise ShallError("\n".join(failures))


def _for_each(names: Iterable[str], act: Callable[[Agent], None]) -> list[str]:
    """One agent's failure does not hold up the others."""
    failures = []
    for known in (AGENTS[name] for name in dict.fromkeys(names)):
        try:
            act(known)
        except (ShallError, OSError) as error:
            failures.append(f"{known.title}: {error}")
    return failures


def _is_used(agent: Agent, project: Path | None) -> bool:
    return agent.is_present(os.environ) or any(map(os.path.lexists, agent.hook_paths(os.environ, project)))


def _install(agent: Agent, project: Path | None, dry_run: bool, yes: bool) -> None:
    first = agent.hook_file(agent.hook_path(os.environ, project))
    files = [first, *(file for file in _hooked(agent, project) if file.path != first.path)]
    for file in files:
        replacing = file.has_nushell and (yes or _agrees_to_replace_nushell(file, dry_run))
        command = control.hook_command(agent.name, in_project=project is not None)
        if edit := file.installing(command, replace_nushell=replacing):
            verbs = ("would update", "updated") if file.has_ours else ("would install", "installed")
            _change(edit, f"{agent.title}: {verbs[not dry_run]} in {file.path}", dry_run)
        else:
            say(f"{agent.title}: already installed in {file.path}")
        for addition in file.additions():
            say(f"  Your edit to the hook's line is kept: {redact(str(addition))}")
    if not dry_run and not agent.next_step:
        _warn_of_obstacles(agent, files)
    for note in filter(None, (agent.next_step, *agent.limits)):
        say(f"  {note}")


def _warn_of_obstacles(agent: Agent, files: list[HookFile]) -> None:
    """The hook is in place either way, so a file that cannot be read is left to `shall doctor`."""
    with contextlib.suppress(ShallError):
        for check in agent.obstacles(files, os.environ, find_project(os.getcwd(), os.environ)):
            if check.status == "fault":
                say(f"  WARNING: {check.detail}. {check.remedy}")


def _name_remaining(agent: Agent, scope: InstallScope) -> None:
    project = find_project(os.getcwd(), os.environ)
    other, where = ("project", project) if scope is InstallScope.user else ("user", None)
    for file in _hooked(agent, where) if project else ():
        say(f"{agent.title}: a hook remains in {file.path}. `shall uninstall --scope {other}` removes it.")
    if extension := agent.extension(os.environ, project):
        say(f"{agent.title}: a hook remains in {extension.title}. `{extension.removal}` removes it.")


def _hooked(agent: Agent, project: Path | None) -> list[HookFile]:
    return [file for file in map(agent.hook_file, _mentioning(agent, project)) if file.has_ours]


def _mentioning(agent: Agent, project: Path | None) -> list[Path]:
    """A file that never mentions us need not parse."""
    return [path for path in agent.hook_paths(os.environ, project) if b"shall" in read_file(path)]


def _project(scope: InstallScope) -> Path | None:
    if scope is InstallScope.user:
        return None
    project = find_project(os.getcwd(), os.environ)
    if project is None:
        raise ShallError("the home folder and / are not projects: run this inside one, or use --scope user")
    return project


def _agrees_to_replace_nushell(file: HookFile, dry_run: bool) -> bool:
    say(f"{file.path} runs the Nushell shall. With both, every command is judged twice.")
    with contextlib.suppress(typer.Abort):
        if not dry_run and typer.confirm("Replace it? Its history is kept", default=True):
            return True
    say("The Nushell hook stays. `shall install --yes` replaces it.")
    return False


def _change(edit: FileEdit, headline: str, dry_run: bool) -> None:
    lines = [headline]
    if dry_run:
        for change in edit.changes:
            before, after = (content.decode().splitlines() for content in (change.before, change.after))
            lines += [f"  {change.path}:"] if change is not edit else []
            # The lines around a change may hold a key.
            lines += map(redact, list(difflib.unified_diff(before, after, lineterm=""))[2:])
    else:
        lines += [f"  The earlier file is kept as {backup.name}." for backup in edit.save()]
    for line in lines:
        say(line.expandtabs(4))


def _snapshots_note() -> str:
    try:
        if not current_settings().options.snapshot.enabled:
            return "Snapshots are off."
    except ShallError as error:
        return f"Every command will be asked about until this is mended: {error}"
    return (
        "Snapshots are on, so `shall undo ID` can take back a destructive command. "
        "To turn them off: shall config set --global snapshot.enabled false"
    )
