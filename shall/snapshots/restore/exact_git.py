"""The git folder in an exact restore: this worktree's part goes back, and another worktree's stays."""

import re
from collections.abc import Iterator, Sequence

from shall.snapshots.paths import below, child, under, within
from shall.snapshots.restore import commits, gitstate
from shall.snapshots.restore.gitstate import STASH, GitState
from shall.snapshots.restore.plan import Line, RestorePlan
from shall.snapshots.restore.state import Edits, is_transient
from shall.snapshots.trees import Change

# The rest of the main git folder is the main worktree's own.
_SHARED = ("objects", "lfs", "refs", "logs/refs", "packed-refs", "reftable", "shallow", "worktrees", "config")
_SECTION = re.compile(rb'^\[branch "(.*)"\].*\n(?:(?!\[).*\n)*', re.MULTILINE)


def restore_git(
    plan: RestorePlan, edits: Edits, now: GitState, then: GitState, changes: Sequence[Change]
) -> None:
    """`changes` would make the folder just what it was."""
    own = _own_folder(now, then)
    alone = now.worktrees == [own]
    if not now.exists or (alone and not now.is_torn and not then.is_torn):
        edits.changes |= {change.path: change for change in changes if change.new or not then.is_torn}
        refs, stash = then.refs, then.log()
    else:
        commits.add_objects(edits, then)
        edits.changes |= {change.path: change for change in _own_part(now, then, own, changes)}
        for worktree in set(then.worktrees) - set(now.worktrees):
            if edits.at(child(then.root_of(worktree), ".git")):
                edits.add_missing(worktree)
        refs, stash = _restore_refs(plan, edits, now, then, own)
    if now.exists and now.has_known_refs and then.has_known_refs:
        plan.git += _describe(now, then, own, refs, stash)


def _own_folder(now: GitState, then: GitState) -> str:
    checkout = now.state.store.scope.checkout
    linked = (each for git in (now, then) for each in git.worktrees[1:] if git.root_of(each) == checkout)
    return next(linked, now.folder)


def _own_part(now: GitState, then: GitState, own: str, changes: Sequence[Change]) -> Iterator[Change]:
    shared = [now.path(name) for name in _SHARED] if own == now.folder else []
    # An index or a log could name an object that was not saved.
    sound = not then.is_torn or commits.has_commit(now, then.commit(own) or "")
    for change in changes if sound else ():
        stays = change.new is None and (then.is_torn or change.path in (now.folder, now.path("logs")))
        if within(change.path, own) and not under(change.path, shared) and not stays:
            yield change


def _restore_refs(
    plan: RestorePlan, edits: Edits, now: GitState, then: GitState, own: str
) -> tuple[dict[str, str], list[bytes]]:
    """Returns the refs and the stash that there will be."""
    if not (now.has_known_refs and then.has_known_refs):
        plan.problems.append("The branches are left as they are: they cannot be read one by one.")
        return now.refs, now.log()
    others = [each for each in now.worktrees if each != own]
    held = {name for each in others for name in now.branches_held_by(each)}
    theirs = {name for each in others for name in now.branches_used_in(each)}
    ours = (
        (now.branches_used_in(own) - theirs) | now.branches_held_by(own) | then.branches_held_by(own)
    ) - held
    refs = dict(now.refs)
    for name in sorted((now.refs.keys() | then.refs.keys()) - {STASH}):
        target = then.refs.get(name)
        if target == now.refs.get(name) or is_transient(name):
            continue
        if others and name in now.refs and name not in ours:
            plan.git += [Line("keep", f"{gitstate.ref_title(name)}, which is not this worktree's alone")]
        elif target is None:
            refs.pop(name)
        elif then.is_torn and not commits.has_commit(now, target):
            plan.problems.append(f"No snapshot holds the commits of {gitstate.ref_title(name)}.")
        elif name in refs or gitstate.is_free(name, refs):
            refs[name] = target
            gitstate.set_ref(edits, now, name, target)
            if then.state.has_file(log := then.path(f"logs/{name}")) and not then.is_torn:
                edits.set(log, then.state.at(log))
        else:
            plan.problems.append(f"A later branch is in the way of {gitstate.ref_title(name)}.")
    stash = [line for line in then.log() if not then.is_torn or commits.has_commit(now, line[:40].decode())]
    stash += [line for line in now.log() if line not in stash and gitstate.stashed_on(line) not in ours]
    if stash != now.log():
        gitstate.set_log(edits, now, STASH, stash)
    gitstate.delete_refs(
        edits, now, now.refs.keys() - refs.keys() | ({STASH} if now.log() and not stash else set())
    )
    if own == now.folder:
        _restore_config(edits, now, then, set(refs) - ours)
    return refs, stash


def _restore_config(edits: Edits, now: GitState, then: GitState, staying: set[str]) -> None:
    """Each branch that stays keeps its settings, such as its upstream."""

    def stays(section: re.Match[bytes]) -> bool:
        return gitstate.BRANCHES + section[1].decode(errors="surrogateescape") in staying

    path = now.path("config")
    if then.state.has_file(path) and then.state.at(path) != now.state.at(path):
        earlier = then.state.read(path)
        later = {each[1]: each[0] for each in _SECTION.finditer(now.state.read(path)) if stays(each)}
        kept = _SECTION.sub(lambda section: later.pop(section[1], section[0]), earlier)
        edits.write(path, kept + b"".join(later.values()))


def _describe(
    now: GitState, then: GitState, own: str, refs: dict[str, str], stash: list[bytes]
) -> Iterator[Line]:
    for name in sorted((now.refs.keys() | refs.keys()) - {STASH}):
        old, new = now.refs.get(name), refs.get(name)
        if old and new and old != new:
            yield Line("move", f"{gitstate.ref_title(name)} from {old[:7]} back to {new[:7]}")
        elif old != new:
            yield Line("restore" if new else "delete", gitstate.ref_title(name))
    if (branch := then.branch(own)) and branch != now.branch(own):
        yield Line("switch", f"to {below(branch, 'refs/heads')}")
    yield from (Line("drop", gitstate.stash_title(line)) for line in now.log() if line not in stash)
    yield from (Line("restore", gitstate.stash_title(line)) for line in stash if line not in now.log())
    tips, staying = ([target for name, target in each.items() if name != STASH] for each in (now.refs, refs))
    heads = [now.commit(each) for each in now.worktrees if each != own]
    yield from commits.commits_that_go(now, [*tips, now.commit(own)], [*staying, *heads, then.commit(own)])
