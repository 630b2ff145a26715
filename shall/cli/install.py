"""`shall install` and `shall uninstall`."""

import contextlib
import difflib
import os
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
) -> None:
    """Register the hook with your agents. The rest of their settings is kept, and backed up first."""
    found = [name for name, known in AGENTS.items() if known.is_present(os.environ)]
    agents = [AGENTS[name] for name in dict.fromkeys(agent or found or [DEFAULT.name])]
    # All are read first, so that one bad file changes none.
    files = [known.hook_file(_path(known, scope)) for known in agents]
    for known, file in zip(agents, files, strict=True):
        replacing = file.has_nushell and (yes or _agrees_to_replace_nushell(file, dry_run))
        if edit := file.installing(control.hook_command(known.name), replace_nushell=replacing):
            _change(
                edit, f"{known.title}: {'would install' if dry_run else 'installed'} in {file.path}", dry_run
            )
        else:
            say(f"{known.title}: already installed in {file.path}")
        for note in filter(None, (known.next_step, *known.limits)):
            say(f"  {note}")
    if scope is InstallScope.project:
        say("The hook names paths on this machine, so keep it out of your commits.")
    say(_snapshots_note())
    if not dry_run:
        say("Next, `shall doctor` checks the hook and the models.")


def uninstall(
    agent: Annotated[list[AgentName] | None, typer.Option(help="May be repeated. Default: all.")] = None,
    scope: ScopeOption = InstallScope.user,
    dry_run: DryRunOption = False,
) -> None:
    """Remove the hook from your agents. Your history, settings and snapshots stay."""
    paths = {name: _path(AGENTS[name], scope) for name in agent or AGENTS}
    # A file that never mentions us need not parse.
    files = {
        name: AGENTS[name].hook_file(path)
        for name, path in paths.items()
        if agent or b"shall" in read_file(path)
    }
    hooked = {name: file for name, file in files.items() if file.has_ours}
    if not hooked:
        say(f"The hook is not in the {scope} settings.")
    for name, file in hooked.items():
        headline = f"{AGENTS[name].title}: {'would remove' if dry_run else 'removed'} from {file.path}"
        _change(file.uninstalling(), headline, dry_run)
    if hooked and not dry_run:
        control.stop(os.environ)


def _path(agent: Agent, scope: InstallScope) -> Path:
    if scope is InstallScope.user:
        return agent.hook_path(os.environ)
    project = find_project(os.getcwd(), os.environ)
    if project is None:
        raise ShallError("the home folder and / are not projects: run this inside one, or use --scope user")
    return agent.hook_path(os.environ, project)


def _agrees_to_replace_nushell(file: HookFile, dry_run: bool) -> bool:
    say(f"{file.path} runs the Nushell shall. With both, every command is judged twice.")
    with contextlib.suppress(typer.Abort):
        if not dry_run and typer.confirm("Replace it? Its history is kept", default=True):
            return True
    say("The Nushell hook stays. `shall install --yes` replaces it.")
    return False


def _change(edit: FileEdit, headline: str, dry_run: bool) -> None:
    if dry_run:
        before, after = (content.decode().splitlines() for content in (edit.before, edit.after))
        lines = [headline, *list(difflib.unified_diff(before, after, lineterm=""))[2:]]
    else:
        backup = edit.save()
        lines = [headline, f"  The earlier file is kept as {backup.name}."] if backup else [headline]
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
