"""Taking back what one call did to files, while keeping what has happened to them since."""

from collections.abc import Callable, Sequence

from shall.snapshots.entries import CHUNK, Entry, EntryKind, Gap
from shall.snapshots.paths import below, child, main_file, unit_of, within
from shall.snapshots.restore.merge import merge
from shall.snapshots.restore.plan import RestorePlan
from shall.snapshots.restore.state import Edits, TreeState
from shall.snapshots.trees import Change

# In the worktree. A copy there keeps its name, and so a secret's protection, and git ignores it.
COPIES = ".shall-undo"


class FileUndo:
    def __init__(
        self,
        plan: RestorePlan,
        edits: Edits,
        before: TreeState,
        after: TreeState,
        ref: str,
        is_its_doing: Callable[[str], bool],
    ) -> None:
        """`is_its_doing` says whether the call surely left what `after` has at a path."""
        self.copies: list[str] = []
        self._is_its_doing = is_its_doing
        self._plan = plan
        self._edits = edits
        self._before, self._after, self._present = before, after, edits.present
        self._folder = child(child(before.store.scope.checkout, COPIES), ref)
        self._done: set[str] = set()

    def take_back(self, change: Change) -> None:
        """`change` leads from something saved to what the call left in its place."""
        path, old, new = change
        if old and old.has_listing:
            self._folder_back(path, old, new)
        elif path not in self._done:
            self._done.update(unit := self._unit(path))
            self._unit_back(unit)

    def _folder_back(self, path: str, old: Entry, new: Entry | None) -> None:
        now = self._present.at(path)
        if now and now.has_listing:
            if new and new.has_listing and now.mode == new.mode:
                self._edits.set(path, now._replace(mode=old.mode))
        elif (
            now is None or (now == new and now.saved and self._is_its_doing(path))
        ) and self._edits.can_place(path):
            self._edits.set(path, old)

    def _unit(self, path: str) -> list[str]:
        states = self._before, self._after, self._present
        unit = [
            member
            for member in unit_of(path)
            if any((e := each.at(member)) and e.kind != EntryKind.FOLDER for each in states)
        ]
        return unit if unit[:1] == [main_file(path)] else [path]

    def _unit_back(self, unit: Sequence[str]) -> None:
        lasting = [member for member in unit if not member.endswith("-shm")] or unit
        before, after, now = (
            list(map(each.at, lasting)) for each in (self._before, self._after, self._present)
        )
        if now == before:
            return
        if unsaved := next((entry for entry in before if entry and not entry.saved), None):
            self._plan.lost.append((unit[0], Gap(unsaved.gaps)))
            return
        replaceable = all(entry is None or (entry.saved and entry.kind != EntryKind.FOLDER) for entry in now)
        if not (replaceable and self._edits.can_place(unit[0])):
            self._keep_aside(unit)
        elif now[0] is None or (now == after and self._is_its_doing(unit[0])):
            for member in unit:
                self._edits.set(member, self._before.at(member))
        elif len(unit) > 1 or not (self._is_its_doing(unit[0]) and self._merge(unit[0])):
            self._keep_aside(unit)

    def _merge(self, path: str) -> bool:
        states = self._after, self._present, self._before
        base, ours, theirs = entries = [each.at(path) for each in states]
        if not (base and ours and theirs) or not all(each.has_file(path) for each in states):
            return False
        mode = theirs.mode if ours.mode == base.mode else ours.mode
        if base.digest in (ours.digest, theirs.digest) or ours.digest == theirs.digest:
            self._edits.set(path, (theirs if base.digest == ours.digest else ours)._replace(mode=mode))
            return True
        small = all(entry and entry.size <= 4 * CHUNK for entry in entries)
        content = merge(*(each.read(path) for each in states)) if small else None
        if content is not None:
            self._edits.set(path, self._present.store.put_file(mode, content))
            self._plan.merged += [path] * (path in self._edits.changes)
        return content is not None

    def _keep_aside(self, unit: Sequence[str]) -> None:
        places = [self._place_for(member) for member in unit]
        entries = [self._before.at(member) for member in unit]
        taken = [self._present.at(place) for place in places]
        free = all(there in (None, entry) for there, entry in zip(taken, entries, strict=True))
        if not (free and self._edits.can_place(places[0])):
            shown = self._present.store.scope.show(places[0])
            self._plan.problems.append(f"Something else is at {shown}, where the earlier version would go.")
            return
        for place, entry in zip(places, entries, strict=True):
            self._edits.set(place, entry)
        self._edits.write(child(self._folder, ".gitignore"), b"*\n")
        self.copies += places
        self._plan.both.append((unit[0], places[0]))

    def _place_for(self, path: str) -> str:
        scope = self._present.store.scope
        inner = below(path, scope.checkout) if within(path, scope.checkout) else str(scope.project / path)[1:]
        # Under their own names, these would act on the folder of copies.
        return child(
            self._folder, "/".join(f"_{n}" if n in (".git", ".gitignore") else n for n in inner.split("/"))
        )
