"""One line of `shall doctor`."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Check:
    name: str
    status: Literal["ok", "note", "fault"]
    detail: str
    # How to mend it.
    remedy: str = ""
