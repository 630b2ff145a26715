"""Tells editing a file from replacing it, and both from emptying it before it is read."""

from dataclasses import dataclass

from shall.effects import Write, marks


@dataclass(slots=True, eq=False)
class OpenFile:
    # The same for every spelling of one path.
    key: str
    # The value that named it. Paths that are not known are one file if this is the same.
    named_by: object = None
    reads: bool = False
    truncated: bool = False
    closed: bool = False
    # Whether its content was taken before it was truncated, or after.
    read_before: bool = False
    read_after: bool = False
    # Whether it was given text that the code does not spell out, and was given any since `read_after`.
    computed: bool = False
    emptied: bool = False
    secrets: str = ""

    def receive(self, text: str, *, computed: bool) -> None:
        self.computed |= computed
        self.emptied |= self.read_after and computed
        if marks.SECRET in text or marks.ENVIRONMENT in text:
            self.secrets = marks.taints(self.secrets + text)

    def effect(self, path: str) -> Write:
        if self.emptied:
            return Write(path, "replace", "", path)
        return Write(path, "edit" if self.read_before and self.computed else "replace", self.secrets or None)


class Contents:
    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._truncated: dict[str, OpenFile] = {}
        self._originals: dict[str, str] = {}
        # Whether the code changes names where a wildcard hides the change.
        self.renames = False

    def take(self, file: OpenFile) -> None:
        """The content is in the program's hands now. Opening the file did not put it there."""
        output = self._truncated.get(file.key)
        if output and not output.closed and self._is_same(output, file):
            output.read_after = True
        self._taken.add(file.key)
        if original := self._truncated.get(self._originals.get(file.key, "")):
            original.read_before = True

    def _is_same(self, one: OpenFile, other: OpenFile) -> bool:
        """Whether two files of one key are one file, though the key may stand for many."""
        vague = marks.is_opaque(one.key) or marks.TOKEN in one.key or (self.renames and "*" in one.key)
        return not vague or (one.named_by is other.named_by and one.named_by is not None)

    def truncate(self, file: OpenFile) -> None:
        file.truncated = True
        file.read_before = self._is_taken(file.key)
        self._truncated[file.key] = file

    def copy(self, source: str, destination: str) -> None:
        self._originals[destination] = source

    def is_rewrite(self, source: str, destination: str) -> bool:
        """Whether `source` is a new version of `destination`, which the code wrote beside it."""
        written = self._truncated.get(source)
        return bool(written and written.computed and self._is_taken(destination))

    def _is_taken(self, key: str) -> bool:
        copies = (copy for copy, original in self._originals.items() if original == key)
        return key in self._taken or not self._taken.isdisjoint(copies)
