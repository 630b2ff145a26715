"""Taking back what one call dropped from a repository, by adding objects and refs."""

import re
from collections.abc import Iterator, Sequence

from shall.core.text import counted
from shall.snapshots.paths import below, child, folders_above, name_of, under, within
from shall.snapshots.restore import commits, gitstate, index
from shall.snapshots.restore.files import FileUndo
from shall.snapshots.restore.gitstate import BRANCHES, STASH, GitState
from shall.snapshots.restore.index import SavedIndex
from shall.snapshots.restore.plan import Line, RestorePlan
from shall.snapshots.restore.state import Edits, is_transient
from shall.snapshots.trees import Change, changes_at

_SETTINGS = re.compile(
    r"(config|config\.worktree|description|shallow|hooks|info|objects/info/alternates)($|/)"
)
_UNDER_WAY = re.compile(r"(MERGE_\w+|(CHERRY_PICK|REVERT|REBASE)_HEAD|rebase-(merge|apply)|sequencer)($|/)")


class GitUndo:
    def __init__(
        self,
        plan: RestorePlan,
        edits: Edits,
        states: Sequence[GitState],
        stakes: Sequence[str],
        ref: str,
        *,
        ended: bool,
    ) -> None:
        """`states` are those before the call, after it and now. Unless `ended`, the second is a guess."""
        self._plan = plan
        self._edits = edits
        self._before, self._after, self._now = states
        self._stakes = stakes
        self._ref = ref
        self._ended = ended
        self._refs = dict(self._now.refs)
        roots = {self._before.root_of(each): each for each in self._before.worktrees}
        files = [path for path in stakes if not within(path, self._before.folder)]
        holding = (
            next((roots[up] for up in (path, *folders_above(path)) if up in roots), None) for path in files
        )
        # The worktrees that the call was about. A nested repository's is one if it was at stake.
        self._here = list(dict.fromkeys(each for each in holding if each is not None))
        if under(self._before.root_of(self._before.folder), files) and self._before.folder not in self._here:
            self._here.append(self._before.folder)

    def take_back(self, files: FileUndo, damage: Sequence[Change]) -> None:
        """`damage` is what the call did to files outside git's folders."""
        before, count = self._before, len(self._edits.changes)
        if not all(each.has_known_refs for each in (before, self._after, self._now)):
            if under(before.folder, self._stakes) and any(self._changes()):
                self._plan.problems.append("Git's refs cannot be read one by one here: use `shall rollback`.")
            return
        rewound = []
        if under(before.folder, self._stakes):
            rewound = [each for each in self._here if self._may_rewind(each, damage)]
            self._take_back_refs(rewound)
            self._take_back_logs()
            for worktree in set(before.worktrees) - set(self._after.worktrees) - set(self._now.worktrees):
                self._edits.add_missing(worktree)
                self._plan.git.append(Line("restore", f"the worktree {name_of(worktree)}"))
            for change in self._changes():
                if change.old and self._is_plain_file(change.path, rewound):
                    files.take_back(change)
        for worktree in self._here:
            if worktree in self._now.worktrees:
                self._take_back_index(worktree, worktree in rewound)
        dropped = any(c.new is None and gitstate.is_object(c.path, before.folder) for c in self._changes())
        if len(self._edits.changes) > count or (dropped and under(before.folder, self._stakes)):
            count = len(self._edits.changes)
            commits.add_objects(self._edits, before)
            self._plan.git += [Line("restore", "git's objects")] * (len(self._edits.changes) > count)

    def _changes(self) -> Iterator[Change]:
        folder, store = self._before.folder, self._before.state.store
        return changes_at(store, folder, self._before.state.at(folder), self._after.state.at(folder))

    def _may_rewind(self, worktree: str, damage: Sequence[Change]) -> bool:
        """Whether its `HEAD` goes back: the call moved it, nothing has since, and no new commit is lost."""
        was, left, now = (
            (git.branch(worktree), git.commit(worktree)) for git in (self._before, self._after, self._now)
        )
        if not self._ended or was == left or now not in (was, left) or not (was[1] and left[1]):
            return False
        if was[0] == left[0] and not commits.reaches(self._now, [left[1]], was[1]):
            return True
        # It only went forward, or to another branch. The files that go back belong with the earlier commit.
        others = [target for name, target in self._refs.items() if name != was[0]]
        overwrote = any(within(change.path, self._before.root_of(worktree)) for change in damage)
        return overwrote and commits.reaches(self._now, others, left[1])

    def _take_back_refs(self, rewound: Sequence[str]) -> None:
        before, after, now = self._before, self._after, self._now
        going_back = {before.branch(each) for each in rewound}
        held = {name for each in now.worktrees for name in now.branches_held_by(each)} - going_back
        elsewhere = {
            name for each in set(before.worktrees) - set(self._here) for name in before.branches_held_by(each)
        }
        for name, target in sorted(before.refs.items()):
            left, present = after.refs.get(name), now.refs.get(name)
            if name == STASH or target in (left, present):
                continue
            if left and (name.startswith("refs/remotes/") or name in elsewhere):
                continue  # The remote, or someone in another worktree, moved it.
            grew = left and name.startswith(BRANCHES) and commits.reaches(now, [left], target)
            if (grew and name not in going_back) or (
                present and not left and commits.reaches(now, [present], target)
            ):
                continue
            if present is None and gitstate.is_free(name, self._refs):
                self._set(name, target, Line("restore", gitstate.ref_title(name)))
            elif present and present == left and name not in held and self._ended:
                self._set(
                    name,
                    target,
                    Line("move", f"{gitstate.ref_title(name)} from {present[:7]} back to {target[:7]}"),
                )
            else:
                other = f"{BRANCHES}{name.split('/', 2)[-1].replace('/', '-')}-before-{self._ref}"
                what = f"{gitstate.ref_title(other)}, as {gitstate.ref_title(name)} has moved on since"
                if other not in self._refs:
                    self._set(other, target, Line("add", what))
        for worktree in self._here:
            head, commit = child(worktree, "HEAD"), before.commit(worktree)
            if worktree in rewound and before.state.at(head) != now.state.at(head):
                self._edits.set(head, before.state.at(head))
                self._plan.git.append(
                    Line("switch", f"back to {below(before.branch(worktree) or '', 'refs/heads') or commit}")
                )
            elif commit and not before.branch(worktree) and after.commit(worktree) != commit:
                other = f"{BRANCHES}detached-before-{self._ref}"
                tips = [*self._refs.values(), now.commit(worktree) or commit]
                if other not in self._refs and not commits.reaches(now, tips, commit):
                    self._set(
                        other, commit, Line("add", f"{gitstate.ref_title(other)}, for commits on no branch")
                    )

    def _set(self, name: str, target: str, line: Line) -> None:
        if self._before.is_torn and not commits.has_commit(self._now, target):
            self._plan.problems.append(f"No snapshot holds all the commits of {gitstate.ref_title(name)}.")
            return
        self._refs[name] = target
        gitstate.set_ref(self._edits, self._now, name, target)
        self._plan.git.append(line)

    def _take_back_logs(self) -> None:
        """Entries that were dropped or expired. They alone lead to the stashes, and to some commits."""
        for path, _ in self._before.state.files(self._before.path("logs")):
            name = below(path, self._before.path("logs"))
            if self._before.state.at(path) == self._after.state.at(path) or self._before.is_torn:
                continue
            kept, present = set(self._after.log(name)), self._now.log(name)
            dropped = {line for line in self._before.log(name) if line not in kept}
            gone = dropped - set(present)
            # An undo that was killed may have written the stash's log, and not yet its ref.
            if (
                (gone or (dropped and name == STASH))
                and name in ("HEAD", STASH, *self._refs)
                and self._edits.can_place(path)
            ):
                earlier = [line for line in self._before.log(name) if line in gone or line in present]
                gitstate.set_log(self._edits, self._now, name, dict.fromkeys([*earlier, *present]))
                if name == STASH:
                    self._plan.git += [
                        Line("restore", gitstate.stash_title(each)) for each in earlier if each in gone
                    ]

    def _is_plain_file(self, path: str, rewound: Sequence[str]) -> bool:
        """Settings, and the state of a merge or rebase, which belongs with the `HEAD` that it had."""
        worktree = next(each for each in reversed(self._before.worktrees) if within(path, each))
        inner = below(path, worktree)
        if worktree not in self._now.worktrees or is_transient(path):
            return False
        same_head = worktree in rewound or self._now.commit(worktree) == self._before.commit(worktree)
        return bool(_SETTINGS.match(inner) or (same_head and self._ended and _UNDER_WAY.match(inner)))

    def _take_back_index(self, worktree: str, rewound: bool) -> None:
        if not rewound and self._before.commit(worktree) != self._after.commit(worktree):
            return  # What was staged is in a commit, which stays.
        if not self._ended and self._before.commit(worktree) != self._now.commit(worktree):
            return
        root = self._before.root_of(worktree)
        before, after, now = (SavedIndex(git, worktree) for git in (self._before, self._after, self._now))
        count = index.take_back(
            self._edits,
            before,
            after,
            now,
            lambda name: under(child(root, name), self._stakes),
            exact=rewound,
        )
        if count is None:
            self._plan.problems.append("What was staged is not restored: git's index cannot be read.")
        elif count:
            self._plan.git.append(Line("restage", counted(count, "file")))
        for name in (after.entries or {}).keys() - (before.entries or {}).keys() if rewound else ():
            # The commit that is left brought it. Untracked, it would be in the way of that commit's return.
            inner = name.decode(errors="surrogateescape")
            if self._before.state.at(path := child(root, inner)) is None and after.holds(
                inner, self._now.state, path
            ):
                self._edits.set(path, None)
