"""The files that an `apply_patch` touches."""

import re

from shall.agents.agent import Event
from shall.agents.files import accesses
from shall.core.calls import FileAccess, Use

_HEADER = re.compile(r"\*\*\* (Add File|Update File|Delete File|Move to):(.*)")
_PATCH_HEREDOC = re.compile(r"apply_patch +<< *(['\"])(\w+)\1", re.ASCII)


def is_patch_by_shell(event: Event) -> bool:
    """Models with no patch tool send `apply_patch <<'EOF'` to the shell. Only that, whole, counts."""
    first, *lines = event.argument("command", "").rstrip("\n").split("\n")
    heredoc = _PATCH_HEREDOC.fullmatch(first)
    return heredoc is not None and lines[-1:] == [heredoc[2]] and heredoc[2] not in lines[:-1]


def patched_files(event: Event) -> list[FileAccess]:
    touched: list[tuple[Use, str]] = []
    for line in event.argument("command").split("\n"):
        # Codex trims a header's line, so an indented one counts.
        if header := _HEADER.match(line.strip()):
            if header[1] == "Move to" and touched:
                touched.append(("delete", touched[-1][1]))
            touched.append(("delete" if header[1] == "Delete File" else "write", header[2]))
    return [access for how, path in touched for access in accesses(how, path, event)]
