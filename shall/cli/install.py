"""`shall install` and `shall uninstall`."""

import contextlib
import difflib
import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from shall.agents import AGENTS
from shall.agents.agent import Agent, Json
from shall.agents.registration import entries, is_nushell, is_ours, with_hook, without
from shall.agents.settings_file import SettingsFile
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
    agents = [AGENTS[name] for name in dict.fromkeys(agent or found or ["claude"])]
    # All are read first, so that one bad file changes none.
    files = [SettingsFile.read(_path(known, scope)) for known in agents]
    for known, file in zip(agents, files, strict=True):
        settings = file.settings
        if any(entries(settings, is_nushell)) and (yes or _agrees_to_replace_nushell(file, dry_run)):
            settings = without(settings, is_nushell)
        settings = with_hook(settings, known.name, control.hook_command(known.name))
        if settings == file.settings:
            say(f"{known.title}: already installed in {file.path}")
        else:
            headline = f"{known.title}: {'would install' if dry_run else 'installed'} in {file.path}"
            _change(file, settings, headline, dry_run)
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
        name: SettingsFile.read(path) for name, path in paths.items() if agent or b"shall" in read_file(path)
    }
    hooked = {name: file for name, file in files.items() if any(entries(file.settings, is_ours))}
    if not hooked:
        say(f"The hook is not in the {scope} settings.")
    for name, file in hooked.items():
        headline = f"{AGENTS[name].title}: {'would remove' if dry_run else 'removed'} from {file.path}"
        _change(file, without(file.settings, is_ours), headline, dry_run)
    if hooked and not dry_run:
        control.stop(os.environ)


def _path(agent: Agent, scope: InstallScope) -> Path:
    if scope is InstallScope.user:
        return agent.user_settings(os.environ)
    project = find_project(os.getcwd(), os.environ)
    if project is None:
        raise ShallError("the home folder and / are not projects: run this inside one, or use --scope user")
    return project / agent.settings_file


def _agrees_to_replace_nushell(file: SettingsFile, dry_run: bool) -> bool:
    say(f"{file.path} runs the Nushell shall. With both, every command is judged twice.")
    with contextlib.suppress(typer.Abort):
        if not dry_run and typer.confirm("Replace it? Its history is kept", default=True):
            return True
    say("The Nushell hook stays. `shall install --yes` replaces it.")
    return False


def _change(file: SettingsFile, settings: Json, headline: str, dry_run: bool) -> None:
    if dry_run:
        before, after = (content.decode().splitlines() for content in (file.content, file.render(settings)))
        lines = [headline, *list(difflib.unified_diff(before, after, lineterm=""))[2:]]
    else:
        backup = file.save(settings)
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
        "Snapshots are on, so `shall undo` can take back a destructive command. "
        "To turn them off: shall config set --global snapshot.enabled false"
    )
