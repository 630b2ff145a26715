"""What a change to a repository would lose: edits, untracked files, commits or stashes."""

import fnmatch
import posixpath
from collections.abc import Iterator, Sequence

from shall.effects import AddWorktree, Git, marks
from shall.effects.facts import GitFacts, NotKnown, Unsaved
from shall.effects.git import BRANCHES, Clean, MoveRefs, Overwrite, RemoveWorktree, UseStash
from shall.effects.paths import UNCERTAIN, is_within
from shall.effects.steps import Step
from shall.policy.findings import Ruling
from shall.policy.kinds import Kind, Level
from shall.policy.place import Zone, certain_part
from shall.policy.situation.deletes import carried_into, unsaved_at
from shall.policy.situation.loss import Instant, Loss, counted, listed, loss_of, weighed

_LOSSES = (Kind.GIT_DISCARD, Kind.GIT_RESTORE, Kind.GIT_CLEAN, Kind.GIT_DROP, Kind.GIT_INTERNALS)


def weigh(effect: Git, ruling: Ruling, now: Instant) -> Iterator[Ruling]:
    step = now.step
    if ruling.kind not in (*_LOSSES, Kind.FILE_DELETE, Kind.GIT_RECORD, Kind.GIT_REWORK):
        yield ruling
        return
    if any(
        name.startswith("GIT_") and name.endswith(("DIR", "TREE", "FILE")) for name in step.command.exported
    ):
        raise NotKnown("git is pointed elsewhere")
    detail = Overwrite(staged=False) if effect.change == "branch-or-path" else effect.detail
    # Each path has a ruling of its own.
    paths = [path for path in effect.paths if now.place.show(path) == ruling.subject]
    match detail:
        case Overwrite() if ruling.kind in _LOSSES:
            yield _overwrite(detail, paths, ruling, now)
        case Clean():
            yield from _clean(detail, paths or [step.folder], ruling, now)
        case MoveRefs():
            yield from _move_refs(detail, ruling, now)
        case UseStash("drop"):
            yield _drop_stashes(detail, ruling, now)
        case UseStash("apply"):
            yield ruling
            yield from _foreign_stash(detail.number or 0, now)
        case RemoveWorktree():
            yield from _remove_worktree(detail, "".join(paths or effect.paths[:1]), ruling, now)
        case _:
            yield ruling


def repository_at(now: Instant) -> GitFacts:
    folder = now.step.folder
    if not marks.is_known(folder) or (UNCERTAIN.search(folder) and not now.place.facts.kind_of(folder)):
        raise NotKnown("the folder is not known")
    return now.place.facts.git(folder)


def _overwrite(detail: Overwrite, paths: Sequence[str], ruling: Ruling, now: Instant) -> Ruling:
    before, command = now.before, now.step.command
    if added := _added_worktree(now):
        return _overwrite_new_worktree(detail, added, ruling, now)
    git = repository_at(now)
    if git.settings("submodule.recurse"):
        raise NotKnown("it reaches into submodules")
    pattern = paths[0] if paths and is_within(paths[0], git.root) else git.root
    under = certain_part(pattern)
    files = [Unsaved(path, "edited") for path in git.edited(under)]
    if detail.revision:
        files += [Unsaved(path, "untracked") for path in git.in_the_way(detail.revision, under)]
    named = ruling.kind is Kind.GIT_RESTORE
    loss = loss_of((file for file in files if _matches(pattern, file.path)), now, named=named)
    if detail.staged or before.moves_head(command):
        # A copy in the worktree does not save these, since it goes too.
        staged = [path for path in git.staged_only(under) if _matches(pattern, path)]
        for path in staged:
            if named and now.place.facts.made_by_session(path):
                loss.own = True
            elif Unsaved(path, "edited") not in loss.files:
                loss.files.append(Unsaved(path, "edited"))
    if detail.moves_branch and detail.revision != "HEAD":
        ref = BRANCHES + before.branch if before.branch else "HEAD"
        _add_commits(loss, git, MoveRefs((ref,), detail.revision), now)
    # Another revision may have files where there are untracked ones now.
    loss.doubtful |= detail.revision not in ("", "HEAD") and before.fetched and _has_untracked(git, now)
    return weighed(ruling, loss, now, [pattern])


