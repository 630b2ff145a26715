"""`shall trust`: pin the settings that come with a repository, so that they may loosen too."""

import os
from pathlib import Path
from typing import Annotated

import typer

from shall.cli.common import ProjectRootOption, YesOption, current_settings, project_of, say
from shall.config import Folders, Settings, replace_file
from shall.config.load import PROJECT_FILE, digest, read_file
from shall.core.calls import Caller
from shall.core.errors import ShallError
from shall.gate import advice, own_policy
from shall.gate.permitting import pin_of


def trust(
    revoke: Annotated[bool, typer.Option("--revoke", help="Take the trust back.")] = False,
    yes: YesOption = False,
    project_root: ProjectRootOption = None,
) -> None:
    """Let this project's .shall.toml, and the allow rules that it has for your agent, loosen the policy.

    Any later change to them ends the trust.
    """
    settings = current_settings(project_root)
    folders = settings.folders
    shared, root, project = folders.roots_of(project_of(settings))
    holder = next((each for each in (project, root, shared) if read_file(each / PROJECT_FILE)), project)
    file = holder / PROJECT_FILE
    content = read_file(file)
    if revoke:
        for folder in shared, root, project:
            folders.trust_file(folder).unlink(missing_ok=True)
        folders.agent_trust_file(shared).unlink(missing_ok=True)
        say(f"{file} can now only tighten the policy, as can the project's settings for your agent.")
        return
    caller = Caller(cwd=str(project), env=os.environ)
    of_agents = [each for _, each in advice.repository_settings(caller, settings)]
    if not content and not of_agents:
        raise ShallError(
            f"there is nothing to trust: {file} is missing or empty, and no agent has allow rules here"
        )
    _check(settings)
    shown = {file: content.decode("utf-8-sig").splitlines()} if content else {}
    for path, lines in (shown | {each.path: list(each.grants) for each in of_agents}).items():
        for line in (f"# {path}", *lines, ""):
            say(line)
    if not yes:
        typer.confirm("Let these settings override your own in this project?", abort=True)
    if content:
        # For all worktrees, unless that would end the trust in a different file of the main one.
        for_all = holder == root and read_file(shared / PROJECT_FILE) in (content, b"")
        replace_file(folders.trust_file(shared if for_all else holder), digest(content))
    if of_agents:
        _pin(folders, shared, [pin_of(each) for each in of_agents])
    for path in (*shown, *(each.path for each in of_agents)):
        say(f"Trusted {path} as it is now.")


def _check(settings: Settings) -> None:
    """Once trusted, a fault in the file would turn every command into an ask."""
    own_policy.levels_of(settings)
    for layer in settings.layers:
        list(own_policy.programs_in(layer))


def _pin(folders: Folders, repository: Path, pins: list[bytes]) -> None:
    """Beside the earlier ones, which may be those of other worktrees."""
    file = folders.agent_trust_file(repository)
    replace_file(file, b"\n".join(dict.fromkeys([*read_file(file).split(), *pins])))
