"""What writing over a path would lose."""

import posixpath
from collections import Counter
from collections.abc import Iterator

from shall.effects import NEW_FOLDER, Write, marks
from shall.effects.facts import NotKnown, Unsaved
from shall.effects.paths import UNCERTAIN
from shall.policy.findings import Ruling
from shall.policy.kinds import Kind
from shall.policy.place import certain_part
from shall.policy.situation.deletes import carried_into, unsaved_at
from shall.policy.situation.ledger import covers
from shall.policy.situation.loss import Instant, loss_of, weighed


def weigh(effect: Write, ruling: Ruling, now: Instant) -> Iterator[Ruling]:
    place, shown = now.place, now.place.show(effect.path)
    if ruling.kind is Kind.FILE_OVERWRITE_UNIQUE:
        files = unsaved_at(effect.path, place) + carried_into(effect.path, now)
        yield weighed(ruling, loss_of(files, now, named=True), now, [effect.path])
        return
    yield ruling
    if (
        ruling.kind is not Kind.FILE_WRITE
        or effect.how not in ("replace", "unpack")
        or now.step.context.script
    ):
        return
    overwrite = Ruling(Kind.FILE_OVERWRITE_UNIQUE, shown, f"overwrites {shown}", (certain_part(effect.path),))
    if effect.content == "" and effect.source == effect.path:
        yield overwrite._replace(kind=Kind.FILE_EMPTY_INPUT)
    elif effect.how == "unpack":
        if loss := loss_of(_unpacked_over(effect, now), now, named=False):
            yield overwrite._replace(kind=Kind.FILE_OVERWRITE_TREE, fact=loss.in_words(place))
    elif loss := loss_of(_under_a_new_tree(effect, now), now, named=False):
        yield overwrite._replace(fact=f"where the names match, {loss.in_words(place)}")
    elif (loss := loss_of(_replaced(effect, now), now, named=True)) or (
        loss := loss_of(_displaced(effect, now), now, named=True, carried=True)
    ):
        yield overwrite._replace(fact=loss.in_words(place))


def _replaced(effect: Write, now: Instant) -> list[Unsaved]:
    """The files that are there now."""
    facts = now.place.facts
    if effect.source:
        pairs = [(source, path) for source, path in _pairs(effect, now) if source != path]
    elif UNCERTAIN.search(effect.path) and not facts.kind_of(effect.path) and effect.content is None:
        return []  # As in `for f in *.md; do convert "$f" > "$f.html"; done`: which files is not known.
    else:
        pairs = [("", path) for path in _named(effect.path, now)]
    gone = now.before.deleted
    paths = [
        path
        for source, path in pairs
        if facts.kind_of(path) == "file"
        and not any(covers(each, path) for each in gone)
        and not _is_rewrite(effect, source, path, now)
    ]
    return [file for path in paths for file in facts.unsaved(path, lambda _: False)]


def _displaced(effect: Write, now: Instant) -> list[Unsaved]:
    """The files that this command has moved there, in an earlier part or an earlier round."""
    if _is_folder(effect.path, now) and not _is_file_copy(effect, now):
        return []
    pairs = _pairs(effect, now) if effect.source and effect.source in now.before.deleted else []
    if pairs:
        moves = (w for w, _ in now.before.writes if w.source in now.before.deleted and w.how == "replace")
        folder = posixpath.dirname(effect.path)
        landed = {pair for w in moves if posixpath.dirname(w.path) == folder for pair in _pairs(w, now)}
        pairs += [pair for pair in landed.difference(pairs) if not now.before.has_read(pair[1])]
    rounds = Counter(path for _, path in pairs)
    files = [f for source, path in pairs if rounds[path] > 1 for f in unsaved_at(source, now.place)]
    earlier = [each.destination for each in now.before.carried if each.command is not now.step.command]
    if effect.path in earlier and not UNCERTAIN.search(effect.path) and not _is_folder(effect.path, now):
        moved = carried_into(effect.path, now)
        # Moving a file away and back, or reading it in its new place, loses nothing.
        files += [f for f in moved if f.path != effect.path and not now.before.has_read(effect.path)]
    return files


