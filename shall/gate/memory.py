"""Keeps track of what a session makes: what a call is expected to, and then what it has."""

import posixpath
import time
from collections.abc import Iterator
from contextlib import suppress

from shall import history
from shall.config import Settings
from shall.core.calls import Call, Shell
from shall.effects import NEW_FOLDER, Write, marks
from shall.effects.facts import NotKnown
from shall.effects.paths import UNCERTAIN
from shall.gate import rules
from shall.history import sessions
from shall.host import making, processes
from shall.host.machine import Host
from shall.host.session import Expected
from shall.policy import Assessment
from shall.policy.place import Place, Zone, certain_part
from shall.policy.situation.deletes import unsaved_at
from shall.policy.situation.ledger import Ledger, covers
from shall.policy.situation.worth import is_tools_folder, rating_of

# This is spent on calls that the rules let through, so it is less than a verdict may take.
_SECONDS = 1.0
_MAX_SOURCES = 20


def expect(call: Call, settings: Settings, assessment: Assessment) -> None:
    ledger = assessment.ledger
    background = isinstance(call.action, Shell) and call.action.background
    if not (call.origin.session and ledger and (background or ledger.leaves_traces)):
        return
    expected = Expected(processes.now(), time.time(), background=background)
    if background or ledger.lingers or ledger.unseen:
        expected.programs = sorted(filter(marks.is_known, ledger.programs))[:50]
    with rules.host_for(call, settings, _SECONDS) as host:
        place = rules.policy_for(call, settings, host).place
        expected.worktrees = [path for path in ledger.worktrees if path in assessment.new_worktrees]
        with suppress(NotKnown):
            _expect_files(expected, ledger, place)
        with suppress(NotKnown):
            _expect_unnamed(expected, ledger, place, host, host.real_path(call.cwd))
    with sessions.amending(call) as made:
        made.expected[history.call_key(call)] = expected
        # Now, since some agents never say that a call has run.
        made.downloads += assessment.downloads
        expected.replaced = [
            write.path
            for write, _ in ledger.writes
            if write.path in made.downloads
            and write.path not in assessment.downloads
            and write.how == "replace"
            and write.content
        ]


def note_ran(call: Call, settings: Settings) -> None:
    key = history.call_key(call)
    if key in sessions.recall(call).expected:
        with rules.host_for(call, settings, _SECONDS) as host, sessions.amending(call) as made:
            if expected := made.expected.pop(key, None):
                made.downloads = [path for path in made.downloads if path not in expected.replaced]
                making.settle(made, expected, host, is_tools_folder)


def _expect_files(expected: Expected, ledger: Ledger, place: Place) -> None:
    """A file becomes the session's if git lacks nothing of it now but the session's own work."""
    facts = place.facts
    taken = [path for path in ledger.deleted if _holds_others_work(path, place)]
    for source, destination, _ in ledger.carried:
        if any(covers(gone, source) for gone in taken):
            expected.moved += _landing_places(source, destination, place)
    if ledger.reworks_files:
        return
    read = [read.path for read, _ in ledger.reads if not read.committed][:_MAX_SOURCES]
    for write, _ in ledger.writes:
        # What is made from a file that then goes is all that is left of it.
        from_taken = taken and write.content is None and not write.source
        if (UNCERTAIN.search(write.path) and not _is_plain_name(write.path)) or from_taken:
            continue
        is_new = facts.kind_of(write.path) is None
        if is_new or (
            facts.kind_of(write.path) == "file" and not _holds_others_work(write.path, place, temp=True)
        ):
            expected.files.append(write.path)
            if write.content is None:
                expected.sources[write.path] = [write.source] if write.source else read


def _expect_unnamed(expected: Expected, ledger: Ledger, place: Place, host: Host, cwd: str) -> None:
    for folder in ledger.git_folders:
        if marks.is_known(folder) and place.facts.kind_of(folder):
            git = host.git(folder)
            expected.heads[git.root] = git.head_name()
    unnamed = ledger.unseen or any(_is_wide(write, place) for write, _ in ledger.writes)
    if unnamed and not ledger.changes and place.locate(cwd)[0] is Zone.PROJECT:
        files = making.unsaved_in(cwd, host, is_tools_folder)
        expected.root = cwd
        expected.of_others = (
            None if files is None else [path for path in files if not host.made_by_session(path)]
        )


def _is_plain_name(path: str) -> bool:
    """As `app/[id]/page.tsx` is."""
    return not UNCERTAIN.search(path.replace("[", ""))


def _is_wide(write: Write, place: Place) -> bool:
    is_folder = write.content != NEW_FOLDER and place.facts.kind_of(write.path) == "folder"
    return is_folder or not _is_plain_name(write.path)


def _holds_others_work(path: str, place: Place, *, temp: bool = False) -> bool:
    facts = place.facts
    if place.locate(path)[0] is not Zone.PROJECT and not any(
        covers(path, each) or covers(each, path) for each in facts.moved_places()
    ):
        return temp and not facts.made_by_session(path)
    return any(
        not facts.made_by_session(file.path) and (temp or rating_of(file, place))
        for file in unsaved_at(path, place)
    )


def _landing_places(source: str, destination: str, place: Place) -> Iterator[str]:
    """Those that exist afterwards are where it went."""
    facts = place.facts
    folder = certain_part(destination)
    for each in facts.expand(source.replace(marks.BELOW, "**")):
        inside = f"{folder}/{posixpath.basename(each)}"
        yield from (path for path in (destination, inside) if facts.kind_of(path) != "folder")