def _has_untracked(git: GitFacts, now: Instant) -> bool:
    files = (file for file in unsaved_at(git.root, now.place) if file.state == "untracked")
    return bool(loss_of(files, now, named=False))


def _matches(pathspec: str, path: str) -> bool:
    """In git's patterns a wildcard also matches a slash."""
    if is_within(path, pathspec) or not marks.is_known(pathspec):
        return True
    return any(fnmatch.fnmatchcase(path, pathspec + rest) for rest in ("", "/*"))


def _added_worktree(now: Instant) -> Step | None:
    added = now.before.worktrees
    roots = (root for root in added if is_within(now.step.folder, root) and not now.place.facts.kind_of(root))
    return added.get(next(roots, ""))


def _overwrite_new_worktree(detail: Overwrite, added: Step, ruling: Ruling, now: Instant) -> Ruling:
    """It starts clean, but the branch that it has checked out may be an old one."""
    assert isinstance(added.effect, AddWorktree)
    git, branch = now.place.facts.git(added.folder), added.effect.branch
    if detail.moves_branch and detail.revision != "HEAD":
        if now.before.advanced or now.before.switched_to or not marks.is_known(branch):
            raise NotKnown("its branch is not known")
        if git.has_ref(BRANCHES + branch) and git.commits_only_on([BRANCHES + branch]):
            raise NotKnown("its branch has commits of its own")
    return weighed(ruling, Loss(), now, [added.effect.path])


def _clean(detail: Clean, paths: Sequence[str], ruling: Ruling, now: Instant) -> Iterator[Ruling]:
    place, git = now.place, repository_at(now)
    pattern = paths[0] if is_within(paths[0], git.root) else git.root
    found = [file for file in unsaved_at(certain_part(pattern), place) if _matches(pattern, file.path)]

    def goes(file: Unsaved) -> bool:
        folder = file.path if file.state == "commits" else posixpath.dirname(file.path)
        if place.facts.repository_of(folder) != git.root:
            return detail.repositories
        wanted = {"no": ("untracked",), "too": ("untracked", "ignored"), "only": ("ignored",)}[detail.ignored]
        return file.state in wanted and (detail.folders or folder == pattern or git.is_tracked(folder))

    named = place.facts.kind_of(pattern) == "file"
    loss = loss_of(filter(goes, found), now, named=named)
    if now.before.moves_head(now.step.command):
        loss.doubtful |= bool(loss_of(found, now, named=named))
    if ruling.kind is Kind.GIT_CLEAN:
        yield weighed(ruling, loss, now, [pattern])
        return
    yield ruling
    if loss:
        kind = Kind.FILE_DELETE_UNIQUE if named else Kind.GIT_CLEAN
        yield ruling._replace(kind=kind, fact=loss.in_words(place))


def _move_refs(detail: MoveRefs, ruling: Ruling, now: Instant) -> Iterator[Ruling]:
    git, loss = repository_at(now), Loss()
    if not all(name.startswith((BRANCHES, "refs/tags/")) for name in detail.names):
        raise NotKnown("it is no branch or tag")
    _add_commits(loss, git, detail, now)
    if loss and ruling.kind is not Kind.GIT_DROP:
        yield ruling
        yield Ruling(Kind.GIT_DROP, paths=(f"{git.root}/.git",), fact=loss.in_words(now.place))
    else:
        yield weighed(ruling, loss, now, ()) if ruling.kind.level > Level.ALLOW else ruling


