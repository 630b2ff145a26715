"""Tells what a call has made, from the machine before it and after it."""

import itertools
import os
import time
from collections.abc import Iterator
from contextlib import suppress

from shall.effects.facts import NotKnown
from shall.host import processes
from shall.host.machine import Host
from shall.host.session import MAX_ITEMS, MAX_SECONDS, Expected, Made, Skip, Start, stamp_of

# An agent reports a background call as ended when it has only just begun.
_BACKGROUND_SECONDS = 2.0


def unsaved_in(root: str, host: Host, skip: Skip) -> list[str] | None:
    """The files that git lacks and does not ignore. None if they are not known, or too many to keep."""
    with suppress(NotKnown):
        files = host.unsaved(host.git(root).root, skip, ignored=False)
        return [file.path for file in files] if len(files) <= MAX_ITEMS else None
    return None


def settle(made: Made, expected: Expected, host: Host, skip: Skip) -> None:
    """Adds what the call that has just ended has made."""
    start = Start(expected.began, processes.now(), expected.wall, expected.programs)
    if expected.programs:
        start.ended += _BACKGROUND_SECONDS * expected.background
        made.starts.append(start)
    made.moved += filter(os.path.lexists, expected.moved)
    made.worktrees += expected.worktrees
    named = (file for path in expected.files for file in itertools.islice(_files_at(path, skip), MAX_ITEMS))
    for path in [*named, *_appeared(expected, start, made, host, skip)]:
        if (stamp := stamp_of(path)) and not any(
            f"{path}/".startswith(each + "/") for each in expected.moved
        ):
            made.files.pop(path, None)
            made.files[path] = stamp
            made.sources[path] = expected.sources.get(path, [])
    for root, head in expected.heads.items():
        with suppress(NotKnown):
            made.commits |= _commits(root, head, expected.wall, made, host)


def _files_at(path: str, skip: Skip) -> Iterator[str]:
    if os.path.islink(path) or not os.path.isdir(path):
        yield path
        return
    for folder, folders, files in os.walk(path):
        folders[:] = [name for name in folders if name != ".git" and not skip(f"{folder}/{name}")]
        yield from (f"{folder}/{name}" for name in files)


def _appeared(expected: Expected, start: Start, made: Made, host: Host, skip: Skip) -> list[str]:
    """What a program that names no files has written."""
    if expected.of_others is None or time.time() - expected.wall > MAX_SECONDS:
        return []
    of_others = set(expected.of_others)
    now = unsaved_in(expected.root, host, skip) or []
    new = [path for path in now if path not in of_others and not made.owns(path)]
    # Someone's file is gone, and may well be among the new ones.
    if not all(map(os.path.lexists, of_others)):
        made.moved += new
        return []
    return [path for path in new if (stamp := stamp_of(path)) and start.spans(stamp[2] / 1e9)]


def _commits(root: str, head: str, began: float, made: Made, host: Host) -> dict[str, int]:
    """A pull brings commits that are older than the call, and a rebase keeps the author's time."""
    own_times = set(made.commits.values())
    return {
        commit.id.decode(): commit.author_time
        for commit in host.git(root).commits_since(head)
        if commit.commit_time >= int(began)
        and (commit.author_time >= int(began) or commit.author_time in own_times)
    }
