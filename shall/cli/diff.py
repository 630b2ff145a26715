"""`shall diff`."""

import difflib
import io
import os
from collections import Counter
from itertools import groupby, islice
from pathlib import Path
from typing import Annotated

import typer

from shall.cli.common import ProjectRootOption
from shall.cli.restoring import looking, print_gaps
from shall.cli.sites import NumberArgument, find_site, opened_for
from shall.config import Settings
from shall.core.calls import Call, FileAccess, Files
from shall.core.text import counted, printable
from shall.gate import rules
from shall.snapshots import timeline
from shall.snapshots.entries import CHUNK, HARMLESS, Entry, EntryKind, Gap
from shall.snapshots.paths import under
from shall.snapshots.restore.exact import check_paths, own_tops
from shall.snapshots.saving.scan import open_file
from shall.snapshots.scope import Scope
from shall.snapshots.store import Store
from shall.snapshots.trees import Change, differences

# difflib's time grows with the square of the number of lines.
_MAX_LINES = 20_000
_COLORS = {"+": "green", "-": "red", "@": "cyan"}


def diff(
    number: NumberArgument,
    paths: Annotated[list[Path] | None, typer.Argument(help="Compare only these files or folders.")] = None,
    names: Annotated[bool, typer.Option("--names", help="List the changed paths without content.")] = False,
    project_root: ProjectRootOption = None,
) -> None:
    """Show what changed since a snapshot. The content of secret files and of .git is shown only if named."""
    site = find_site(project_root)
    with opened_for(site.scope_with(number)) as store:
        scope, snapshot = store.scope, timeline.numbered(store, number)
        named = site.paths(scope, paths)
        chosen = named or own_tops(scope, snapshot)
        opened_repositories = list(filter(scope.in_git, named))
        present = looking(store, tuple(snapshot.trees.tops), chosen)
        view = present.store
        check_paths(present, snapshot, named)
        repositories: Counter[str] = Counter()
        unknown = []
        listed = False
        for change in differences(view, snapshot.trees, present.trees, chosen):
            path = change.path
            if not change.known:
                unknown.append(
                    (path, Gap(next(e.gaps for e in (change.old, change.new) if e and not e.saved)))
                )
            elif (folder := scope.git_folder_of(path)) is not None and not under(path, opened_repositories):
                repositories[scope.show(folder)] += 1
            elif under(path, chosen):
                listed = True
                typer.secho(_heading(scope, change), bold=True)
                body = [] if names else _body(site.settings, view, change, named=path in named)
                for sign, lines in groupby(body, key=lambda line: line[0]):
                    typer.secho("\n".join(lines), fg=_COLORS.get(sign))
    for repository, count in repositories.items():
        typer.secho(f"{'changed':<8} {printable(repository)} ({counted(count, 'change')})", bold=True)
    if not listed and not repositories:
        print(f"No change since snapshot #{number}.")
    print_gaps(scope, "Not compared:", [(path, gap) for path, gap in unknown if not gap & HARMLESS])


def _heading(scope: Scope, change: Change) -> str:
    path, old, new = change
    name = printable(scope.show(path)) + "/" * change.of_folder
    if old is None or new is None:
        return f"{'added' if new else 'deleted':<8} {name}"
    if old.kind != new.kind:
        kinds = " to ".join(EntryKind(entry.kind).name.lower() for entry in (old, new))
        return f"{'changed':<8} {name} ({kinds})"
    return f"{'changed':<8} {name}" + (
        f" (mode {old.mode:o} to {new.mode:o})" if old.mode != new.mode else ""
    )


def _body(settings: Settings, store: Store, change: Change, *, named: bool) -> list[str]:
    old, new = (
        entry if entry and entry.kind != EntryKind.FOLDER else None for entry in (change.old, change.new)
    )
    sides = [entry for entry in (old, new) if entry]
    if not sides or (old and new and old.digest == new.digest):
        return []
    if not all(entry.saved for entry in sides):
        return ["(content not saved)"]
    path = store.scope.project / change.path
    if not named and _is_secret(settings, path):
        return ["(may hold secrets: name it to see the content)"]
    sizes = [f"(binary or large: {old.size if old else 0:,} to {new.size if new else 0:,} bytes)"]
    if any(entry.size > CHUNK for entry in sides):
        return sizes
    contents = store.get(old.digest) if old else b"", _read(path, new) if new else b""
    if any(b"\0" in content or content.count(b"\n") > _MAX_LINES for content in contents):
        return sizes
    before, after = (io.StringIO(os.fsdecode(content)).readlines() for content in contents)
    lines = []
    # The first two lines would repeat the file's name.
    for line in islice(difflib.unified_diff(before, after), 2, None):
        lines.append("\t".join(map(printable, line.removesuffix("\n").split("\t"))))
        if not line.endswith("\n") and sides[0].kind == EntryKind.FILE:
            lines.append("\\ No newline at end of file")
    return lines


def _is_secret(settings: Settings, path: Path) -> bool:
    """An agent may run `shall diff`, which must not be a way round the rule on reading secrets."""
    reading, root = Files("", (FileAccess("read", str(path)),)), str(settings.project)
    return bool(rules.assess(Call(reading, cwd=root, env=os.environ, project_root=root), settings).stops)


def _read(path: Path, entry: Entry) -> bytes:
    if entry.kind == EntryKind.LINK:
        return os.readlink(os.fsencode(path))
    with open(open_file(path, None), "rb") as file:
        return file.read(CHUNK) or b""
