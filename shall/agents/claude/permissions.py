"""Claude Code's permission rules, additional directories and auto mode."""

import functools
import json
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from shall.agents.backwards import rows_backwards
from shall.agents.claude import settings
from shall.agents.claude.footprint import FOOTPRINT
from shall.agents.settings_file import Json, table_in
from shall.config.folders import home_of
from shall.config.load import read_cached
from shall.core.calls import Caller
from shall.core.errors import ShallError
from shall.core.permissions import CommandPermit, PathPermit, PermissionFile, Permissions, Permit

_RULE = re.compile(r"([\w*-]+)(?:\((.*)\))?", re.DOTALL)
_USES: dict[str, Literal["read", "write"]] = {"Read": "read", "Edit": "write"}
_WILDCARD = re.compile(r"(?<!\\)\*+")
_HOME = re.compile(r"^(~|\$HOME|\$\{HOME\})(?=/|$)")
# No command or path holds these.
_UNUSABLE = re.compile(r"[\0\ud800-\udfff]")
_Standing = Literal["own", "local", "shared"]


def permissions_of(caller: Caller, roots: Sequence[Path]) -> Permissions:
    """`roots` lead from the repository's main worktree to the folder that the agent was started in."""
    home, start = os.path.realpath(home_of(caller.env)), str(roots[-1]) if roots else caller.cwd

    def read(path: Path, standing: _Standing, base: Path) -> tuple[PermissionFile, bool]:
        try:
            content = read_cached(path)
        except ShallError:
            content = b""  # It skips such a file too.
        return _parsed(content, path, standing, (home, start, str(base)))

    user = FOOTPRINT.user_folder(caller.env)
    found = [read(user / "settings.json", "own", user)]
    found += [read(settings.of_project(root)[0], "shared", root) for root in roots[-1:]]
    # "Don't ask again" is saved in the main worktree, and was once saved where the agent started.
    found += [read(settings.of_project(root)[1], "local", root) for root in dict.fromkeys(roots)]
    managed = [read(path, "own", path.parent) for path in settings.managed_paths(caller.env)]
    only_managed = any(exclusive for _, exclusive in managed)
    files = [replace(file, allow=()) if only_managed else file for file, _ in found]
    # A path named inside the sandbox is never opened.
    transcript = None if caller.sandboxed else caller.origin.transcript
    return Permissions(
        (*files, *(file for file, _ in managed)),
        functools.partial(_session_folders, transcript),
        reviews=caller.origin.mode == "auto",
    )


@functools.lru_cache(maxsize=128)
def _parsed(
    content: bytes, path: Path, standing: _Standing, places: tuple[str, str, str]
) -> tuple[PermissionFile, bool]:
    """The file, and whether it says that only managed rules count."""
    home, start, _ = places
    try:
        whole = json.loads(content.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        whole = None
    if not isinstance(whole, dict):
        return PermissionFile(path, standing), False
    table = table_in(whole, "permissions")
    allow, ask, deny = (
        tuple(permit for text in _texts(table, key) if (permit := _permit(text, *places)))
        for key in ("allow", "ask", "deny")
    )
    folders = _texts(table, "additionalDirectories")
    file = PermissionFile(
        path,
        standing,
        allow,
        ask,
        deny,
        tuple(os.path.join(start, _from_home(folder, home)) for folder in folders),
        (*(f"allow {text}" for text in _texts(table, "allow")), *(f"work in {each}" for each in folders)),
    )
    return file, whole.get("allowManagedPermissionRulesOnly") is True


def _texts(table: Json, key: str) -> list[str]:
    listed = table.get(key)
    texts = (each.strip() for each in listed if isinstance(each, str)) if isinstance(listed, list) else ()
    return [text for text in texts if text and not _UNUSABLE.search(text)]


def _permit(text: str, home: str, start: str, base: str) -> Permit | None:
    if not (rule := _RULE.fullmatch(text)):
        return None
    tool, content = rule[1], re.sub(r"\\([()])", r"\1", rule[2] or "").strip()
    if tool == "Bash":
        return _on_commands(text, content or "*", home)
    if tool.startswith("mcp__") and not content:
        return _on_mcp(text, tool)
    if tool in _USES and content:
        return PathPermit(text, _USES[tool], _path_globs(content, home, start, base))
    return None


def _on_commands(text: str, content: str, home: str) -> CommandPermit:
    """`a:*` and `a *` both match `a` with any further words or none, and do not match `ab`."""
    typed = content.removesuffix(":*") + " *" if content.endswith(":*") else content
    try:
        plain = " ".join(_from_home(word, home) for word in shlex.split(typed.replace("\\*", "\0")))
    except ValueError:
        plain = typed
    forms = [typed, plain.replace("\0", "\\*")]
    forms += [form[:-2] for form in forms if form.endswith(" *") and len(_WILDCARD.findall(form)) == 1]
    globs = ("*".join(map(_literal, _WILDCARD.split(form))) for form in forms)
    head, *rest = _WILDCARD.split(forms[1])
    return CommandPermit(text, tuple(dict.fromkeys(globs)), head, exact=not rest)


def _on_mcp(text: str, tool: str) -> CommandPermit:
    """A server's name alone stands for all of its tools."""
    name = tool if tool.count("__") > 1 or "*" in tool else f"{tool}__*"
    head = name.partition("*")[0]
    return CommandPermit(text, (name, f"{name} *"), head * (head.count("__") > 1), exact=False, on_tools=True)


def _literal(text: str) -> str:
    return re.sub(r"[*?\[]", r"[\g<0>]", text.replace("\\*", "*"))


def _path_globs(pattern: str, home: str, start: str, base: str) -> tuple[str, ...]:
    """As in .gitignore, but for the start: `//` is the root, and `/` the place of the settings."""
    # Nobody who spells out their home folder means a folder of that name in the project.
    if pattern.startswith(("//", f"{home}/")):
        folder, rest = "/", pattern
    elif pattern.startswith(("~/", "/")):
        folder, rest = home if pattern[0] == "~" else base, pattern.removeprefix("~")
    else:
        rest = pattern.removeprefix("./")
        folder, rest = start, rest if "/" in rest.rstrip("/") else f"**/{rest}"
    return tuple(filter(None, os.path.normpath(f"{_literal(folder)}/{rest}").split("/")))


def _from_home(word: str, home: str) -> str:
    return _HOME.sub(lambda _: home, word)


def _session_folders(transcript: str | None) -> Iterator[str]:
    """Those from `--add-dir` and `/add-dir` are in no event and no variable."""
    for row in rows_backwards(transcript, b'"additionalWorkingDirectories"'):
        match row:
            case {"type": "attachment", "attachment": {"type": "environment", "snapshot": dict(snapshot)}}:
                yield from filter(os.path.isabs, _texts(snapshot, "additionalWorkingDirectories"))
                return
