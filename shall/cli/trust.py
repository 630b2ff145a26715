"""`shall trust`: pin the content of a project's `.shall.toml`, so that it may loosen too."""

from typing import Annotated

import typer

from shall.cli.common import ProjectRootOption, YesOption, current_settings, project_of
from shall.config import replace_file
from shall.config.load import PROJECT_FILE, digest, read_file
from shall.core.errors import ShallError
from shall.core.text import printable
from shall.gate import rules


def trust(
    revoke: Annotated[bool, typer.Option("--revoke", help="Take the trust back.")] = False,
    yes: YesOption = False,
    project_root: ProjectRootOption = None,
) -> None:
    """Let this project's .shall.toml loosen the policy. Any later change to the file ends the trust."""
    settings = current_settings(project_root)
    folders = settings.folders
    shared, root, project = folders.roots_of(project_of(settings))
    holder = next((each for each in (project, root, shared) if read_file(each / PROJECT_FILE)), project)
    file = holder / PROJECT_FILE
    content = read_file(file)
    if revoke:
        for folder in shared, root, project:
            folders.trust_file(folder).unlink(missing_ok=True)
        print(f"{printable(str(file))} can now only tighten the policy.")
        return
    if not content:
        raise ShallError(f"there is nothing to trust: {file} is missing or empty")
    rules.levels_of(settings)
    print(*map(printable, content.decode("utf-8-sig").splitlines()), "", sep="\n")
    if not yes:
        typer.confirm("Let these settings override your own in this project?", abort=True)
    # For all worktrees, unless that would end the trust in a different file of the main one.
    for_all = holder == root and read_file(shared / PROJECT_FILE) in (content, b"")
    replace_file(folders.trust_file(shared if for_all else holder), digest(content))
    print(f"Trusted {printable(str(file))} as it is now.")
