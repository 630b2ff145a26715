"""What a snapshot knows of one file, link or folder, and how a folder's listing is stored."""

import os
import struct
from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

# The numbers in this file are part of the stored format.
CHUNK = 1024 * 1024
DIGEST_SIZE = 32
_NO_DIGEST = bytes(DIGEST_SIZE)
_HEADER = struct.Struct(">BHQ32sHH")


class EntryKind(IntEnum):
    FILE = 1
    LINK = 2
    FOLDER = 3


class Gap(IntEnum):
    """Why something that was present is not saved. Each is one bit of `Entry.gaps`."""

    REBUILDABLE = 1
    SPECIAL = 2
    TOO_LARGE = 4
    UNREADABLE = 8
    CHANGING = 16
    NO_ROOM = 32
    UNSEEN = 64
    TOO_MANY = 128

    @property
    def reason(self) -> str:
        return _REASONS[self]


_REASONS = {
    Gap.REBUILDABLE: "rebuildable",
    Gap.SPECIAL: "a socket, pipe or device",
    Gap.TOO_LARGE: "larger than snapshot.max_file_mb",
    Gap.UNREADABLE: "unreadable",
    Gap.CHANGING: "changing while it was read",
    Gap.NO_ROOM: "no room within snapshot.budget_mb, total_mb or the disk",
    Gap.UNSEEN: "not reached in time",
    Gap.TOO_MANY: "too many names in one folder, or nested too deeply",
}
# Gaps that hold nobody's work.
HARMLESS = Gap.REBUILDABLE | Gap.SPECIAL
# Gaps that were not left on purpose, and so make a snapshot partial.
PARTIAL = Gap.UNREADABLE | Gap.CHANGING | Gap.NO_ROOM | Gap.UNSEEN | Gap.TOO_MANY


class Entry(NamedTuple):
    # A `EntryKind`, and below a sum of `Gap`s. Plain numbers, as there are many thousands to decode.
    kind: int
    mode: int
    size: int
    # Of a folder's listing, a link's target, a file's bytes, or past one chunk the list of its chunks.
    digest: bytes
    # Why it is not saved or, for a saved folder, every gap beneath it.
    gaps: int = 0

    @property
    def saved(self) -> bool:
        return self.digest != _NO_DIGEST

    @property
    def has_listing(self) -> bool:
        return self.kind == EntryKind.FOLDER and self.saved


# Stands for a path at which there was nothing, where a listing must have an entry for it.
ABSENT = Entry(0, 0, 0, _NO_DIGEST)


def unsaved(kind: EntryKind, gap: Gap) -> Entry:
    return Entry(kind, 0, 0, _NO_DIGEST, gap)


def gaps_in(listing: Mapping[str, Entry]) -> int:
    gaps = 0
    for entry in listing.values():
        gaps |= entry.gaps
    return gaps


def encode(listing: Mapping[str, Entry]) -> bytes:
    """Records follow one another with no frame, so two encoded listings joined are a listing."""
    names = map(os.fsencode, listing)
    return b"".join(
        _HEADER.pack(*entry, len(name)) + name for name, entry in zip(names, listing.values(), strict=True)
    )


def decode(content: bytes) -> dict[str, Entry]:
    listing = {}
    offset = 0
    while offset < len(content):
        kind, mode, size, digest, gaps, length = _HEADER.unpack_from(content, offset)
        offset += _HEADER.size + length
        listing[os.fsdecode(content[offset - length : offset])] = Entry(kind, mode, size, digest, gaps)
    return listing
