"""Questions about commits and other objects, put to the repository as it is on the disk."""

import io
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, cast

from shall.core.checkouts import Checkout
from shall.core.text import excerpt
from shall.snapshots.restore.gitstate import GitState, is_object
from shall.snapshots.restore.plan import Line
from shall.snapshots.restore.state import Edits

if TYPE_CHECKING:
    from dulwich.objects import ObjectID

    from shall.host.git import Repository

_LISTED = 20


def on_disk(git: GitState) -> "Repository":
    from shall.host.git import Repository

    folder = str(git.state.store.scope.project / git.folder)
    return Repository(Checkout(folder, folder, folder), {})


def has_commit(git: GitState, name: str) -> bool:
    # A damaged repository is the likeliest to be restored, and dulwich fails on one in many ways.
    with suppress(Exception), on_disk(git) as repository:
        return _ids([name])[0] in repository.objects
    return False


def add_objects(edits: Edits, source: GitState) -> None:
    """Those that the repository lacks. After a `git gc` it has most of them, in other files."""
    folder = source.path("objects")
    with on_disk(source) as repository:
        for name in source.state.listing(folder):
            for file in source.state.listing(f"{folder}/{name}") if name != "info" else ():
                path = f"{folder}/{name}/{file}"
                if (
                    edits.at(path) is None
                    and is_object(path, source.folder)
                    and not _has(repository, source, path)
                ):
                    edits.add_missing(path)
    edits.add_missing(source.path("lfs"))


def reaches(git: GitState, tips: Iterable[str], commit: str) -> bool:
    """False if that cannot be shown."""
    with suppress(Exception), on_disk(git) as repository:
        [wanted] = _ids([commit])
        return bool(repository.commit(wanted)) and not repository.beyond([wanted], _ids(tips)).commits
    return False


def commits_that_go(git: GitState, tips: Iterable[str | None], staying: Iterable[str | None]) -> list[Line]:
    from shall.host.git import subject_of

    try:
        with on_disk(git) as repository:
            commits = repository.beyond(_ids(tips), _ids(staying)).commits
    except Exception as error:
        return [Line("drop", f"commits that cannot be listed ({excerpt(str(error))})")]
    lines = [
        Line("drop", f"the commit {c.id[:7].decode()} {excerpt(subject_of(c), 60)}")
        for c in commits[:_LISTED]
    ]
    return lines + [Line("drop", f"{len(commits) - _LISTED:,} older commits")] * (len(commits) > _LISTED)


def _has(repository: "Repository", source: GitState, path: str) -> bool:
    """Whether it has the loose object at `path`, or every object of the pack that this file is part of."""
    from dulwich.pack import load_pack_index_file

    with suppress(Exception):
        if "/pack/" not in path:
            return _ids(["".join(path.split("/")[-2:])])[0] in repository.objects
        index = io.BytesIO(source.state.read(path.rpartition(".")[0] + ".idx"))
        return all(
            name in repository.objects for name in load_pack_index_file(path, index, repository.object_format)
        )
    return False


def _ids(names: Iterable[str | None]) -> list["ObjectID"]:
    return [cast("ObjectID", name.encode()) for name in names if name]
