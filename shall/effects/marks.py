"""Characters that stand for text which is not known before the command runs.

An expanded word is a plain string in which these take the place of the unknown parts, so slicing and
joining keep track of where data came from. They are Unicode noncharacters, and a command that holds one
is refused.
"""

import re

# Any text at all, or none.
UNKNOWN = "\ufdd0"
# Unknown text that came from the network, out of a decoder, from a secret, or from the whole environment.
DOWNLOADED = "\ufdd1"
DECODED = "\ufdd2"
SECRET = "\ufdd3"
ENVIRONMENT = "\ufdd4"
# Any path below the folder that precedes it, as `find` or `git ls-files` would print.
BELOW = "\ufdd5"
# Text that is not known but plain and never empty, with no slash, space or leading dash: a count, a hash.
TOKEN = "\ufdd6"
# The id of a process that the same command started.
OWN_PROCESS = "\ufdd7"
# The ids that a search for processes printed. As a word it is as unknown as any.
FOUND_PROCESSES = "\ufdd8"

TAINTS = DOWNLOADED + DECODED + SECRET + ENVIRONMENT
_ANY = re.compile("[\ufdd0-\ufdef]")
_OPAQUE = re.compile(f"[{UNKNOWN}{TAINTS}{FOUND_PROCESSES}]")


def is_known(text: str) -> bool:
    return _ANY.search(text) is None


def is_opaque(text: str) -> bool:
    """Whether part of `text` could be anything."""
    return _OPAQUE.search(text) is not None


def taints(text: str) -> str:
    return "".join(mark for mark in TAINTS if mark in text)


def derived(*texts: str) -> str:
    """Unknown text that was computed from `texts`."""
    return taints("".join(texts)) or UNKNOWN


def shown(text: str) -> str:
    """`text` for a person to read."""
    return re.sub("…+", "…", _ANY.sub("…", text.replace(BELOW, "**")))
