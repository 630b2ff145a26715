"""`shall rollback`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from shall.cli.common import ProjectRootOption, YesOption, say
from shall.cli.restoring import DryRunOption, restore, title_of
from shall.cli.sites import NumberArgument, find_site, opened_for
from shall.snapshots import timeline
from shall.snapshots.restore.run import rollback_job


def rollback(
    number: NumberArgument,
    paths: Annotated[list[Path] | None, typer.Argument(help="Restore only these files or folders.")] = None,
    yes: YesOption = False,
    dry_run: DryRunOption = False,
    project_root: ProjectRootOption = None,
) -> None:
    """Restore a snapshot exactly. The present is saved first, so `shall undo --yes` takes a rollback back."""
    site = find_site(project_root)
    with opened_for(site.scope_with(number)) as store:
        scope, snapshot = store.scope, timeline.numbered(store, number)
        chosen = site.paths(scope, paths)
        command = shlex.join(["shall", "rollback", str(number), *map(scope.show, chosen)])
        say(f"Rollback to {title_of(snapshot)}, in {scope.root}:")
        job = rollback_job(store, snapshot, chosen, command)
        restore(store, job, site.cwd, "Restored", f"snapshot #{number}", yes=yes, dry_run=dry_run)
