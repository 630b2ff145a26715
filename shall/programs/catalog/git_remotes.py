"""The arguments of git's subcommands that reach another repository."""

import posixpath
import re
from collections.abc import Iterator
from typing import Literal

from shall.effects import (
    Connect,
    Effect,
    Push,
    Unknown,
    marks,
)
from shall.programs.catalog.git_arguments import FETCH, REFS
from shall.programs.spec import Invocation, add_to


def push(call: Invocation) -> Iterator[Effect]:
    remote, *specs = call.operands or [""]
    if call.has("--mirror --prune"):
        yield Push(remote, "*", "force")
    if specs[:1] == ["tag"] and specs[1:]:
        specs = [f"refs/tags/{specs[1]}", *specs[2:]]
    tags: Literal["", "all", "following"] = (
        "all" if call.has("--tags") else "following" if call.has("--follow-tags") else ""
    )
    for spec in specs or (
        ["*"] if call.has("--all --branches") else ["tags"] if call.has("--tags") else [""]
    ):
        source, colon, branch = spec.lstrip("+").rpartition(":")
        branch = "" if branch in ("HEAD", "@") else branch.removeprefix("refs/").removeprefix("heads/")
        how: Literal["plain", "lease", "force", "delete"] = (
            "lease" if call.has("--force-with-lease") else "plain"
        )
        if call.has("-d --delete") or (colon and not source):
            how = "delete"
        elif call.has("-f --force") or spec.startswith("+"):
            how = "force"
        # A lease on a commit of its own choosing is not the one that the remote-tracking branch shows.
        pinned = any(":" in value for value in call.values("--force-with-lease"))
        source = marks.UNKNOWN if pinned else source or ("HEAD" if spec.lstrip("+") in ("HEAD", "@") else "")
        yield Push(remote, branch, how, source, tags, bare=not spec)
    if marks.is_opaque(remote[:1]):
        yield Unknown("a word that may be a flag")


def clone(call: Invocation) -> Iterator[Effect]:
    for source in call.operands[:1]:
        name = posixpath.basename(source.rstrip("/").rpartition(":")[2]).removesuffix(".git")
        yield from (Connect(source), add_to("".join(call.operands[1:2]) or name))


def fetch(call: Invocation) -> Iterator[Effect]:
    yield Connect("".join(call.operands[:1]) or FETCH.target)
    if any(re.match(r"\+.*:(?!refs/remotes)", spec) for spec in call.operands[1:]):
        yield REFS