def _add_commits(loss: Loss, git: GitFacts, detail: MoveRefs, now: Instant) -> None:
    before, command = now.before, now.step.command
    if not marks.is_known("".join(detail.names) + detail.revision):
        raise NotKnown("the refs are not known")
    relative = detail.revision.startswith(("HEAD", "@"))
    others = [name for name in before.gone_refs if name not in detail.names]
    count = git.commits_only_on([*detail.names, *others], detail.revision)
    current = BRANCHES + (now.place.facts.branch(git.root) or "")
    advanced = {BRANCHES + name if name else ref for name in before.advanced for ref in (current, "HEAD")}
    changes = list(before.git_changes(command))
    # A name that is free now may be given to any commit by then.
    unborn = any(
        not git.has_ref(name) and name.removeprefix(BRANCHES) not in before.switched_to
        for name in detail.names
    )
    rewritten = any(
        (
            change.change not in ("record", "branch-or-path", "drop", "restore", "clean")
            and not isinstance(change.detail, UseStash | Overwrite)
        )
        or (
            isinstance(change.detail, Overwrite)
            and change.detail.moves_branch
            and change.detail.revision != "HEAD"
        )
        for change in changes
    )
    unsure = rewritten or (unborn and bool(changes or before.unseen)) or (relative and bool(before.branch))
    # A merge, a tag or a new branch may keep them after all.
    stagers = [command, *(stager for _, stager in before.stages)]
    if count and not any(change.change == "record" and by not in stagers for change, by in before.changes):
        loss.other.append(f"{counted(count, 'commit', 'commits')} on no other branch")
    loss.doubtful |= bool(count) or unsure or not advanced.isdisjoint(detail.names)


def _drop_stashes(detail: UseStash, ruling: Ruling, now: Instant) -> Ruling:
    git, before = repository_at(now), now.before
    if any(True for _ in before.git_changes(now.step.command)):
        raise NotKnown("another part changes the stashes or the files that match them")
    numbers = [number for number in range(len(git.stashes())) if detail.number in (None, number)]
    paths = sorted({path for number in numbers for path in git.only_in_stash(number)})
    shown = [now.place.show(path) for path in paths]
    loss = Loss(
        other=[listed(shown, "file whose edits are only there", "files whose edits are only there")]
        * bool(paths)
    )
    loss.doubtful = bool(before.deleted)
    return weighed(ruling, loss, now, [git.root])


def _foreign_stash(number: int, now: Instant) -> Iterator[Ruling]:
    """All worktrees share one stack of stashes."""
    git, before = repository_at(now), now.before
    stashes = git.stashes()
    if number >= len(stashes) or not (stash := stashes[number]).elsewhere:
        return
    uses = [
        change.detail
        for change in before.git_changes(now.step.command)
        if isinstance(change.detail, UseStash)
    ]
    # On a clean tree `git stash` adds nothing, and the pop that follows takes what was there.
    if uses and (uses != [UseStash("push")] or git.edited(git.root) or git.staged(git.root) or before.writes):
        return
    where = now.place.show(stash.elsewhere)
    yield Ruling(Kind.GIT_FOREIGN_STASH, paths=(git.root,), fact=f"it was made on {stash.branch}, in {where}")


def _remove_worktree(detail: RemoveWorktree, path: str, ruling: Ruling, now: Instant) -> Iterator[Ruling]:
    place, facts = now.place, now.place.facts
    if place.locate(path)[0] is Zone.SCRATCH and not carried_into(path, now):
        yield ruling._replace(fact="it lies in a temp folder", harmless=True) if detail.forced else ruling
        return
    is_new = path in now.before.worktrees and not facts.kind_of(path)
    # git also takes the last part of a worktree's path for its name.
    if not is_new and facts.repository_of(path) != path:
        raise NotKnown("it is no worktree")
    files = [file for file in unsaved_at(path, place) if detail.forced or file.state == "ignored"]
    loss = loss_of(files, now, named=not detail.forced)
    if not is_new and not facts.branch(path) and (count := facts.git(path).commits_only_on(["HEAD"])):
        loss.other.append(f"{counted(count, 'commit', 'commits')} on no branch")
    if detail.forced:
        yield weighed(ruling, loss, now, [path])
        return
    yield ruling
    if loss:
        shown = place.show(path)
        yield Ruling(Kind.FILE_DELETE_UNIQUE, shown, f"deletes {shown}", (path,), fact=loss.in_words(place))
