"""What a partial snapshot lacks: whether that matters, and what an earlier snapshot has of it."""

import os
from collections.abc import Iterator, Sequence

from shall.snapshots.entries import HARMLESS, PARTIAL, Entry, EntryKind, Gap
from shall.snapshots.paths import main_file, unit_of
from shall.snapshots.restore.plan import RestorePlan
from shall.snapshots.restore.state import Edits, TreeState, is_transient
from shall.snapshots.timeline import Snapshot
from shall.snapshots.trees import changes_at, gaps


class Borrower:
    def __init__(self, plan: RestorePlan, edits: Edits, earlier: Sequence[Snapshot], moment: float) -> None:
        """`earlier` is oldest first. `moment` is the time of the state that is wanted."""
        self._plan = plan
        self._edits = edits
        self._present = edits.present
        self._earlier = earlier
        self._moment = moment

    def make_up_for(self, path: str, gap: Gap) -> None:
        """Nothing is deleted, and no file that is as it was gives way to an older one."""
        gone = self._present.at(path) is None
        if not gone and (gap & HARMLESS or not any(map(self._has_changed, self._places_under(path)))):
            self._plan.untouched.append((path, gap))
            return
        lender = self._lender(path) if gap & PARTIAL else None
        if lender is None:
            self._plan.lost.append((path, gap))
            return
        source = TreeState(self._present.store, lender.trees)
        count = len(self._edits.changes)
        for at, old, new in changes_at(source.store, path, self._present.at(path), source.at(path)):
            if new and new.saved and self._is_wanted(at, old, new) and self._edits.can_place(at):
                for member in [at] if new.has_listing else unit_of(at):
                    theirs, ours = source.at(member), self._present.at(member)
                    if member == at or not any(
                        each and each.kind == EntryKind.FOLDER for each in (theirs, ours)
                    ):
                        self._edits.set(member, theirs)
        if len(self._edits.changes) > count:
            self._plan.borrowed.append((path, lender.number))
        else:
            self._plan.lost.append((path, gap))
        missing = gaps(source.store, source.trees, [path])
        self._plan.lost += [(at, why) for at, why in missing if self._present.at(at) is None]

    def _lender(self, path: str) -> Snapshot | None:
        """The newest that has all of it or, failing that, any of it."""
        found = [(each, each.trees.at(self._present.store, path)) for each in reversed(self._earlier)]
        saved = [(each, entry) for each, entry in found if entry and entry.saved]
        return min(saved, key=lambda pair: bool(pair[1].gaps & PARTIAL))[0] if saved else None

    def _is_wanted(self, path: str, old: Entry | None, new: Entry) -> bool:
        scope = self._present.store.scope
        if git := scope.git_folder_of(path):
            # Older refs would take a living repository further back than was asked.
            lives = self._present.has_file(f"{git}/HEAD")
            return old is None and not is_transient(path) and (not lives or "/objects/" in path)
        if old is None:
            return True
        same_kind = old.saved and not old.has_listing and not new.has_listing
        return same_kind and any(map(self._has_changed, unit_of(main_file(path))))

    def _places_under(self, path: str) -> Iterator[str]:
        yield path
        scope = self._present.store.scope
        for folder, folders, files in os.walk(scope.project / path):
            yield from (scope.spell(os.path.join(folder, name)) for name in folders + files)

    def _has_changed(self, path: str) -> bool:
        try:
            return os.lstat(self._present.store.scope.project / path).st_ctime > self._moment
        except OSError:
            return False