def _under_a_new_tree(effect: Write, now: Instant) -> list[Unsaved]:
    """The edited files where a tree lands that is yet to be cloned or unpacked, and may hold any name."""
    facts, before = now.place.facts, now.before
    filled = [write.path for write, _ in before.writes if write.content is None and write.how != "replace"]
    if (
        not effect.source
        or _has_step_inside(effect, now)
        or not any(covers(folder, effect.source) for folder in (*filled, *before.worktrees))
        or (marks.TOKEN not in effect.source and any(map(facts.kind_of, _named(effect.source, now))))
        or facts.kind_of(folder := certain_part(effect.path)) != "folder"
    ):
        return []
    return [
        file
        for file in facts.unsaved(folder, lambda _: False, ignored=False)
        if file.state == "edited"
        and covers(effect.path, file.path)
        and not any(covers(gone, file.path) for gone in before.deleted)
    ]


def _pairs(effect: Write, now: Instant) -> list[tuple[str, str]]:
    """Each file that is copied or moved, with where it lands."""
    facts, path = now.place.facts, effect.path
    folder, name = posixpath.split(path)
    keeps_name = name == posixpath.basename(effect.source)
    if UNCERTAIN.search(folder if keeps_name else path) and not facts.kind_of(folder if keeps_name else path):
        raise NotKnown("where the files land is not known")
    # The last operand may or may not be a folder, and each reading has a step of its own.
    if keeps_name and not _is_folder(folder, now):
        return []
    if not keeps_name and _is_folder(path, now) and _has_step_inside(effect, now):
        return []
    pairs = []
    for source in _named(effect.source, now) or [effect.source]:
        target = f"{folder}/{posixpath.basename(source)}" if keeps_name else path
        if facts.kind_of(source) == "folder":
            pairs += [
                (f"{source}/{each}", f"{target}/{each}")
                for each in facts.members(source)
                if facts.kind_of(target)
            ]
        else:
            inside = f"{target}/{posixpath.basename(source)}"
            pairs.append((source, inside if _is_folder(target, now) else target))
    return pairs


def _has_step_inside(effect: Write, now: Instant) -> bool:
    inside = f"{effect.path}/{posixpath.basename(effect.source)}"
    return any(write.path == inside for write in now.writes_of_command())


def _is_file_copy(effect: Write, now: Instant) -> bool:
    return bool(effect.source) and not _has_step_inside(effect, now)


def _is_folder(path: str, now: Instant) -> bool:
    made = (write.path for write, _ in now.before.writes if write.content == NEW_FOLDER)
    return now.place.facts.kind_of(path) == "folder" or any(covers(path, each) for each in made)


def _named(pattern: str, now: Instant) -> list[str]:
    if not UNCERTAIN.search(pattern):
        return [pattern]
    pattern = pattern.replace(marks.BELOW, "**")
    if not (pattern.startswith("/") and marks.is_known(pattern)):
        raise NotKnown("the path is not known")
    return now.place.facts.expand(pattern)


def _is_rewrite(effect: Write, source: str, path: str, now: Instant) -> bool:
    """Whether the new content is made from the old, which makes it an edit."""
    facts, before = now.place.facts, now.before
    if effect.content is not None:
        old = facts.text_of(path)
        if (keeps_it := old is not None and old.strip() in effect.content) or marks.is_known(effect.content):
            return keeps_it
    if source and facts.made_from(source, path):
        return True
    # Another file's content takes its place, unless this command has made that file.
    is_made = not source or any(covers(write.path, source) for write, _ in before.writes)
    return is_made and before.has_read(path, now.step.command if source else None)


def _unpacked_over(effect: Write, now: Instant) -> list[Unsaved]:
    facts, command = now.place.facts, now.step.command
    if not effect.source:
        # It is fed git's own version of the files, unless the text shows where else they come from.
        from_elsewhere = marks.DOWNLOADED in command.fed or "\n" in command.input
        edited = [] if from_elsewhere else facts.git(certain_part(now.step.folder)).edited(effect.path)
        return [Unsaved(path, "edited") for path in edited]
    if any(covers(write.path, effect.source) for write, other in now.before.writes if other is not command):
        raise NotKnown("another part writes the archive")
    members = (posixpath.normpath(name).split("/")[effect.skips :] for name in facts.members(effect.source))
    paths = (posixpath.join(effect.path, *parts) for parts in members if parts)
    present = (
        p for p in paths if facts.kind_of(p) == "file" and not any(covers(g, p) for g in now.before.deleted)
    )
    return [
        f for path in present if not facts.made_by_session(path) for f in facts.unsaved(path, lambda _: False)
    ]
