"""What deleting a path would lose."""

import posixpath
from collections.abc import Iterator

from shall.effects import Delete, marks
from shall.effects.facts import NotKnown, Unsaved
from shall.effects.paths import UNCERTAIN, is_within
from shall.policy.findings import Ruling
from shall.policy.kinds import Kind
from shall.policy.place import Place, certain_part
from shall.policy.situation.ledger import covers, overlap
from shall.policy.situation.loss import Instant, Loss, loss_of, weighed
from shall.policy.situation.worth import is_irreplaceable, is_junk, is_tools_folder

_STOP_ON_A_GUESS = (Kind.FILE_DELETE_SOURCE, Kind.FILE_DELETE_UNIQUE)
_PASS_ON_A_GUESS = (Kind.FILE_DELETE, Kind.FILE_DELETE_TEMP)


def weigh(effect: Delete, ruling: Ruling, now: Instant) -> Iterator[Ruling]:
    if ruling.kind in _STOP_ON_A_GUESS:
        loss = _loss(effect, ruling, now)
        # What is moved away is not lost yet, but it leaves the places that a snapshot covers.
        yield ruling if loss and effect.moved_to else weighed(ruling, loss, now, [effect.path])
        return
    yield ruling
    if ruling.kind in _PASS_ON_A_GUESS and not effect.moved_to and (loss := _loss(effect, ruling, now)):
        shown = now.place.show(effect.path)
        at_stake = (certain_part(effect.path),)
        yield Ruling(
            Kind.FILE_DELETE_UNIQUE, shown, f"deletes {shown}", at_stake, fact=loss.in_words(now.place)
        )


def unsaved_at(pattern: str, place: Place, *, recursive: bool = True) -> list[Unsaved]:
    """What git lacks of the files that a path or a glob names."""
    facts = place.facts
    while pattern.endswith("/" + marks.BELOW):
        pattern, recursive = pattern[:-2], True
    pattern = pattern.replace(marks.BELOW, "**").replace(marks.TOKEN, "*")
    if not (pattern.startswith("/") and marks.is_known(pattern)):
        raise NotKnown("the path is not known")
    moved = facts.moved_places()

    def skip(folder: str) -> bool:
        return is_tools_folder(folder) and not any(overlap(folder, each) for each in moved)

    if UNCERTAIN.search(pattern) and is_junk(posixpath.basename(pattern)) and not recursive:
        return []
    found: dict[Unsaved, None] = {}
    for path in facts.expand(pattern):
        is_folder = facts.kind_of(path) == "folder" and not facts.link_at(path)
        inner = path[len(place.locate(path)[1]) :].split("/")[: None if is_folder else -1]
        if (recursive or not is_folder) and not (any(map(is_tools_folder, inner)) and not moved):
            found |= dict.fromkeys(facts.unsaved(path, skip))
        if recursive and is_folder and place.project:
            # Not even a tool's folder hides one of these.
            inside = (
                each for each in facts.worktrees(place.project) if is_within(each, path) and each != path
            )
            found |= dict.fromkeys(file for each in inside for file in facts.unsaved(each, skip))
    return list(found)


def carried_into(pattern: str, now: Instant) -> list[Unsaved]:
    """The files that another part has moved there, as they are now, before the move."""
    before, command = now.before, now.step.command
    pending, sources = [pattern], []
    for source, destination, carrier in reversed(before.carried):
        for place in [each for each in pending if carrier is not command and overlap(each, destination)]:
            inner = place[len(destination) :] if is_within(place, destination) else ""
            # `mv a b` with a folder at `b` is recorded under both names.
            origin = source + inner if now.place.facts.kind_of(source) == "folder" else source
            pending.append(origin)
            sources.append(origin)
    files = (file for source in dict.fromkeys(sources) for file in unsaved_at(source, now.place))
    return [file for file in files if any(covers(gone, file.path) for gone in before.deleted)]


def _loss(effect: Delete, ruling: Ruling, now: Instant) -> Loss:
    place, path = now.place, effect.path
    if ruling.kind is Kind.FILE_DELETE_TEMP:
        moved = [each for each in place.facts.moved_places() if overlap(path, each)]
        files = [file for each in moved for file in unsaved_at(each, place) if covers(path, file.path)]
    else:
        files = unsaved_at(path, place, recursive=effect.recursive)
    script = now.step.context.script
    if script and not place.facts.made_by_session(script):
        # The project's own clean-up knows best which untracked files it makes, unless it takes sources too.
        folder = path.removesuffix("/*")
        takes_sources = files and place.facts.kind_of(folder) == "folder" and _is_tracked(folder, place)
        states = ("edited", "commits", *["untracked"] * bool(takes_sources))
        files = [f for f in files if f.state in states or is_irreplaceable(f.path, place)]
    loss = loss_of(files, now, named=True)
    loss.files += loss_of(carried_into(path, now), now, named=True, carried=True).files
    return loss


def _is_tracked(folder: str, place: Place) -> bool:
    return bool(place.facts.repository_of(folder)) and place.facts.git(folder).is_tracked(folder)
